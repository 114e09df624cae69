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


def purify(test: Callable[[DifData], Result], data: DifData, one_at_a_time: bool) -> Result:
    """One at a time, as in irtQ, an item keeps the statistics that it left with. Else as in difR."""
    result = test(data)
    excluded = np.zeros(len(data.pool), bool)
    may_leave = ~excluded if data.anchors is None else ~data.anchors
    most_excluded = np.count_nonzero(result.status == OK) // 2
    seen = {excluded.tobytes()}
    while True:
        flagged = (result.status == OK) & (result.p < data.fitting.purification_alpha) & may_leave
        if one_at_a_time and (new := np.flatnonzero(flagged & ~excluded)).size:
            flagged = excluded.copy()
            flagged[new[np.abs(result.statistic[new]).argmax()]] = True
        if (flagged == excluded).all():
            return result
        stops = {
            "an earlier set of flagged items came back": flagged.tobytes() in seen,
            "it would have taken out more than half of the items": flagged.sum() > most_excluded,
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
