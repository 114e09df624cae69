"""Collects everything wrong with the input, to report it in one message."""

from collections.abc import Callable

import numpy as np

from catdif.errors import InputError

_SHOWN_OF_A_KIND = 20


class Problems:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._count = 0

    def add(self, source: str, cause: str) -> None:
        self._lines.append(f"{source}: {cause}")
        self._count += 1

    def add_rows(
        self, source: str, rows: np.ndarray, is_bad: np.ndarray, cause: Callable[[int], str], advice: str = ""
    ) -> None:
        """One problem for each row that `is_bad` marks. `cause` is given an index into `rows`."""
        bad = np.flatnonzero(is_bad)
        self._lines += [f"{source}, row {rows[index]}: {cause(index)}" for index in bad[:_SHOWN_OF_A_KIND]]
        if len(bad) > _SHOWN_OF_A_KIND:
            self._lines.append(f"  ... and {len(bad) - _SHOWN_OF_A_KIND:,} more rows like these")
        if len(bad) and advice:
            self._lines.append(f"  {advice}")
        self._count += len(bad)

    def raise_if_any(self) -> None:
        if self._count == 1:
            raise InputError("\n".join(self._lines))
        if self._count:
            raise InputError("\n".join([f"{self._count:,} problems in the input:", *self._lines]))
