"""An item pool: names, parameters and content attributes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from catdif.data.frames import OwnFrame
from catdif.data.limits import MAX_ITEMS
from catdif.errors import InputError, counted, listed
from catdif.irt.ability_scale import STANDARD, AbilityScale, scale_for
from catdif.irt.frozen import frozen
from catdif.irt.items import Items
from catdif.irt.responses import Responses

UNSTATED = ""  # only a pretest item may have no model
GRADED = "GRM"
DICHOTOMOUS = ("Rasch", "2PL", "3PL", "4PL")
PARTIAL_CREDIT = ("PCM", "RSM", "GPCM")
WITH_STEPS = (*PARTIAL_CREDIT, GRADED)
MODELS = (*DICHOTOMOUS, *WITH_STEPS)
OWN_COLUMN = r"item|model|[abc]|upper|b[1-9]\d*|is_pretest"  # a pattern for the columns that are no attribute


def statistics_among(columns: "pd.Index | list[str]") -> list[str]:
    """The columns in which a calibration describes its estimates, if the table is one that it wrote."""
    is_calibration = {"n", "status"} <= set(columns) and any(name.startswith("se_") for name in columns)
    return [name for name in columns if is_calibration and re.fullmatch(r"n|status|(se|fit)_\w+", name)]


def step_columns(columns: "pd.Index | list[str]") -> list[str]:
    """The names b1, b2, ... among `columns`, in order."""
    return sorted((name for name in columns if re.fullmatch(r"b[1-9]\d*", name)), key=lambda name: int(name[1:]))


@dataclass(frozen=True, eq=False)
class Pool:
    """Items with their parameters. A row with none is a pretest item, which never enters a score."""

    # item, model, a, b, c, then any upper, b1, b2, ... and attributes; is_pretest once such items have parameters
    table: OwnFrame = OwnFrame()
    scaling: float = 1.0  # D
    fitted_to_responses: bool = False  # calibrated on the responses under study, so no evidence beyond them
    name: str = "the pool"  # where it comes from, for messages
    remarks: tuple[str, ...] = ()  # how its file was read
    scaling_was_given: bool = False  # whether the user stated D, which is then never overridden
    top_scores_seen: Mapping[str, int] = field(default_factory=dict)  # by name, for items with no parameters

    def __post_init__(self) -> None:
        if len(self) > MAX_ITEMS:
            raise InputError(f"{self.name}: has {len(self):,} items, over the limit of {MAX_ITEMS:,}.")
        names = self.table["item"]
        if names.duplicated().any():
            raise InputError(f"{self.name}: has more than one item called {listed(names[names.duplicated()])}.")
        slope, guessing, steps, is_graded, ceiling = self.items.parameters
        is_disordered = is_graded & (np.diff(steps, axis=1) <= 0).any(axis=1)
        has_asymptotes = (guessing >= 0) & (guessing < ceiling) & (ceiling <= 1)
        is_usable = (slope > 0) & has_asymptotes & (self.items.top_score > 0) & ~is_disordered
        if not is_usable.all():
            raise InputError(f"{self.name}: these items have no usable parameters: {listed(names[~is_usable])}.")

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def names(self) -> np.ndarray:
        return frozen(self.table["item"], object)

    @cached_property
    def has_parameters(self) -> np.ndarray:
        """A mask of the items whose entries in `items` are their own, and not placeholders."""
        return frozen(self.table[["a", "b", *step_columns(self.table.columns)]].notna().any(axis=1), bool)

    @cached_property
    def is_pretest(self) -> np.ndarray:
        """A mask of the items that came with no parameters, whether or not they have been given some since."""
        return frozen(~self.has_parameters | np.asarray(self.table.get("is_pretest", False), bool), bool)

    @cached_property
    def items(self) -> Items:
        """Every row's parameters. An item that has none is given placeholders: see `_with_placeholders`."""
        table = self.table
        steps = np.array(table.reindex(columns=step_columns(table.columns) or ["b1"]), float, order="C")
        steps[:, 0] = np.where(table["model"].isin(WITH_STEPS), steps[:, 0], table["b"])
        slope, guessing = self.scaling * table["a"].to_numpy(float), table["c"].to_numpy(float)
        ceiling = table["upper"].astype(float).fillna(1.0).to_numpy() if "upper" in table else None
        is_graded = (table["model"] == GRADED).to_numpy() & self.has_parameters
        if not self.has_parameters.all():
            slope, guessing, steps = self._with_placeholders(slope, guessing, steps)
        return Items.of(slope, guessing, steps, is_graded, ceiling)

    def _with_placeholders(self, slope: np.ndarray, guessing: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, ...]:
        """Partial credit items of slope 1 in the middle of the pool, with a step for each score that was seen."""
        is_known = self.has_parameters
        top_score = np.array([self.top_scores_seen.get(name, 1) for name in self.names[~is_known]])
        steps = np.pad(steps, [(0, 0), (0, max(top_score.max() - steps.shape[1], 0))], constant_values=np.nan)
        middle = np.median(np.nanmean(steps[is_known], axis=1)) if is_known.any() else 0.0
        steps[~is_known] = np.where(np.arange(steps.shape[1]) < top_score[:, None], middle, np.nan)
        return np.where(is_known, slope, 1.0), np.where(is_known, guessing, 0.0), steps

    @cached_property
    def ability_scale(self) -> AbilityScale:
        """The range and the prior that suit the scored items. A calibration has put its examinees near 0 itself."""
        if self.fitted_to_responses or self.is_pretest.all():
            return STANDARD
        return scale_for(self.items.take(~self.is_pretest))

    @property
    def attributes(self) -> pd.DataFrame:
        own = [name for name in self.table if re.fullmatch(OWN_COLUMN, str(name))]
        return self.table.drop(columns=[*own, *statistics_among(self.table.columns)])

    @property
    def scored(self) -> "Pool":
        """The pool without its pretest items, and with a remark that says so. Raises InputError if none is left."""
        if not self.is_pretest.any():
            return self
        if self.is_pretest.all():
            raise InputError(
                f"{self.name}: no item has parameters, and this needs some. Calibrate the items first, and give the "
                "pool that the calibration writes."
            )
        table = self.table[~self.is_pretest].drop(columns="is_pretest", errors="ignore").reset_index(drop=True)
        pretest = f"{counted(self.is_pretest.sum(), 'pretest item')} ({listed(self.names[self.is_pretest], 5)})"
        return replace(self, table=table, remarks=(*self.remarks, f"Left out, with no parameters: {pretest}."))

    def sized_for(self, responses: Responses) -> "Pool":
        """The same pool, with placeholders that have a category for each of these responses."""
        if self.has_parameters.all():
            return self
        top_score = np.ones(len(self), np.int8)
        np.maximum.at(top_score, responses.item, responses.response)
        lacking = ~self.has_parameters
        return replace(self, top_scores_seen=dict(zip(self.names[lacking], top_score[lacking].tolist(), strict=True)))

    def with_parameters(self, calibrated: pd.DataFrame) -> "Pool":
        """The pool with parameters for its pretest items, which stay marked as such.

        Args:
            calibrated: A pool's table on this pool's scale and D: item, model, a, b, c and any upper, b1, b2, ...
                Its other columns, and its rows for scored items, are passed over.
        """
        columns = ["model", "a", "b", "c", *(["upper"] if "upper" in calibrated else [])]
        columns += step_columns([*dict.fromkeys([*self.table.columns, *calibrated.columns])])
        new = calibrated.set_index("item").reindex(index=self.names, columns=columns)
        is_filled = self.is_pretest & new["a"].notna().to_numpy()
        table = self.table.reset_index(drop=True)
        filled = {name: np.where(is_filled, new[name], table.get(name, np.nan)) for name in columns}
        return replace(self, table=table.assign(**filled, is_pretest=self.is_pretest))

    def copied(self, copies: int) -> "Pool":
        """The pool repeated, as in the first paper. Later copies of item X are X-2, X-3, ..."""
        later = [self.table.assign(item=self.table["item"] + f"-{copy}") for copy in range(2, copies + 1)]
        name = f"{self.name} in {copies} copies" if later else self.name
        return replace(self, table=pd.concat([self.table, *later], ignore_index=True), name=name)

    def description(self) -> str:
        """A line for the user: the items by model, D, and how the file was read."""
        counts = self.table["model"].mask(self.is_pretest, "pretest").value_counts()
        models = ", ".join(f"{count:,} {model}" for model, count in counts.items())
        attributes = [f"Attributes: {listed(self.attributes)}."] if len(self.attributes.columns) else []
        summary = f"Pool: {Path(self.name).name}, {counted(len(self), 'item')} ({models}), D = {self.scaling:g}."
        return " ".join([summary, *self.remarks, *attributes])


def dichotomous_pool(names: np.ndarray, b: np.ndarray, a: np.ndarray | None = None) -> pd.DataFrame:
    """The table of a Rasch pool, or of a 2PL pool when `a` is given."""
    model, slopes = ("Rasch", 1.0) if a is None else ("2PL", a)
    return pd.DataFrame({"item": names, "model": model, "a": slopes, "b": b, "c": 0.0})
