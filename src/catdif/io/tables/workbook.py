"""Workbooks: Excel and OpenDocument."""

import re
import zipfile
from pathlib import Path

import pandas as pd

from catdif.errors import InputError, counted, listed, option
from catdif.io.tables.sheet import HEAD_ROWS, Header, Sheet, numbered_columns, titles_left_out
from catdif.io.tables.typed import frame_batches

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_CHEAP_CELLS = 1_000_000  # a grid of this size takes a fraction of a second, however empty
_FORMULA_WITH_NO_VALUE = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*</f>(<v ?/>|<v></v>)?</c>')


def _is_mostly_empty(xml: bytes) -> bool:
    """Whether a sheet claims more cells than it has bytes, as when one stray cell lies far from the table."""
    corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml[:4096])
    if corner is None:
        return False
    n_columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(corner[1][::-1]))
    return n_columns * int(corner[2]) > max(len(xml), _CHEAP_CELLS)


def _is_unfit_for_calamine(path: Path) -> bool:
    """It lays out every empty cell, and reads an error such as #REF! as a blank."""
    if not zipfile.is_zipfile(path):
        return False
    is_unfit = False
    with zipfile.ZipFile(path) as book:
        for name in book.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                xml = book.read(name)
                if b"</f>" in xml and (cell := _FORMULA_WITH_NO_VALUE.search(xml)):
                    raise InputError(
                        f"{path}, cell {cell[1].decode()}: has a formula whose value was never saved. "
                        "Open the workbook in a spreadsheet, and save it."
                    )
                is_unfit |= _is_mostly_empty(xml) or b' t="e"' in xml
    return is_unfit


def _filled_cells(path: Path) -> dict[str, pd.DataFrame]:
    """The sheets through openpyxl, which takes ten times as long for a cell."""
    from openpyxl import load_workbook

    sheets = {}
    with path.open("rb") as file:
        for sheet in load_workbook(file, read_only=True, data_only=True):
            sheet.reset_dimensions()
            rows = {
                number: {column: str(value) for column, value in enumerate(row) if value is not None}
                for number, row in enumerate(sheet.values)
                if row
            }
            sheets[sheet.title] = pd.DataFrame.from_dict(rows, "index").sort_index().sort_index(axis=1).fillna("")
    return sheets


def workbook_sheets(path: Path) -> dict[str, pd.DataFrame]:
    """Each sheet's cells as text, without empty columns. The index is the row's number less 1."""
    try:
        if _is_unfit_for_calamine(path):
            sheets = _filled_cells(path)
        else:
            sheets = pd.read_excel(path, engine="calamine", sheet_name=None, header=None, dtype=str, na_filter=False)
    except InputError:
        raise
    except Exception as error:  # the libraries have an error class for each way that a file can be broken
        raise InputError(f"{path}: not a readable workbook ({error}). If it is text, call it .txt.") from None
    return {name: cells.loc[:, (cells != "").any()] for name, cells in sheets.items() if (cells != "").any(axis=None)}


def _header_row(cells: pd.DataFrame, header: Header) -> int | None:
    rows = cells.head(2 * HEAD_ROWS).to_numpy().tolist()
    return next((start for start in range(min(len(rows), HEAD_ROWS)) if header.is_first_of(rows[start:])), None)


def _goes_on_from(other: pd.DataFrame, cells: pd.DataFrame) -> bool:
    """Whether a sheet looks like more rows of the table: as wide, and opening with numbers in place of a header."""
    first_row = other[(other != "").any(axis=1)].iloc[0]
    return other.shape[1] == cells.shape[1] and pd.to_numeric(first_row, errors="coerce").notna().any()


def workbook_sheet(path: Path, header: Header, chosen: str | None, can_choose: bool) -> Sheet:
    """Open the one sheet that has the header, or the sheet `chosen`. The others are named as left out."""
    sheets = workbook_sheets(path)
    candidates = [name for name in sheets if chosen is None or name.strip().casefold() == chosen.strip().casefold()]
    if chosen is not None and not candidates:
        raise InputError(f"{path}: has no sheet '{chosen}' with anything on it. It has {listed(sheets)}.")
    starts = {name: _header_row(sheets[name], header) for name in candidates}
    found = [name for name, start in starts.items() if start is not None] or (candidates if header.is_optional else [])
    if not found:
        rows = [row for name in candidates for row in sheets[name].head(HEAD_ROWS).to_numpy().tolist()]
        raise header.not_found(str(path), rows)
    name, cells, start = found[0], sheets[found[0]], starts[found[0]]
    rivals = [other for other in candidates if other in found or _goes_on_from(sheets[other], cells)]
    if len(set(rivals) | {name}) > 1:
        remedy = f"name the right one with {option('sheet')}" if can_choose else "save the right one alone"
        raise InputError(
            f"{path}: the sheets {listed(dict.fromkeys([name, *rivals]))} all look like the data. "
            f"Put all rows on one sheet, or {remedy}."
        )
    others = [f"the sheet {other} ({counted(len(sheets[other]), 'row')})" for other in sheets if other != name]
    if start is None:
        batches = frame_batches(cells, cells.index.to_numpy() + 1)
        return Sheet(str(path), numbered_columns(cells.shape[1]), batches, False, tuple(others))
    data, n_titles = cells.iloc[start + 1 :], int((cells.iloc[:start] != "").any(axis=1).sum())
    batches = frame_batches(data, data.index.to_numpy() + 1)
    return Sheet(str(path), cells.iloc[start].tolist(), batches, True, (*titles_left_out(n_titles), *others))
