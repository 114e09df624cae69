"""Item response functions. Rasch, 2PL, 3PL and GPCM are one formula:

P(k) = (1 - c) softmax_k(D a (k θ - b_1 - ... - b_k)) + c [k = 1]
"""

import math
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined, inner, kernel, logistic
from catdif.irt.frozen import frozen


class Items(NamedTuple):
    """Item parameters as kernels use them."""

    slope: np.ndarray  # D a
    guessing: np.ndarray
    steps: np.ndarray  # [item, step]: b, or b_1, b_2, ...; NaN past the item's last step
    top_score: np.ndarray

    @classmethod
    def of(cls, slope: np.ndarray, guessing: np.ndarray, steps: np.ndarray) -> "Items":
        """From the parameters, which become read-only."""
        top_score = frozen(np.isfinite(steps).sum(axis=1), np.int64)
        return cls(frozen(slope, float), frozen(guessing, float), frozen(steps, float), top_score)

    @property
    def n_categories(self) -> int:
        return self.steps.shape[1] + 1

    @property
    def location(self) -> np.ndarray:
        return np.nanmean(self.steps, axis=1)

    def changed(self, shift: np.ndarray | float = 0.0, factor: np.ndarray | float = 1.0) -> "Items":
        """These items made harder by `shift` and steeper by `factor`."""
        return Items.of(self.slope * factor, self.guessing, self.steps + np.reshape(shift, (-1, 1)))

    def take(self, chosen: np.ndarray) -> "Items":
        return Items.of(self.slope[chosen], self.guessing[chosen], self.steps[chosen])


class Curves(NamedTuple):
    """Tables [item, category, θ]. A category that an item lacks has probability 0."""

    probability: np.ndarray
    theta_score: np.ndarray  # d log P / d θ
    slope_score: np.ndarray  # d log P / d log a

    @property
    def log_probability(self) -> np.ndarray:
        return np.log(np.maximum(self.probability, 1e-300))

    @property
    def expected_score(self) -> np.ndarray:
        return np.einsum("ikq,k->iq", self.probability, np.arange(self.probability.shape[1]))


@inner
def _partial_credit(items: Items, item: int, theta: float, out: np.ndarray) -> None:
    top = items.top_score[item]
    out[0] = largest = total = 0.0
    for k in range(top):
        out[k + 1] = out[k] + items.slope[item] * (theta - items.steps[item, k])
        largest = max(largest, out[k + 1])
    for k in range(top + 1):
        out[k] = math.exp(out[k] - largest)
        total += out[k]
    for k in range(top + 1):
        out[k] /= total


@inlined
def probabilities(items: Items, item: int, theta: float, out: np.ndarray) -> None:
    """Fill `out` with the probability of each of the item's categories."""
    if items.top_score[item] > 1:
        _partial_credit(items, item, theta, out)
        return
    knows = logistic(items.slope[item] * (theta - items.steps[item, 0]))
    out[0] = (1 - items.guessing[item]) * (1 - knows)
    out[1] = items.guessing[item] + (1 - items.guessing[item]) * knows


@inlined
def theta_score(items: Items, item: int, response: int, probability: np.ndarray) -> float:
    """d log P(response) / d θ, given the item's category probabilities at θ."""
    expected = 0.0
    for k in range(1, items.top_score[item] + 1):
        expected += k * probability[k]
    guessing = items.guessing[item]
    not_guessed = (expected - guessing) / ((1 - guessing) * expected) if guessing > 0 else 1.0
    return items.slope[item] * (response - expected) * not_guessed


@inlined
def information(items: Items, item: int, probability: np.ndarray) -> float:
    """Fisher information, given the item's category probabilities at θ."""
    total = 0.0
    for k in range(items.top_score[item] + 1):
        total += probability[k] * theta_score(items, item, k, probability) ** 2
    return total


@kernel
def _tabulate(items: Items, thetas: np.ndarray, out: Curves, probability: np.ndarray) -> None:
    for item in range(len(items.slope)):
        for node in range(len(thetas)):
            probabilities(items, item, thetas[node], probability)
            logit = mean_logit = 0.0
            for k in range(items.top_score[item] + 1):
                out.probability[item, k, node] = probability[k]
                out.theta_score[item, k, node] = theta_score(items, item, k, probability)
                if k > 0:
                    logit += items.slope[item] * (thetas[node] - items.steps[item, k - 1])
                out.slope_score[item, k, node] = logit
                mean_logit += probability[k] * logit
            for k in range(items.top_score[item] + 1):
                if items.top_score[item] > 1:
                    out.slope_score[item, k, node] -= mean_logit
                else:
                    distance = thetas[node] - items.steps[item, 0]
                    out.slope_score[item, k, node] = out.theta_score[item, k, node] * distance


def curves(items: Items, thetas: np.ndarray) -> Curves:
    """Every item's curves at `thetas`."""
    out = Curves(*np.zeros((3, len(items.slope), items.n_categories, len(thetas))))
    _tabulate(items, np.array(thetas, dtype=float), out, np.empty(items.n_categories))
    return out


@kernel
def _tabulate_information(items: Items, thetas: np.ndarray, out: np.ndarray, probability: np.ndarray) -> None:
    for node in range(len(thetas)):
        for item in range(len(items.slope)):
            probabilities(items, item, thetas[node], probability)
            out[node, item] = information(items, item, probability)


def information_table(items: Items, thetas: np.ndarray) -> np.ndarray:
    """Fisher information [θ, item]."""
    out = np.empty((len(thetas), len(items.slope)))
    _tabulate_information(items, np.array(thetas, dtype=float), out, np.empty(items.n_categories))
    return out
