"""Mantel-Haenszel (Holland and Thayer 1988), with the ETS classes."""

import numpy as np
from scipy.special import chdtrc, ndtri
from statsmodels.stats.contingency_tables import StratifiedTable

from catdif.dif.data import DifData
from catdif.dif.registry import ETS_DELTAS
from catdif.dif.result import OK, Result

_STRATUM_WIDTH = 0.25  # of θ; each total score is its own stratum


def _tables(data: DifData, item: int) -> np.ndarray:
    """Counts by [group, response, stratum], for the strata that hold both groups."""
    entries, score = data.by_item.of(item), data.matching_score(item)
    scored = ~np.isnan(score)
    strata = np.floor(score[scored] / _STRATUM_WIDTH).astype(int)
    strata -= strata.min(initial=0)
    cell = 2 * data.is_focal[data.by_item.examinee[entries]] + data.by_item.response[entries]
    counts = np.bincount(4 * strata + cell[scored], minlength=4 * strata.max(initial=0) + 4).reshape(-1, 2, 2)
    return counts[(counts.sum(axis=2) > 0).all(axis=1)].transpose(1, 2, 0)


def _ets_class(delta: np.ndarray, se: np.ndarray, p: np.ndarray) -> np.ndarray:
    """C: at least 1.5 and significantly above 1. A: below 1, or not significant. B: the rest."""
    size = np.abs(delta)
    return np.select([(size < 1) | (p >= 0.05), (size >= 1.5) & (size - 1 > ndtri(0.95) * se)], ["A", "C"], "B")


def test(data: DifData) -> Result:
    """The estimate is the pooled log odds ratio, and the test is χ² with the continuity correction."""
    status = data.status(polytomous=False)
    estimate, se, chi2 = np.full((3, len(status)), np.nan)
    with np.errstate(all="ignore"):
        for item in np.flatnonzero(status == OK).tolist():
            counts = _tables(data, item)
            if not counts.size:
                status[item] = "groups do not overlap"
                continue
            table = StratifiedTable(counts)
            estimate[item], se[item] = table.logodds_pooled, table.logodds_pooled_se
            chi2[item] = table.test_null_odds(correction=True).statistic
    status[(status == OK) & ~np.isfinite(estimate)] = "separated"
    p = chdtrc(1, chi2)
    delta = ETS_DELTAS * estimate
    classes = np.where(status == OK, _ets_class(delta, ETS_DELTAS * se, p), "").astype(object)
    return Result(status, data.n, estimate, se, chi2, p, {"ets_delta": delta, "ets_class": classes})
