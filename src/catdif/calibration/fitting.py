"""Calibrates the items of a pool that have no parameters, beside those that have."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from catdif.calibration.choice import chosen_models, to_estimate
from catdif.data.pool import UNSTATED, WITH_STEPS, Pool
from catdif.errors import InputError, counted, listed
from catdif.irt.calibration import statuses
from catdif.irt.calibration.estimation import TOLERANCE, Estimates, ItemValues, estimate, score_totals
from catdif.irt.calibration.objective import Fixed
from catdif.irt.responses import Responses


def blank_pool(names: np.ndarray) -> Pool:
    """Items of which nothing is known."""
    return Pool(pd.DataFrame({"item": names, "model": UNSTATED, "a": np.nan, "b": np.nan, "c": np.nan}))


def parameter_columns(values: ItemValues, models: np.ndarray, scaling: float) -> dict[str, np.ndarray]:
    """a, b, c and any upper, b1, b2, ... for items of these models. One with steps has no b."""
    has_steps = np.isin(models, WITH_STEPS)
    columns = {"a": values.slope / scaling, "b": np.where(has_steps, np.nan, values.steps[:, 0]), "c": values.lower}
    if (models == "4PL").any():
        columns["upper"] = np.where(models == "4PL", values.upper, np.nan)
    if has_steps.any():
        columns |= {f"b{k}": np.where(has_steps, step, np.nan) for k, step in enumerate(values.steps.T, start=1)}
    return columns


@dataclass(frozen=True, eq=False)
class PoolFit:
    """A calibration of a pool's new items: those without parameters.

    Attributes:
        pool: As it was given.
        models: Of every item, as a pool names them.
        top_score: Of every item. A new item's is the highest that anyone got, and at least 1.
    """

    pool: Pool
    models: np.ndarray
    top_score: np.ndarray
    estimates: Estimates

    @property
    def is_new(self) -> np.ndarray:
        return ~self.pool.has_parameters

    @cached_property
    def is_calibrated(self) -> np.ndarray:
        """A mask of the new items whose estimates can be used."""
        return self.is_new & np.isin(self.estimates.status, statuses.WITH_PARAMETERS)

    def models_in_words(self) -> str:
        """Such as "20 items as 2PL and 5 items as GRM"."""
        names, counts = np.unique(self.models[self.is_calibrated].astype(str), return_counts=True)
        return " and ".join(f"{counted(n, 'item')} as {name}" for name, n in zip(names, counts, strict=True))

    def notes(self) -> list[str]:
        """What a reader must know of the fit, beyond each item's status."""
        notes = []
        if not self.estimates.converged:
            notes.append("The calibration had not converged when it stopped, so its parameters are approximate.")
        was_rating_scale = self.is_calibrated & (self.pool.table["model"].to_numpy() == "RSM")
        if was_rating_scale.any():
            names = listed(self.pool.names[was_rating_scale])
            notes.append(f"These rating scale items were given steps of their own, as partial credit items: {names}.")
        return notes


def _fixed_items(pool: Pool, n_responses: np.ndarray) -> Fixed | None:
    if not pool.has_parameters.any():
        return None
    items = np.flatnonzero(pool.has_parameters & (n_responses > 0))
    if not len(items):
        raise InputError(
            f"{pool.name}: nobody answered any of the items that have parameters, so nothing puts the others on the "
            "pool's scale. Leave the pool out to calibrate them on a scale of their own."
        )
    return Fixed(items, pool.items.take(items))


def fit_pool(
    responses: Responses, pool: Pool, model: str | None, tolerance: float = TOLERANCE, judges_slopes: bool = True
) -> PoolFit:
    """Calibrate the items of `pool` that have no parameters. The others are held fixed, and set the scale.

    Args:
        responses: Whose items are places in the pool.
        pool: It may have no parameters at all.
        model: A key of `MODEL_PAIRS`, or None to choose.
        tolerance, judges_slopes: As in `estimate`.

    Raises:
        InputError: If the pool has parameters, but only for items that nobody answered.
    """
    totals = score_totals(responses, len(pool))
    highest = ((totals > 0) * np.arange(totals.shape[1])).max(axis=1, initial=1)
    top_score = np.where(pool.has_parameters, pool.items.top_score, highest)
    models = chosen_models(pool, top_score, model)
    fixed = _fixed_items(pool, totals.sum(axis=1))
    found = estimate(responses, to_estimate(pool, models), totals, top_score, fixed, tolerance, judges_slopes)
    return PoolFit(pool, models, top_score, found)
