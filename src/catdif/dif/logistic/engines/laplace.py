"""The Laplace deviance of a two-level logistic model on counts by interval and group, and its gradient.

Parameters are the fixed effects, then lme4's θ: (θ0) for a random intercept, or the Cholesky factor
(θ0, θ1, θ2) for (1 + g | interval). An interval's two random effects shift the reference and focal
logits by Λ b, with Λ = [[θ0, 0], [θ0 + θ1, θ2]] and b standard normal, so every block is 2 × 2.
In names, 0 is the reference group and 1 the focal one.
"""

import math
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined, inner, logistic


class Cells(NamedTuple):
    """One item's data and working space. Intervals run along the last axis, of which `size` are in use."""

    size: np.ndarray
    terms: np.ndarray  # [term, group, interval]
    successes: np.ndarray  # [group, interval], as are the rest
    trials: np.ndarray
    mode: np.ndarray  # b, kept from one evaluation to start the next
    fixed: np.ndarray  # the fixed part of each logit
    p: np.ndarray
    gradient: np.ndarray  # of the deviance, by `fixed`
    precision: np.ndarray  # [3, interval]: of the two logits with b integrated out, as 00, 01, 11


@inlined
def _loadings(parameters: np.ndarray, n_terms: int) -> tuple[float, float, float]:
    theta0 = parameters[n_terms]
    if len(parameters) == n_terms + 1:
        return theta0, theta0, 0.0
    return theta0, theta0 + parameters[n_terms + 1], parameters[n_terms + 2]


@inlined
def _curvature(w0: float, w1: float, l00: float, l10: float, l11: float) -> tuple[float, float, float, float]:
    """I + Λ'WΛ as 00, 01, 11, and its determinant."""
    a00, a01, a11 = 1 + l00 * l00 * w0 + l10 * l10 * w1, l10 * l11 * w1, 1 + l11 * l11 * w1
    return a00, a01, a11, a00 * a11 - a01 * a01


@inner
def _find_modes(cells: Cells, l00: float, l10: float, l11: float) -> None:
    """Newton's method in all intervals at once. Steps are capped in the logits, where they can overshoot."""
    b0, b1, p0, p1 = cells.mode[0], cells.mode[1], cells.p[0], cells.p[1]
    n0, n1, y0, y1 = cells.trials[0], cells.trials[1], cells.successes[0], cells.successes[1]
    fixed0, fixed1 = cells.fixed[0], cells.fixed[1]
    for _ in range(100):
        moved = 0.0
        for j in range(cells.size[0]):
            p0[j] = logistic(fixed0[j] + l00 * b0[j])
        for j in range(cells.size[0]):
            p1[j] = logistic(fixed1[j] + l10 * b0[j] + l11 * b1[j])
        for j in range(cells.size[0]):
            r0, r1 = y0[j] - n0[j] * p0[j], y1[j] - n1[j] * p1[j]
            a00, a01, a11, det = _curvature(n0[j] * p0[j] * (1 - p0[j]), n1[j] * p1[j] * (1 - p1[j]), l00, l10, l11)
            g0, g1 = l00 * r0 + l10 * r1 - b0[j], l11 * r1 - b1[j]
            step0, step1 = (a11 * g0 - a01 * g1) / det, (a00 * g1 - a01 * g0) / det
            size = abs(l00 * step0) + abs(l10 * step0 + l11 * step1)
            b0[j] += step0 / max(size, 1.0)
            b1[j] += step1 / max(size, 1.0)
            moved += size
        if moved < 1e-9:
            return


@inner
def _value(cells: Cells, l00: float, l10: float, l11: float) -> float:
    total = 0.0
    for j in range(cells.size[0]):
        b0, b1, p0, p1 = cells.mode[0, j], cells.mode[1, j], cells.p[0, j], cells.p[1, j]
        n0, n1 = cells.trials[0, j], cells.trials[1, j]
        logit0, logit1 = cells.fixed[0, j] + l00 * b0, cells.fixed[1, j] + l10 * b0 + l11 * b1
        total += b0 * b0 + b1 * b1 + math.log(_curvature(n0 * p0 * (1 - p0), n1 * p1 * (1 - p1), l00, l10, l11)[3])
        total += 2 * ((n0 - cells.successes[0, j]) * max(logit0, -36.0) - n0 * math.log(p0))
        total += 2 * ((n1 - cells.successes[1, j]) * max(logit1, -36.0) - n1 * math.log(p1))
    return total


@inner
def _slopes(cells: Cells, l00: float, l10: float, l11: float) -> tuple[float, float, float]:
    """Fill `cells.gradient` and `cells.precision`; return the derivative by Σ = ΛΛ' as 00, 01, 11."""
    s00 = s01 = s11 = 0.0
    for j in range(cells.size[0]):
        p0, p1, n0, n1 = cells.p[0, j], cells.p[1, j], cells.trials[0, j], cells.trials[1, j]
        r0, r1 = cells.successes[0, j] - n0 * p0, cells.successes[1, j] - n1 * p1
        w0, w1 = n0 * p0 * (1 - p0), n1 * p1 * (1 - p1)
        a00, a01, a11, det = _curvature(w0, w1, l00, l10, l11)
        # C = Λ (I + Λ'WΛ)⁻¹ Λ', the logits' conditional covariance
        c00, c01 = l00 * l00 * a11 / det, l00 * (l10 * a11 - l11 * a01) / det
        c11 = (l10 * l10 * a11 - 2 * l10 * l11 * a01 + l11 * l11 * a00) / det
        # The log determinant moves with the weights, and so with the modes.
        u0, u1 = c00 * w0 * (1 - 2 * p0), c11 * w1 * (1 - 2 * p1)
        t0, t1 = u0 - w0 * (c00 * u0 + c01 * u1), u1 - w1 * (c01 * u0 + c11 * u1)
        v00, v01, v11 = w0 - w0 * c00 * w0, -w0 * c01 * w1, w1 - w1 * c11 * w1
        cells.gradient[0, j], cells.gradient[1, j] = t0 - 2 * r0, t1 - 2 * r1
        cells.precision[0, j], cells.precision[1, j], cells.precision[2, j] = v00, v01, v11
        s00 += v00 + r0 * (t0 - r0)
        s01 += v01 + (t0 * r1 + t1 * r0) / 2 - r0 * r1
        s11 += v11 + r1 * (t1 - r1)
    return s00, s01, s11


@inner
def deviance(cells: Cells, parameters: np.ndarray, gradient: np.ndarray) -> float:
    """-2 log-likelihood of the single responses. Its gradient goes into `gradient`."""
    n_terms = len(cells.terms)
    l00, l10, l11 = _loadings(parameters, n_terms)
    for group in range(2):
        for j in range(cells.size[0]):
            cells.fixed[group, j] = parameters[0]
        for term in range(1, n_terms):
            for j in range(cells.size[0]):
                cells.fixed[group, j] += parameters[term] * cells.terms[term, group, j]
    _find_modes(cells, l00, l10, l11)
    s00, s01, s11 = _slopes(cells, l00, l10, l11)
    for term in range(n_terms):
        total = 0.0
        for j in range(cells.size[0]):
            total += cells.terms[term, 0, j] * cells.gradient[0, j] + cells.terms[term, 1, j] * cells.gradient[1, j]
        gradient[term] = total
    by_l10 = 2 * (s01 * l00 + s11 * l10)
    gradient[n_terms] = 2 * (s00 * l00 + s01 * l10) + by_l10
    if len(parameters) > n_terms + 1:
        gradient[n_terms + 1], gradient[n_terms + 2] = by_l10, 2 * s11 * l11
    return _value(cells, l00, l10, l11)


@inner
def fixed_information(cells: Cells, out: np.ndarray) -> None:
    """The fixed effects' information with θ held, at the last evaluation: lme4's RX'RX."""
    for term in range(len(cells.terms)):
        for other in range(len(cells.terms)):
            x, z, total = cells.terms[term], cells.terms[other], 0.0
            for j in range(cells.size[0]):
                total += x[0, j] * (cells.precision[0, j] * z[0, j] + cells.precision[1, j] * z[1, j])
                total += x[1, j] * (cells.precision[1, j] * z[0, j] + cells.precision[2, j] * z[1, j])
            out[term, other] = total
