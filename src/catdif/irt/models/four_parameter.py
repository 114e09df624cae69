"""4PL (Barton and Lord 1981): P(1) = c + (u - c) / (1 + exp(-D a (θ - b))), which rises from c to the ceiling u."""

import numpy as np

from catdif._runtime.compiled import inlined, inner, logistic
from catdif.irt.items import Items


@inner
def probabilities(items: Items, ceiling: float, item: int, theta: float, out: np.ndarray) -> None:
    out[1] = items.guessing[item] + (ceiling - items.guessing[item]) * logistic(
        items.slope[item] * (theta - items.steps[item, 0])
    )
    out[0] = 1 - out[1]


@inlined
def _knows(items: Items, ceiling: float, item: int, probability: np.ndarray) -> float:
    """The logistic curve between the asymptotes."""
    return (probability[1] - items.guessing[item]) / (ceiling - items.guessing[item])


@inner
def theta_score(items: Items, ceiling: float, item: int, response: int, probability: np.ndarray) -> float:
    knows = _knows(items, ceiling, item, probability)
    rise = items.slope[item] * (ceiling - items.guessing[item]) * knows * (1 - knows)  # d P(1) / d θ
    return rise / probability[1] if response == 1 else -rise / probability[0]


@inner
def theta_bend(items: Items, ceiling: float, item: int, response: int, probability: np.ndarray) -> float:
    knows = _knows(items, ceiling, item, probability)
    return theta_score(items, ceiling, item, response, probability) * items.slope[item] * (1 - 2 * knows)


@inner
def slope_score(items: Items, ceiling: float, item: int, response: int, theta: float, probability: np.ndarray) -> float:
    return theta_score(items, ceiling, item, response, probability) * (theta - items.steps[item, 0])
