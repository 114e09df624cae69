"""The marginal likelihood, with θ integrated out on a grid, and its derivatives for each item."""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined, kernel
from catdif.irt.curves import Curves, curves
from catdif.irt.items import Items
from catdif.irt.responses import Responses
from catdif.irt.scoring import Quadrature, posterior_weights

_MOST_INFORMATION_LOST = 0.8


class Expectation(NamedTuple):
    """What one E-step finds. An item's two parameters are a shift in b and a change in log a."""

    log_likelihood: float
    people: np.ndarray  # expected examinees at each node
    counts: np.ndarray  # expected responses [item, category, node]
    score: np.ndarray  # [item, 2]
    complete_information: np.ndarray  # [item, 2, 2], were θ known
    information: np.ndarray  # less what not knowing θ costs (Louis 1982)


class _Sums(NamedTuple):
    people: np.ndarray
    counts: np.ndarray
    score_products: np.ndarray  # [item, 2, 2]: outer products of each examinee's posterior mean score


@inlined
def _support(weights: np.ndarray) -> tuple[int, int]:
    """The nodes that have any weight, which after a long test are few, rounded out to whole vectors."""
    first, end = 0, len(weights)
    while first < end and weights[first] == 0:
        first += 1
    while end > first and weights[end - 1] == 0:
        end -= 1
    size = min((end - first + 15) // 16 * 16, len(weights))
    first = min(first, len(weights) - size)
    return first, first + size


@kernel
def _accumulate(
    tables: Curves,
    log_probability: np.ndarray,
    log_prior: np.ndarray,
    responses: Responses,
    weights: np.ndarray,
    out: _Sums,
) -> float:
    log_likelihood = 0.0
    for examinee in range(len(responses.start) - 1):
        log_likelihood += posterior_weights(log_probability, log_prior, responses, examinee, weights)
        first, end = _support(weights)
        held = weights[first:end]
        for node in range(len(weights)):
            out.people[node] += weights[node]
        for row in range(responses.start[examinee], responses.start[examinee + 1]):
            item, response = responses.item[row], responses.response[row]
            counts, shift, slope = out.counts[item, response][first:end], 0.0, 0.0
            by_theta = tables.theta_score[item, response][first:end]
            by_slope = tables.slope_score[item, response][first:end]
            for node in range(len(held)):
                counts[node] += held[node]
                shift -= held[node] * by_theta[node]
                slope += held[node] * by_slope[node]
            out.score_products[item, 0, 0] += shift * shift
            out.score_products[item, 0, 1] += shift * slope
            out.score_products[item, 1, 0] += shift * slope
            out.score_products[item, 1, 1] += slope * slope
    return log_likelihood


def _capped(lost: np.ndarray, complete: np.ndarray) -> np.ndarray:
    """A handful of odd responses can seem to lose more information than there is, in some direction."""
    ratio = np.linalg.solve(complete * (1 + 1e-9 * np.eye(2)) + 1e-9 * np.eye(2), lost)
    middle = np.trace(ratio, axis1=1, axis2=2) / 2
    largest = middle + np.sqrt(np.maximum(middle**2 - np.linalg.det(ratio), 0))
    return lost / np.maximum(1, largest / _MOST_INFORMATION_LOST)[:, None, None]


def expectation(items: Items, responses: Responses, ability: Quadrature) -> Expectation:
    """One E-step (Bock and Aitkin 1981) for examinees drawn from `ability`."""
    tables = curves(items, ability.nodes)
    n_items, n_nodes = len(items.slope), len(ability.nodes)
    sums = _Sums(np.zeros(n_nodes), np.zeros_like(tables.probability), np.zeros((n_items, 2, 2)))
    log_prior = np.log(np.maximum(ability.weights, 1e-300))
    log_likelihood = _accumulate(tables, tables.log_probability, log_prior, responses, np.empty(n_nodes), sums)

    scores = np.stack([-tables.theta_score, tables.slope_score], axis=1).reshape(n_items, 2, -1)

    def second_moment(weights: np.ndarray) -> np.ndarray:
        return (scores * weights.reshape(n_items, 1, -1)) @ scores.mT

    complete = second_moment(sums.counts.sum(axis=1, keepdims=True) * tables.probability)
    information = complete - _capped(second_moment(sums.counts) - sums.score_products, complete)
    score = (scores @ sums.counts.reshape(n_items, -1, 1))[..., 0]
    return Expectation(log_likelihood, sums.people, sums.counts, score, complete, information)


def moments(nodes: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The mean and SD of a distribution on nodes."""
    mean = np.average(nodes, weights=weights)
    return float(mean), float(np.sqrt(np.average((nodes - mean) ** 2, weights=weights)))
