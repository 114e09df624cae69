"""Finds the objective's maximum by L-BFGS (Nocedal 1980), with an EM step in the place of the gradient.

That takes a tenth of EM's passes over the responses. SciPy's L-BFGS takes no such preconditioner.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from catdif.irt.calibration.family import limited
from catdif.irt.calibration.grid import Grid
from catdif.irt.calibration.objective import Objective, Parameters, Point, Problem

_MAX_STEPS = 1000  # a form takes about 10, and an adaptive log without fixed items about 100
_MEMORY = 20  # steps
_HALVINGS = 12  # of a step that does not climb
_ROUNDING = 1e-12  # of the log posterior, as a share of it
_MAX_GRIDS = 12
ROUGHLY = 1.0  # a tolerance at which the grid can be chosen, in standard errors

_Memory = deque[tuple[np.ndarray, np.ndarray]]  # past steps, each with the fall in the gradient along it


class Summit(NamedTuple):
    """Where an ascent ended."""

    point: Point
    converged: bool


def _direction(point: Point, memory: _Memory) -> np.ndarray:
    """The two-loop recursion."""
    gradient, shares = point.gradient, []
    for step, fall in reversed(memory):
        shares.append(step @ gradient / (step @ fall))
        gradient = gradient - shares[-1] * fall
    direction = point.rough_step(gradient)
    for (step, fall), share in zip(memory, reversed(shares), strict=True):
        direction = direction + (share - fall @ direction / (step @ fall)) * step
    return direction


def _shortened(problem: Problem, direction: np.ndarray) -> np.ndarray:
    """Each item's step is cut apart from the others', so that one wild item does not hold the rest back."""
    of_families, population = problem.split(direction)
    return Parameters([limited(steps) for steps in of_families], limited(population)).vector


def _higher_point(point: Point, direction: np.ndarray) -> Point | None:
    step = _shortened(point.problem, direction)
    if step @ point.gradient <= 0:  # cutting has turned it downhill
        step = limited(direction)
    for _ in range(_HALVINGS):
        trial = point.objective(point.vector + step)
        if trial.value >= point.value - _ROUNDING * abs(point.value):
            return trial
        step = step / 2
    return None


def _climb(point: Point, tolerance: float, memory: _Memory) -> Summit:
    """On one grid, until the next step would move no parameter by `tolerance` standard errors."""
    for _ in range(_MAX_STEPS):
        direction = _direction(point, memory)
        if np.abs(direction / point.rough_se).max() < tolerance:
            return Summit(point, True)
        higher = _higher_point(point, direction)
        if higher is None:
            if not memory:
                break
            memory.clear()
            continue
        step, fall = higher.vector - point.vector, point.gradient - higher.gradient
        if step @ fall > 0:  # else the objective is not concave here, and says nothing of its top
            memory.append((step, fall))
        point = higher
    return Summit(point, False)


def grid_for(point: Point) -> Grid:
    """The grid that the estimates at `point` call for."""
    lengths = point.problem.responses.lengths
    # Half an examinee more keeps empty nodes out; and the longest tests have the narrowest posteriors.
    information = (point.test_information / (point.people + 0.5)).max() * lengths.max() / max(lengths.mean(), 1)
    information += point.population.sds.min() ** -2 - point.sd**-2  # a narrow subgroup has narrow posteriors
    return Grid.suiting(point.mean, point.sd, information)


def maximise(point: Point, tolerance: float) -> Summit:
    """Climb from `point` to within `tolerance` standard errors of the top, on a grid that follows the estimates."""
    memory: _Memory = deque(maxlen=_MEMORY)
    for goal in (max(tolerance, ROUGHLY), tolerance):
        for _ in range(_MAX_GRIDS):
            point, converged = _climb(point, goal, memory)
            wanted = grid_for(point)
            if point.objective.grid.serves_as(wanted):
                break
            point, converged = Objective(point.problem, wanted)(point.vector), False
    return Summit(point, converged)
