"""Final ability estimates: the global maximum likelihood estimate, and the posterior mean."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined, inner, kernel
from catdif.irt.curves import curves
from catdif.irt.items import Items
from catdif.irt.models import information, probabilities, theta_score
from catdif.irt.responses import Responses

BOUND = 4.0
_SEARCH_GRID = np.linspace(-BOUND, BOUND, 161)


class Scores(NamedTuple):
    """An estimate and its standard error for each examinee."""

    theta: np.ndarray
    se: np.ndarray


class Quadrature(NamedTuple):
    """A distribution of ability, as weights that sum to 1 on nodes."""

    nodes: np.ndarray
    weights: np.ndarray


def normal_quadrature(n_nodes: int, bound: float = BOUND) -> Quadrature:
    """N(0, 1) on equally spaced nodes by the trapezoid rule, as in catR."""
    nodes = np.linspace(-bound, bound, n_nodes)
    weights = np.exp(-(nodes**2) / 2)
    weights[[0, -1]] /= 2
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


@inner
def _log_likelihood(items: Items, pattern: Pattern, theta: float) -> float:
    total = 0.0
    for index in range(len(pattern.item)):
        probabilities(items, pattern.item[index], theta, pattern.probability)
        total += math.log(pattern.probability[pattern.response[index]])
    return total


@inner
def _peak(items: Items, pattern: Pattern, low: float, high: float, rise: float, fall: float) -> float:
    """The root of the score between `low`, where it is `rise`, and `high`: secant steps kept in the bracket."""
    previous, at_previous, theta, at_theta = low, rise, high, fall
    for _ in range(40):
        proposal = theta - at_theta * (theta - previous) / (at_theta - at_previous)
        if not low <= proposal <= high:
            proposal = (low + high) / 2
        if abs(proposal - theta) < 1e-7:
            return proposal
        previous, at_previous, theta, at_theta = theta, at_theta, proposal, 0.0
        for index in range(len(pattern.item)):
            probabilities(items, pattern.item[index], theta, pattern.probability)
            at_theta += theta_score(items, pattern.item[index], pattern.response[index], pattern.probability)
        low, high = (theta, high) if at_theta > 0 else (low, theta)
    return theta


@inner
def _highest_peak(items: Items, pattern: Pattern, grid: np.ndarray, score: np.ndarray) -> float:
    """A 3PL likelihood can have several peaks, and a bound can be one: compare them all."""
    best = np.nan
    for node in range(len(grid) + 1):
        if (node > 0 and score[node - 1] <= 0) or (node < len(grid) and score[node] > 0):
            continue
        if 0 < node < len(grid):
            theta = _peak(items, pattern, grid[node - 1], grid[node], score[node - 1], score[node])
        else:
            theta = grid[min(node, len(grid) - 1)]
        if math.isnan(best) or _log_likelihood(items, pattern, theta) > _log_likelihood(items, pattern, best):
            best = theta
    return best


@kernel
def _mle(
    items: Items, responses: Responses, table: np.ndarray, score: np.ndarray, probability: np.ndarray, out: Scores
) -> None:
    for examinee in range(len(out.theta)):
        first, end = responses.start[examinee], responses.start[examinee + 1]
        if first == end:
            continue
        pattern = Pattern(responses.item[first:end], responses.response[first:end], probability)
        if math.isnan(out.theta[examinee]):
            for node in range(len(score)):
                score[node] = 0.0
            sum_over_test(table, responses, examinee, score)
            out.theta[examinee] = _highest_peak(items, pattern, _SEARCH_GRID, score)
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
    """Scores any number of tests on one set of items, tabulating the items once."""

    def __init__(self, items: Items) -> None:
        self.items = items

    @cached_property
    def _score_table(self) -> np.ndarray:
        return curves(self.items, _SEARCH_GRID).theta_score

    def mle(self, responses: Responses, known: np.ndarray | None = None) -> Scores:
        """The global maximum on [-4, 4] and its SE; NaN for an empty test. A `known` θ is kept."""
        out = Scores(*np.full((2, responses.n_examinees), np.nan))
        if known is not None:
            out.theta[:] = known
        room = np.empty(len(_SEARCH_GRID)), np.empty(self.items.n_categories)
        _mle(self.items, responses, self._score_table, *room, out)
        return out

    def eap(self, responses: Responses, quadrature: Quadrature | None = None) -> Scores:
        """The posterior mean and SD under a N(0, 1) prior, by default on a grid that is exact in effect."""
        nodes, weights = quadrature or normal_quadrature(321, bound=8.0)
        out = Scores(*np.empty((2, responses.n_examinees)))
        _eap(curves(self.items, nodes).log_probability, np.log(weights), nodes, responses, np.empty(len(nodes)), out)
        return out
