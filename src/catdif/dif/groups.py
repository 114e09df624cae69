"""All groups of one variable, for a method that fits them together."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from catdif.data.log import Log


@dataclass(frozen=True, eq=False)
class AllGroups:
    """The log of every group that is compared. Its comparisons share this object, and so the work kept in it."""

    log: Log
    group: np.ndarray  # each examinee's: 0 for the reference group, then 1, 2, ...
    shared: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, log: Log, labels: Sequence[str]) -> "AllGroups":
        """The groups called `labels`, the reference group first. Examinees of any other group are left out."""
        group = pd.Index(labels).get_indexer(pd.Index(log.examinees["group"]))
        return cls(log.of_examinees(group >= 0), group[group >= 0])

    def pair(self, focal: int) -> tuple[Log, np.ndarray]:
        """The log of the reference group and one focal group, and a mask of its focal examinees."""
        is_in_pair = (self.group == 0) | (self.group == focal)
        return self.log.of_examinees(is_in_pair), self.group[is_in_pair] == focal
