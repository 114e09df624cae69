"""Maximum Fisher information at the provisional estimate, taken to the nearest 0.01."""

from typing import NamedTuple

import numpy as np

from catdif.cat.selection.shortlist import Shortlist, SoFar, offer
from catdif.cat.settings import Rules
from catdif.compiled import inlined
from catdif.irt.models import curves
from catdif.irt.pool import Pool
from catdif.irt.scoring import BOUND

_POINTS = 801


class ByInformation(NamedTuple):
    """For each grid point, the items from most to least informative."""

    item: np.ndarray  # unsigned, which spares numba a test for negative indices
    information: np.ndarray


def prepare(pool: Pool, rules: Rules) -> ByInformation:
    pieces = np.array_split(np.linspace(-BOUND, BOUND, _POINTS), 16)  # in pieces, to bound the memory
    information = np.vstack([curves(pool.items, piece).information.T for piece in pieces])
    order = np.ascontiguousarray(np.argsort(-information, axis=1, kind="stable"), np.uint32)
    return ByInformation(order, np.ascontiguousarray(np.take_along_axis(information, order, axis=1)))


@inlined
def grid_point(theta: float) -> int:
    return int((theta + BOUND) / (2 * BOUND) * (_POINTS - 1) + 0.5)


@inlined
def rank(rule: ByInformation, test: SoFar, theta: float, best: Shortlist) -> None:
    point = grid_point(theta)
    for place in range(rule.item.shape[1]):
        item = rule.item[point, place]
        if test.eligible[item] and not offer(best, item, -rule.information[point, place]):
            return
