"""Writes tables, with users' text kept as text."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from catdif.io.atomic import atomic
from catdif.io.parquet import write_parquet

FORMULA_START = r"[=+\-@\t\r]"
_NARROWEST, _WIDEST = 14, 50  # characters in a worksheet's column


def _cells(column: pd.Series) -> pa.Array:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _cells(column.cat.categories.to_series()).take(pa.array(column.cat.codes, mask=column.isna().to_numpy()))
    if pd.api.types.infer_dtype(column) == "boolean":  # in capitals, R and pandas both read these as logical
        return pc.if_else(pa.array(column, pa.bool_(), from_pandas=True), "TRUE", "FALSE")
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column)
    return pa.array(column.astype("string").str.replace(f"^({FORMULA_START})", r"'\1", regex=True))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write UTF-8 CSV that R, pandas and spreadsheets read as it is meant."""
    cells = pa.table({str(name): _cells(column) for name, column in table.items()})
    # Arrow quotes all text or none.
    text = [column for column in cells.columns if column.type in (pa.string(), pa.large_string())]
    needs_quotes = any(pc.any(pc.match_substring_regex(pc.unique(column), '[,"\r\n]')).as_py() for column in text)
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if needs_quotes else "none")
    with atomic(path) as partial, partial.open("wb") as file:
        header = pd.DataFrame(columns=_cells(pd.Series(cells.column_names)).to_pylist())
        file.write(header.to_csv(index=False, lineterminator="\n").encode())
        pyarrow.csv.write_csv(cells, file, options)


class Worksheet(NamedTuple):
    """A sheet of a workbook."""

    name: str
    table: pd.DataFrame
    choices: Mapping[str, Sequence[str]] | None = None  # for a sheet to fill in: the columns with a list to pick from


def _lay_out(sheet: Any, table: pd.DataFrame, choices: Mapping[str, Sequence[str]]) -> None:
    """For people: wide columns, filters, lists to pick from, and one page across when printed."""
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation
    from openpyxl.worksheet.properties import PageSetupProperties

    last_row = len(table) + 1
    for place, (name, values) in enumerate(table.items(), start=1):
        letter, longest = get_column_letter(place), max((len(str(value)) for value in values.dropna()), default=_WIDEST)
        sheet.column_dimensions[letter].width = min(max(longest + 2, _NARROWEST), _WIDEST)
        if name in choices:
            sheet.column_dimensions[letter].width = _NARROWEST
            validation = DataValidation(
                "list", f'"{",".join(choices[str(name)])}"', allow_blank=True, showErrorMessage=True
            )
            validation.add(f"{letter}2:{letter}{last_row}")
            sheet.data_validations.append(validation)
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(table.columns))}{last_row}"
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight, sheet.print_title_rows = "landscape", 0, "1:1"


def write_workbook(sheets: Sequence[Worksheet], path: Path) -> None:
    """It opens at the last sheet. Unlike a CSV file, a workbook can tell a spreadsheet that 007 is text."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.styles import Alignment, Font

    book, wrapped = Workbook(write_only=True), Alignment(wrap_text=True, vertical="top")

    def cell(sheet: Any, value: object, is_title: bool, wraps: bool) -> object:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"
        if is_title:
            text.font = Font(bold=True)
        if wraps and (is_title or len(value) > _WIDEST):
            text.alignment = wrapped
        return text

    for name, table, choices in sheets:
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "B2"
        if choices is not None:
            _lay_out(sheet, table, choices)
        for index, row in enumerate([table.columns, *table.astype(object).itertuples(index=False)]):
            sheet.append([cell(sheet, value, index == 0, choices is not None) for value in row])
    book.active = len(sheets) - 1
    with atomic(path) as partial:
        book.save(partial)


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write Parquet or CSV, as the extension says."""
    (write_parquet if path.suffix.lower() == ".parquet" else write_csv)(table, path)
