"""The generalized partial credit model (Muraki 1992): category k has the weight exp(Σ D a (θ - b_v)) over v ≤ k.

The partial credit model (Masters 1982) is this with one slope for all items. The rating scale model
(Andrich 1978) is that with b_v = b + τ_v, where items share the τ_v.
"""

import math

import numpy as np

from catdif._runtime.compiled import inlined, inner
from catdif.irt.items import Items


@inner
def probabilities(items: Items, item: int, theta: float, out: np.ndarray) -> None:
    top = items.top_score[item]
    out[0] = largest = total = 0.0  # the largest log weight is taken from all, so that none overflows
    for k in range(top):
        out[k + 1] = out[k] + items.slope[item] * (theta - items.steps[item, k])
        largest = max(largest, out[k + 1])
    for k in range(top + 1):
        out[k] = math.exp(out[k] - largest)
        total += out[k]
    for k in range(top + 1):
        out[k] /= total


@inlined
def theta_score(items: Items, item: int, response: int, probability: np.ndarray) -> float:
    """D a times the response less its expectation; for a 3PL item, times the share of right answers not guessed."""
    expected = 0.0
    for k in range(1, items.top_score[item] + 1):
        expected += k * probability[k]
    guessing = items.guessing[item]
    not_guessed = (expected - guessing) / ((1 - guessing) * expected) if guessing > 0 else 1.0
    return items.slope[item] * (response - expected) * not_guessed


@inner
def slope_score(items: Items, item: int, response: int, theta: float, probability: np.ndarray) -> float:
    log_weight = own = mean = 0.0
    for k in range(1, items.top_score[item] + 1):
        log_weight += items.slope[item] * (theta - items.steps[item, k - 1])
        mean += probability[k] * log_weight
        if k == response:
            own = log_weight
    return own - mean


@inner
def theta_bend(items: Items, item: int, response: int, probability: np.ndarray) -> float:
    """(D a)² times the response's squared distance from its expectation, less the variance."""
    expected = square = 0.0
    for k in range(1, items.top_score[item] + 1):
        expected += k * probability[k]
        square += k * k * probability[k]
    return items.slope[item] ** 2 * ((response - expected) ** 2 - (square - expected**2))
