"""The rates of a power analysis with their Monte Carlo errors, and the size that reaches a target."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from catdif.montecarlo.power.outcomes import Outcomes
from catdif.montecarlo.summaries import pooled_rate

_BAND_STARTS = (0, 25, 50, 100, 200, 400, 800, 1600)  # focal responses to an item; each band halves its variance


class Rate(NamedTuple):
    """A share of items, its Monte Carlo SE and its 95% interval. All are NaN if there are no items."""

    value: float
    mcse: float
    lower: float
    upper: float


def rate(hit: np.ndarray, among: np.ndarray) -> Rate:
    """The share of `among` that is `hit`, both masks [log, item].

    The SE is from the differences between logs, since a log's items share its examinees and its adjustment. The
    interval is Wilson's, for as many independent items as would give that SE, so it has a width at a share of 0 too.
    """
    share, mcse = pooled_rate(hit, among)
    if np.isnan(share):
        return Rate(np.nan, np.nan, np.nan, np.nan)
    variance_of_one, n_items = share * (1 - share), among.sum()
    n_effective = min(n_items, variance_of_one / mcse**2) if mcse > 0 else n_items
    pull = stdtrit(len(among) - 1, 0.975) ** 2 / n_effective
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * variance_of_one + pull**2 / 4) / (1 + pull)
    return Rate(share, mcse, float(np.clip(centre - margin, 0, share)), float(np.clip(centre + margin, share, 1)))


def _power_columns(prefix: str, flagged: np.ndarray, among: np.ndarray) -> dict[str, float]:
    names = [f"{prefix}{name}" for name in ("power", "mcse", "lower", "upper")]
    return dict(zip(names, rate(flagged, among), strict=True))


def _row(logs: Outcomes, is_pretest: np.ndarray) -> dict[str, float]:
    testable = logs.biased & logs.tested
    row = _power_columns("", logs.flagged, testable)
    others = {
        "unadjusted_power": (logs.significant, testable),
        "tested_share": (logs.tested, logs.biased),
        "found_share": (logs.flagged, logs.biased),
        "false_flag_rate": (logs.flagged, logs.clean & logs.tested),
    }
    for name, masks in others.items():
        row[name], row[f"{name}_mcse"], *_ = rate(*masks)
    row["false_flags"] = (logs.flagged & logs.clean).sum(axis=1).mean()
    if is_pretest.any():
        row |= _power_columns("scored_", logs.flagged, testable & ~is_pretest)
        row |= _power_columns("pretest_", logs.flagged, testable & is_pretest)
    return row | {"biased_tested": testable.sum(), "replications": len(testable)}


def at_size(outcomes: Outcomes, index: int) -> Outcomes:
    """The arrays [replication, item] of one of the plan's sizes."""
    return Outcomes(*(field[index] for field in outcomes))


def power_table(outcomes: Outcomes, sizes: list[int], is_pretest: np.ndarray) -> pd.DataFrame:
    """A row a size, with the columns of power.csv."""
    rows = [{"focal_examinees": size, **_row(at_size(outcomes, index), is_pretest)} for index, size in enumerate(sizes)]
    return pd.DataFrame(rows)


def power_by_responses(outcomes: Outcomes) -> pd.DataFrame:
    """A row for each band of an item's focal responses, over the logs of all sizes."""
    logs = Outcomes(*(field.reshape(-1, field.shape[-1]) for field in outcomes))
    rows = []
    for start, end in zip(_BAND_STARTS, (*_BAND_STARTS[1:], np.inf), strict=True):
        among = logs.biased & logs.tested & (start <= logs.n_focal) & (logs.n_focal < end)
        if among.any():
            band = f"{start:,} or more" if np.isinf(end) else f"{start:,} to {end - 1:,}" if start else f"under {end}"
            rows.append((band, np.median(logs.n_focal[among]), *rate(logs.flagged, among), among.sum()))
    return pd.DataFrame(rows, columns=["focal_responses", "median", "power", "mcse", "lower", "upper", "biased_tested"])


def size_for(target: float, sizes: pd.Series, power: pd.Series) -> int | None:
    """Where the curve first reaches `target`, on straight lines in the log of the size. None if it never does.

    It is never below the smallest size. Where no item was tested, the power counts as 0.
    """
    heights = power.fillna(0).to_numpy()
    reached = np.flatnonzero(heights >= target)
    if not len(reached):
        return None
    segment = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return round(np.exp(np.interp(target, heights[segment], np.log(sizes.to_numpy()[segment]))))
