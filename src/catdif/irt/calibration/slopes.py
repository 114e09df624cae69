"""Judges whether items rise with ability, from a fit in which their slopes are free."""

import numpy as np

from catdif.irt.calibration import statuses
from catdif.irt.calibration.objective import Point


def _of_free_slopes(point: Point, vector: np.ndarray) -> np.ndarray:
    found = np.full(point.problem.n_items, np.nan)
    for family, values in zip(point.problem.families, point.problem.split(vector).of_families, strict=True):
        if family.model.slope is None:
            found[family.items] = point.sd * values[:, 0]
    return found


def slopes(point: Point) -> np.ndarray:
    """Each item's slope for an SD of ability; NaN unless it is estimated."""
    return _of_free_slopes(point, point.vector)


def _reliability(point: Point) -> np.ndarray:
    """For each item, the share of the variance of its takers' abilities that their responses reveal."""
    n_items = point.problem.n_items
    hidden = np.zeros(n_items)
    for _, tests, weights in point.posteriors():
        hidden += np.bincount(
            tests.item, tests.spread(weights @ point.nodes**2 - (weights @ point.nodes) ** 2), n_items
        )
    takers = point.counts.sum(axis=1)
    total = takers @ point.nodes**2 - (takers @ point.nodes) ** 2 / np.maximum(takers.sum(axis=1), 1)
    return np.maximum(1 - hidden / np.maximum(total, 1e-9), 1e-3)


def slope_statuses(point: Point) -> np.ndarray:
    """Each item's status by `statuses.status_by_slope`.

    A flat item's slope has the information that known abilities would give, times the reliability. That is far less
    in an adaptive test, where an item's takers are much alike.
    """
    slope, se = slopes(point), _of_free_slopes(point, point.rough_se)
    if (slope < statuses.USEFUL_SLOPE).any():  # else no status depends on the errors
        se = se / np.sqrt(_reliability(point))
    return statuses.status_by_slope(slope, se)
