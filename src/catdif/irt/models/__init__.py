"""Item models, one a file. Each gives the four functions below, and everything else works through them."""

import numpy as np

from catdif._runtime.compiled import inlined
from catdif.irt.items import Items
from catdif.irt.models import dichotomous, four_parameter, graded, partial_credit

# `is_graded` and `ceiling` are passed apart from `items`, since numba drops a branch on an argument that is None. A
# pool with no such item thus compiles none of that model's code, which would change how its own sums are rounded.
_IfAny = np.ndarray | None


@inlined
def _probabilities(is_graded: _IfAny, ceiling: _IfAny, items: Items, item: int, theta: float, out: np.ndarray) -> None:
    if is_graded is not None and is_graded[item]:
        graded.probabilities(items, item, theta, out)
    elif ceiling is not None and ceiling[item] < 1:
        four_parameter.probabilities(items, ceiling[item], item, theta, out)
    elif items.top_score[item] > 1:
        partial_credit.probabilities(items, item, theta, out)
    else:
        dichotomous.probabilities(items, item, theta, out)


@inlined
def probabilities(items: Items, item: int, theta: float, out: np.ndarray) -> None:
    """Fill `out` with the probability of each of the item's categories."""
    _probabilities(items.is_graded, items.ceiling, items, item, theta, out)


@inlined
def _theta_score(
    is_graded: _IfAny, ceiling: _IfAny, items: Items, item: int, response: int, probability: np.ndarray
) -> float:
    if is_graded is not None and is_graded[item]:
        return graded.theta_score(items, item, response, probability)
    if ceiling is not None and ceiling[item] < 1:
        return four_parameter.theta_score(items, ceiling[item], item, response, probability)
    return partial_credit.theta_score(items, item, response, probability)


@inlined
def theta_score(items: Items, item: int, response: int, probability: np.ndarray) -> float:
    """d log P(response) / d θ, given the item's category probabilities at θ."""
    return _theta_score(items.is_graded, items.ceiling, items, item, response, probability)


@inlined
def _theta_bend(
    is_graded: _IfAny, ceiling: _IfAny, items: Items, item: int, response: int, probability: np.ndarray
) -> float:
    if is_graded is not None and is_graded[item]:
        return graded.theta_bend(items, item, response, probability)
    if ceiling is not None and ceiling[item] < 1:
        return four_parameter.theta_bend(items, ceiling[item], item, response, probability)
    if items.top_score[item] > 1:
        return partial_credit.theta_bend(items, item, response, probability)
    return dichotomous.theta_bend(items, item, response, probability)


@inlined
def theta_bend(items: Items, item: int, response: int, probability: np.ndarray) -> float:
    """d² P(response) / d θ², over P(response), given the item's category probabilities at θ."""
    return _theta_bend(items.is_graded, items.ceiling, items, item, response, probability)


@inlined
def _slope_score(
    is_graded: _IfAny, ceiling: _IfAny, items: Items, item: int, response: int, theta: float, probability: np.ndarray
) -> float:
    if is_graded is not None and is_graded[item]:
        return graded.slope_score(items, item, response, theta, probability)
    if ceiling is not None and ceiling[item] < 1:
        return four_parameter.slope_score(items, ceiling[item], item, response, theta, probability)
    if items.top_score[item] > 1:
        return partial_credit.slope_score(items, item, response, theta, probability)
    return dichotomous.slope_score(items, item, response, theta, probability)


@inlined
def slope_score(items: Items, item: int, response: int, theta: float, probability: np.ndarray) -> float:
    """d log P(response) / d log a, given the item's category probabilities at θ."""
    return _slope_score(items.is_graded, items.ceiling, items, item, response, theta, probability)


@inlined
def information(items: Items, item: int, probability: np.ndarray) -> float:
    """Fisher information, given the item's category probabilities at θ."""
    total = 0.0
    for k in range(items.top_score[item] + 1):
        total += probability[k] * theta_score(items, item, k, probability) ** 2
    return total


@inlined
def warm_term(items: Items, item: int, probability: np.ndarray) -> float:
    """Warm's J, the sum of P' P'' / P over the categories, given the item's category probabilities at θ."""
    total = 0.0
    for k in range(items.top_score[item] + 1):
        total += probability[k] * theta_score(items, item, k, probability) * theta_bend(items, item, k, probability)
    return total
