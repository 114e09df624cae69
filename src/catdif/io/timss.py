"""Reads the TIMSS 2019 item parameter and item information workbooks (IEA) as a pool."""

from pathlib import Path

import numpy as np
import pandas as pd

from catdif.data.pool import Pool
from catdif.errors import InputError, listed
from catdif.io.columns import plain, read_columns
from catdif.io.pool_file import read_pool
from catdif.io.problems import Problems
from catdif.io.sheets import FileOptions, Header, workbook_sheets

_ITEM_ID = r"MP\d{5}[A-Z]?"  # the 2019 paper items; other rows link to earlier cycles
_PARAMETERS = {"slope": "a", "location": "b", "guessing": "c", "step_1": "d1", "step_2": "d2"}
_DOMAINS = {"item_id": "item", "content_domain": "content", "cognitive_domain": "cognitive"}


def _parameters(path: Path) -> pd.DataFrame:
    for cells in workbook_sheets(path).values():
        # A heading spans an estimate and its SE, and the IDs stand in a column with no heading.
        columns = {
            ours: column
            for column in cells
            for heading, ours in _PARAMETERS.items()
            if any(plain(cell).startswith(heading) for cell in cells[column].head(20))
        }
        is_id = cells.apply(lambda column: column.str.strip().str.fullmatch(_ITEM_ID))
        if len(columns) < len(_PARAMETERS) or not is_id.any(axis=None):
            continue
        id_column = is_id.sum().idxmax()
        rows = cells[is_id[id_column]].apply(lambda column: column.str.strip())
        numbers = pd.DataFrame({ours: pd.to_numeric(rows[column], errors="coerce") for ours, column in columns.items()})
        for ours, column in columns.items():
            for row, text in rows[column][numbers[ours].isna() & (rows[column] != "")].items():
                raise InputError(f"{path}, row {int(str(row)) + 1}: {ours} is '{text}', not a number.")
        return numbers.assign(item=rows[id_column])
    raise InputError(f"{path}: not the TIMSS item parameter workbook, which has Slope, Location and MP item IDs.")


def _domains(path: Path) -> pd.DataFrame:
    header = Header(lambda row: set(_DOMAINS) <= set(map(plain, row)), "Item ID, Content Domain and Cognitive Domain")
    problems = Problems()
    table = read_columns(
        path,
        "",
        header,
        lambda row: [_DOMAINS.get(plain(name)) for name in row],
        lambda _: False,
        FileOptions(),
        problems,
    )
    problems.raise_if_any()
    return pd.DataFrame(table.text).astype(str).drop_duplicates("item")


def read_timss(parameters: Path, information: Path, scaling: float = 1.0) -> Pool:
    """TIMSS gives a GPCM item a location and steps d; ours are b - d."""
    table = _parameters(parameters).merge(_domains(information), on="item", how="left")
    if table["content"].isna().any():
        raise InputError(f"{information}: lacks the items {listed(table['item'][table['content'].isna()])}.")
    table = table.assign(
        model=np.select([table["d1"].notna(), table["c"].notna()], ["GPCM", "3PL"], "2PL"),
        b1=table["b"] - table["d1"],
        b2=table["b"] - table["d2"],
    )
    return read_pool(table.drop(columns=["d1", "d2"]), scaling)
