"""Maximum Fisher information at the provisional estimate, taken to the nearest 0.01."""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined
from catdif.cat.selection.shortlist import Shortlist, SoFar, as_good, offer
from catdif.cat.settings import Rules
from catdif.data.pool import Pool
from catdif.irt.curves import information_table
from catdif.irt.scoring import BOUND

_POINTS = 801


class ByInformation(NamedTuple):
    """For each grid point, the items from most to least informative."""

    item: np.ndarray  # unsigned, which spares numba a test for negative indices
    information: np.ndarray


def prepare(pool: Pool, rules: Rules) -> ByInformation:
    """Sort the pool by information at each grid point."""
    table = information_table(pool.items, np.linspace(-BOUND, BOUND, _POINTS))
    order = table.argsort(axis=1)[:, ::-1]
    return ByInformation(order.astype(np.uint32), np.take_along_axis(table, order, axis=1))


@inlined
def grid_point(theta: float) -> int:
    """The index of the grid point nearest to θ."""
    return int((theta + BOUND) / (2 * BOUND) * (_POINTS - 1) + 0.5)


@inlined
def rank(rule: ByInformation, test: SoFar, theta: float, best: Shortlist) -> None:
    """Offer the most informative eligible items to `best`."""
    point = grid_point(theta)
    for place in range(rule.item.shape[1]):
        item, penalty = rule.item[point, place], -rule.information[point, place]
        if not as_good(penalty, best.penalty[-1]):
            return
        if test.eligible[item]:
            offer(best, item, penalty)
