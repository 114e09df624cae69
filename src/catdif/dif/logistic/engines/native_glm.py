"""Single-level logistic regression by Newton's method, compiled."""

import math
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import dot, inner, kernel, logistic
from catdif.dif.logistic.engines.fits import Design, Fits
from catdif.dif.logistic.engines.matrices import invert

_MAX_ITERATIONS = 50
_TOLERANCE = 1e-8  # on the last step, which bounds the error of the SEs; that of the estimates is its square
_CONVERGED, _OUT_OF_ITERATIONS, _NO_CURVATURE, _COLLINEAR = range(4)


class _Room(NamedTuple):
    residual: np.ndarray
    weight: np.ndarray
    gradient: np.ndarray
    covariance: np.ndarray


@inner
def _derivatives(design: Design, first: int, end: int, beta: np.ndarray, room: _Room) -> None:
    """The residuals, the gradient, and the information in place of `room.covariance`."""
    residual, weight = room.residual[: end - first], room.weight[: end - first]
    successes = design.successes[first:end]
    for row in range(len(weight)):
        weight[row] = 0.0
    for term in range(len(beta)):
        values, coefficient = design.terms[term][first:end], beta[term]
        for row in range(len(weight)):
            weight[row] += coefficient * values[row]
    for row in range(len(weight)):
        p = logistic(weight[row])
        residual[row], weight[row] = successes[row] - p, p * (1 - p)
    for term in range(len(beta)):
        values = design.terms[term][first:end]
        room.gradient[term] = dot(values, residual)
        for other in range(term + 1):
            others, total = design.terms[other][first:end], 0.0
            for row in range(len(weight)):
                total += weight[row] * values[row] * others[row]
            room.covariance[term, other] = room.covariance[other, term] = total


@inner
def _deviance(residual: np.ndarray) -> float:
    total = 0.0
    for first in range(0, len(residual), 16):  # one logarithm for each run of 16 probabilities
        likelihood = 1.0
        for value in residual[first : first + 16]:
            likelihood *= 1 - abs(value)
        total -= 2 * math.log(likelihood)
    return total


@inner
def _newton(design: Design, first: int, end: int, beta: np.ndarray, room: _Room) -> int:
    for iteration in range(_MAX_ITERATIONS):
        _derivatives(design, first, end, beta, room)
        if not invert(room.covariance):
            return _NO_CURVATURE if iteration else _COLLINEAR
        largest = 0.0
        for term in range(len(beta)):
            if iteration == 0 and room.covariance[term, term] > 1e10:
                return _COLLINEAR
            step = dot(room.covariance[term], room.gradient)
            beta[term] += step
            largest = max(largest, abs(step))
        if largest < _TOLERANCE:
            return _CONVERGED
    return _OUT_OF_ITERATIONS


@kernel
def _fit_items(
    design: Design, room: _Room, beta: np.ndarray, sampling: np.ndarray, deviance: np.ndarray, code: np.ndarray
) -> None:
    for item in range(len(code)):
        first, end = design.start[item], design.start[item + 1]
        code[item] = _newton(design, first, end, beta[item], room)
        deviance[item] = _deviance(room.residual[: end - first])
        for term in range(beta.shape[1]):
            for other in range(beta.shape[1]):
                sampling[item, term, other] = room.covariance[term, other] if code[item] < _NO_CURVATURE else np.nan


def fit_glm(design: Design) -> Fits:
    """Fit a single-level logistic model to each item."""
    n_terms, most_rows = len(design.terms), np.diff(design.start).max(initial=0)
    fits = Fits.empty(len(design.start) - 1, n_terms)
    fits.estimate[:] = 0.0
    room = _Room(np.empty(most_rows), np.empty(most_rows), np.empty(n_terms), np.empty((n_terms, n_terms)))
    _fit_items(design, room, fits.estimate, fits.sampling, fits.deviance, fits.optimizer_code)
    fits.failure[fits.optimizer_code == _COLLINEAR] = "collinear"
    return fits
