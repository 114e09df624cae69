"""Reads the TIMSS 2019 item parameter and item information workbooks (IEA) as a pool."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from catdif.data.pool import Pool
from catdif.errors import InputError, listed
from catdif.io.pools.naming import TIMSS_POOL
from catdif.io.pools.reading import read_pool
from catdif.io.problems import Problems
from catdif.io.settings import PoolFormat
from catdif.io.tables.columns import read_columns
from catdif.io.tables.opening import Hints, open_sheet
from catdif.io.tables.sheet import Header, column_key
from catdif.io.tables.workbook import workbook_sheets

_ITEM_ID = r"MP\d{5}[A-Z]?"  # the 2019 paper items; other rows link to earlier cycles
_PARAMETERS = {"slope": "a", "location": "b", "guessing": "c", "step1": "d1", "step2": "d2"}
_DOMAINS = {"itemid": "item", "contentdomain": "content", "cognitivedomain": "cognitive"}


def _parameters(path: Path) -> pd.DataFrame:
    for cells in workbook_sheets(path).values():
        # A heading spans an estimate and its SE, and the IDs stand in a column with no heading.
        columns = {
            ours: column
            for column in cells
            for heading, ours in _PARAMETERS.items()
            if any(column_key(cell).startswith(heading) for cell in cells[column].head(20))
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
    header = Header(
        lambda row: set(_DOMAINS) <= set(map(column_key, row)), "Item ID, Content Domain and Cognitive Domain"
    )
    problems = Problems()
    sheet = open_sheet(path, "item information", header, Hints(), problems)
    table = read_columns(sheet, [_DOMAINS.get(column_key(title)) for title in sheet.header], problems)
    problems.raise_if_any()
    return pd.DataFrame(table.text).astype(str).drop_duplicates("item")


def read_timss(parameters: Path, information: Path, scaling: float = 1.0) -> Pool:
    """The 2019 items of the two workbooks, with their content and cognitive domains."""
    table = _parameters(parameters).merge(_domains(information), on="item", how="left")
    if table["content"].isna().any():
        raise InputError(f"{information}: lacks the items {listed(table['item'][table['content'].isna()])}.")
    table["model"] = np.select([table["d1"].notna(), table["c"].notna()], ["GPCM", "3PL"], "2PL")
    return replace(read_pool(table, PoolFormat(scaling=scaling)), name=TIMSS_POOL, remarks=())
