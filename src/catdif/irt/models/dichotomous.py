"""Rasch, 2PL and 3PL: P(1) = c + (1 - c) / (1 + exp(-D a (θ - b))).

But for guessing this is partial credit with one step, so it shares that model's `theta_score`.
"""

import numpy as np

from catdif._runtime.compiled import inlined, logistic
from catdif.irt.items import Items
from catdif.irt.models.partial_credit import theta_score


@inlined
def probabilities(items: Items, item: int, theta: float, out: np.ndarray) -> None:
    knows = logistic(items.slope[item] * (theta - items.steps[item, 0]))
    out[0] = (1 - items.guessing[item]) * (1 - knows)
    out[1] = items.guessing[item] + (1 - items.guessing[item]) * knows


@inlined
def slope_score(items: Items, item: int, response: int, theta: float, probability: np.ndarray) -> float:
    return theta_score(items, item, response, probability) * (theta - items.steps[item, 0])


@inlined
def theta_bend(items: Items, item: int, response: int, probability: np.ndarray) -> float:
    knows = (probability[1] - items.guessing[item]) / (1 - items.guessing[item])
    return theta_score(items, item, response, probability) * items.slope[item] * (1 - 2 * knows)
