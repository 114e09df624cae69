"""Recorded responses: a log, with where it came from and what was left out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from catdif.data.log import Log
from catdif.errors import counted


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
