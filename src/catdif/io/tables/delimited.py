"""Delimited text. Python's csv module tells the separator from the header line, and Arrow reads the rest."""

import csv
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from catdif.errors import InputError
from catdif.io.problems import Problems
from catdif.io.tables.sheet import (
    HEAD_ROWS,
    Batches,
    Header,
    Sheet,
    check_size,
    column_key,
    filled,
    is_too_large,
    numbered_columns,
    titles_left_out,
)
from catdif.io.tables.text import first_lines, opened_bytes

SEPARATORS = "\t;,| "  # from the least to the most likely to stand inside a name
_LINES_COMPARED = 25  # a header and the rows below it, enough to tell their usual width
_BLOCK_BYTES = 1 << 22
_MOST_RAGGED = 10_000  # rows of the wrong width, after which reading on would tell nothing new
_PADDING = re.compile(r'("[^"]*")|^ +| +(?=\r?$)|( ) +', re.MULTILINE)  # spaces that only align columns
_NUMBER = re.compile(r"-?[\d.,]+")
_FRACTION = re.compile(r"-?\d*[.,]\d+")
_ID_TITLE = re.compile("(item|examinee|student|person|candidate)?(id|name)?")
_NOTHING = SEPARATORS + "\x1a"  # on a row that is empty; DOS ended a file with Ctrl-Z
_RUNS_ON = "a quote runs on into the next rows"
_QUOTE_ADVICE = 'Close the quote (") or remove it.'


class _Layout(NamedTuple):
    separator: str
    names: list[str]
    n_skipped: int  # lines before the data
    is_padded: bool  # a space follows most separators


def _rows(lines: list[str], separators: str) -> tuple[str, list[list[str]]]:
    """The separator of the first line, and all lines split by it."""
    sniffer, separator = csv.Sniffer(), ","
    sniffer.preferred = list(separators)
    with suppress(csv.Error):  # a line of one cell has no separator
        separator = sniffer.sniff(re.sub(r'"[^"]*"|\'', "x", lines[0]), separators).delimiter
    lines = [line.strip(" \n") + "\n" for line in lines] if separator == " " else lines
    rows: list[list[str]] = []
    with suppress(csv.Error):  # a quote that is never closed, which the full reading names
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return separator, rows or [[]]


def _usual_width(data: list[list[str]], otherwise: int) -> int:
    widths = Counter(len(row) for row in data if filled(row))
    return widths.most_common(1)[0][0] if widths else otherwise


def _has_row_names(header: list[str], data: list[list[str]]) -> bool:
    """Whether the data's one extra column is the first: R's write.table gives the row names no heading."""
    data = [row for row in data if filled(row)]
    first_cells = [row[0] for row in data]
    are_names = len(set(first_cells)) == len(first_cells) and not any(map(_FRACTION.fullmatch, first_cells))
    is_title = len(header) == 1 or not any(map(_NUMBER.fullmatch, data[0]))  # above the real header
    return are_names and not is_title and not _ID_TITLE.fullmatch(column_key(header[0]))


def _column_names(header: list[str], data: list[list[str]]) -> list[str]:
    """The header, with as many cells as the data have if that can be done for sure."""
    width = _usual_width(data, len(header))
    if not any(filled(row[width:]) or filled(row[len(header) :]) for row in [header, *data]):
        return (header + [""] * width)[:width]  # separators end the header's line, or the data's
    return ["", *header] if width == len(header) + 1 and _has_row_names(header, data) else header


def _layout(separator: str, names: list[str], lines: list[str], n_skipped: int) -> _Layout:
    data = "".join(lines[n_skipped:])
    return _Layout(separator, names, n_skipped, 2 * data.count(f"{separator} ") > data.count(separator))


def _find_layout(name: str, lines: list[str], header: Header, separators: str) -> tuple[_Layout, int | None]:
    """The layout, and how many lines of titles stand above the header; None if there is no header."""
    starts = [index for index, line in enumerate(lines[:HEAD_ROWS]) if line.strip(SEPARATORS + "\n")]
    doubtful = []
    for n_titles, start in enumerate(starts):
        is_one_column = " " in lines[start].strip() and header.fits([lines[start].strip()])
        separator, rows = _rows(
            lines[start : start + _LINES_COMPARED], separators.strip(" ") if is_one_column else separators
        )
        names, n_lines = _column_names(rows[0], rows[1:]), 1 + sum(cell.count("\n") for cell in rows[0])
        if not header.is_first_of([names, *rows[1:]]):
            continue
        if any("\n" in cell and cell.count(separator) > len(rows[0]) for cell in rows[0]):
            raise InputError(f"{name}, row {start + 1}: {_RUNS_ON}. {_QUOTE_ADVICE}")
        found = _layout(separator, names, lines, start + n_lines), n_titles
        # A title may hold a column's name too, but its separator does not split the data alike.
        is_as_wide = len(names) == _usual_width(rows[1:], len(names))
        if is_as_wide and len(names) > 1:
            return found
        doubtful.append((is_as_wide, found))
    if doubtful:
        return max(doubtful, key=lambda candidate: candidate[0])[1]
    if not (starts and header.is_optional):
        raise header.not_found(name, [_rows([lines[start]], separators)[1][0] for start in starts])
    separator, rows = _rows(lines[starts[0] :], separators)
    return _layout(separator, numbered_columns(len(rows[0])), lines, starts[0]), None


def _check_length(path: Path, lines: list[str], n_columns: int) -> None:
    """Refuse too long a file before parsing any of it. Lines are counted only if the first ones suggest that."""
    line_length = np.median([len(line) for line in lines])
    if is_too_large(path.stat().st_size / line_length, n_columns):
        with opened_bytes(path, "utf-8") as stream:
            n_line_ends = 0
            while block := stream.read(_BLOCK_BYTES):
                n_line_ends += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
                check_size(str(path), n_line_ends - HEAD_ROWS, n_columns)


def _swallows_rows(cells: pa.Array, layout: _Layout) -> np.ndarray:
    """Marks cells that hold a line break and a whole row's separators, as after a stray quote."""
    text = cells.buffers()[2].to_pybytes() if cells.buffers()[2] else b""
    if b"\n" not in text and b"\r" not in text:
        return np.zeros(len(cells), bool)
    n_separators = np.asarray(pc.count_substring(cells, layout.separator))
    if not layout.is_padded:  # then a comma with a space after it is prose
        n_separators = n_separators - np.asarray(pc.count_substring(cells, f"{layout.separator} "))
    has_break = pc.match_substring_regex(cells, r"[\r\n].")
    return np.asarray(has_break) & (n_separators >= len(layout.names) - 1)


def _arrow_reader(
    stream: IO[bytes], encoding: str, layout: _Layout, on_ragged_row: Any
) -> pyarrow.csv.CSVStreamingReader:
    if layout.separator == " ":
        stream, encoding = pa.BufferReader(_PADDING.sub(r"\1\2", stream.read().decode(encoding)).encode()), "utf-8"
    keys = numbered_columns(len(layout.names))
    return pyarrow.csv.open_csv(
        stream,
        pyarrow.csv.ReadOptions(
            use_threads=False, block_size=_BLOCK_BYTES, skip_rows=layout.n_skipped, column_names=keys, encoding=encoding
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged_row,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
    )


def _report_ragged(name: str, ragged: dict[int, Any], width: int, problems: Problems) -> None:
    rows = [row for row in ragged.values() if row.text.strip(_NOTHING)]
    numbers = np.array([row.number for row in rows])
    runs_on = np.array(["\n" in row.text.strip() for row in rows], bool)
    problems.add_rows(name, numbers, runs_on, lambda _: _RUNS_ON, _QUOTE_ADVICE)
    problems.add_rows(
        name, numbers, ~runs_on, lambda at: f"has {rows[at].actual_columns} cells where the header has {width}"
    )


def _batches(path: Path, encoding: str, layout: _Layout, problems: Problems) -> Batches:
    name, ragged, last_row = str(path), dict[int, Any](), layout.n_skipped

    def note_ragged(row: Any) -> str:
        ragged[row.number] = row
        return "skip" if len(ragged) < _MOST_RAGGED or not row.text.strip(_NOTHING) else "error"

    with opened_bytes(path, encoding) as stream:
        try:
            for batch in _arrow_reader(stream, encoding, layout, note_ragged):
                rows = np.arange(last_row + 1, last_row + 1 + len(batch) + len(ragged), dtype=np.int32)
                rows = rows[~np.isin(rows, list(ragged))][: len(batch)]
                last_row = rows[-1] if len(rows) else last_row
                swallows = np.any([_swallows_rows(cells, layout) for cells in batch.columns], axis=0)
                problems.add_rows(name, rows, swallows, lambda _: _RUNS_ON, _QUOTE_ADVICE)
                yield rows, batch.columns
        except pa.ArrowInvalid as error:
            if "straddl" in str(error):  # Arrow's word for a cell longer than a block
                raise InputError(f"{name}, row {last_row + 1}: {_RUNS_ON}. {_QUOTE_ADVICE}") from None
            if len(ragged) < _MOST_RAGGED:
                raise
    _report_ragged(name, ragged, len(layout.names), problems)
    if len(ragged) >= _MOST_RAGGED:
        problems.raise_if_any()


def delimited_sheet(path: Path, header: Header, encoding: str, separators: str, problems: Problems) -> Sheet:
    """Open a text file whose cells are parted by one of `separators`. Faulty rows go to `problems` as they are read."""
    lines = first_lines(path, encoding)
    layout, n_titles = _find_layout(str(path), lines, header, separators)
    _check_length(path, lines, len(layout.names))
    batches = _batches(path, encoding, layout, problems) if len(lines) > layout.n_skipped else iter(())
    return Sheet(str(path), layout.names, batches, n_titles is not None, titles_left_out(n_titles or 0))
