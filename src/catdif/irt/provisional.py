"""The running ability estimate during a test, from likelihoods tabulated on a grid."""

import math
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined, kernel
from catdif.irt.ability_scale import STANDARD, AbilityScale, scale_for
from catdif.irt.curves import curves
from catdif.irt.items import Items
from catdif.irt.responses import Responses
from catdif.irt.scoring import mean_and_sd, prior_quadrature
from catdif.irt.settings import ESTIMATORS

STEP = 0.7  # how far the MLE moves while a pattern is all right or all wrong
NODES = 81


class Tracker(NamedTuple):
    """Follows one examinee at a time."""

    is_mle: bool
    nodes: np.ndarray
    prior: np.ndarray
    probability: np.ndarray  # [item, category, node]
    top_score: np.ndarray
    posterior: np.ndarray
    points: np.ndarray  # earned and missed so far
    start: float  # the estimate before any response: the prior's mean


def tracker(items: Items, estimator: str, n_nodes: int = NODES, scale: AbilityScale = STANDARD) -> Tracker:
    """A tracker of the MLE or the posterior mean, as `estimator` names it, on `n_nodes` points of the scale's range."""
    declared = ESTIMATORS[estimator]
    if declared.is_weighted or declared.uses_prior != declared.is_mean:
        raise ValueError(f"The {declared.label} is not tracked during a test.")
    nodes, prior = prior_quadrature(n_nodes, scale)
    table, points = curves(items, nodes).probability, np.zeros(2, np.int64)
    return Tracker(not declared.is_mean, nodes, prior, table, items.top_score, prior.copy(), points, float(scale.mean))


@inlined
def restart(track: Tracker) -> None:
    """Begin a new examinee."""
    track.points[0] = track.points[1] = 0
    for node in range(len(track.nodes)):
        track.posterior[node] = track.prior[node]


@inlined
def _likeliest_node(track: Tracker, theta: float) -> int:
    """Climb from the last estimate. Whether any node is higher still is a sum, which vectorises; a search does not."""
    posterior, prior, last = track.posterior, track.prior, len(track.nodes) - 1
    best = int((theta - track.nodes[0]) / (track.nodes[last] - track.nodes[0]) * last + 0.5)
    while best < last and posterior[best + 1] * prior[best] > posterior[best] * prior[best + 1]:
        best += 1
    while best > 0 and posterior[best - 1] * prior[best] > posterior[best] * prior[best - 1]:
        best -= 1
    highest, n_higher = posterior[best] / prior[best] * (1 + 1e-12), 0
    for node in range(len(prior)):
        n_higher += posterior[node] > highest * prior[node]
    if n_higher > 0:
        for node in range(len(prior)):
            if posterior[node] > highest * prior[node]:
                best, highest = node, posterior[node] / prior[node]
    return best


@inlined
def _interpolated_mle(track: Tracker, theta: float) -> float:
    """The peak of the quartic through the log-likelihood at the five nodes around the best one."""
    best = _likeliest_node(track, theta)
    centre = min(max(best, 2), len(track.nodes) - 3)
    near, prior = track.posterior[centre - 2 : centre + 3], track.prior[centre - 2 : centre + 3]
    scale = prior[2] / near[2]
    left2, left = math.log(near[0] / prior[0] * scale), math.log(near[1] / prior[1] * scale)
    right, right2 = math.log(near[3] / prior[3] * scale), math.log(near[4] / prior[4] * scale)
    first = (8 * (right - left) - (right2 - left2)) / 12
    second = (16 * (right + left) - (right2 + left2)) / 12
    third = (right2 - left2) / 2 - (right - left)
    fourth = right2 + left2 - 4 * (right + left)
    offset = float(best - centre)
    for _ in range(2):
        bend = second + offset * (third + offset * fourth / 2)
        if bend < 0:
            offset -= (first + offset * (second + offset * (third / 2 + offset * fourth / 6))) / bend
    offset = min(max(offset, best - centre - 1), best - centre + 1)
    return track.nodes[centre] + offset * (track.nodes[1] - track.nodes[0])


@inlined
def update(track: Tracker, item: int, response: int, theta: float) -> float:
    """Take in one response; return the estimate that follows `theta`."""
    likelihood, total = track.probability[item, response], 0.0
    for node in range(len(track.nodes)):
        track.posterior[node] *= likelihood[node]
        total += track.posterior[node]
    for node in range(len(track.nodes)):
        track.posterior[node] = max(track.posterior[node] / total, 1e-250)
    if not track.is_mle:
        return mean_and_sd(track.nodes, track.posterior)[0]
    track.points[0] += response
    track.points[1] += track.top_score[item] - response
    if track.points[0] > 0 and track.points[1] > 0:
        theta = _interpolated_mle(track, theta)
    else:
        theta += STEP if track.points[0] > 0 else -STEP
    return min(max(theta, track.nodes[0]), track.nodes[-1])


@kernel
def _follow(track: Tracker, responses: Responses, skipped: np.ndarray, out: np.ndarray) -> None:
    for examinee in range(len(responses.start) - 1):
        restart(track)
        theta = track.start
        for row in range(responses.start[examinee], responses.start[examinee + 1]):
            out[row] = theta
            if not skipped[responses.item[row]]:
                theta = update(track, responses.item[row], responses.response[row], theta)


def estimates_before(
    items: Items, responses: Responses, estimator: str, skipped: np.ndarray, scale: AbilityScale | None = None
) -> np.ndarray:
    """The provisional estimate before each response. Items that `skipped` marks do not move it.

    Unless it is given, the scale follows the items.
    """
    out = np.empty(len(responses.item))
    _follow(tracker(items, estimator, scale=scale or scale_for(items)), responses, skipped, out)
    return out
