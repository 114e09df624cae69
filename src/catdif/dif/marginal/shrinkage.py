"""How far items stray from what they share: a normal spread learnt from the data, with room for outliers."""

from typing import NamedTuple

import numpy as np

from catdif.dif.marginal.evidence import Estimates

# As shares of a term's reach: none, then even steps in the logarithm from the SE that a million responses give.
_SDS = np.concatenate([[0.0], np.geomspace(0.005, 1.0, 14)])
_OUTLIER_SHARES = np.array([0.0, 0.02, 0.08, 0.25])


def half_on_none(size: int) -> np.ndarray:
    """A prior over a grid whose first value is none: one half on that, and the rest spread evenly."""
    return np.array([0.5] + [0.5 / (size - 1)] * (size - 1))


_LOG_PRIOR = np.log(np.outer(half_on_none(len(_OUTLIER_SHARES)), half_on_none(len(_SDS))))


class Spread(NamedTuple):
    """What is learnt of one term."""

    sd: float  # of the items that are no outliers
    variance: np.ndarray  # for each item, the one normal prior that shrinks it as much as the mixture does
    log_evidence: float  # up to a constant


def normal_density(residual: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Up to a constant factor. It is never quite 0, so that ratios stay finite."""
    return np.exp(np.maximum(-0.5 * residual**2 / variance, -200.0)) / np.sqrt(variance)


def fit_spread(observed: Estimates, reach: float = 1.0) -> Spread:
    """From each item's observed departure, averaging over a grid of SDs and shares of outliers.

    `reach` is the largest SD, in log odds, and that of the outliers beyond it.
    """
    residual, sampling = observed
    usual = sampling + (reach * _SDS[:, None]) ** 2  # [sd, item]
    unusual = usual + reach**2
    inliers = (1 - _OUTLIER_SHARES[:, None, None]) * normal_density(residual, usual)
    outliers = _OUTLIER_SHARES[:, None, None] * normal_density(residual, unusual)
    density = inliers + outliers
    log_posterior = _LOG_PRIOR + np.log(density).sum(axis=2)
    posterior = np.exp(log_posterior - log_posterior.max())
    log_evidence = log_posterior.max() + np.log(posterior.sum())
    posterior /= posterior.sum()
    precision = np.tensordot(posterior, (inliers / usual + outliers / unusual) / density, 2)
    return Spread(float(reach * posterior.sum(axis=0) @ _SDS), (1 / precision - sampling).clip(0), float(log_evidence))
