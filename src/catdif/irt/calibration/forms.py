"""The item models as they are estimated: with a slope and intercepts, which stay finite when an item is flat.

Each takes `values` [item, parameter], whose first column is the slope, and abilities `t` from the scale's centre.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np


class Tables(NamedTuple):
    """Some items' curves at some abilities."""

    log_probability: np.ndarray  # [item, category, node]
    score: np.ndarray  # [item, parameter, category, node]: the derivatives of `log_probability`


def _log_logistic(logit: np.ndarray) -> np.ndarray:
    return np.minimum(logit, 0) - np.log1p(np.exp(-np.abs(logit)))


def _logistic(logit: np.ndarray) -> np.ndarray:
    return np.exp(_log_logistic(logit))


class Form(ABC):
    """What calibration needs of an item model."""

    n_asymptotes = 0  # the last parameters: the logits of c, and of d

    @abstractmethod
    def tables(self, values: np.ndarray, t: np.ndarray) -> Tables:
        """The items' curves at `t`."""

    @abstractmethod
    def from_totals(self, totals: np.ndarray) -> np.ndarray:
        """The parameters after the slope, were the items flat and their scores counted as in `totals` [item, score]."""

    @abstractmethod
    def moving_together(self, n_parameters: int) -> np.ndarray:
        """The change in an item's parameters that adds 1 to each of its logits."""

    @abstractmethod
    def intercepts(self, values: np.ndarray) -> np.ndarray:
        """[item, step]: each step's logit at t = 0."""

    def asymptotes(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper one of each item."""
        return np.zeros(len(values)), np.ones(len(values))


class PartialCredit(Form):
    """log P(k) / P(k - 1) = slope t + intercept_k. With one step this is the 2PL."""

    def tables(self, values: np.ndarray, t: np.ndarray) -> Tables:
        n_items, n_categories = values.shape
        category = np.arange(n_categories)
        log_weight = np.zeros((n_items, n_categories, len(t)))
        np.cumsum(values[:, :1, None] * t + values[:, 1:, None], axis=1, out=log_weight[:, 1:])
        log_weight -= log_weight.max(axis=1, keepdims=True)
        weight = np.exp(log_weight)
        total = weight.sum(axis=1, keepdims=True)
        reaches = (category >= category[1:, None]).astype(float)  # [step, category]
        chance_of_reaching = reaches @ (weight / total)
        score = np.empty((n_items, n_categories, n_categories, len(t)))
        score[:, 1:] = reaches[:, :, None] - chance_of_reaching[:, :, None, :]
        score[:, 0] = t * (category[:, None] - chance_of_reaching.sum(axis=1, keepdims=True))
        return Tables(log_weight - np.log(total), score)

    def from_totals(self, totals: np.ndarray) -> np.ndarray:
        return np.diff(np.log(totals), axis=1)

    def moving_together(self, n_parameters: int) -> np.ndarray:
        return (np.arange(n_parameters) > 0).astype(float)

    def intercepts(self, values: np.ndarray) -> np.ndarray:
        return values[:, 1:]


class Graded(Form):
    """logit P(k or more) = slope t + intercept_k.

    The parameters are the first intercept and the logs of the gaps down to each next one, which keeps them in order.
    """

    def tables(self, values: np.ndarray, t: np.ndarray) -> Tables:
        n_items, n_categories = values.shape
        gap = np.exp(values[:, 2:])
        logit = values[:, :1, None] * t + self.intercepts(values)[:, :, None]
        # P(k) is the product of three factors: reaching k, not reaching k + 1, and one of the gap between them.
        log_reached, log_no_further = np.zeros((2, n_items, n_categories, len(t)))
        log_reached[:, 1:] = _log_logistic(logit)
        log_no_further[:, :-1] = log_reached[:, 1:] - logit
        log_probability = log_reached + log_no_further
        log_probability[:, 1:-1] += np.log(-np.expm1(-gap))[:, :, None]

        by_own_logit, by_next_logit = -np.expm1(log_reached), np.expm1(log_no_further)
        score = np.zeros((n_items, n_categories, n_categories, len(t)))
        score[:, 1] = by_own_logit + by_next_logit
        score[:, 0] = t * score[:, 1]
        for k in range(1, n_categories - 1):  # widening category k lowers every later intercept
            width = gap[:, k - 1, None]
            score[:, k + 1, k] = width * (np.exp(-width) / -np.expm1(-width) - by_next_logit[:, k])
            score[:, k + 1, k + 1 :] = -width[:, :, None] * score[:, 1, k + 1 :]
        return Tables(log_probability, score)

    def from_totals(self, totals: np.ndarray) -> np.ndarray:
        below = np.cumsum(totals, axis=1)[:, :-1]
        logit = np.log(totals.sum(axis=1, keepdims=True) - below) - np.log(below)
        return np.column_stack([logit[:, 0], np.log(-np.diff(logit, axis=1))])

    def moving_together(self, n_parameters: int) -> np.ndarray:
        return (np.arange(n_parameters) == 1).astype(float)

    def intercepts(self, values: np.ndarray) -> np.ndarray:
        return np.cumsum(np.column_stack([values[:, 1], -np.exp(values[:, 2:])]), axis=1)


class WithAsymptotes(Form):
    """P(1) = c + (d - c) logistic(slope t + intercept). The 3PL has one asymptote to estimate, and d = 1."""

    START = (-1.7, 2.5)  # as logits: c = .15 and d = .92

    def __init__(self, n_asymptotes: int) -> None:
        self.n_asymptotes = n_asymptotes

    def tables(self, values: np.ndarray, t: np.ndarray) -> Tables:
        lower, upper = (asymptote[:, None] for asymptote in self.asymptotes(values))
        logit = values[:, :1] * t + values[:, 1:2]
        knows, lacks = _logistic(logit), _logistic(-logit)
        wrong, right = (1 - lower) * lacks + (1 - upper) * knows, lower * lacks + upper * knows
        probability = np.maximum(np.stack([wrong, right], axis=1), np.finfo(float).tiny)
        by_logit = (upper - lower) * knows * lacks
        by_asymptote = [lower * (1 - lower) * lacks, upper * (1 - upper) * knows][: self.n_asymptotes]
        rise = np.stack([t * by_logit, by_logit, *by_asymptote], axis=1)  # of P(1)
        return Tables(np.log(probability), np.stack([-rise, rise], axis=2) / probability[:, None])

    def from_totals(self, totals: np.ndarray) -> np.ndarray:
        asymptotes = np.tile(self.START[: self.n_asymptotes], (len(totals), 1))
        return np.column_stack([np.diff(np.log(totals), axis=1), asymptotes])

    def moving_together(self, n_parameters: int) -> np.ndarray:
        return (np.arange(n_parameters) == 1).astype(float)

    def intercepts(self, values: np.ndarray) -> np.ndarray:
        return values[:, 1:2]

    def asymptotes(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _logistic(values[:, 2]), _logistic(values[:, 3]) if self.n_asymptotes > 1 else np.ones(len(values))


class Model(NamedTuple):
    """What is estimated of an item."""

    form: Form
    slope: float | None = None  # if it is given, as in the Rasch model

    @property
    def plain(self) -> "Model":
        """The nearest model that can follow any item, flat and reversed ones too: a free slope, and no asymptotes."""
        return Model(PARTIAL_CREDIT if self.form.n_asymptotes else self.form)


PARTIAL_CREDIT, GRADED, THREE_PARAMETER, FOUR_PARAMETER = (
    PartialCredit(),
    Graded(),
    WithAsymptotes(1),
    WithAsymptotes(2),
)
