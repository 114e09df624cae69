"""Which examinees are the reference group, and which are focal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.data.labels import folded, is_not_available, locate
from catdif.data.log import Log
from catdif.data.record import Record
from catdif.errors import InputError, listed, option

REFERENCE, FOCAL = "R", "F"  # the labels in a simulated log


class Groups(NamedTuple):
    """The groups to compare, as the file spells them."""

    record: Record  # without the examinees who have no group
    reference: str
    focals: list[str]

    @property
    def compared(self) -> Record:
        """The record without the examinees of any other group either."""
        groups = self.record.log.examinees["group"]
        is_other = ~groups.isin([self.reference, *self.focals]).to_numpy()
        return self.record.without(is_other, f"in other groups ({listed(sorted(groups[is_other].unique()))})")


def choose_groups(record: Record, focal: Sequence[str], reference: str | None) -> Groups:
    """Find the named groups among a record's.

    With a reference and no focal group, all others are focal; with one other group, it is the reference.
    A blank is no group, and nor is NA or the like unless it is named. Raises InputError if a named
    group is empty, or the names leave the comparison open.
    """
    if "group" not in record.log.examinees:
        raise InputError(
            f"{record.name}: has no group column. Name yours with {option('columns', {'group': 'NAME'})}, "
            f"or give {option('groups')}."
        )
    groups = record.log.examinees["group"].astype(str)
    all_sizes = groups.value_counts().sort_index()
    present = listed([f"{label or 'blank'} ({size:,})" for label, size in all_sizes.items()], 30)

    def spelled(label: str, role: str) -> str:
        [index] = locate([record.group_codes.get(folded(label), label.strip())], all_sizes.index)
        if index < 0:
            raise InputError(f"{record.name}: nobody is in the {role} group '{label}'. The groups are {present}.")
        return all_sizes.index[index]

    focals = list(dict.fromkeys(spelled(label, "focal") for label in focal))
    reference = None if reference is None else spelled(reference, "reference")
    no_group = set(all_sizes.index[is_not_available(all_sizes.index)]) - {reference, *focals}
    others = [label for label in all_sizes.index if label not in {*no_group, *focals}]
    if reference is None:
        if not others:
            raise InputError(f"{record.name}: needs a reference group besides the focal one. The groups are {present}.")
        if not focals or len(others) > 1:
            needed = option("reference" if focals else "focal")
            raise InputError(f"{record.name}: needs {needed}. The groups are {present}.")
        [reference] = others
    focals = focals or [label for label in others if label != reference]
    if reference in focals or not focals:
        raise InputError(f"{record.name}: the focal and reference groups must differ. The groups are {present}.")
    spellings = listed(sorted(label or "blank" for label in no_group))
    return Groups(record.without(groups.isin(no_group).to_numpy(), f"with no group ({spellings})"), reference, focals)


def two_groups(log: Log, reference: str, focal: str) -> tuple[Log, np.ndarray]:
    """The log of these two groups alone, and a mask of its focal examinees."""
    pair = log.of_examinees(log.examinees["group"].isin([reference, focal]).to_numpy())
    return pair, np.array(pair.examinees["group"] == focal)


def group_labels(is_focal: np.ndarray) -> pd.Categorical:
    """R or F for each examinee."""
    return pd.Categorical.from_codes(is_focal.astype(np.int8), [REFERENCE, FOCAL])


def focal_mask(log: Log) -> np.ndarray:
    """Who is in group F."""
    return np.array(log.examinees["group"] == FOCAL)
