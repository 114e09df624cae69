"""Calibrates the items of a pool that have no parameters, beside those that have."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from catdif.calibration.choice import chosen_models, to_estimate
from catdif.data.booklets import Booklets
from catdif.data.pool import UNSTATED, WITH_STEPS, Pool
from catdif.errors import InputError, counted, listed
from catdif.irt.calibration import statuses
from catdif.irt.calibration.anchors import without_reversed_anchors
from catdif.irt.calibration.estimation import TOLERANCE, Estimates, ItemValues, estimate, score_totals
from catdif.irt.calibration.forms import GRADED, Model
from catdif.irt.calibration.objective import Fixed
from catdif.irt.calibration.population import Subgroups
from catdif.irt.responses import Responses


def blank_pool(names: np.ndarray, scaling: float = 1.0) -> Pool:
    """Items of which nothing is known."""
    return Pool(pd.DataFrame({"item": names, "model": UNSTATED, "a": np.nan, "b": np.nan, "c": np.nan}), scaling)


def parameter_columns(values: ItemValues, models: np.ndarray, scaling: float) -> dict[str, np.ndarray]:
    """a, b, c and any upper, b1, b2, ... for items of these models. One with steps has no b."""
    has_steps = np.isin(models, WITH_STEPS)
    columns = {"a": values.slope / scaling, "b": np.where(has_steps, np.nan, values.steps[:, 0]), "c": values.lower}
    if (models == "4PL").any():
        columns["upper"] = np.where(models == "4PL", values.upper, np.nan)
    if has_steps.any():
        steps = np.where(has_steps[:, None], values.steps, np.nan).T
        columns |= {f"b{k}": step for k, step in enumerate(steps, start=1) if not np.isnan(step).all()}
    return columns


@dataclass(frozen=True, eq=False)
class PoolFit:
    """A calibration of a pool's new items: those without parameters.

    Attributes:
        pool: As it was given.
        models: Of every item, as a pool names them.
        top_score: Of every item. A new item's is the highest that anyone got, and at least 1.
        booklets: The log's forms, if it has several.
        may_hide_earlier_scores: Whether tests may have started from scores for which the fit could not allow.
    """

    pool: Pool
    models: np.ndarray
    top_score: np.ndarray
    estimates: Estimates
    booklets: Booklets | None = None
    may_hide_earlier_scores: bool = False

    @property
    def is_new(self) -> np.ndarray:
        return ~self.pool.has_parameters

    @cached_property
    def is_calibrated(self) -> np.ndarray:
        """A mask of the new items whose estimates can be used."""
        return self.is_new & np.isin(self.estimates.status, statuses.WITH_PARAMETERS)

    @property
    def is_fixed(self) -> np.ndarray:
        """A mask of the items that set the scale: all that have parameters, but for any that run against the test."""
        return ~self.is_new & (self.estimates.status == statuses.OK)

    def models_in_words(self) -> str:
        """Such as "20 items as 2PL and 5 items as GRM"."""
        names, counts = np.unique(self.models[self.is_calibrated].astype(str), return_counts=True)
        return " and ".join(f"{counted(n, 'item')} as {name}" for name, n in zip(names, counts, strict=True))

    def _notes_on_forms(self) -> Iterator[str]:
        if (booklets := self.booklets) is None:
            return
        if booklets.differ:
            means = self.estimates.centre + self.estimates.point.population.means
            yield (
                f"The {len(means)} forms may not have been assigned at random, so ability has a mean and an SD for "
                f"each. The means run from {means.min():z.2f} to {means.max():z.2f}."
            )
        if len(sets := np.unique(booklets.linked_set)) > 1:
            items = (self.pool.names[booklets.items[booklets.linked_set == one].any(axis=0)] for one in sets)
            yield (
                f"The forms cannot be linked: no common or fixed items join these {len(sets)} sets of items: "
                f"{'; '.join(listed(names, 3) for names in items)}. The calibration assumes that the takers of each "
                "set have the same mean and SD of ability, as under random assignment. If they do not, parameters "
                "cannot be compared between the sets."
            )

    def notes(self) -> list[str]:
        """What a reader must know of the fit, beyond each item's status."""
        notes = []
        if not self.estimates.converged:
            notes.append("The calibration had not converged when it stopped, so its parameters are approximate.")
        is_unrelated = np.isin(self.estimates.status, (statuses.FLAT, statuses.REVERSED))
        if is_unrelated.sum() > (self.is_calibrated | self.is_fixed).sum():
            notes.append("Most items do not rise with the others, so there may be no one trait that they measure.")
        if (is_set_aside := ~self.is_new & ~self.is_fixed).any():
            notes.append(statuses.set_aside_note(statuses.REVERSED, self.pool.names[is_set_aside]))
        if self.estimates.point.problem.n_items > len(self.pool):
            notes.append("Tests started from an earlier score, so the calibration counts it as one more graded item.")
        if self.may_hide_earlier_scores:
            notes.append(
                "Tests begin with many different items. If an earlier score chose them, the calibrated slopes are too "
                "low, and good items may seem to run against the test: there are too few examinees to allow for it."
            )
        notes += self._notes_on_forms()
        was_rating_scale = self.is_calibrated & (self.pool.table["model"].to_numpy() == "RSM")
        if was_rating_scale.any():
            names = listed(self.pool.names[was_rating_scale])
            notes.append(f"These rating scale items were given steps of their own, as partial credit items: {names}.")
        return notes


def fit_pool(
    responses: Responses,
    pool: Pool,
    model: str | None,
    earlier: np.ndarray | None = None,
    tolerance: float = TOLERANCE,
    judges_slopes: bool = True,
    booklets: Booklets | None = None,
) -> PoolFit:
    """Calibrate the items of `pool` that have no parameters. The others are held fixed, and set the scale.

    Args:
        responses: Whose items are places in the pool.
        pool: It may have no parameters at all.
        model: A key of `MODEL_PAIRS`, or None to choose.
        earlier: From `earlier_scores`, if tests started from one.
        tolerance, judges_slopes: As in `estimate`.
        booklets: From `booklets_of`. If they differ, ability has a mean and an SD for each.

    Raises:
        InputError: If the pool has parameters, but only for items that nobody answered.
    """
    if earlier is not None:
        responses = responses.with_item(len(pool), earlier)
    of_earlier: list[Model | None] = [] if earlier is None else [Model(GRADED)]
    totals = score_totals(responses, len(pool) + len(of_earlier))
    top_score = ((totals > 0) * np.arange(totals.shape[1])).max(axis=1, initial=1)
    known = np.flatnonzero(pool.has_parameters)
    top_score[known] = pool.items.top_score[known]
    models = chosen_models(pool, top_score, model)
    anchors = known[totals[known].any(axis=1)]
    if len(known) and not len(anchors):
        raise InputError(
            f"{pool.name}: nobody answered any of the items that have parameters, so nothing puts the others on the "
            "pool's scale. Leave the pool out to calibrate them on a scale of their own."
        )

    subgroups = Subgroups.of(booklets.taken, booklets.linked_set) if booklets and booklets.differ else None

    def estimate_freeing(freed: np.ndarray) -> Estimates:
        held = np.setdiff1d(anchors, freed)
        fixed = Fixed(held, pool.items.take(held)) if len(held) else None
        wanted = to_estimate(pool, models, freed) + of_earlier
        return estimate(responses, wanted, totals, top_score, fixed, tolerance, judges_slopes, subgroups)

    found = without_reversed_anchors(estimate_freeing).of_first(len(pool))
    return PoolFit(pool, models, top_score[: len(pool)], found, booklets)
