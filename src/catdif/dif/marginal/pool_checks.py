"""Gets a pool that suits the responses: calibrated on them, or checked against them."""

from dataclasses import replace

import numpy as np

from catdif.data.pool import Pool, dichotomous_pool
from catdif.dif.data import DifData
from catdif.dif.marginal.mml import can_fit, fit_pool
from catdif.errors import InputError, option
from catdif.irt.calibration import calibrate
from catdif.irt.responses import Responses

_WRONG_SCALE = np.log(1.25)
_NO_SCALE_AT_ALL = np.log(3)
_SURE = 4.0  # standard errors
_LARGE_DRIFT = 0.15
_WRONG_POOL = 0.5


def calibrated_pool(responses: Responses, names: np.ndarray, model: str) -> tuple[Pool, list[str]]:
    """The pool, and what a reader must know of it."""
    found = calibrate(responses, len(names), model)
    table = dichotomous_pool(names, found.b, None if model == "rasch" else found.a)
    note = "The calibration had not converged when it stopped. Give a pool if you have one."
    notes = [] if found.converged else [note]
    return Pool(table, fitted_to_responses=True, name="calibrated from these responses"), notes


def checked_scale(data: DifData) -> tuple[DifData, list[str]]:
    """If the responses show that the pool's D is wrong, go on with the D that they show, and say so."""
    if not can_fit(data):
        return data, []
    facts, notes = fit_pool(data).fit.facts, []
    log_factor = facts["log_slope_factor"]
    if abs(log_factor) > max(_WRONG_SCALE, _SURE * facts["log_slope_factor_se"]):
        given, shown = data.pool.scaling, data.pool.scaling * float(np.exp(log_factor))
        if abs(log_factor) > _NO_SCALE_AT_ALL:
            raise InputError(
                f"The responses do not fit the pool: they show slopes {shown / given:.2g} times the pool's. "
                "Check that it is the right pool, that b is difficulty and not easiness, and that a higher "
                "response is a better one."
            )
        likely = [value for value in (1, 1.7) if abs(np.log(shown / value)) < _WRONG_SCALE]
        notes.append(
            f"The pool seems to be on the wrong scale: it was given with D = {given:g}, but the responses fit "
            f"D = {shown:.2f}, which these results use."
            + "".join(
                f" It was probably calibrated with D = {value}: check, and say {option('scaling', value)}."
                for value in likely
            )
        )
        data = replace(data, pool=replace(data.pool, scaling=shown))
    if (drift := facts.get("drift_sd", 0.0)) > _LARGE_DRIFT:
        cause = "Check that it is the right pool. " if drift > _WRONG_POOL else ""
        notes.append(
            f"The pool's difficulties are off by about {drift:.2f} logits (SD) in both groups alike. {cause}"
            "mml allows for that; the other methods take the pool as exact."
        )
    return data, notes
