"""Pools in which every item has parameters, for analyses that start from a calibration. No standard errors are made."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.calibration.choice import RASCH_FAMILY, rasch_slope
from catdif.calibration.fitting import PoolFit, blank_pool, fit_pool, parameter_columns
from catdif.data.pool import Pool
from catdif.irt.calibration import statuses
from catdif.irt.calibration.estimation import ItemValues
from catdif.irt.responses import Responses

TOLERANCE = 0.02  # standard errors: nothing beside the estimates' own error
_FAR = 10.0  # logits from the examinees, where a step is passed by all or by none
_DECIMALS = 8  # Rasch items with one total are then tied, whatever the order of the sums


class Calibrated(NamedTuple):
    """A pool with parameters for every item, and top scores that cover the responses."""

    pool: Pool
    status: np.ndarray  # of each item, from `irt.calibration.statuses`; a scored one is "ok" unless it is reversed
    notes: list[str]  # what a reader must know of the fit


def _placeholders(fit: PoolFit, is_constant: np.ndarray) -> ItemValues:
    """Partial credit parameters that say next to nothing of ability: far steps for a constant item, or a low slope."""
    found, totals = fit.estimates, fit.estimates.totals
    step = np.arange(1, totals.shape[1])
    far_steps = np.where(step <= totals.argmax(axis=1)[:, None], -_FAR, _FAR) * totals.any(axis=1, keepdims=True)
    low_slope = statuses.LEAST_SLOPE / found.ability_sd
    flat_steps = np.clip(-np.diff(np.log(totals + 0.5), axis=1) / low_slope, -_FAR, _FAR)
    steps = found.ability_mean + np.where(is_constant[:, None], far_steps, flat_steps)
    slope = np.where(is_constant, rasch_slope(fit.pool), low_slope)
    steps = np.where(step <= fit.top_score[:, None], steps, np.nan)
    return ItemValues(slope, steps, np.zeros(len(slope)), np.ones(len(slope)))


def _filled_table(fit: PoolFit) -> pd.DataFrame:
    """A pool's table whose rows for the new items have estimates, or else placeholders."""
    found, status = fit.estimates.values, fit.estimates.status
    is_constant = np.count_nonzero(fit.estimates.totals, axis=1) < 2
    is_rough = (status == statuses.TOO_FEW) & (found.slope > statuses.LEAST_SLOPE) & fit.estimates.has_own_model
    has_estimates = fit.is_calibrated | is_rough
    values = _placeholders(fit, is_constant)
    for column, estimates in zip(values, found, strict=True):
        column[has_estimates] = estimates[has_estimates]

    keeps_model = has_estimates | (is_constant & np.isin(fit.models, RASCH_FAMILY))
    models = np.where(keeps_model, fit.models, np.where(fit.top_score > 1, "GPCM", "2PL"))
    columns = parameter_columns(values._replace(steps=values.steps.round(_DECIMALS)), models, fit.pool.scaling)
    return pd.DataFrame({"item": fit.pool.names, "model": models, **columns})


def rasch_pool(responses: Responses, names: np.ndarray) -> Calibrated:
    """Calibrate every item as Rasch or partial credit, even a flat or reversed one. Ability has mean 0."""
    return completed(fit_pool(responses, blank_pool(names), "rasch", judges_slopes=False))


def completed(fit: PoolFit) -> Calibrated:
    """The fit's pool with parameters for every item. Beside items that had some, the new ones stay pretest items."""
    if not fit.is_new.all():
        return Calibrated(fit.pool.with_parameters(_filled_table(fit)[fit.is_new]), fit.estimates.status, fit.notes())
    pool = Pool(_filled_table(fit), fitted_to_responses=True, name="calibrated from these responses")
    return Calibrated(pool, fit.estimates.status, fit.notes())
