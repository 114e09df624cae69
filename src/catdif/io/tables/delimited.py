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
    filled,
    is_too_large,
    numbered_columns,
    titles_left_out,
)
from catdif.io.tables.text import first_lines, opened_bytes

SEPARATORS = "\t;,| "  # from the least to the most likely to stand inside a name
_BLOCK_BYTES = 1 << 22
_MOST_RAGGED = 10_000  # rows of the wrong width, after which reading on would tell nothing new
_PADDING = re.compile(r'("[^"]*")|^ +| +(?=\r?$)|( ) +', re.MULTILINE)  # spaces that only align columns
_QUOTE_ADVICE = 'Close the quote (") or remove it.'


class _Layout(NamedTuple):
    separator: str
    names: list[str]
    n_skipped: int  # lines before the data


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


def _column_names(header: list[str], data: list[list[str]], line: str) -> list[str]:
    """The header, with as many cells as the data have."""
    widths = Counter(len(row) for row in data if filled(row))
    width = widths.most_common(1)[0][0] if widths else len(header)
    if not any(filled(row[width:]) or filled(row[len(header) :]) for row in [header, *data]):
        return (header + [""] * width)[:width]  # separators end the header's line, or the data's
    if width == len(header) + 1 and line.startswith('"') and '",' not in line and '";' not in line:
        return ["", *header]  # R's write.table gives the row names no heading
    return header


def _find_layout(name: str, lines: list[str], header: Header, separators: str) -> tuple[_Layout, int | None]:
    """The layout, and how many lines of titles stand above the header; None if there is no header."""
    starts = [index for index, line in enumerate(lines[:HEAD_ROWS]) if line.strip(SEPARATORS + "\n")]
    for n_titles, start in enumerate(starts):
        separator, rows = _rows(lines[start:], separators)
        if separator == " " and header.fits([lines[start].strip()]):  # one column, with a space in its name
            separator, rows = _rows(lines[start:], ",")
        if header.is_first_of(rows):
            n_lines = 1 + sum(cell.count("\n") for cell in rows[0])
            return _Layout(separator, _column_names(rows[0], rows[1:], lines[start]), start + n_lines), n_titles
    if not (starts and header.is_optional):
        raise header.not_found(name, [_rows([lines[start]], separators)[1][0] for start in starts])
    separator, rows = _rows(lines[starts[0] :], separators)
    return _Layout(separator, numbered_columns(len(rows[0])), starts[0]), None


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
    separators = pc.count_substring(cells, layout.separator)
    in_prose = pc.count_substring_regex(cells, r"[,;] ")
    has_break = pc.match_substring_regex(cells, r"[\r\n].")
    return np.asarray(has_break) & (np.asarray(separators) - np.asarray(in_prose) >= len(layout.names) - 1)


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
    rows = [row for row in ragged.values() if row.text.strip(SEPARATORS)]
    numbers = np.array([row.number for row in rows])
    runs_on = np.array(["\n" in row.text.strip() for row in rows], bool)
    problems.add_rows(name, numbers, runs_on, lambda _: "a quote runs on into the next rows", _QUOTE_ADVICE)
    problems.add_rows(
        name, numbers, ~runs_on, lambda at: f"has {rows[at].actual_columns} cells where the header has {width}"
    )


def _batches(path: Path, encoding: str, layout: _Layout, problems: Problems) -> Batches:
    name, ragged, last_row = str(path), dict[int, Any](), layout.n_skipped

    def note_ragged(row: Any) -> str:
        ragged[row.number] = row
        return "skip" if len(ragged) < _MOST_RAGGED or not row.text.strip(SEPARATORS) else "error"

    with opened_bytes(path, encoding) as stream:
        try:
            for batch in _arrow_reader(stream, encoding, layout, note_ragged):
                rows = np.arange(last_row + 1, last_row + 1 + len(batch) + len(ragged), dtype=np.int32)
                rows = rows[~np.isin(rows, list(ragged))][: len(batch)]
                last_row = rows[-1] if len(rows) else last_row
                swallows = np.any([_swallows_rows(cells, layout) for cells in batch.columns], axis=0)
                problems.add_rows(name, rows, swallows, lambda _: "a quote runs on into the next rows", _QUOTE_ADVICE)
                yield rows, batch.columns
        except pa.ArrowInvalid as error:
            if "straddl" in str(error):  # Arrow's word for a cell longer than a block
                raise InputError(
                    f"{name}, row {last_row + 1}: a quote runs on into the next rows. {_QUOTE_ADVICE}"
                ) from None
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
