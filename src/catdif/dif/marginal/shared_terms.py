"""What all items have in common: the columns of the regression that gives their terms' prior means."""

import numpy as np

from catdif.dif.marginal.ability import Scale
from catdif.dif.marginal.bent_curves import HINGES, KNOTS, SPACING
from catdif.dif.marginal.evidence import Estimates
from catdif.dif.marginal.terms import LEVEL, SLOPE, Terms, dif, slope_dif

# A shift or a stretch of a scale changes every item as if the abilities had moved the other way. They are fitted
# like the other columns and then given to the abilities, so they end at 0. Their prior limits a step, and keeps a
# tiny group's unit within a few times the reference group's.
_MOVE_SD = 1.0
# The pool's slopes set the unit of ability, so a mistaken D shows as a factor on the distances between difficulties.
_FACTOR_SD = 0.5  # of that factor less 1, which for D is 0.7 or -0.4
_HINGE_SD = 0.25  # guessing takes away the whole of a curve's slope, which is two hinges at two SDs
_SLOPE_DIF_SD = 0.05  # of a group's mean DIF in slope, as a share of the slope: a fifth of the items a quarter steeper

FACTOR = 0
MEAN_HINGES = slice(1, 1 + len(KNOTS))
_PER_GROUP = 3


def shift(group: int) -> int:
    """The column of a group's shift. Group 0's moves all groups, against the pool."""
    return MEAN_HINGES.stop + _PER_GROUP * group


def stretch(group: int) -> int:
    """The column of a group's stretch, likewise."""
    return shift(group) + 1


def mean_slope_dif(focal: int) -> int:
    """The column of the DIF in slope that is left when a focal group's scale is stretched to suit its DIF in level."""
    return shift(focal) + 2


def priors(scales: list[Scale], may_bend: bool) -> Estimates:
    """Each column's prior mean and variance."""
    hinge_sd = _HINGE_SD if may_bend else 1e-9
    sds = np.array([_FACTOR_SD, *[hinge_sd] * len(KNOTS), *[_MOVE_SD, _MOVE_SD, _SLOPE_DIF_SD] * len(scales)])
    means = np.zeros(len(sds))
    for focal in range(1, len(scales)):
        means[stretch(focal)] = np.log(scales[0].unit / scales[focal].unit)  # which would make the two units equal
    return Estimates(means, sds**2)


def design(terms: Terms, slope: np.ndarray, is_known: np.ndarray, pivot: float) -> np.ndarray:
    """[item, term, column]. `slope` is each item's as now fitted, and stretches turn about the ability `pivot`."""
    items, n_groups = terms.items, len(terms.scales)
    columns = np.zeros((len(slope), terms.n_terms, shift(n_groups)))
    pool_slope = items.slope * is_known
    step_range = items.steps[np.arange(len(slope)), items.top_score - 1] - items.steps[:, 0]
    columns[:, LEVEL, FACTOR] = pool_slope * (np.median(items.location) - items.location)
    columns[:, SPACING, FACTOR] = pool_slope * step_range / np.maximum(items.top_score - 1, 1)
    columns[:, HINGES, MEAN_HINGES] = np.eye(len(KNOTS))

    columns[:, LEVEL, shift(0)] = columns[:, SLOPE, stretch(0)] = slope * is_known
    columns[:, LEVEL, stretch(0)] = slope * is_known * (terms.common_place - pivot)
    for focal in range(1, n_groups):
        columns[:, dif(focal), shift(focal)] = slope
        columns[:, dif(focal), stretch(focal)] = slope * (terms.contrast_place(focal) - pivot)
        columns[:, slope_dif(focal), stretch(focal)] = columns[:, slope_dif(focal), mean_slope_dif(focal)] = slope
    return columns


def give_to_abilities(
    coefficients: np.ndarray, scales: list[Scale], share: np.ndarray, pivot: float
) -> tuple[np.ndarray, list[Scale]]:
    """The coefficients without their shifts and stretches, and the scales that have taken those on.

    `share` is the mix of groups that the pool describes. That mix stays where group 0's columns put it.
    """
    columns = np.array([[shift(group), stretch(group)] for group in range(len(scales))])
    common, own = coefficients[columns[0]], coefficients[columns]
    own[0] = 0.0
    moves = (common + own - share @ own).clip(-_MOVE_SD, _MOVE_SD)
    remaining = coefficients.copy()
    remaining[columns] = 0.0
    return remaining, [scale.moved(move[0], move[1], pivot) for scale, move in zip(scales, moves, strict=True)]
