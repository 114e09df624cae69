"""Two-level logistic regression: BFGS on the Laplace deviance, compiled.

The signs of θ are left free. A variance of zero is then an ordinary smooth minimum, where a
bounded search can stick.
"""

import math
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import dot, inner, kernel
from catdif.dif.logistic.engines.fits import Design, Fits
from catdif.dif.logistic.engines.laplace import Cells, deviance, fixed_information
from catdif.dif.logistic.engines.matrices import invert

_MAX_ITERATIONS = 200
_TOLERANCE = 1e-10  # on the fall in deviance that the next step promises
_SINGULAR = 1e-4  # lme4's bound on the diagonal of the Cholesky factor
_CONVERGED, _OUT_OF_ITERATIONS, _NO_DESCENT, _COLLINEAR = range(4)


class _Room(NamedTuple):
    gradient: np.ndarray
    step: np.ndarray
    trial: np.ndarray
    trial_gradient: np.ndarray
    inverse_hessian: np.ndarray
    covariance: np.ndarray  # of the fixed effects


@inner
def _load(design: Design, item: int, cells: Cells) -> None:
    first = design.start[item]
    cells.size[0] = (design.start[item + 1] - first) // 2
    for j in range(cells.size[0]):
        for group in range(2):
            row = first + 2 * j + group
            cells.successes[group, j], cells.trials[group, j] = design.successes[row], design.trials[row]
            cells.mode[group, j] = 0.0
            for term in range(len(design.terms)):
                cells.terms[term, group, j] = design.terms[term, row]


@inner
def _first_guess(cells: Cells, room: _Room) -> bool:
    """An inverse Hessian to start from. False if the fixed effects are collinear."""
    fixed_information(cells, room.covariance)
    if not invert(room.covariance):
        return False
    n_terms = len(room.covariance)
    for row in range(len(room.step)):
        for column in range(len(room.step)):
            is_fixed = row < n_terms and column < n_terms
            room.inverse_hessian[row, column] = room.covariance[row, column] / 2 if is_fixed else 0.0
        if row >= n_terms:
            room.inverse_hessian[row, row] = room.covariance[0, 0] / 2
    return True


@inner
def _learn_curvature(room: _Room) -> None:
    """The BFGS update. It uses up `gradient` and `trial` as working space."""
    change, image = room.gradient, room.trial
    for row in range(len(change)):
        change[row] = room.trial_gradient[row] - change[row]
    bend = dot(room.step, change)
    if bend <= 0:
        return
    for row in range(len(change)):
        image[row] = dot(room.inverse_hessian[row], change)
    weight = 1 + dot(change, image) / bend
    for row in range(len(change)):
        for column in range(len(change)):
            along = room.step[row] * (weight * room.step[column] - image[column]) - image[row] * room.step[column]
            room.inverse_hessian[row, column] += along / bend


@inner
def _minimise(cells: Cells, parameters: np.ndarray, room: _Room) -> tuple[float, int]:
    value = deviance(cells, parameters, room.gradient)
    if not _first_guess(cells, room):
        return value, _COLLINEAR
    for _ in range(_MAX_ITERATIONS):
        for row in range(len(parameters)):
            room.step[row] = -dot(room.inverse_hessian[row], room.gradient)
        promised = -dot(room.step, room.gradient)
        if promised < _TOLERANCE:
            return value, _CONVERGED
        length = min(1.0, 1 / math.sqrt(dot(room.step, room.step)))
        while True:
            for row in range(len(parameters)):
                room.trial[row] = parameters[row] + length * room.step[row]
            trial_value = deviance(cells, room.trial, room.trial_gradient)
            if trial_value <= value - 1e-4 * length * promised + 1e-12 * value:  # allowing for rounding
                break
            length /= 3
            if length < 1e-9:
                return deviance(cells, parameters, room.gradient), _CONVERGED if promised < 1e-5 else _NO_DESCENT
        for row in range(len(parameters)):
            parameters[row], room.step[row] = room.trial[row], length * room.step[row]
        _learn_curvature(room)
        for row in range(len(parameters)):
            room.gradient[row] = room.trial_gradient[row]
        value = trial_value
    return value, _OUT_OF_ITERATIONS


@inner
def _invert_full_hessian(cells: Cells, parameters: np.ndarray, room: _Room) -> bool:
    """Differences of the exact gradient, inverted in `room.inverse_hessian`."""
    for row in range(len(parameters)):
        parameters[row] += 1e-5
        deviance(cells, parameters, room.trial_gradient)
        parameters[row] -= 1e-5
        for column in range(row + 1):
            second = (room.trial_gradient[column] - room.gradient[column]) / 1e-5
            room.inverse_hessian[row, column] = room.inverse_hessian[column, row] = second
    return invert(room.inverse_hessian)


@inner
def _sampling_covariance(cells: Cells, parameters: np.ndarray, is_singular: bool, room: _Room, out: np.ndarray) -> None:
    """As lme4 does: from the Hessian of all parameters, or with θ held if the fit is singular."""
    fixed_information(cells, room.covariance)
    has_inverse = invert(room.covariance)
    has_hessian = not is_singular and _invert_full_hessian(cells, parameters, room)
    for row in range(len(out) if has_inverse else 0):
        for column in range(len(out)):
            out[row, column] = 2 * room.inverse_hessian[row, column] if has_hessian else room.covariance[row, column]


@kernel
def _fit_items(
    design: Design,
    cells: Cells,
    room: _Room,
    parameters: np.ndarray,
    sampling: np.ndarray,
    value: np.ndarray,
    code: np.ndarray,
    singular: np.ndarray,
) -> None:
    for item in range(len(code)):
        _load(design, item, cells)
        own = parameters[item]
        value[item], code[item] = _minimise(cells, own, room)
        singular[item] = min(abs(own[len(design.terms)]), abs(own[-1])) < _SINGULAR
        _sampling_covariance(cells, own, singular[item], room, sampling[item])


def fit_glmm(design: Design, has_slope: bool) -> Fits:
    """`design` must be collapsed."""
    n_items, n_terms, most = (len(design.start) - 1, len(design.terms), np.diff(design.start).max(initial=0) // 2)
    start = [0.0] * n_terms + ([0.3, 0.0, 0.2] if has_slope else [0.3])
    parameters, size = np.tile(start, (n_items, 1)), len(start)
    successes, trials, mode, fixed, p, by_fixed = np.zeros((6, 2, most))
    terms, precision = np.zeros((n_terms, 2, most)), np.zeros((3, most))
    cells = Cells(np.zeros(1, np.int64), terms, successes, trials, mode, fixed, p, by_fixed, precision)
    gradient, step, trial, trial_gradient = np.zeros((4, size))
    room = _Room(gradient, step, trial, trial_gradient, np.zeros((size, size)), np.zeros((n_terms, n_terms)))
    fits = Fits.empty(n_items, n_terms)
    _fit_items(design, cells, room, parameters, fits.sampling, fits.deviance, fits.optimizer_code, fits.singular)
    fits.failure[fits.optimizer_code == _COLLINEAR] = "collinear"
    fits.estimate, theta = parameters[:, :n_terms], parameters[:, n_terms:].T
    fits.covariance[:, 0] = theta[0] ** 2
    if has_slope:
        fits.covariance[:, 1], fits.covariance[:, 2] = theta[1] ** 2 + theta[2] ** 2, theta[0] * theta[1]
    return fits
