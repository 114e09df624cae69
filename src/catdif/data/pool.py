"""An item pool: names, parameters and content attributes."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from catdif.data.frames import OwnFrame
from catdif.data.limits import MAX_ITEMS
from catdif.errors import InputError, counted, listed
from catdif.irt.frozen import frozen
from catdif.irt.items import Items

GRADED = "GRM"
WITH_STEPS = ("GPCM", GRADED)
MODELS = ("Rasch", "2PL", "3PL", *WITH_STEPS)


def step_columns(columns: "pd.Index | list[str]") -> list[str]:
    """The names b1, b2, ... among `columns`, in order."""
    return sorted((name for name in columns if re.fullmatch(r"b[1-9]\d*", name)), key=lambda name: int(name[1:]))


@dataclass(frozen=True, eq=False)
class Pool:
    """Items with their parameters."""

    table: OwnFrame = OwnFrame()  # item, model, a, b, c, then any b1, b2, ... and attributes
    scaling: float = 1.0  # D
    fitted_to_responses: bool = False  # calibrated on the responses under study, so no evidence beyond them
    name: str = "the pool"  # where it comes from, for messages
    remarks: tuple[str, ...] = ()  # how its file was read

    def __post_init__(self) -> None:
        if len(self) > MAX_ITEMS:
            raise InputError(f"{self.name}: has {len(self):,} items, over the limit of {MAX_ITEMS:,}.")
        names = self.table["item"]
        if names.duplicated().any():
            raise InputError(f"{self.name}: has more than one item called {listed(names[names.duplicated()])}.")
        slope, guessing, steps, is_graded = self.items.parameters
        is_disordered = is_graded & (np.diff(steps, axis=1) <= 0).any(axis=1)
        is_usable = (slope > 0) & (guessing >= 0) & (guessing < 1) & (self.items.top_score > 0) & ~is_disordered
        if not is_usable.all():
            raise InputError(f"{self.name}: these items have no usable parameters: {listed(names[~is_usable])}.")

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def names(self) -> np.ndarray:
        return frozen(self.table["item"], object)

    @cached_property
    def items(self) -> Items:
        steps = np.array(self.table.reindex(columns=step_columns(self.table.columns) or ["b1"]), float, order="C")
        steps[:, 0] = np.where(self.table["model"].isin(WITH_STEPS), steps[:, 0], self.table["b"])
        slope, guessing = self.scaling * self.table["a"].to_numpy(float), self.table["c"].to_numpy(float)
        return Items.of(slope, guessing, steps, (self.table["model"] == GRADED).to_numpy())

    @property
    def attributes(self) -> pd.DataFrame:
        return self.table.drop(columns=["item", "model", "a", "b", "c", *step_columns(self.table.columns)])

    def copied(self, copies: int) -> "Pool":
        """The pool repeated, as in the first paper. Later copies of item X are X-2, X-3, ..."""
        later = [self.table.assign(item=self.table["item"] + f"-{copy}") for copy in range(2, copies + 1)]
        name = f"{self.name} in {copies} copies" if later else self.name
        return replace(self, table=pd.concat([self.table, *later], ignore_index=True), name=name)

    def description(self) -> str:
        """A line for the user: the items by model, D, and how the file was read."""
        models = ", ".join(f"{count:,} {model}" for model, count in self.table["model"].value_counts().items())
        attributes = [f"Attributes: {listed(self.attributes)}."] if len(self.attributes.columns) else []
        summary = f"Pool: {Path(self.name).name}, {counted(len(self), 'item')} ({models}), D = {self.scaling:g}."
        return " ".join([summary, *self.remarks, *attributes])


def dichotomous_pool(names: np.ndarray, b: np.ndarray, a: np.ndarray | None = None) -> pd.DataFrame:
    """The table of a Rasch pool, or of a 2PL pool when `a` is given."""
    model, slopes = ("Rasch", 1.0) if a is None else ("2PL", a)
    return pd.DataFrame({"item": names, "model": model, "a": slopes, "b": b, "c": 0.0})
