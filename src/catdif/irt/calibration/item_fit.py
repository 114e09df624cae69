"""Whether each item's curve has the shape that its model gives it: a score test in the manner of Glas (1999).

The alternative tilts the item's categories by exp(score × h(θ)), where h is a cubic in a bounded function of ability.
Being a test on the marginal likelihood, it holds under any design that calibration does, adaptive ones too.
"""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inner, kernel
from catdif.irt.calibration.family import weighted_sums
from catdif.irt.calibration.objective import Point
from catdif.irt.calibration.score_rows import ScoreRows, packed
from catdif.irt.posteriors import cell_of
from catdif.irt.responses import Responses

_DEGREE = 3  # enough for a wrong asymptote, a plateau and a dip
_ENOUGH = 1000  # takers of an item, evenly spaced, from whom the variance of its scores is known to a few percent


class ItemFit(NamedTuple):
    """An entry an item; NaN where there is no test."""

    chi2: np.ndarray
    df: np.ndarray
    p: np.ndarray
    rmsd: np.ndarray  # between the observed and the expected mean score at each ability, as a share of the top score


class _Tested(NamedTuple):
    """Items whose tests have one shape."""

    items: np.ndarray
    probability: np.ndarray  # [item, category, node]
    score: np.ndarray  # [item, parameter, category, node]: by their own parameters, and then by the tilts
    n_own: int  # parameters


def _tilt_scores(point: Point, items: np.ndarray, probability: np.ndarray, lowest_degree: int) -> np.ndarray:
    """[item, degree, category, node]. Ability is standardised among those who took the item."""
    takers = point.counts[items].sum(axis=1)
    takers /= takers.sum(axis=1, keepdims=True)
    deviation = point.nodes - takers @ point.nodes[:, None]
    sd = np.sqrt((takers * deviation**2).sum(axis=1, keepdims=True))
    bounded = np.tanh(deviation / (2 * sd + 1e-9))  # so that a few examinees in the tails do not decide the test
    category = np.arange(probability.shape[1])
    residual = category[:, None] - (category @ probability)[:, None]
    powers = np.stack([bounded**degree for degree in range(lowest_degree, _DEGREE + 1)], axis=1)
    return powers[:, :, None] * residual[:, None]


def _tested(point: Point) -> list[_Tested]:
    """An estimated item's intercept stands for the tilt of degree 0, and its slope for that of degree 1."""
    found = []
    for family, tables in zip(point.problem.families, point.tables, strict=True):
        probability = np.exp(tables.log_probability)
        tilts = _tilt_scores(point, family.items, probability, 2 if family.model.slope is None else 1)
        score = np.concatenate([tables.score, tilts], axis=1)
        found.append(_Tested(family.items, probability, score, family.n_parameters))
    if fixed := point.problem.fixed:
        probability = point.objective.fixed_curves.probability
        tilts = _tilt_scores(point, fixed.items, probability, 0)
        found.append(_Tested(fixed.items, probability, tilts, 0))
    return found


class _Tally(NamedTuple):
    """What `_add_variances` works with and adds to."""

    probability: np.ndarray  # [item, category, node]
    n_categories: np.ndarray
    one_in: np.ndarray  # takers of each item
    n_seen: np.ndarray
    variances: np.ndarray  # [item, score, score]
    without_item: np.ndarray  # room for a posterior
    means: np.ndarray  # room for an item's scores


@inner
def _add_variance(scores: ScoreRows, item: np.uint32, tally: _Tally) -> None:
    """Of the item's marginal scores, over the responses that the examinee's other responses make likely."""
    n_scores, posterior, means = scores.n_scores[item], tally.without_item, tally.means
    for response in range(tally.n_categories[item]):
        probability, chance = tally.probability[item, response], 1e-300
        for node in range(len(posterior)):
            chance += posterior[node] * probability[node]
        for which in range(n_scores):
            score, total = scores.rows[scores.first[item] + response * n_scores + which], 0.0
            for node in range(len(posterior)):
                total += posterior[node] * probability[node] * score[node]
            means[which] = total / chance
        for which in range(n_scores):
            for other in range(n_scores):
                tally.variances[item, which, other] += chance * means[which] * means[other]


@kernel
def _add_variances(scores: ScoreRows, responses: Responses, weights: np.ndarray, tally: _Tally) -> None:
    for examinee in range(len(weights)):
        for row in range(responses.start[examinee], responses.start[examinee + 1]):
            item, response = cell_of(responses, row)
            tally.n_seen[item] += 1
            if tally.n_categories[item] == 0 or tally.n_seen[item] % tally.one_in[item]:
                continue
            total = 0.0
            for node in range(weights.shape[1]):
                tally.without_item[node] = weights[examinee, node] / (tally.probability[item, response, node] + 1e-300)
                total += tally.without_item[node]
            for node in range(weights.shape[1]):
                tally.without_item[node] /= total
            _add_variance(scores, item, tally)


def _expected_information(point: Point, groups: list[_Tested]) -> np.ndarray:
    """[item, score, score]. The observed information would make the test far too eager in small samples."""
    n_items = point.problem.n_items
    scores, n_categories = packed(n_items, [(one.items, one.score) for one in groups]), np.zeros(n_items, np.int64)
    for tested in groups:
        n_categories[tested.items] = tested.probability.shape[1]
    most, one_in = scores.n_scores.max(), np.maximum(point.counts.sum(axis=(1, 2)) // _ENOUGH, 1).astype(np.int64)
    n_seen, variances = np.zeros(n_items, np.int64), np.zeros((n_items, most, most))
    room = np.empty(len(point.nodes)), np.empty(most)
    tally = _Tally(np.exp(point.log_probability), n_categories, one_in, n_seen, variances, *room)
    for _, tests, weights in point.posteriors():
        _add_variances(scores, tests, weights, tally)
    return variances * (n_seen / np.maximum(n_seen // one_in, 1))[:, None, None]


def _chi2(tested: _Tested, counts: np.ndarray, information: np.ndarray) -> np.ndarray:
    """Neyman's C(α): the part of the tilts' score that the item's own parameters cannot explain, against its variance.

    The priors have no part in it, so an item does not misfit for being pulled by one.
    """
    own, tilts = slice(tested.n_own), slice(tested.n_own, None)
    score = weighted_sums(tested.score, counts)
    regression = information[:, tilts, own] @ np.linalg.pinv(information[:, own, own], hermitian=True)
    unexplained = score[:, tilts] - np.einsum("ihp,ip->ih", regression, score[:, own])
    sizes, axes = np.linalg.eigh(information[:, tilts, tilts] - regression @ information[:, own, tilts])
    along_axes = np.einsum("ih,ihj->ij", unexplained, axes)
    return (along_axes**2 / np.where(sizes > 0, sizes, np.nan)).sum(axis=1)


def mean_scores(probability: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[item, node]: the observed and the fitted mean score, from tables [item, category, node]."""
    category = np.arange(probability.shape[1])
    return category @ counts / np.maximum(counts.sum(axis=1), np.finfo(float).tiny), category @ probability


def _rmsd(probability: np.ndarray, counts: np.ndarray) -> np.ndarray:
    observed, fitted = mean_scores(probability, counts)
    top_score = (probability.any(axis=2) * np.arange(probability.shape[1])).max(axis=1)
    return np.sqrt(np.average((observed - fitted) ** 2, axis=1, weights=counts.sum(axis=1))) / top_score


def item_fit(point: Point) -> ItemFit:
    """Of the estimated and the fixed items, at the objective's maximum."""
    from scipy.special import chdtrc

    chi2, df, rmsd = np.full((3, point.problem.n_items), np.nan)
    if groups := _tested(point):
        information = _expected_information(point, groups)
    for tested in groups:
        n_scores, n_categories = tested.score.shape[1:3]
        counts = point.counts[tested.items, :n_categories]
        chi2[tested.items] = _chi2(tested, counts, information[tested.items, :n_scores, :n_scores])
        df[tested.items] = n_scores - tested.n_own
        rmsd[tested.items] = _rmsd(tested.probability, counts)
    return ItemFit(chi2, df, chdtrc(df, chi2), rmsd)
