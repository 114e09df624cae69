"""What a selection rule sees of the test so far, and the shortlist that it fills."""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined

_ROUNDING = 1e-12  # relative. Rasch items often tie, and the last digits differ between processors


class SoFar(NamedTuple):
    """What a rule may know of the test under way."""

    given: np.ndarray  # the items given to this examinee, in order
    eligible: np.ndarray  # a mask over the pool
    posterior: np.ndarray  # over the nodes of `prior_quadrature(rules.nodes, scale)`


class Shortlist(NamedTuple):
    """The items with the lowest penalties so far, best first. An empty place has item -1."""

    item: np.ndarray
    penalty: np.ndarray


@inlined
def clear(best: Shortlist) -> None:
    """Empty the shortlist."""
    for place in range(len(best.item)):
        best.item[place], best.penalty[place] = -1, np.inf


@inlined
def as_good(penalty: float, other: float) -> bool:
    """Whether `penalty` is the lower, or the two are tied."""
    return penalty <= other + _ROUNDING * abs(other)


@inlined
def offer(best: Shortlist, item: int, penalty: float) -> None:
    """Put an item on the list if it belongs there. Ties go by pool order."""
    place = last = len(best.item) - 1
    while place >= 0 and as_good(penalty, best.penalty[place]):
        if as_good(best.penalty[place], penalty) and best.item[place] < item:
            break
        if place < last:
            best.item[place + 1], best.penalty[place + 1] = best.item[place], best.penalty[place]
        place -= 1
    if place < last:
        best.item[place + 1], best.penalty[place + 1] = item, penalty
