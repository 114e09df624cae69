"""Reads a user's table into columns of text and of numbers, under catdif's names for them."""

import csv
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from catdif.errors import InputError
from catdif.io.output import FORMULA_START
from catdif.io.problems import Problems
from catdif.io.sheets import FileOptions, Header, Sheet, Source, check_size, open_sheet

BLANKS = ["", "na", "n/a", "nan", ".", "null", "#n/a", "none"]  # in a number's cell; an ID may be any of these
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


@dataclass
class Columns:
    """A file's rows, less the empty ones. Text is trimmed, and a blank is ""."""

    name: str
    rows: np.ndarray
    text: dict[str, pd.Categorical]
    numbers: dict[str, np.ndarray]
    problems: Problems

    def __contains__(self, column: str) -> bool:
        return column in self.text or column in self.numbers

    def report(self, is_bad: np.ndarray, cause: Callable[[int], str], advice: str = "") -> None:
        self.problems.add_rows(self.name, self.rows, is_bad, cause, advice)

    def number_rows_if_absent(self, column: str) -> None:
        if column not in self.text:
            self.text[column] = pd.Categorical(np.arange(1, len(self.rows) + 1).astype(str))

    def require(self, column: str) -> None:
        self.report(np.asarray(self.text[column] == ""), lambda _: f"the {column} is blank")


def plain(name: str) -> str:
    """A column name without differences of case and spacing."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def as_numbers(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Cells as floats, with NaN for a blank, and a mask of those that are no number at all."""
    if not (pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)):
        cells = cells.cast(pa.string())
    try:
        values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return values, np.isinf(values)
    except pa.ArrowInvalid:
        # No value read here is in the thousands, so a comma can only be a decimal comma.
        text = pc.utf8_trim_whitespace(cells.fill_null(""))
        text = pc.replace_substring(pc.replace_substring(text, ",", "."), "\N{MINUS SIGN}", "-")
        is_number = pc.match_substring_regex(text, _NUMBER)
        is_blank = pc.is_in(pc.utf8_lower(text), pa.array(BLANKS))
        values = pc.if_else(is_number, text, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
        return values, ~pc.or_(is_number, is_blank).to_numpy(zero_copy_only=False) | np.isinf(values)


def _as_text(cells: pa.Array) -> pa.DictionaryArray:
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return cells.cast(pa.string()).fill_null("").dictionary_encode()


def _joined_text(chunks: list[pa.DictionaryArray]) -> pd.Categorical:
    whole = pa.chunked_array(chunks).unify_dictionaries().combine_chunks()
    labels = pc.utf8_trim_whitespace(whole.dictionary)
    labels = pc.replace_substring_regex(labels, f"^'({FORMULA_START})", r"\1").dictionary_encode()  # as we write them
    codes = labels.indices.to_numpy()[whole.indices.to_numpy()]
    return pd.Categorical.from_codes(codes, pd.Index(labels.dictionary.to_pandas()), validate=False)


def _collect(
    sheet: Sheet, wanted: dict[int, str], is_number: Callable[[str], bool], name: str, problems: Problems
) -> Columns:
    all_rows, n_rows = [], 0
    chunks: dict[str, list] = {column: [] for column in wanted.values() if not is_number(column)}
    # Numbers grow in place, and so never take twice their size.
    grown = {column: bytearray() for column in wanted.values() if is_number(column)}
    unreadable: list[tuple[int, str]] = []
    for rows, cells in sheet.batches:
        n_rows += len(rows)
        check_size(name, n_rows, len(cells))
        all_rows.append(rows)
        for index, column in wanted.items():
            if not is_number(column):
                chunks[column].append(_as_text(cells[index]))
                continue
            values, is_bad = as_numbers(cells[index])
            grown[column] += np.where(is_bad, np.inf, values).tobytes()  # infinity: reported, and so not blank
            texts = cells[index].filter(is_bad).to_pylist()
            unreadable += [
                (row, f"{column} is '{text}', not a number") for row, text in zip(rows[is_bad], texts, strict=True)
            ]
            if len(unreadable) > 100_000:
                raise InputError(f"{name}, row {unreadable[0][0]}: {unreadable[0][1]}, and so are over 100,000 more.")
    places = np.array([row for row, _ in unreadable])
    problems.add_rows(name, places, np.ones(len(places), bool), lambda at: unreadable[at][1])
    if not n_rows:
        problems.add(name, "has a header but no data.")
        problems.raise_if_any()
    numbers = {column: np.frombuffer(values) for column, values in grown.items()}
    text = {column: _joined_text(chunks.pop(column)) for column in list(chunks)}
    pa.default_memory_pool().release_unused()
    return Columns(name, np.concatenate(all_rows), text, numbers, problems)


def _without_empty_rows(table: Columns) -> Columns:
    used = np.zeros(len(table.rows), bool)
    for labels in table.text.values():
        used |= labels != ""
    for values in table.numbers.values():
        used |= ~np.isnan(values)
    if not used.any():
        raise InputError(f"{table.name}: has a header but no data.")
    if not used.all():
        table.rows = table.rows[used]
        table.text = {column: labels[used].remove_unused_categories() for column, labels in table.text.items()}
        table.numbers = {column: values[used] for column, values in table.numbers.items()}
    return table


def read_columns(
    source: Source,
    label: str,
    header: Header,
    rename: Callable[[list[str]], Iterable[str | None]],
    is_number: Callable[[str], bool],
    options: FileOptions,
    problems: Problems,
) -> Columns:
    """`rename` gives our name for each of the header's columns, or None for one that is not needed."""
    name = label if isinstance(source, pd.DataFrame) else str(source)
    try:
        sheet = open_sheet(source, name, header, options, problems)
        wanted = {index: column for index, column in enumerate(rename(sheet.header)) if column is not None}
        names = pd.Series(list(wanted.values()))
        if names.duplicated().any():
            raise InputError(f"{name}: more than one column stands for '{names[names.duplicated()].iloc[0]}'.")
        return _without_empty_rows(_collect(sheet, wanted, is_number, name, problems))
    except (UnicodeError, pa.ArrowException, csv.Error) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise InputError(
                f"{name}: not {options.encoding} text. Save it as UTF-8, or name its encoding with --encoding "
                "(such as cp1252 or utf-16)."
            ) from None
        raise InputError(f"{name}: cannot be read as a table ({str(error)[:300]}).") from None
