"""Purification: test, take flagged items out of the matching score, and test again."""

from collections.abc import Callable

import numpy as np

from catdif.dif.data import DifData
from catdif.dif.result import OK, Result

MAX_ROUNDS_OF_ALL = 10  # as in difR


def _keep_earlier(result: Result, earlier: Result, items: np.ndarray) -> None:
    for name in ("status", "n", "estimate", "se", "statistic", "p"):
        getattr(result, name)[items] = getattr(earlier, name)[items]
    for name, values in result.extra.items():
        values[items] = earlier.extra[name][items]


def _worst(result: Result, among: np.ndarray, count: int) -> np.ndarray:
    """A mask of at most `count` of the items that the mask `among` marks: those with the largest statistics."""
    items = np.flatnonzero(among)
    return np.isin(np.arange(len(among)), items[np.argsort(-np.abs(result.statistic[items]), kind="stable")[:count]])


def purify(test: Callable[[DifData], Result], data: DifData, one_at_a_time: bool) -> Result:
    """One at a time, as in irtQ, an item keeps the statistics that it left with. Else as in difR.

    At most half of the items are ever out. In a large sample a few biased items get most of the others flagged, so
    a round that flags more takes out the worst half, and the clean ones among them return.
    """
    result = test(data)
    excluded = np.zeros(len(data.pool), bool)
    may_leave = ~data.outside_score if data.anchors is None else ~data.outside_score & ~data.anchors
    most_excluded = int(np.count_nonzero((result.status == OK) & ~data.outside_score)) // 2
    seen = {excluded.tobytes()}
    while True:
        flagged = (result.status == OK) & (result.p < data.fitting.purification_alpha) & may_leave
        if one_at_a_time:
            flagged = excluded | _worst(result, flagged & ~excluded, 1)
        if (flagged == excluded).all():
            return result
        is_too_many = flagged.sum() > most_excluded
        if not one_at_a_time:
            flagged = _worst(result, flagged, most_excluded)
        has_come_back = flagged.tobytes() in seen
        stops = {
            "it would have taken out more than half of the items": is_too_many and (one_at_a_time or has_come_back),
            "an earlier set of flagged items came back": has_come_back,
            f"it reached its limit of {MAX_ROUNDS_OF_ALL} rounds": not one_at_a_time and len(seen) > MAX_ROUNDS_OF_ALL,
        }
        for reason, applies in stops.items():
            if applies:
                result.notes.append(f"Purification stopped before it settled, in round {len(seen) - 1}: {reason}.")
                return result
        excluded, earlier = flagged, result
        seen.add(excluded.tobytes())
        data = data.matched_without(excluded)
        result = test(data)
        if one_at_a_time:
            _keep_earlier(result, earlier, excluded)
