"""Writes tables, with users' text kept as text."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from catdif.io.atomic import atomic
from catdif.io.parquet import write_parquet

FORMULA_START = r"[=+\-@\t\r]"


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


def write_workbook(table: pd.DataFrame, path: Path) -> None:
    """Unlike a CSV file, a workbook can tell a spreadsheet that 007 is text."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("items")
    sheet.freeze_panes = "B2"

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"
        return text

    for row in [table.columns, *table.astype(object).itertuples(index=False)]:
        sheet.append([cell(value) for value in row])
    with atomic(path) as partial:
        book.save(partial)


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write Parquet or CSV, as the extension says."""
    (write_parquet if path.suffix.lower() == ".parquet" else write_csv)(table, path)
