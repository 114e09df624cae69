"""Final ability estimates: the global maximum of the likelihood, weighted or not, and the posterior mode and mean."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined, inner, kernel
from catdif.irt.ability_scale import BOUND, STANDARD, AbilityScale, scale_for
from catdif.irt.curves import curves, warm_table
from catdif.irt.items import Items
from catdif.irt.models import information, probabilities, theta_score, warm_term
from catdif.irt.responses import Responses
from catdif.irt.settings import ESTIMATORS, Estimator

_NODES_A_LOGIT = 20  # finer than any two peaks of a likelihood lie, and than any test's posterior SD
_FEWEST_INTERVALS = 160  # so that a narrow range is integrated as well as the usual one
_TINY = 1e-300  # in place of a zero that is divided by, or whose logarithm is taken


class Scores(NamedTuple):
    """An estimate and its standard error for each examinee."""

    theta: np.ndarray
    se: np.ndarray


class Quadrature(NamedTuple):
    """A distribution of ability, as weights that sum to 1 on nodes."""

    nodes: np.ndarray
    weights: np.ndarray


def _trapezoid_weights(nodes: np.ndarray, scale: AbilityScale) -> np.ndarray:
    weights = np.maximum(np.exp(-(((nodes - scale.mean) / scale.sd) ** 2) / 2), _TINY)
    weights[[0, -1]] /= 2
    return weights


def prior_quadrature(n_nodes: int, scale: AbilityScale) -> Quadrature:
    """The scale's prior on equally spaced nodes over its range, by the trapezoid rule, as in catR."""
    nodes = np.linspace(scale.low, scale.high, n_nodes)
    weights = _trapezoid_weights(nodes, scale)
    return Quadrature(nodes, weights / weights.sum())


def normal_quadrature(n_nodes: int, bound: float = BOUND) -> Quadrature:
    """The same for N(0, 1) on [-bound, bound]."""
    return prior_quadrature(n_nodes, STANDARD._replace(low=-bound, high=bound))


def _n_nodes(low: float, high: float) -> int:
    """An odd number, as Simpson's rule needs."""
    return max(2 * math.ceil((high - low) * _NODES_A_LOGIT / 2), _FEWEST_INTERVALS) + 1


def _fine_quadrature(scale: AbilityScale) -> Quadrature:
    """The prior on nodes that are exact in effect."""
    if not scale.is_truncated:
        low, high = scale.low - BOUND * scale.sd, scale.high + BOUND * scale.sd
        return prior_quadrature(_n_nodes(low, high), scale._replace(low=low, high=high))
    # The trapezoid rule is that exact only where the posterior dies out before the ends, so this is Simpson's.
    nodes, weights = prior_quadrature(2 * _n_nodes(*scale.range) - 1, scale)
    weights[1::2] *= 2
    return Quadrature(nodes, weights / weights.sum())


@inlined
def sum_over_test(table: np.ndarray, responses: Responses, examinee: int, out: np.ndarray) -> None:
    """Add the rows table[item, response] of one examinee's test to `out`."""
    for row in range(responses.start[examinee], responses.start[examinee + 1]):
        values = table[responses.item[row], responses.response[row]]
        for node in range(len(out)):
            out[node] += values[node]


@inner
def posterior_weights(
    log_probability: np.ndarray, log_prior: np.ndarray, responses: Responses, examinee: int, out: np.ndarray
) -> float:
    """Fill `out` with one examinee's posterior over the nodes; return the log marginal likelihood."""
    for node in range(len(out)):
        out[node] = log_prior[node]
    sum_over_test(log_probability, responses, examinee, out)
    largest, total = -np.inf, 0.0
    for value in out:
        largest = max(largest, value)
    for node in range(len(out)):
        out[node] = math.exp(out[node] - largest) if out[node] > largest - 40 else 0.0
        total += out[node]
    for node in range(len(out)):
        out[node] /= total
    return largest + math.log(total)


@inlined
def mean_and_sd(nodes: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Of a distribution whose weights sum to 1."""
    mean = square = 0.0
    for node in range(len(nodes)):
        mean += weights[node] * nodes[node]
        square += weights[node] * nodes[node] ** 2
    return mean, math.sqrt(max(square - mean**2, 0.0))


class Pattern(NamedTuple):
    """One examinee's items and responses, with room for an item's category probabilities."""

    item: np.ndarray
    response: np.ndarray
    probability: np.ndarray


@inner
def information_se(items: Items, pattern: Pattern, theta: float) -> float:
    """1 / √(test information at θ)."""
    total = 0.0
    for item in pattern.item:
        probabilities(items, item, theta, pattern.probability)
        total += information(items, item, pattern.probability)
    return 1 / math.sqrt(total)


class _Search(NamedTuple):
    """Where the mode is looked for, and under what normal prior. Maximum likelihood has a precision of 0."""

    grid: np.ndarray
    score_table: np.ndarray  # [item, category, node]
    prior_mean: float
    prior_precision: float
    rise: np.ndarray  # working space: at each node, the derivative of what is maximised


class _Warm(NamedTuple):
    """Warm's weight, whose logarithm has the derivative J / 2I. Kernels that are given None compile none of it."""

    table: np.ndarray  # from `warm_table`
    sums: np.ndarray  # working space: one test's I and J at each node
    rise: np.ndarray  # working space: J / 2I at each node


@inner
def _tabulate_weight(warm: _Warm, test: np.ndarray) -> None:
    for node in range(len(warm.rise)):
        warm.sums[0, node], warm.sums[1, node] = _TINY, 0.0
    for item in test:
        for part in range(2):
            total, values = warm.sums[part], warm.table[item, part]
            for node in range(len(total)):
                total[node] += values[node]
    for node in range(len(warm.rise)):
        warm.rise[node] = warm.sums[1, node] / (2 * warm.sums[0, node])


@inner
def _log_weight(warm: _Warm, grid: np.ndarray, theta: float) -> float:
    """Up to a constant. Most models give it no closed form, so its derivative is integrated along the grid."""
    total = 0.0
    for node in range(len(grid) - 1):
        width = min(grid[node + 1], theta) - grid[node]
        if width > 0:
            change = (warm.rise[node + 1] - warm.rise[node]) * width / (grid[node + 1] - grid[node])
            total += width * (warm.rise[node] + change / 2)
    return total


@inner
def _height(items: Items, pattern: Pattern, search: _Search, warm: _Warm | None, theta: float) -> float:
    """The logarithm of what is maximised."""
    total = -search.prior_precision * (theta - search.prior_mean) ** 2 / 2
    for index in range(len(pattern.item)):
        probabilities(items, pattern.item[index], theta, pattern.probability)
        total += math.log(pattern.probability[pattern.response[index]])
    if warm is not None:
        total += _log_weight(warm, search.grid, theta)
    return total


@inlined
def _rise(items: Items, pattern: Pattern, search: _Search, warm: _Warm | None, theta: float) -> float:
    """The derivative of `_height`."""
    score, test_information, test_warm_term = 0.0, _TINY, 0.0
    for index in range(len(pattern.item)):
        item = pattern.item[index]
        probabilities(items, item, theta, pattern.probability)
        score += theta_score(items, item, pattern.response[index], pattern.probability)
        if warm is not None:
            test_information += information(items, item, pattern.probability)
            test_warm_term += warm_term(items, item, pattern.probability)
    if warm is not None:
        score += test_warm_term / (2 * test_information)
    if search.prior_precision > 0:
        score -= search.prior_precision * (theta - search.prior_mean)
    return score


@inner
def _peak(items: Items, pattern: Pattern, search: _Search, warm: _Warm | None, node: int) -> float:
    """The root of `_rise` between a node and the one before it: secant steps kept in the bracket."""
    low, high = search.grid[node - 1], search.grid[node]
    previous, at_previous, theta, at_theta = low, search.rise[node - 1], high, search.rise[node]
    for _ in range(40):
        proposal = theta - at_theta * (theta - previous) / (at_theta - at_previous)
        if not low <= proposal <= high:
            proposal = (low + high) / 2
        if abs(proposal - theta) < 1e-7:
            return proposal
        previous, at_previous, theta = theta, at_theta, proposal
        at_theta = _rise(items, pattern, search, warm, theta)
        low, high = (theta, high) if at_theta > 0 else (low, theta)
    return theta


@inner
def _highest_peak(items: Items, pattern: Pattern, search: _Search, warm: _Warm | None) -> float:
    """A 3PL likelihood can have several peaks, and a bound can be one: compare them all."""
    grid, rise, best = search.grid, search.rise, np.nan
    for node in range(len(grid) + 1):
        if (node > 0 and rise[node - 1] <= 0) or (node < len(grid) and rise[node] > 0):
            continue
        is_inside = 0 < node < len(grid)
        theta = _peak(items, pattern, search, warm, node) if is_inside else grid[min(node, len(grid) - 1)]
        if math.isnan(best) or _height(items, pattern, search, warm, theta) > _height(
            items, pattern, search, warm, best
        ):
            best = theta
    return best


@kernel
def _modes(
    items: Items, responses: Responses, search: _Search, warm: _Warm | None, probability: np.ndarray, out: Scores
) -> None:
    for examinee in range(len(out.theta)):
        first, end = responses.start[examinee], responses.start[examinee + 1]
        if first == end:
            continue
        pattern = Pattern(responses.item[first:end], responses.response[first:end], probability)
        if math.isnan(out.theta[examinee]):
            for node in range(len(search.grid)):
                search.rise[node] = search.prior_precision * (search.prior_mean - search.grid[node])
            sum_over_test(search.score_table, responses, examinee, search.rise)
            if warm is not None:
                _tabulate_weight(warm, pattern.item)
                for node in range(len(search.grid)):
                    search.rise[node] += warm.rise[node]
            out.theta[examinee] = _highest_peak(items, pattern, search, warm)
        out.se[examinee] = information_se(items, pattern, out.theta[examinee])


@kernel
def _eap(
    log_probability: np.ndarray,
    log_prior: np.ndarray,
    nodes: np.ndarray,
    responses: Responses,
    weights: np.ndarray,
    out: Scores,
) -> None:
    for examinee in range(len(out.theta)):
        posterior_weights(log_probability, log_prior, responses, examinee, weights)
        out.theta[examinee], out.se[examinee] = mean_and_sd(nodes, weights)


class Scorer:
    """Scores any number of tests on one set of items, tabulating the items once.

    Args:
        items: The items that responses refer to.
        scale: The range and the prior. By default they follow the items.
    """

    def __init__(self, items: Items, scale: AbilityScale | None = None) -> None:
        self.items, self.scale = items, scale or scale_for(items)

    @property
    def range(self) -> tuple[float, float]:
        """The lowest and the highest value of a mode."""
        return self.scale.range

    @cached_property
    def _grid(self) -> np.ndarray:
        return np.linspace(*self.range, _n_nodes(*self.range))

    @cached_property
    def _score_table(self) -> np.ndarray:
        return curves(self.items, self._grid).theta_score

    @cached_property
    def _warm(self) -> _Warm:
        return _Warm(warm_table(self.items, self._grid), np.empty((2, len(self._grid))), np.empty(len(self._grid)))

    def _mode(self, responses: Responses, estimator: Estimator, known: np.ndarray | None = None) -> Scores:
        out = Scores(*np.full((2, responses.n_examinees), np.nan))
        if known is not None:
            out.theta[:] = known
        precision = 1 / self.scale.sd**2 if estimator.uses_prior else 0.0
        search = _Search(self._grid, self._score_table, float(self.scale.mean), precision, np.empty(len(self._grid)))
        warm = self._warm if estimator.is_weighted else None
        _modes(self.items, responses, search, warm, np.empty(self.items.n_categories), out)
        return Scores(out.theta, 1 / np.sqrt(out.se**-2 + precision)) if estimator.uses_prior else out

    def score(self, responses: Responses, estimator: str) -> Scores:
        """Estimates by one of `ESTIMATORS`.

        A mode is the global one within the range, and NaN for an empty test. Its SE is 1 / √(test
        information + the precision of any prior).
        """
        declared = ESTIMATORS[estimator]
        return self.eap(responses) if declared.is_mean else self._mode(responses, declared)

    def mle(self, responses: Responses, known: np.ndarray | None = None) -> Scores:
        """Maximum likelihood estimates, as from `score`. A `known` θ is kept, and only given its SE."""
        return self._mode(responses, ESTIMATORS["mle"], known)

    def eap(self, responses: Responses, quadrature: Quadrature | None = None) -> Scores:
        """The posterior mean and SD, by default under the scale's prior on a grid that is exact in effect."""
        nodes, weights = quadrature or _fine_quadrature(self.scale)
        out = Scores(*np.empty((2, responses.n_examinees)))
        _eap(curves(self.items, nodes).log_probability, np.log(weights), nodes, responses, np.empty(len(nodes)), out)
        return out
