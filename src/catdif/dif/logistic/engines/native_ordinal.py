"""Proportional odds regression by Newton's method, compiled: logit P(y ≥ k) = intercept k + x β."""

import math
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import dot, inner, kernel, logistic
from catdif.dif.logistic.engines.fits import Design, Fits
from catdif.dif.logistic.engines.matrices import invert

_MAX_ITERATIONS = 60  # halved steps included
_TOLERANCE = 1e-8  # on the last step
_ROUNDING = 1e-7  # a rise in the deviance that is too small to count
_COLLINEAR_VARIANCE = 1e10  # at the start, a variance that only terms which repeat each other give
_CONVERGED, _OUT_OF_ITERATIONS, _NO_CURVATURE, _COLLINEAR = range(4)


class _State(NamedTuple):
    """An item's parameters are its slopes β, then its intercepts from k = 1 up."""

    parameters: np.ndarray
    step: np.ndarray
    gradient: np.ndarray
    covariance: np.ndarray


@inner
def _derivatives(design: Design, first: int, end: int, state: _State) -> float:
    """Fill the gradient, and the information in place of the covariance. Return the deviance."""
    parameters, _, gradient, information = state
    size, n_slopes = len(parameters), len(design.terms) - 1
    for one in range(size):
        gradient[one] = 0.0
        for other in range(size):
            information[one, other] = 0.0
    deviance = 0.0
    for row in range(first, end):
        linear = 0.0
        for slope in range(n_slopes):
            linear += parameters[slope] * design.terms[slope + 1, row]
        # The response's probability is that of reaching it, less that of reaching the next.
        above = n_slopes + int(design.successes[row])
        own = above - 1
        reaches = logistic(linear + parameters[own]) if own >= n_slopes else 1.0
        passes = logistic(linear + parameters[above]) if above < size else 0.0
        probability = reaches - passes
        if probability <= 0:  # the intercepts are out of order
            return np.inf
        deviance -= 2 * math.log(probability)

        own_density, above_density = reaches * (1 - reaches), passes * (1 - passes)
        coupling = own_density * above_density / probability**2
        for slope in range(n_slopes):
            value = design.terms[slope + 1, row]
            gradient[slope] += value * (1 - reaches - passes)
            for other in range(slope + 1):
                information[slope, other] += value * design.terms[other + 1, row] * (own_density + above_density)
            if own >= n_slopes:
                information[own, slope] += value * own_density
            if above < size:
                information[above, slope] += value * above_density
        if own >= n_slopes:
            gradient[own] += own_density / probability
            information[own, own] += own_density + coupling
        if above < size:
            gradient[above] -= above_density / probability
            information[above, above] += above_density + coupling
        if own >= n_slopes and above < size:
            information[above, own] -= coupling
    for one in range(size):
        for other in range(one):
            information[other, one] = information[one, other]
    return deviance


@inner
def _newton(design: Design, first: int, end: int, state: _State) -> tuple[int, float]:
    """How the search ended, and the deviance. The likelihood is concave, so halving a step that falls is enough."""
    parameters, step, gradient, covariance = state
    best = np.inf
    for iteration in range(_MAX_ITERATIONS):
        deviance = _derivatives(design, first, end, state)
        if deviance > best + _ROUNDING:
            for index in range(len(step)):
                step[index] /= 2
                parameters[index] -= step[index]
            continue
        best, largest = deviance, 0.0
        if not invert(covariance):
            return (_NO_CURVATURE if iteration else _COLLINEAR), best
        for index in range(len(step)):
            if iteration == 0 and covariance[index, index] > _COLLINEAR_VARIANCE:
                return _COLLINEAR, best
            step[index] = dot(covariance[index], gradient)
            parameters[index] += step[index]
            largest = max(largest, abs(step[index]))
        if largest < _TOLERANCE:
            return _CONVERGED, best
    return _OUT_OF_ITERATIONS, best


@kernel
def _fit_items(design: Design, sizes: np.ndarray, states: _State, deviance: np.ndarray, code: np.ndarray) -> None:
    for item, size in enumerate(sizes):
        state = _State(
            states.parameters[item, :size],
            states.step[item, :size],
            states.gradient[item, :size],
            states.covariance[item, :size, :size],
        )
        code[item], deviance[item] = _newton(design, design.start[item], design.start[item + 1], state)


def fit_ordinal(design: Design, counts: np.ndarray) -> Fits:
    """Fit each item's scores `design.successes`, whose `counts` [item, score] have no gaps from 0 up.

    The intercept that is reported is the first.
    """
    n_items, n_slopes = len(counts), len(design.terms) - 1
    at_least = counts[:, ::-1].cumsum(axis=1)[:, ::-1]
    with np.errstate(all="ignore"):
        intercepts = np.log(at_least[:, 1:] / (at_least[:, :1] - at_least[:, 1:]))
    start = np.hstack([np.zeros((n_items, n_slopes)), intercepts])
    states = _State(start, np.zeros_like(start), np.zeros_like(start), np.zeros((*start.shape, start.shape[1])))
    fits = Fits.empty(n_items, n_slopes + 1)
    _fit_items(design, n_slopes + np.count_nonzero(counts, axis=1) - 1, states, fits.deviance, fits.optimizer_code)

    terms = np.roll(np.arange(n_slopes + 1), 1)
    fits.estimate, fits.sampling = states.parameters[:, terms], states.covariance[:, terms][:, :, terms]
    fits.sampling[fits.optimizer_code != _CONVERGED] = np.nan
    fits.failure[fits.optimizer_code == _COLLINEAR] = "collinear"
    return fits
