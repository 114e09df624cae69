"""Where no DIF lies. Focal shifts are identified only up to a constant; most items sit on it.

Observed shifts are a spike at the constant plus a slab of biased items. The slab's share, size,
spread and direction are unknown, so the constant's posterior is averaged over a grid of them.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from catdif._runtime.compiled import kernel

_SHARES = np.array([0.0, 0.03, 0.08, 0.15, 0.22, 0.29, 0.35, 0.41, 0.47])
_SHARE_AGAINST_FOCAL = np.array([0.0, 0.2, 0.5, 0.8, 1.0])
_SIZES, _SPREADS = np.array(list(itertools.product(np.geomspace(0.1, 1.6, 13), [0.1, 0.4]))).T
_OUTLIER_SHARE, _OUTLIER_SD = 0.01, 1.5
_CANDIDATES = 49
NEAR_TIE = 0.1  # a rival reading this probable is reported
UNDECIDED = 1 / 3  # and this probable, it is carried into every test

# Components: the spike, the outliers, each slab against the focal group, and each in its favour.
_MEANS = np.concatenate([[0.0, 0.0], _SIZES, -_SIZES])
_VARIANCES = np.concatenate([[0.0, _OUTLIER_SD], _SIZES * _SPREADS, _SIZES * _SPREADS]) ** 2
_TIGHT_SLABS = [2 + side + np.flatnonzero(_SPREADS.min() == _SPREADS) for side in (0, len(_SIZES))]


def _mixtures() -> tuple[np.ndarray, np.ndarray]:
    """For each point of the grid: the weights of the components, and its two slabs."""
    grid = list(itertools.product(range(len(_SIZES)), _SHARES, _SHARE_AGAINST_FOCAL))
    weights, slabs = np.zeros((len(grid), len(_MEANS))), np.empty((len(grid), 2), np.int64)
    for row, (size, share, against) in enumerate(grid):
        slabs[row] = 2 + size, 2 + len(_SIZES) + size
        weights[row, [0, 1, *slabs[row]]] = (
            1 - share - _OUTLIER_SHARE,
            _OUTLIER_SHARE,
            share * against,
            share * (1 - against),
        )
    return weights, slabs


_WEIGHTS, _SLABS = _mixtures()


class Constant(NamedTuple):
    mode: float
    mean: float
    variance: float
    rival: float  # the posterior probability that another cluster of items is the clean one
    weights: np.ndarray  # of the components, at the mode


def _densities(residual: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """[..., component, item], up to a constant factor."""
    total = variance + _VARIANCES[:, None]
    exponent = (residual[..., None, :] - _MEANS[:, None]) ** 2 * (-0.5 / total)
    return np.exp(np.maximum(exponent, -60.0)) / np.sqrt(total)


@kernel
def _log_likelihoods(
    densities: np.ndarray, weights: np.ndarray, slabs: np.ndarray, product: np.ndarray, out: np.ndarray
) -> None:
    """out[candidate, mixture]. Items are multiplied in runs, since a logarithm for each would dominate."""
    n_items = densities.shape[2]
    for candidate in range(len(out)):
        for mixture in range(len(slabs)):
            against, favour = slabs[mixture]
            w, d = weights[mixture], densities[candidate]
            for item in range(n_items):
                product[item] = (
                    w[0] * d[0, item] + w[1] * d[1, item] + w[against] * d[against, item] + w[favour] * d[favour, item]
                )
            total = 0.0
            for first in range(0, n_items, 32):
                run = 1.0
                for item in range(first, min(first + 32, n_items)):
                    run *= product[item]
                total += math.log(run)
            out[candidate, mixture] = total


def locate_constant(shift: np.ndarray, variance: np.ndarray) -> Constant:
    """The constant's posterior, from each item's observed shift and its sampling variance."""
    # Candidates are densest where precise items are, so the grid suits any sample size.
    order, precision = shift.argsort(), 1 / variance
    ranks = (precision[order].cumsum() - precision[order] / 2) / precision.sum()
    typical_se = np.sqrt(np.average(variance, weights=precision))
    quantiles = np.interp(np.linspace(0.02, 0.98, _CANDIDATES), ranks, shift[order])
    candidates = quantiles + np.linspace(-1, 1, _CANDIDATES) * 4 / np.sqrt(precision.sum())

    densities = _densities(shift - candidates[:, None], variance)
    densities /= densities[:, 1:2].max(axis=0)  # keeps products of items within range
    table = np.empty((_CANDIDATES, len(_SLABS)))
    _log_likelihoods(densities, _WEIGHTS, _SLABS, np.empty(len(shift)), table)
    joint = np.exp(table - table.max())
    density = joint.sum(axis=1)
    mass = density * np.gradient(candidates)
    mass /= mass.sum()
    peak = density.argmax()
    is_near = np.abs(candidates - candidates[peak]) < max(1.5 * typical_se, 0.05)
    mode, weights = np.average(candidates, weights=mass * is_near), joint[peak] @ _WEIGHTS / density[peak]
    elsewhere = mass[~is_near].sum()
    by_count, place = _rival_by_count(shift - mode, variance, weights)
    rival = max(elsewhere, by_count)
    if rival <= UNDECIDED:
        mass = mass * is_near / (1 - elsewhere)
    elif by_count > elsewhere:
        candidates = np.append(candidates, mode + place)
        mass = np.append(mass * is_near / (1 - elsewhere) * (1 - rival), rival)
    mean = mass @ candidates
    return Constant(mode, mean, mass @ (candidates - mean) ** 2, rival, weights)


def _memberships(residual: np.ndarray, variance: np.ndarray, weights: np.ndarray) -> np.ndarray:
    share = weights[:, None] * _densities(residual, variance)
    return share / share.sum(axis=0)


def _rival_by_count(residual: np.ndarray, variance: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The chance that a second tight cluster is really the larger one, and where it lies.

    The likelihood prefers whichever of two such clusters happens to be tighter, which proves nothing.
    """
    counts = _memberships(residual, variance, weights).sum(axis=1)
    cluster = max(_TIGHT_SLABS, key=lambda slabs: counts[slabs].sum())
    chance = betainc(counts[0] + 1, counts[cluster].sum() + 1, 0.5)
    return chance, np.average(_MEANS[cluster], weights=counts[cluster] + 1e-300)


def true_shifts(residual: np.ndarray, variance: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each item's posterior mean and variance of DIF, given its shift less the constant."""
    share = _memberships(residual, variance, weights)
    trust = _VARIANCES[:, None] / (_VARIANCES[:, None] + variance)
    means = _MEANS[:, None] + trust * (residual - _MEANS[:, None])
    mean = (share * means).sum(axis=0)
    return mean, (share * (trust * variance + (means - mean) ** 2)).sum(axis=0)
