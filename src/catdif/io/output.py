"""Writes files whole or not at all, with users' text kept as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from catdif.errors import InputError

FORMULA_START = r"[=+\-@\t\r]"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` once the block has ended well."""
    partial = path.with_name(f".partial-{path.name}")  # one name, so a rerun clears what a kill left
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: could not be written ({error.strerror or error}).") from None


def write_text(text: str, path: Path) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def _cells(column: pd.Series) -> pa.Array:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _cells(column.cat.categories.to_series()).take(pa.array(column.cat.codes, mask=column.isna().to_numpy()))
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column)
    return pa.array(column.astype("string").str.replace(f"^({FORMULA_START})", r"'\1", regex=True))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    cells = pa.table({str(name): _cells(column) for name, column in table.items()})
    # Arrow quotes all text or none.
    text = [column for column in cells.columns if column.type in (pa.string(), pa.large_string())]
    needs_quotes = any(pc.any(pc.match_substring_regex(pc.unique(column), '[,"\r\n]')).as_py() for column in text)
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if needs_quotes else "none")
    with atomic(path) as partial, partial.open("wb") as file:
        file.write(table.head(0).to_csv(index=False, lineterminator="\n").encode())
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
