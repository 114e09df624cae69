"""Finds fixed items that run against the test. One such item, a miskeyed one say, would bend the whole scale."""

from collections.abc import Callable

import numpy as np

from catdif.irt.calibration import statuses
from catdif.irt.calibration.estimation import Estimates
from catdif.irt.calibration.objective import Point

# An item's own responses pull the posteriors its way, so even a reversed one shows some of its curve's rise.
_LEAST_RISE = 0.75
_SURE = 3.0  # standard errors


def _suspects(point: Point) -> np.ndarray:
    """The fixed items whose scores rise with ability far less than their curves do; fewer than half of them all."""
    assert point.problem.fixed is not None
    items, probability = point.problem.fixed.items, point.objective.fixed_curves.probability
    counts, category = point.counts[items, : probability.shape[1]], np.arange(probability.shape[1])
    takers, mean_score = counts.sum(axis=1), category @ probability
    deviation = point.nodes - (takers @ point.nodes / takers.sum(axis=1))[:, None]
    observed = (category @ counts * deviation).sum(axis=1)
    expected = (takers * mean_score * deviation).sum(axis=1)
    variance = (takers * np.maximum(category**2 @ probability - mean_score**2, 0) * deviation**2).sum(axis=1)
    is_suspect = (observed < _LEAST_RISE * expected) & (observed < expected - _SURE * np.sqrt(variance))
    worst_first = np.argsort(observed[is_suspect] / np.maximum(expected[is_suspect], 1e-9))
    return items[is_suspect][worst_first][: (len(items) - 1) // 2]


def without_reversed_anchors(estimate_freeing: Callable[[np.ndarray], Estimates]) -> Estimates:
    """The calibration in which the fixed items that run against the test are freed, and have that status.

    `estimate_freeing` calibrates with the fixed items at some places estimated like the others.
    """
    found = estimate_freeing(np.array([], int))
    if found.point.problem.fixed is None or not len(suspects := _suspects(found.point)):
        return found
    trial = estimate_freeing(suspects)
    reversed_ones = suspects[trial.status[suspects] == statuses.REVERSED]
    if len(reversed_ones) == len(suspects):
        return trial
    if len(reversed_ones):
        found = estimate_freeing(reversed_ones)
        found.status[reversed_ones] = statuses.REVERSED
    return found
