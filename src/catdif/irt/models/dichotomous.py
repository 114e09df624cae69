"""Rasch, 2PL and 3PL: P(1) = c + (1 - c) / (1 + exp(-D a (θ - b)))."""

import numpy as np

from catdif._runtime.compiled import inlined, logistic
from catdif.irt.items import Items


@inlined
def probabilities(items: Items, item: int, theta: float, out: np.ndarray) -> None:
    knows = logistic(items.slope[item] * (theta - items.steps[item, 0]))
    out[0] = (1 - items.guessing[item]) * (1 - knows)
    out[1] = items.guessing[item] + (1 - items.guessing[item]) * knows


@inlined
def theta_score(items: Items, item: int, response: int, probability: np.ndarray) -> float:
    right, guessing = probability[1], items.guessing[item]
    not_guessed = (right - guessing) / ((1 - guessing) * right) if guessing > 0 else 1.0
    return items.slope[item] * (response - right) * not_guessed


@inlined
def slope_score(items: Items, item: int, response: int, theta: float, probability: np.ndarray) -> float:
    return theta_score(items, item, response, probability) * (theta - items.steps[item, 0])
