"""An item pool: names, parameters and content attributes."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from catdif.errors import InputError
from catdif.irt.models import Items

MODELS = ("Rasch", "2PL", "3PL", "GPCM")


def step_columns(columns: "pd.Index | list[str]") -> list[str]:
    """The names b1, b2, ... among `columns`, in order."""
    return sorted((name for name in columns if re.fullmatch(r"b[1-9]\d*", name)), key=lambda name: int(name[1:]))


@dataclass(frozen=True)
class Pool:
    """`table` has item, model, a, b, c, then any b1, b2, ... and attributes. `scaling` is D."""

    table: pd.DataFrame
    scaling: float = 1.0
    fitted_to_responses: bool = False  # calibrated on the responses under study, so no evidence beyond them

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def names(self) -> np.ndarray:
        return self.table["item"].to_numpy(dtype=object)

    @cached_property
    def items(self) -> Items:
        steps = np.array(self.table.reindex(columns=step_columns(self.table.columns) or ["b1"]), float, order="C")
        steps[:, 0] = np.where(self.table["model"] == "GPCM", steps[:, 0], self.table["b"])
        return Items(
            slope=self.scaling * self.table["a"].to_numpy(float),
            guessing=np.array(self.table["c"], float),
            steps=steps,
            top_score=np.isfinite(steps).sum(axis=1),
        )

    @property
    def attributes(self) -> pd.DataFrame:
        return self.table.drop(columns=["item", "model", "a", "b", "c", *step_columns(self.table.columns)])

    def copied(self, copies: int) -> "Pool":
        """The pool repeated, as in the first paper. Later copies of item X are X-2, X-3, ..."""
        later = [self.table.assign(item=self.table["item"] + f"-{copy}") for copy in range(2, copies + 1)]
        table = pd.concat([self.table, *later], ignore_index=True)
        if (clash := table["item"][table["item"].duplicated()]).size:
            raise InputError(f"Copying the pool would give two items the name {clash.iloc[0]}. Rename that item.")
        return Pool(table, self.scaling)


def dichotomous_pool(names: np.ndarray, b: np.ndarray, a: np.ndarray | None = None) -> pd.DataFrame:
    """The table of a Rasch pool, or of a 2PL pool when `a` is given."""
    model, slopes = ("Rasch", 1.0) if a is None else ("2PL", a)
    return pd.DataFrame({"item": names, "model": model, "a": slopes, "b": b, "c": 0.0})
