"""Rasch and 2PL calibration by marginal maximum likelihood."""

from typing import NamedTuple

import numpy as np

from catdif.irt.items import Items
from catdif.irt.marginal import Expectation, expectation, moments
from catdif.irt.responses import Responses
from catdif.irt.scoring import Quadrature, normal_quadrature

_MAX_ITERATIONS = 500
# On any parameter's change, in standard errors.
_TOLERANCE = {"rasch": 2e-4, "2pl": 1e-2}
_B_LIMIT = 10.0  # where an item that everyone gets right, or wrong, comes to rest
# 2PL only: N(0, 10²) on b and N(0, 1) on log a keep sparse and flat items finite.
_PRIOR_PRECISION = np.array([0.01, 1.0])


class Calibration(NamedTuple):
    """The items' parameters, and how the fit ended."""

    a: np.ndarray  # all 1 for the Rasch model
    b: np.ndarray
    ability_sd: float
    log_likelihood: float
    converged: bool


def _two_parameter_steps(found: Expectation, b: np.ndarray, log_a: np.ndarray) -> np.ndarray:
    """Each item's Newton step in b and log a."""
    score = found.score - _PRIOR_PRECISION * np.column_stack([b, log_a - log_a.mean()])
    information = found.complete_information + np.diag(_PRIOR_PRECISION)
    steps = np.linalg.solve(information, score[..., None])[..., 0]
    steps /= np.maximum(1, 2 * np.abs(steps).max(axis=1, keepdims=True))
    # Where b stops at its limit, a must suit the step that b really takes.
    held = np.abs(b + steps[:, 0]) > _B_LIMIT
    steps[:, 0] = (b + steps[:, 0]).clip(-_B_LIMIT, _B_LIMIT) - b
    given_b = (score[:, 1] - information[:, 1, 0] * steps[:, 0]) / information[:, 1, 1]
    steps[held, 1] = given_b[held].clip(-0.5, 0.5)
    return steps


def calibrate(responses: Responses, n_items: int, model: str) -> Calibration:
    """Fit "rasch" (ability SD free) or "2pl" (SD 1) to 0/1 responses. Ability is normal with mean 0."""
    given = np.bincount(responses.item, minlength=n_items)
    right = np.bincount(responses.item[responses.response == 1], minlength=n_items)
    b, log_a, sd = np.log((given - right + 0.5) / (right + 0.5)), np.zeros(n_items), 1.0
    # Long tests have narrow posteriors, which need closer nodes.
    standard = normal_quadrature(max(61, int(7 * np.sqrt(responses.lengths.max()))), bound=6.0)
    for _ in range(_MAX_ITERATIONS):
        items = Items.of(np.exp(log_a), np.zeros(n_items), b[:, None])
        nodes = sd * standard.nodes
        found = expectation(items, responses, Quadrature(nodes, standard.weights))
        # Taking the new mean and SD out of the items at once spares EM its slowest directions.
        mean, new_sd = moments(nodes, found.people)
        if model == "rasch":
            step = found.score[:, 0] / (found.complete_information[:, 0, 0] + 1e-12)
            new_b, new_log_a = b + step.clip(-1, 1) - mean, log_a
        else:
            steps = _two_parameter_steps(found, b, log_a)
            new_b, new_log_a, new_sd = ((b + steps[:, 0] - mean) / new_sd, log_a + steps[:, 1] + np.log(new_sd), 1.0)
        new_b = new_b.clip(-_B_LIMIT, _B_LIMIT)
        precision = np.diagonal(found.complete_information, axis1=1, axis2=2).T
        change = (np.abs([new_b - b, new_log_a - log_a]) * np.sqrt(precision)).max()
        b, log_a, sd = new_b, new_log_a, new_sd
        if change < _TOLERANCE[model]:
            break
    b = b.round(8)  # Rasch items with one total are tied, whatever the order of the sums
    return Calibration(np.exp(log_a), b, sd, found.log_likelihood, change < _TOLERANCE[model])
