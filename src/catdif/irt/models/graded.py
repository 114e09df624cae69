"""The graded response model (Samejima 1969): P(k or more) = 1 / (1 + exp(-D a (θ - b_k))), with b_1 < b_2 < ...

With z_k = D a (θ - b_k), the difference of two such curves is a product, which loses no digits in the tails:

P(k) = logistic(z_k) logistic(-z_{k+1}) (1 - exp(z_{k+1} - z_k))

The lowest category has only the second factor, and the highest only the first.
"""

import math

import numpy as np

from catdif._runtime.compiled import inlined, inner, logistic
from catdif.irt.items import Items


@inlined
def _logit(items: Items, item: int, k: int, theta: float) -> float:
    """z_k."""
    return items.slope[item] * (theta - items.steps[item, k - 1])


@inner
def probabilities(items: Items, item: int, theta: float, out: np.ndarray) -> None:
    top = items.top_score[item]
    out[0] = logistic(-_logit(items, item, 1, theta))
    for k in range(1, top):
        own, next_up = _logit(items, item, k, theta), _logit(items, item, k + 1, theta)
        out[k] = logistic(own) * logistic(-next_up) * -math.expm1(next_up - own)
    out[top] = logistic(_logit(items, item, top, theta))


@inner
def theta_score(items: Items, item: int, response: int, probability: np.ndarray) -> float:
    """D a times the chance of a lower category less that of a higher one."""
    balance = 0.0
    for k in range(response):
        balance += probability[k]
    for k in range(response + 1, items.top_score[item] + 1):
        balance -= probability[k]
    return items.slope[item] * balance


@inner
def slope_score(items: Items, item: int, response: int, theta: float, probability: np.ndarray) -> float:
    """A term for each factor of P(k)."""
    total, top = 0.0, items.top_score[item]
    if response > 0:
        own = _logit(items, item, response, theta)
        total += own * logistic(-own)
    if response < top:
        next_up = _logit(items, item, response + 1, theta)
        total -= next_up * logistic(next_up)
    if 0 < response < top:
        width = items.slope[item] * (items.steps[item, response] - items.steps[item, response - 1])
        total += width / math.expm1(width)
    return total


@inner
def theta_bend(items: Items, item: int, response: int, probability: np.ndarray) -> float:
    """The square of `theta_score`, plus its derivative. The chances of a lower and a higher category are logistic."""
    lower = higher = 0.0
    for k in range(response):
        lower += probability[k]
    for k in range(response + 1, items.top_score[item] + 1):
        higher += probability[k]
    return items.slope[item] ** 2 * ((lower - higher) ** 2 - lower * (1 - lower) - higher * (1 - higher))
