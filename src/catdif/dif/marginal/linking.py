"""The line that clean items' focal shifts lie on: a constant, and a stretch of the focal scale."""

from typing import NamedTuple

import numpy as np

from catdif.dif.marginal.anchoring import locate_constant, true_shifts

_USELESS_SE = 0.75  # an item this imprecise says nothing about the line, and only costs time
_MOST_CANCELLED = 3  # so an SE grows at most √3 times; a safeguard that was chosen, not derived


class Line(NamedTuple):
    constant: float  # at difficulty 0
    stretch: float
    stretch_variance: float
    dif: np.ndarray  # each item's posterior mean
    estimate: np.ndarray  # its distance from the line that the other items give
    variance: np.ndarray
    rival: float


def fit_line(
    shift: np.ndarray,
    variance: np.ndarray,
    difficulty: np.ndarray,
    prior: tuple[float, float],
    anchors: np.ndarray | None,
) -> Line:
    """`prior` is the stretch's mean and variance as the slopes alone suggest. Known anchors replace the mixture."""
    useful = variance <= max(_USELESS_SE**2, np.median(variance[variance < 100 * variance.min()]))
    if anchors is None:
        found = locate_constant(shift[useful], variance[useful])
        dif, doubt = true_shifts(shift - found.mode, variance, found.weights)
        mode, mean, mean_variance, rival = found.mode, found.mean, found.variance, found.rival
    else:
        useful = anchors
        mode = mean = np.average(shift[anchors], weights=1 / variance[anchors])
        mean_variance, rival = 1 / np.sum(1 / variance[anchors]), 0.0
        trust = ~anchors / (1 + variance)
        dif, doubt = trust * (shift - mode), trust * variance

    # One Newton step for the stretch. The caller's iterations repeat it.
    pull = useful * (shift - mode - dif) / variance
    weight = useful * (1 - doubt / variance) / variance  # negative between two clusters
    centre = np.average(difficulty, weights=weight.clip(0) + 1e-12)
    distance = difficulty - centre
    # Negative weights could cancel the rest, so the information is kept above a share of the positive ones.
    precision = max(weight @ distance**2, weight.clip(0) @ distance**2 / _MOST_CANCELLED) + 1 / prior[1]
    stretch = (pull @ distance + prior[0] / prior[1]) / precision

    # Take each item's own pull out of the line before measuring it against the line.
    own_line = 1 / max(weight.sum(), weight.clip(0).sum() / _MOST_CANCELLED, 1e-12) + distance**2 / precision
    inflation = 1 / (1 - (weight * own_line).clip(0, 0.8))
    estimate = shift - mean - stretch * distance + own_line * inflation * pull
    line_variance = (mean_variance + distance**2 / precision) * inflation
    return Line(mode - stretch * centre, stretch, 1 / precision, dif, estimate, variance + line_variance, rival)
