"""Which examinees are the reference group, and which are focal."""

from collections.abc import Sequence

import numpy as np

from catdif.data.labels import locate
from catdif.data.log import Log
from catdif.errors import InputError, listed


def choose_groups(log: Log, source: str, focal: Sequence[str], reference: str | None) -> tuple[str, list[str]]:
    """The labels as the file spells them. With a reference and no focal group, all other groups are focal."""
    if "group" not in log.examinees:
        raise InputError(f"{source}: has no group column. Name yours with --group-column, or give --groups FILE.")
    groups = log.examinees["group"].astype(str)
    if (groups == "").any():
        raise InputError(
            f"{source}: no group is given for the examinees {listed(log.examinees['examinee'][groups == ''])}."
        )
    sizes = groups.value_counts().sort_index()
    present = listed([f"{label} ({size:,})" for label, size in sizes.items()], 30)

    def spelled(label: str, option: str) -> str:
        [index] = locate([str(label).strip()], sizes.index)
        if index < 0:
            raise InputError(f"{source}: nobody is in the {option} group '{label}'. The groups are {present}.")
        return sizes.index[index]

    focals = list(dict.fromkeys(spelled(label, "--focal") for label in focal))
    others = [label for label in sizes.index if label not in focals]
    if reference is None and (not focals or len(others) != 1):
        needed = "a reference group besides the focal one" if not others else "--reference" if focals else "--focal"
        raise InputError(f"{source}: needs {needed}. The groups are {present}.")
    reference = others[0] if reference is None else spelled(reference, "--reference")
    focals = focals or [label for label in others if label != reference]
    if reference in focals or not focals:
        raise InputError(f"{source}: the focal and reference groups must differ. The groups are {present}.")
    return reference, focals


def two_groups(log: Log, reference: str, focal: str) -> tuple[Log, np.ndarray]:
    """The log of these two groups alone, and a mask of its focal examinees."""
    pair = log.of_examinees(log.examinees["group"].isin([reference, focal]).to_numpy())
    return pair, np.array(pair.examinees["group"] == focal)
