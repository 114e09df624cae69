"""Content constraints: which items have each property, and the share of a test that should."""

from typing import Any, NamedTuple

import numpy as np

from catdif.data.pool import Pool
from catdif.errors import InputError, listed

MARGIN = 0.05
TIMSS_SHARES = (
    {"Number": 0.30, "Algebra": 0.30, "Geometry": 0.20, "Data and Probability": 0.20},
    {"Knowing": 0.35, "Applying": 0.40, "Reasoning": 0.25},
)


class Constraints(NamedTuple):
    """A blueprint: for each constraint, its items and the bounds on their share of a test."""

    names: list[str]
    has: np.ndarray  # [item, constraint]
    lower: np.ndarray
    upper: np.ndarray


def constraints(pool: Pool, blueprint: dict[str, dict[str, Any]] | None) -> Constraints:
    """From {attribute: {value: share or [lower, upper]}}; a share stands for share ± .05.

    Pretest items count towards no constraint.
    """
    attributes, is_scored = pool.attributes, ~pool.is_pretest
    if blueprint is None:
        blueprint = {
            name: shares
            for name in attributes
            for shares in TIMSS_SHARES
            if set(attributes[name][is_scored]) == set(shares)
        }
    names, has, bounds = [], [], []
    for attribute, shares in blueprint.items():
        if attribute.lower() not in attributes:
            raise InputError(
                f"The blueprint names the attribute '{attribute}', but the pool has {listed(attributes) or 'none'}."
            )
        values = attributes[attribute.lower()].astype(str)
        for value, share in shares.items():
            names.append(f"{attribute}: {value}")
            has.append((values.str.casefold() == str(value).casefold()).to_numpy() & is_scored)
            bounds.append(share if isinstance(share, list) else [share - MARGIN, share + MARGIN])
            if not has[-1].any():
                raise InputError(f"The blueprint asks for {names[-1]}, but the pool has {listed(values.unique())}.")
            if bounds[-1][0] >= bounds[-1][1]:
                raise InputError(f"The blueprint's lower bound for {names[-1]} must be below its upper bound.")
    lower, upper = np.array(bounds, float).reshape(-1, 2).T.copy()
    return Constraints(names, np.array(has, bool).reshape(-1, len(pool)).T, lower, upper)
