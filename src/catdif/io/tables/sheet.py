"""What every kind of table file is opened as: a header, and batches of cells."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from catdif.data.limits import MAX_CELLS, MAX_ROWS
from catdif.errors import InputError, counted, listed

HEAD_ROWS = 50  # searched for the header: more than any title block
BATCH_ROWS = 250_000  # read at once: tens of MB

Batches = Iterator[tuple[np.ndarray, list[pa.Array]]]  # row numbers as the user sees them, and the columns


@dataclass(frozen=True)
class Sheet:
    """An open table. A column with no name has the name ""."""

    name: str  # for messages
    header: list[str]
    batches: Batches
    has_header: bool = True  # if not, the columns are called 1, 2, ...
    left_out: tuple[str, ...] = ()  # parts of the file that are not in the table
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column, each code's label


class Header(NamedTuple):
    """How to know a file's header row."""

    fits: Callable[[list[str]], bool]
    expected: str  # completes "found no header row with ..."
    is_optional: bool = False

    def is_first_of(self, rows: Sequence[list[str]]) -> bool:
        """Whether the first of `rows` is the header. A title may name a column too, but is narrower than the data."""
        return 2 * filled(rows[0]) >= max(map(filled, rows)) > 0 and self.fits(rows[0])

    def not_found(self, name: str, rows: Sequence[list[str]]) -> InputError:
        """The error for a file that starts with `rows`."""
        most = max(map(filled, rows), default=0)
        if not most:
            return InputError(f"{name}: the file is empty.")
        widest = next(row for row in rows if filled(row) >= max(most - 1, 1))  # row names have no heading
        return InputError(f"{name}: found no header row with {self.expected}. The file has: {listed(widest)[:400]}")


def column_key(name: str) -> str:
    """A column's name without letter case, spaces or punctuation: Item ID, item_id and ItemID are one."""
    return re.sub(r"[\W_]+", "", name.casefold())


def filled(row: list[str]) -> int:
    """How many cells are not blank."""
    return sum(bool(cell.strip()) for cell in row)


def numbered_columns(count: int) -> list[str]:
    """The names 1, 2, ..."""
    return [str(number + 1) for number in range(count)]


def titles_left_out(count: int) -> tuple[str, ...]:
    """The title lines, as an entry of `Sheet.left_out`."""
    return (f"{counted(count, 'line')} above the header",) if count else ()


def is_too_large(n_rows: float, n_columns: int) -> bool:
    """Whether a table is over the limits."""
    return n_rows > MAX_ROWS or n_rows * n_columns > MAX_CELLS


def check_size(name: str, n_rows: int, n_columns: int) -> None:
    """Raise InputError if a table is over the limits."""
    if is_too_large(n_rows, n_columns):
        raise InputError(
            f"{name}: over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Use a sample of examinees."
        )
