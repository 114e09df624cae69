"""Item models, one a file. Each gives the three functions below, and everything else works through them."""

import numpy as np

from catdif._runtime.compiled import inlined
from catdif.irt.items import Items
from catdif.irt.models import dichotomous, graded, partial_credit

# `is_graded` is passed apart from `items`, since numba drops a branch on an argument that is None. A pool with no
# graded item thus compiles none of that model's code, which would change how its own sums are rounded.


@inlined
def _probabilities(is_graded: np.ndarray | None, items: Items, item: int, theta: float, out: np.ndarray) -> None:
    if is_graded is not None and is_graded[item]:
        graded.probabilities(items, item, theta, out)
    elif items.top_score[item] > 1:
        partial_credit.probabilities(items, item, theta, out)
    else:
        dichotomous.probabilities(items, item, theta, out)


@inlined
def probabilities(items: Items, item: int, theta: float, out: np.ndarray) -> None:
    """Fill `out` with the probability of each of the item's categories."""
    _probabilities(items.is_graded, items, item, theta, out)


@inlined
def _theta_score(
    is_graded: np.ndarray | None, items: Items, item: int, response: int, probability: np.ndarray
) -> float:
    if is_graded is not None and is_graded[item]:
        return graded.theta_score(items, item, response, probability)
    return partial_credit.theta_score(items, item, response, probability)


@inlined
def theta_score(items: Items, item: int, response: int, probability: np.ndarray) -> float:
    """d log P(response) / d θ, given the item's category probabilities at θ."""
    return _theta_score(items.is_graded, items, item, response, probability)


@inlined
def _slope_score(
    is_graded: np.ndarray | None, items: Items, item: int, response: int, theta: float, probability: np.ndarray
) -> float:
    if is_graded is not None and is_graded[item]:
        return graded.slope_score(items, item, response, theta, probability)
    if items.top_score[item] > 1:
        return partial_credit.slope_score(items, item, response, theta, probability)
    return dichotomous.slope_score(items, item, response, theta, probability)


@inlined
def slope_score(items: Items, item: int, response: int, theta: float, probability: np.ndarray) -> float:
    """d log P(response) / d log a, given the item's category probabilities at θ."""
    return _slope_score(items.is_graded, items, item, response, theta, probability)


@inlined
def information(items: Items, item: int, probability: np.ndarray) -> float:
    """Fisher information, given the item's category probabilities at θ."""
    total = 0.0
    for k in range(items.top_score[item] + 1):
        total += probability[k] * theta_score(items, item, k, probability) ** 2
    return total
