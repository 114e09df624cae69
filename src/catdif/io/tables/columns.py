"""Reads an open sheet into columns of text and of numbers, under catdif's names for them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from catdif.data.labels import NOT_AVAILABLE
from catdif.errors import InputError, counted, listed
from catdif.io.output import FORMULA_START
from catdif.io.problems import Problems
from catdif.io.tables.sheet import Sheet, check_size

NO_NUMBER = (*NOT_AVAILABLE, "none")  # in a number's cell; an ID may be any of these
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_MOST_UNREADABLE = 100_000  # cells, after which reading on would tell nothing new
_DISTINCT_IN_AN_ID = 0.6  # of the rows: an ID may have blanks and repeats, but an attribute has far fewer values
_LARGEST_EXACT = 2.0**53  # beyond this a float no longer holds every whole number


@dataclass
class Columns:
    """A file's rows while they are being checked. Text is trimmed, and a blank is ""."""

    name: str
    rows: np.ndarray  # their numbers in the file
    text: dict[str, pd.Categorical]
    numbers: dict[str, np.ndarray]
    titles: dict[str, str]  # the file's own name for each column
    problems: Problems
    left_out: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def __contains__(self, column: str) -> bool:
        return column in self.text or column in self.numbers

    def report(self, is_bad: np.ndarray, cause: Callable[[int], str], advice: str = "", common_cause: str = "") -> None:
        """Note a fault on the rows that `is_bad` marks, as `Problems.add_rows` does."""
        self.problems.add_rows(self.name, self.rows, is_bad, cause, advice, common_cause)

    def require(self, column: str) -> None:
        """Note a fault wherever the column is blank."""
        self.report(np.asarray(self.text[column] == ""), lambda _: f"the {column} is blank")

    def keep(self, chosen: np.ndarray) -> None:
        """Drop the rows that the mask does not choose."""
        self.rows = self.rows[chosen]
        self.text = {column: labels[chosen].remove_unused_categories() for column, labels in self.text.items()}
        self.numbers = {column: values[chosen] for column, values in self.numbers.items()}

    def numbers_in(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """A column of text as `as_numbers` reads it."""
        labels = self.text[column]
        values, is_text = as_numbers(pa.array(labels.categories, pa.string()))
        return values[labels.codes], is_text[labels.codes]

    def has_fractions(self, column: str) -> bool:
        """Whether a column of text holds any number that is not whole."""
        return bool((self.numbers_in(column)[0] % 1 > 0).any())

    def may_be_id(self, column: str) -> bool:
        """Whether a column of text gives most rows a label of their own. Fractions count only in the first column."""
        n_labels = np.count_nonzero(self.text[column].categories != "")
        is_measurement = self.has_fractions(column) and column != next(iter(self.text))
        return bool(n_labels > max(_DISTINCT_IN_AN_ID * len(self.rows), 1) and not is_measurement)

    def only_counts_rows(self, column: str) -> bool:
        """Whether a column is 1, 2, ... or 0, 1, ..., as R and pandas add when they save a table."""
        offsets = self.numbers_in(column)[0] - np.arange(len(self.rows))
        return bool((offsets == 0).all() or (offsets == 1).all())


def as_numbers(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Cells as floats, with NaN for a blank, and a mask of those that are no number at all."""
    if not (pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)):
        cells = cells.cast(pa.string())
    try:
        values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        is_text = np.zeros(len(values), bool)
    except pa.ArrowInvalid:  # the cast is ten times as fast, but stops at a blank
        # No value read here is in the thousands, so a comma can only be a decimal comma.
        text = pc.utf8_trim_whitespace(cells.fill_null(""))
        text = pc.replace_substring(pc.replace_substring(text, ",", "."), "\N{MINUS SIGN}", "-")
        is_number = pc.match_substring_regex(text, _NUMBER)
        values = pc.if_else(is_number, text, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
        is_text = ~np.asarray(pc.or_(is_number, pc.is_in(pc.utf8_lower(text), pa.array(NO_NUMBER))))
    return np.where(np.isinf(values), np.nan, values), is_text | np.isinf(values)


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any type as text, with "" for a missing one. A whole number keeps all its digits."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_nested(cells.type) or pa.types.is_binary(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        return pa.array(["" if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())
    if not pa.types.is_floating(cells.type):
        return cells.cast(pa.string()).fill_null("")
    values = cells.to_numpy(zero_copy_only=False)
    is_whole = (np.floor(values) == values) & (np.abs(values) < _LARGEST_EXACT)
    digits = pa.array(np.where(is_whole, values, 0).astype(np.int64)).cast(pa.string())
    return pc.if_else(is_whole, digits, pc.if_else(np.isnan(values), "", cells.cast(pa.string())))


def _joined_text(chunks: list[pa.DictionaryArray]) -> pd.Categorical:
    whole = pa.chunked_array(chunks).unify_dictionaries().combine_chunks()
    labels = pc.replace_substring_regex(whole.dictionary, r'^ +"([^"]*)" *$', r"\1")  # Arrow keeps quotes after a space
    labels = pc.utf8_trim_whitespace(labels)
    labels = pc.replace_substring_regex(labels, f"^'({FORMULA_START})", r"\1").dictionary_encode()  # as we write them
    codes = labels.indices.to_numpy()[whole.indices.to_numpy()]
    return pd.Categorical.from_codes(codes, pd.Index(labels.dictionary.to_pandas()), validate=False)


def _is_blank(cells: pa.Array) -> np.ndarray:
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(as_text(cells)), ""))


def _blank_in_all(columns: list[pa.Array], among: np.ndarray) -> np.ndarray:
    """Those of the rows `among` that are blank in every column."""
    for cells in columns:
        if len(among):
            among = among[_is_blank(cells if len(among) == len(cells) else cells.take(among))]
    return among


class _Collector:
    """Gathers a sheet's batches into whole columns."""

    def __init__(self, sheet: Sheet, wanted: dict[int, str], numeric: Collection[str], problems: Problems) -> None:
        self.sheet, self.wanted, self.problems = sheet, wanted, problems
        self.rows: list[np.ndarray] = []
        self.chunks: dict[str, list] = {column: [] for column in wanted.values() if column not in numeric}
        # Numbers grow in place, and so never take twice their size.
        self.numbers = {column: bytearray() for column in wanted.values() if column in numeric}
        self.unreadable: list[tuple[int, str]] = []
        self.unused_with_values: set[int] = set()
        self.n_rows_read = self.n_rows_of_unused = 0

    def add(self, rows: np.ndarray, cells: list[pa.Array], keeps_empty_rows: bool) -> None:
        self.n_rows_read += len(rows)
        check_size(self.sheet.name, self.n_rows_read, len(cells))
        unused = [index for index in range(len(cells)) if index not in self.wanted]
        self.unused_with_values |= {
            index for index in set(unused) - self.unused_with_values if not _is_blank(cells[index]).all()
        }
        empty = _blank_in_all([cells[index] for index in self.wanted], np.arange(len(rows)))
        if len(empty) and not keeps_empty_rows:
            self.n_rows_of_unused += len(empty) - len(_blank_in_all([cells[index] for index in unused], empty))
            kept = np.delete(np.arange(len(rows)), empty)
            rows, cells = rows[kept], [column.take(kept) for column in cells]
        self.rows.append(rows)
        for index, column in self.wanted.items():
            if column in self.numbers:
                self._add_numbers(column, rows, cells[index])
            else:
                self.chunks[column].append(as_text(cells[index]).dictionary_encode())

    def _add_numbers(self, column: str, rows: np.ndarray, cells: pa.Array) -> None:
        values, is_text = as_numbers(cells)
        self.numbers[column] += np.where(is_text, np.inf, values).tobytes()  # infinity: reported, and so not blank
        for row, text in zip(rows[is_text], cells.filter(is_text).to_pylist(), strict=True):
            self.unreadable.append((row, f"{column} is '{text}', not a number"))
        if len(self.unreadable) > _MOST_UNREADABLE:
            self._report_unreadable()
            self.problems.raise_if_any()

    def _report_unreadable(self) -> None:
        rows = np.array([row for row, _ in self.unreadable])
        self.problems.add_rows(self.sheet.name, rows, np.ones(len(rows), bool), lambda at: self.unreadable[at][1])

    def columns(self) -> Columns:
        self._report_unreadable()
        if not sum(map(len, self.rows)):
            self.problems.raise_if_any()
            raise InputError(f"{self.sheet.name}: has a header but no data.")
        text = {column: _joined_text(self.chunks.pop(column)) for column in list(self.chunks)}
        pa.default_memory_pool().release_unused()
        table = Columns(
            self.sheet.name,
            np.concatenate(self.rows),
            text,
            {column: np.frombuffer(values) for column, values in self.numbers.items()},
            {column: self.sheet.header[index].strip() for index, column in self.wanted.items()},
            self.problems,
            list(self.sheet.left_out),
        )
        if self.n_rows_of_unused:
            table.left_out.append(f"{counted(self.n_rows_of_unused, 'row')} with nothing in the columns used")
        titles = [self.sheet.header[index].strip() or "(no name)" for index in sorted(self.unused_with_values)]
        if titles:
            table.remarks.append(f"Columns not used: {listed(titles)}.")
        return table


def read_columns(
    sheet: Sheet,
    names: list[str | None],
    problems: Problems,
    numeric: Collection[str] = (),
    keeps_empty_rows: bool = False,
) -> Columns:
    """Read a sheet to its end.

    `names` has our name for each of its columns, or None for one that is not needed. Those in
    `numeric` are read as numbers. Whatever is passed over is named in the result.
    """
    wanted = {index: name for index, name in enumerate(names) if name is not None}
    repeated = pd.Series(wanted)[lambda ours: ours.duplicated(keep=False)]
    if len(repeated):
        titles = listed(f"'{sheet.header[index].strip()}'" for index in repeated.index[repeated == repeated.iloc[0]])
        raise InputError(f"{sheet.name}: more than one column stands for the same thing: {titles}.")
    collector = _Collector(sheet, wanted, numeric, problems)
    try:
        for rows, cells in sheet.batches:
            collector.add(rows, cells, keeps_empty_rows)
    except pa.ArrowException as error:
        raise InputError(f"{sheet.name}: cannot be read as a table ({str(error)[:300]}).") from None
    return collector.columns()
