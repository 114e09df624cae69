"""Maximum Fisher information at the provisional estimate, taken to the nearest 0.01."""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined
from catdif.cat.selection.shortlist import Shortlist, SoFar, as_good, offer
from catdif.cat.settings import Rules
from catdif.data.pool import Pool
from catdif.irt.ability_scale import AbilityScale
from catdif.irt.curves import information_table

_POINTS_A_LOGIT = 100


class ByInformation(NamedTuple):
    """For each grid point, the items from most to least informative."""

    item: np.ndarray  # unsigned, which spares numba a test for negative indices
    information: np.ndarray
    lowest: float  # the first grid point


def prepare(pool: Pool, rules: Rules, scale: AbilityScale) -> ByInformation:
    """Sort the pool by information at each grid point."""
    n_points = round((scale.high - scale.low) * _POINTS_A_LOGIT) + 1
    table = information_table(pool.items, np.linspace(scale.low, scale.high, n_points))
    order = table.argsort(axis=1)[:, ::-1]
    return ByInformation(order.astype(np.uint32), np.take_along_axis(table, order, axis=1), float(scale.low))


@inlined
def grid_point(rule: ByInformation, theta: float) -> int:
    """The index of the grid point nearest to θ."""
    return int((theta - rule.lowest) * _POINTS_A_LOGIT + 0.5)


@inlined
def rank(rule: ByInformation, test: SoFar, theta: float, best: Shortlist) -> None:
    """Offer the most informative eligible items to `best`."""
    point = grid_point(rule, theta)
    for place in range(rule.item.shape[1]):
        item, penalty = rule.item[point, place], -rule.information[point, place]
        if not as_good(penalty, best.penalty[-1]):
            return
        if test.eligible[item]:
            offer(best, item, penalty)
