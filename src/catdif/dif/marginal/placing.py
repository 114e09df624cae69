"""Starting values: where a group stands on the pool's scale, taking the pool as exact and ability as normal."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from catdif.dif.marginal.ability import REACH, Ability, Scale
from catdif.dif.marginal.evidence import Estimates
from catdif.dif.marginal.expectation import Group
from catdif.irt.calibration.statuses import OK, REVERSED, REVERSED_IN_A_GROUP
from catdif.irt.curves import curves
from catdif.irt.items import Items
from catdif.irt.posteriors import posteriors
from catdif.irt.responses import Responses

_SAMPLE = 1000  # examinees, which place the group to a few hundredths of an SD
_OFFSETS = np.linspace(-8, 8, 81)  # from the middle of the items: room for a group far from them, or widely spread
_STEPS = 15  # of EM, each of which leaves about the test's unreliability of the way still to go
# A normal density summed at this many of its SDs apart is integrated to 1e-4.
_SPACING_IN_SDS = 1.4
_SURE = 3.0  # standard errors
_FEWEST_NODES, _MOST_NODES = 32, 160  # enough for the prior alone, and for a test whose SE is 0.05 SD


class Placement(NamedTuple):
    """A group's starting values."""

    scale: Scale
    ability: Ability
    trend: Estimates  # each item's sum of products with ability, about their means; negative for a reversed item


def _trend(responses: Responses, theta: np.ndarray, n_items: int) -> Estimates:
    n = np.maximum(np.bincount(responses.item, minlength=n_items), 1)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - (np.bincount(responses.item, values, n_items) / n)[responses.item]

    products = centred(responses.response) * centred(responses.spread(theta))
    return Estimates(*(np.bincount(responses.item, values, n_items) for values in (products, products**2)))


def _n_nodes(posterior_sd: np.ndarray) -> int:
    """Enough for all but the narrowest twentieth of the posteriors, in whole vectors of the processor."""
    needed = 2 * REACH / (_SPACING_IN_SDS * max(np.quantile(posterior_sd, 0.05), 1e-3))
    return min(max(16 * math.ceil(needed / 16), _FEWEST_NODES), _MOST_NODES)


def place(items: Items, group: Group) -> Placement:
    """A normal regression of ability on the covariates, as nodes in the group's own SDs and a density on them."""
    sample = group.some(_SAMPLE / group.responses.n_examinees)
    thetas = np.median(items.location) + _OFFSETS
    likelihood, _ = posteriors(curves(items, thetas).log_probability, np.zeros((1, len(thetas))), sample.responses)
    design = np.column_stack([np.ones(len(likelihood)), sample.covariates])
    to_coefficients = np.linalg.pinv(design)
    least_variance = (_OFFSETS[1] - _OFFSETS[0]) ** 2 / 12  # of an ability that is known but for its place on the grid

    predicted, variance = np.full(1, thetas.mean()), 2.0**2
    for _ in range(_STEPS):
        weights = likelihood * (softmax(-0.5 * (thetas - predicted[:, None]) ** 2 / variance, axis=1) + 1e-300)
        total, first, second = (weights @ np.vander(thetas, 3, increasing=True)).T
        mean = first / total
        doubt = np.maximum(second / total - mean**2, least_variance)
        coefficients = to_coefficients @ mean
        fitted = design @ coefficients
        variance = np.mean((mean - fitted) ** 2 + doubt)
        predicted = fitted if sample.covariates.size else fitted[:1]

    scale = Scale(float(fitted.mean()), float(np.sqrt(fitted.var() + variance)))
    n_nodes = _n_nodes(np.sqrt(doubt) / scale.unit)
    intercept, slopes = (coefficients[0] - scale.centre) / scale.unit, coefficients[1:] / scale.unit
    ability = Ability.normal(n_nodes, intercept, slopes, variance / scale.unit**2)
    return Placement(scale, ability, _trend(sample.responses, mean, group.n_items))


def place_groups(items: Items, groups: list[Group]) -> tuple[list[Placement], np.ndarray]:
    """Each group's placement, and each item's status: plainly reversed ones would throw the first steps far off."""
    placements = [place(items, group) for group in groups]
    trend, variance = np.swapaxes([placement.trend for placement in placements], 0, 1)  # each [group, item]
    margin = _SURE * np.sqrt(variance)
    is_split = (trend < -margin).any(axis=0) & (trend > margin).any(axis=0)
    is_reversed = trend.sum(axis=0) < -_SURE * np.sqrt(variance.sum(axis=0))
    status = np.select([is_split, is_reversed], [REVERSED_IN_A_GROUP, REVERSED], OK).astype(object)
    if (status != OK).any():
        placements = [place(items, group.without(status != OK)) for group in groups]
    return placements, status
