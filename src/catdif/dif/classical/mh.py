"""Mantel-Haenszel (Holland and Thayer 1988) and, for items with more than two scores, Mantel's test (1963)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from catdif.dif.classical.matching import matched_responses
from catdif.dif.data import DifData
from catdif.dif.registry import ETS_DELTAS
from catdif.dif.result import OK, Result

_STRATUM_WIDTH = 0.25  # of θ; each total score is its own stratum
_CLASS_LEVEL = 0.05  # of the tests inside ETS's and NAEP's classes
_NAEP_BB, _NAEP_CC = 0.17, 0.25  # the classes' lower ends, in SDs of the item's score


class _Strata(NamedTuple):
    """All items' strata that hold both groups."""

    item: np.ndarray
    reference: np.ndarray  # counts [stratum, category]
    focal: np.ndarray
    n_items: int

    @property
    def sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the reference and the focal group."""
        return self.reference.sum(axis=1), self.focal.sum(axis=1)

    def total(self, per_stratum: np.ndarray) -> np.ndarray:
        """Summed for each item."""
        return np.bincount(self.item, per_stratum, self.n_items).astype(float)


def _strata(data: DifData, chosen: np.ndarray) -> _Strata:
    matched, n_items, n_categories = matched_responses(data, chosen), len(data.pool), data.pool.items.n_categories
    level = np.floor(matched.score / _STRATUM_WIDTH).astype(np.int64)
    stratum, keys = pd.factorize(level * n_items + matched.item)
    cell = (2 * stratum + matched.is_focal) * n_categories + matched.response
    counts = np.bincount(cell, minlength=2 * len(keys) * n_categories).reshape(len(keys), 2, n_categories)
    has_both = counts.any(axis=2).all(axis=1)
    reference, focal = counts[has_both].astype(float).transpose(1, 0, 2)
    return _Strata(keys[has_both] % n_items, reference, focal, n_items)


def _chi_square(strata: _Strata, continuity: np.ndarray) -> np.ndarray:
    """The focal group's sum of scores against its mean and variance given each stratum's margins."""
    n_reference, n_focal = strata.sizes
    n, scores = n_reference + n_focal, np.arange(strata.focal.shape[1])
    mean, mean_square = ((strata.reference + strata.focal) @ scores**power / n for power in (1, 2))
    excess = strata.total(strata.focal @ scores - n_focal * mean)
    variance = strata.total(n_reference * n_focal / (n - 1) * (mean_square - mean**2))
    return (np.abs(excess) - continuity) ** 2 / variance


def _log_odds_ratio(strata: _Strata, is_polytomous: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The common odds ratio over all cuts of the scores (Liu and Agresti 1996), as a logarithm with its SE.

    With one cut it is Mantel and Haenszel's, and has the usual SE of Robins, Breslow and Greenland (1986).
    """
    n_reference, n_focal = strata.sizes
    # The share of each group at or below each cut [stratum, cut].
    reference = strata.reference.cumsum(axis=1)[:, :-1] / n_reference[:, None]
    focal = strata.focal.cumsum(axis=1)[:, :-1] / n_focal[:, None]
    weight = n_reference * n_focal / (n_reference + n_focal)
    for_focal = weight * (reference * (1 - focal)).sum(axis=1)
    for_reference = weight * (focal * (1 - reference)).sum(axis=1)
    numerator, denominator = strata.total(for_focal), strata.total(for_reference)

    concordant = (n_reference * reference[:, 0] + n_focal * (1 - focal[:, 0])) / (n_reference + n_focal)
    share = for_focal / numerator[strata.item], for_reference / denominator[strata.item]
    one_cut = strata.total(
        (concordant / numerator[strata.item] + (1 - concordant) / denominator[strata.item]) * (share[0] + share[1]) / 2
    )

    ratio, covariances = (numerator / denominator)[strata.item], np.zeros(len(weight))
    for upper in range(reference.shape[1]):
        for lower in range(upper + 1):
            of_reference = ratio * (1 - reference[:, upper]) * focal[:, lower] * (1 + (ratio - 1) * focal[:, upper])
            of_focal = reference[:, lower] * (1 - focal[:, upper]) * (ratio - (ratio - 1) * reference[:, upper])
            covariances += (1 if lower == upper else 2) * (of_reference / n_reference + of_focal / n_focal)
    all_cuts = strata.total(weight**2 * covariances) / numerator**2
    return np.log(numerator / denominator), np.sqrt(np.where(is_polytomous, all_cuts, one_cut))


def _mean_difference(strata: _Strata) -> np.ndarray:
    """The focal mean score less the reference mean, over strata weighted as in the focal group."""
    (n_reference, n_focal), scores = strata.sizes, np.arange(strata.focal.shape[1])
    gaps = strata.focal @ scores / n_focal - strata.reference @ scores / n_reference
    return strata.total(n_focal * gaps) / strata.total(n_focal)


def _score_sd(data: DifData) -> np.ndarray:
    """Of each item's scores, over both groups."""
    counts = data.counts.sum(axis=1)
    n, scores = counts.sum(axis=1), np.arange(counts.shape[1])
    return np.sqrt((counts @ scores**2 - (counts @ scores) ** 2 / n) / (n - 1))


def ets_class(delta: np.ndarray, se: np.ndarray, p: np.ndarray) -> np.ndarray:
    """C: at least 1.5 and significantly above 1. A: below 1, or not significant. B: the rest."""
    size = np.abs(delta)
    is_large = (size >= 1.5) & (size - 1 > ndtri(1 - _CLASS_LEVEL) * se)
    return np.select([(size < 1) | (p >= _CLASS_LEVEL), is_large], ["A", "C"], "B")


def _naep_class(smd_in_sds: np.ndarray, p: np.ndarray) -> np.ndarray:
    size = np.abs(smd_in_sds)
    return np.select([(size <= _NAEP_BB) | (p >= _CLASS_LEVEL), size > _NAEP_CC], ["AA", "CC"], "BB")


def test(data: DifData) -> Result:
    """The estimate is the common log odds ratio. The test is χ², with the continuity correction for 0/1 items."""
    status, is_polytomous = data.status(), data.pool.items.top_score > 1
    strata = _strata(data, status == OK)
    with np.errstate(all="ignore"):
        estimate, se = _log_odds_ratio(strata, is_polytomous)
        chi2 = _chi_square(strata, continuity=np.where(is_polytomous, 0.0, 0.5))
        smd, sd = _mean_difference(strata), _score_sd(data)
    status[(status == OK) & (np.bincount(strata.item, minlength=len(status)) == 0)] = "groups do not overlap"
    status[(status == OK) & ~np.isfinite(estimate)] = "separated"

    p, delta, smd = chdtrc(1, chi2), ETS_DELTAS * estimate, np.where(status == OK, smd, np.nan)
    classes = np.where(is_polytomous, _naep_class(smd / sd, p), ets_class(delta, ETS_DELTAS * se, p))
    extra = {"ets_delta": delta, "ets_class": np.where(status == OK, classes, "").astype(object)}
    if is_polytomous.any():
        extra |= {"smd": smd, "smd_in_sds": smd / sd}
    return Result(status, data.n, estimate, se, chi2, p, extra)
