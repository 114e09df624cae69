"""Recorded responses: a log, with where it came from and what was left out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.errors import InputError, counted


@dataclass(frozen=True, eq=False)
class Record:
    """A user's responses."""

    log: Log
    item_names: np.ndarray  # the pool's, if there is one
    name: str  # of the file, for messages
    has_positions: bool = False  # whether the file gives the order of each test
    left_out: tuple[str, ...] = ()  # each with its count and reason, such as "3 examinees with no responses"
    remarks: tuple[str, ...] = ()  # how the file was read
    group_codes: Mapping[str, str] = field(default_factory=dict)  # a labelled file's codes, each with its label

    def without(self, examinees: np.ndarray, reason: str) -> "Record":
        """Without the examinees that a mask marks, who are counted under `reason`."""
        if not examinees.any():
            return self
        count = f"{counted(examinees.sum(), 'examinee')} {reason}"
        return replace(self, log=self.log.of_examinees(~examinees), left_out=(*self.left_out, count))

    def without_pretest(self, pool: Pool) -> "Record":
        """The record for `pool.scored`, from one that was read with `pool`. What it leaves out is counted.

        Raises InputError if no response is left.
        """
        if not pool.is_pretest.any():
            return self
        names, log = pool.scored.names, self.log.of_items(~pool.is_pretest)
        if not len(log.responses.item):
            raise InputError(f"{self.name}: has responses only to items that have no parameters in {pool.name}.")
        n_left_out = len(self.log.responses.item) - len(log.responses.item)
        count = [f"{counted(n_left_out, 'response')} to pretest items"] if n_left_out else []
        scored = replace(self, log=log, item_names=names, left_out=(*self.left_out, *count))
        return scored.without(log.responses.lengths == 0, "with only pretest items")

    def description(self) -> str:
        """A line for the user: what was read, and who was left out and why. It may be sent on, so it has no folder."""
        responses = self.log.responses
        is_answered = np.zeros(len(self.item_names), bool)
        is_answered[responses.item] = True
        summary = (
            f"Read {Path(self.name).name}: {counted(responses.n_examinees, 'examinee')}, "
            f"{counted(len(responses.item), 'response')} to {counted(is_answered.sum(), 'item')}."
        )
        return " ".join([summary, *self.remarks, f"Left out: {'; '.join(self.left_out) or 'nobody'}."])
