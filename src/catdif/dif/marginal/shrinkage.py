"""How far items stray from the pool: a normal spread learnt from the data, with room for outliers."""

from typing import NamedTuple

import numpy as np

_SDS = np.concatenate([[0.0], np.geomspace(0.005, 1.5, 34)])
_OUTLIER_SHARES = np.array([0.0, 0.02, 0.06, 0.15, 0.3])
_OUTLIER_VARIANCE = 0.5**2
_LEAST_VARIANCE = 1e-6


def _sceptical(size: int) -> np.ndarray:
    """A prior that favours the first value, none. An even one invents spread that the data merely cannot rule out."""
    return np.array([0.9] + [0.1 / (size - 1)] * (size - 1))


_LOG_PRIOR = np.log(np.outer(_sceptical(len(_OUTLIER_SHARES)), _sceptical(len(_SDS))))


class Spread(NamedTuple):
    sd: float
    variance: np.ndarray  # each item's prior variance: wider for one that looks like an outlier


def _normal(residual: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return np.exp(np.maximum(-0.5 * residual**2 / variance, -200.0)) / np.sqrt(variance)


def fit_spread(residual: np.ndarray, variance: np.ndarray) -> Spread:
    """From each item's observed departure and its sampling variance, averaging over a grid."""
    usual = _SDS[:, None] ** 2
    unusual = usual + _OUTLIER_VARIANCE
    inliers = (1 - _OUTLIER_SHARES[:, None, None]) * _normal(residual, variance + usual)
    outliers = _OUTLIER_SHARES[:, None, None] * _normal(residual, variance + unusual)
    log_posterior = _LOG_PRIOR + np.log(inliers + outliers).sum(axis=2)
    posterior = np.exp(log_posterior - log_posterior.max())
    posterior /= posterior.sum()
    # The one normal prior that would shrink an item as much as the mixture does.
    kept = (inliers * (usual / (usual + variance)) + outliers * (unusual / (unusual + variance))) / (inliers + outliers)
    trust = np.tensordot(posterior, kept, 2)
    return Spread(float(posterior.sum(axis=0) @ _SDS), variance * trust / (1 - trust) + _LEAST_VARIANCE)


def weighted_line(
    values: np.ndarray, variance: np.ndarray, design: np.ndarray, prior_sd: list[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients of design [term, item] under N(0, prior_sd²) priors, and their variances."""
    covariance = np.linalg.inv((design / variance) @ design.T + np.diag(np.power(prior_sd, -2.0)))
    return covariance @ (design @ (values / variance)), np.diag(covariance)
