"""Opens delimited text, a workbook, Parquet or a data frame as a header and batches of cells."""

import csv
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from catdif.errors import InputError, listed
from catdif.io.parquet import opened
from catdif.io.problems import Problems

MAX_ROWS = 100_000_000
MAX_CELLS = 1_000_000_000
MAX_BYTES = 10_000_000_000
MAX_WORKBOOK_BYTES = 200_000_000
_HEAD_ROWS = 50
_BATCH_ROWS = 250_000
_SEPARATORS = ",\t;| "

Source: TypeAlias = Path | pd.DataFrame
Batches = Iterator[tuple[np.ndarray, list[pa.Array]]]  # row numbers as the user sees them, and the columns


@dataclass(frozen=True)
class FileOptions:
    encoding: str = "utf-8"
    has_header: bool = True
    columns: dict[str, str] = field(default_factory=dict)  # our name for a column: the user's


class Header(NamedTuple):
    """How to know a file's header row."""

    fits: Callable[[list[str]], bool]
    expected: str


class Sheet(NamedTuple):
    header: list[str]
    batches: Batches


def check_size(name: str, n_rows: int, n_columns: int) -> None:
    if n_rows > MAX_ROWS or n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"{name}: over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Use a sample of examinees."
        )


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _find_header(rows: list[list[str]], header: Header, options: FileOptions) -> int | None:
    """The first row that is the header, not a title or a note above it."""
    widest = max(map(_filled, rows), default=0)
    for index, row in enumerate(rows):
        if _filled(row) and (not options.has_header or (2 * _filled(row) >= widest and header.fits(row))):
            return index
    return None


def _no_header(name: str, rows: list[list[str]], header: Header) -> InputError:
    widest = max(rows, key=_filled, default=[])
    if not _filled(widest):
        return InputError(f"{name}: the file is empty.")
    return InputError(f"{name}: found no header row with {header.expected}. The file has: {listed(widest)[:400]}")


def _names(row: list[str], options: FileOptions) -> list[str]:
    return row if options.has_header else [str(number + 1) for number in range(len(row))]


def _text_sheet(path: Path, header: Header, options: FileOptions, problems: Problems) -> Sheet:
    with path.open(encoding=options.encoding, newline="") as stream:
        lines = [line.lstrip("\ufeff") for line in itertools.islice(stream, _HEAD_ROWS)]
    readings = {
        separator: [next(csv.reader([line], delimiter=separator), []) for line in lines] for separator in _SEPARATORS
    }
    starts = {separator: _find_header(rows, header, options) for separator, rows in readings.items()}
    found = {separator: start for separator, start in starts.items() if start is not None}
    if not found:
        raise _no_header(str(path), max(readings.values(), key=lambda rows: sum(map(_filled, rows))), header)

    def columns_split(separator: str) -> tuple[bool, bool, int]:
        width = len(readings[separator][found[separator]])
        return width > 1, separator != " ", width  # names may hold spaces, so a space is the last resort

    separator = max(found, key=columns_split)
    names = _names(readings[separator][found[separator]], options)
    skipped = found[separator] + options.has_header
    ragged: dict[int, int] = {}

    def note_ragged(row: Any) -> str:
        ragged[row.number] = row.actual_columns if row.text.strip(_SEPARATORS) else 0
        return "skip" if len(ragged) < 10_000 else "error"

    def batches() -> Batches:
        if skipped >= len(lines) and len(lines) < _HEAD_ROWS:
            return
        keys = [str(index) for index in range(len(names))]
        reader = pyarrow.csv.open_csv(
            path,
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=1 << 22, skip_rows=skipped, column_names=keys, encoding=options.encoding
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=note_ragged
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
        last = skipped
        for batch in reader:
            rows = np.arange(last + 1, last + 1 + len(batch) + len(ragged), dtype=np.int32)
            rows = rows[~np.isin(rows, list(ragged))][: len(batch)]
            last = rows[-1] if len(rows) else last
            yield rows, batch.columns
        numbers, widths = np.array(list(ragged)), np.array(list(ragged.values()))
        problems.add_rows(
            str(path), numbers, widths > 0, lambda at: f"has {widths[at]} cells where the header has {len(names)}"
        )

    return Sheet(names, batches())


def workbook_sheets(path: Path) -> dict[str, pd.DataFrame]:
    """Every cell of every sheet, as text."""
    try:
        return pd.read_excel(path, engine="calamine", sheet_name=None, header=None, dtype=str, na_filter=False)
    except Exception as error:  # calamine has one error class for each way that a file can be broken
        raise InputError(f"{path}: not a readable workbook ({error}).") from None


def _workbook_sheet(path: Path, header: Header, options: FileOptions) -> Sheet:
    sheets = workbook_sheets(path)
    heads = {name: cells.head(_HEAD_ROWS).to_numpy().tolist() for name, cells in sheets.items()}
    starts = {name: _find_header(rows, header, options) for name, rows in heads.items()}
    found = {name: start for name, start in starts.items() if start is not None}
    if not found:
        raise _no_header(str(path), [row for rows in heads.values() for row in rows], header)
    if len(found) > 1:
        raise InputError(f"{path}: the sheets {listed(found)} all look like the data. Save the right one alone.")
    [(name, start)] = found.items()
    skipped = start + options.has_header
    return Sheet(_names(heads[name][start], options), _frame_batches(sheets[name].iloc[skipped:], skipped + 1))


def _frame_batches(frame: pd.DataFrame, first_row: int) -> Batches:
    for start in range(0, len(frame), _BATCH_ROWS):
        part = frame.iloc[start : start + _BATCH_ROWS]
        columns = [pa.array(cells.astype("string") if cells.dtype == object else cells) for _, cells in part.items()]
        whole = [cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells for cells in columns]
        yield np.arange(len(part), dtype=np.int32) + start + first_row, whole


def _parquet_sheet(path: Path) -> Sheet:
    with opened(path) as file:
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        check_size(str(path), file.metadata.num_rows, len(names))

    def batches() -> Batches:
        last = 0
        with opened(path) as file:
            for batch in file.iter_batches(_BATCH_ROWS, columns=names):
                yield np.arange(1, len(batch) + 1, dtype=np.int32) + last, batch.columns
                last += len(batch)

    return Sheet(names, batches())


def open_sheet(source: Source, name: str, header: Header, options: FileOptions, problems: Problems) -> Sheet:
    if isinstance(source, pd.DataFrame):
        check_size(name, *source.shape)
        sheet = Sheet([str(column) for column in source.columns], _frame_batches(source, 1))
    else:
        if not source.is_file():
            raise InputError(f"{name}: no such file.")
        is_workbook = source.suffix.lower() in {".xlsx", ".xlsm", ".xls", ".ods"}
        limit = MAX_WORKBOOK_BYTES if is_workbook else MAX_BYTES
        if source.stat().st_size > limit:
            raise InputError(f"{name}: over the limit of {limit / 1e9:g} GB. Use Parquet, or a sample of examinees.")
        if is_workbook:
            return _workbook_sheet(source, header, options)
        if source.suffix.lower() != ".parquet":
            return _text_sheet(source, header, options, problems)
        sheet = _parquet_sheet(source)
    if not header.fits(sheet.header):
        raise _no_header(name, [sheet.header], header)
    return sheet
