"""Tests each item against what the other items say that it would be if it were clean."""

import numpy as np

from catdif.dif.marginal.anchoring import NEGLIGIBLE_WIDTH
from catdif.dif.marginal.evidence import Estimates
from catdif.dif.marginal.priors import OPEN_VARIANCE, Learnt

_MOST_LEVERAGE = 0.9  # an item that alone decides a shared coefficient gets a very wide interval, not an infinite one


def _without_own_pull(learnt: Learnt, term: int, origin_column: np.ndarray | None) -> Estimates:
    """The observed term, as if the shared means had been fitted to the other items, and with the doubt about them.

    The doubt about the origin, whose effect on each item is `origin_column`, is the mixture's to give.
    """
    observed, sensitivity = learnt.opened.observed(term), learnt.opened.sensitivity(term, learnt.shared.design)
    weight = 1 / (observed.variance + learnt.evidence.variance[:, term])
    if origin_column is not None:
        like_origin = (origin_column * weight) @ sensitivity / (origin_column**2 @ weight)
        sensitivity -= np.outer(origin_column, like_origin)
    doubt = np.vecdot(sensitivity @ learnt.covariance, sensitivity)
    leverage = (doubt * weight).clip(0, _MOST_LEVERAGE)
    residual = observed.value + learnt.opened.mean[:, term] - learnt.evidence.mean[:, term]
    return Estimates(observed.value + residual * leverage / (1 - leverage), observed.variance + doubt / (1 - leverage))


def against_clean_items(learnt: Learnt, term: int, slope: np.ndarray) -> Estimates:
    """An anchored term in log odds, with the variance that it would have if the item were clean."""
    own, null = _without_own_pull(learnt, term, slope), learnt.anchorings[term].null
    return Estimates(own.value - null.value, own.variance + null.variance)


def against_spread(learnt: Learnt, term: int, mean_column: int) -> Estimates:
    """A term that has a spread, with its mean over all items, which is the shared column `mean_column`, put back."""
    own = _without_own_pull(learnt, term, None)
    mean = learnt.shared.design[:, term, mean_column] * learnt.shared.coefficients[mean_column]
    return Estimates(own.value + mean, own.variance + min(learnt.spreads[term], NEGLIGIBLE_WIDTH) ** 2)


def correlations(learnt: Learnt, terms: list[int]) -> np.ndarray:
    """[item, term, term], of the errors of anchored terms. Contrasts with one reference group share its error."""
    precision = learnt.opened.precision[:, terms][:, :, terms]
    covariance = np.linalg.inv(precision) - OPEN_VARIANCE * np.eye(len(terms))
    sd = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2))
    return covariance / sd[:, :, None] / sd[:, None, :]
