"""Collects everything wrong with the input, to report it in one message."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from catdif.errors import InputError

_MOST_LISTED = 20  # about a screenful; a fault on more rows than this has a common cause
_EXAMPLES = 3


class _Fault(NamedTuple):
    n_rows: int
    lines: list[str]


class Problems:
    """The faults found so far."""

    def __init__(self) -> None:
        self._faults: list[_Fault] = []

    def add(self, source: str, cause: str) -> None:
        """A fault of the file `source` as a whole."""
        self._faults.append(_Fault(1, [f"{source}: {cause}"]))

    def add_rows(
        self,
        source: str,
        rows: np.ndarray,
        is_bad: np.ndarray,
        cause: Callable[[int], str],
        advice: str = "",
        common_cause: str = "",
    ) -> None:
        """A fault on each row that `is_bad` marks. `cause` is given an index into `rows`.

        If the rows are many, the message opens with `common_cause` and `advice`, and lists only a few.
        """
        bad = np.flatnonzero(is_bad)
        if not len(bad):
            return
        lines = [f"{source}, row {rows[index]}: {cause(index)}" for index in bad[:_MOST_LISTED]]
        if len(bad) > _MOST_LISTED:
            opening = f"{source}: {common_cause or cause(bad[0])} ({len(bad):,} like this). {advice}"
            lines = [opening.strip(), *(f"  {line}" for line in lines[:_EXAMPLES]), "  ..."]
        elif advice:
            lines.append(f"  {advice}")
        self._faults.append(_Fault(len(bad), lines))

    def raise_if_any(self) -> None:
        """Raise an InputError with every fault, those on many rows first."""
        widespread = [fault for fault in self._faults if fault.n_rows > _MOST_LISTED]
        others = [fault for fault in self._faults if fault.n_rows <= _MOST_LISTED]
        lines = [line for fault in widespread + others for line in fault.lines]
        count = sum(fault.n_rows for fault in others)
        if count > 1 and not widespread:
            lines.insert(0, f"{count:,} problems in the input:")
        if lines:
            raise InputError("\n".join(lines))
