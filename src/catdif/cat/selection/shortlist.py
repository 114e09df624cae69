"""What a selection rule sees of the test so far, and the shortlist that it fills."""

from typing import NamedTuple

import numpy as np

from catdif.compiled import inlined


class SoFar(NamedTuple):
    given: np.ndarray  # the items given to this examinee, in order
    eligible: np.ndarray  # a mask over the pool
    posterior: np.ndarray  # over the nodes of `normal_quadrature(rules.nodes)`


class Shortlist(NamedTuple):
    """The items with the lowest penalties so far, best first. An empty place has item -1."""

    item: np.ndarray
    penalty: np.ndarray


@inlined
def clear(best: Shortlist) -> None:
    for place in range(len(best.item)):
        best.item[place], best.penalty[place] = -1, np.inf


@inlined
def offer(best: Shortlist, item: int, penalty: float) -> None:
    """Put an item on the list if it belongs there. Ties go by pool order."""
    place = last = len(best.item) - 1
    while place >= 0 and (
        penalty < best.penalty[place] or (penalty == best.penalty[place] and item < best.item[place])
    ):
        if place < last:
            best.item[place + 1], best.penalty[place + 1] = best.item[place], best.penalty[place]
        place -= 1
    if place < last:
        best.item[place + 1], best.penalty[place + 1] = item, penalty
