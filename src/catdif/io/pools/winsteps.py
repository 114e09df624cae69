"""Winsteps's item file (IFILE=). Only NAME and MEASURE are the pool; DISCRM, LOWER and the rest are diagnostics."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from catdif.errors import InputError, counted
from catdif.io.tables.columns import Columns
from catdif.io.tables.sheet import Sheet, column_key
from catdif.io.tables.typed import frame_batches

_ALIGNED_HEADER = re.compile(r"[; ]*ENTRY +MEASURE ")
_LOWEST_MEASURED = -1  # a status below this is an item that was deleted, unanswered or inestimable


def is_aligned_winsteps(lines: list[str]) -> bool:
    """Whether a file that starts with `lines` is an item file in Winsteps's default, fixed-width form."""
    return any(map(_ALIGNED_HEADER.match, lines))


def aligned_winsteps_sheet(name: str, lines: Iterable[str]) -> Sheet:
    """The first five fields, which never run together, and the name, which may hold spaces."""
    numbered = enumerate(lines, start=1)
    header = next(line for _, line in numbered if _ALIGNED_HEADER.match(line))
    titles, name_start = header.lstrip("; ").split()[:5], header.rfind(" NAME")
    items = {}
    for row, line in numbered:
        if line.strip():
            fields = line.lstrip("; ").split()[: len(titles)]  # a semicolon marks an extreme or deleted item
            items[row] = dict(zip(titles, fields, strict=False)) | {"NAME": line[name_start:] if name_start > 0 else ""}
    frame = pd.DataFrame(items.values())
    return Sheet(name, list(frame.columns), frame_batches(frame, np.array(list(items))))


def winsteps_roles(table: Columns) -> dict[str, str] | None:
    """The columns of item and b, if the table is an item file in any form. Items with no measure are left out."""
    columns = {column_key(title): column for column, title in table.titles.items()}
    has_only_its_own = not {"item", "itemid", "id", "a", "b", "c", "b1", "tau1", "d1"} & set(columns)
    if not ({"entry", "measure"} <= set(columns) and has_only_its_own):
        return None
    table.remarks.append("Of a Winsteps item file, no other column is used.")
    if status := columns.get("st", columns.get("status")):
        is_unmeasured = table.numbers_in(status)[0] < _LOWEST_MEASURED
        if is_unmeasured.any():
            table.keep(~is_unmeasured)
            table.left_out.append(f"{counted(is_unmeasured.sum(), 'item')} that Winsteps did not measure")
    if not len(table.rows):
        raise InputError(f"{table.name}: has no item with a measure.")
    if {"score", "count"} <= set(columns):
        table.report(
            table.numbers_in(columns["score"])[0] > table.numbers_in(columns["count"])[0],
            lambda _: "SCORE is above COUNT, so the item has more than two categories",
            "An item file lacks their thresholds. Give a pool with item, model, b, and tau1, tau2, ... from SFILE=.",
        )
    has_names = "name" in columns and (table.text[columns["name"]] != "").any()
    return {"item": columns["name" if has_names else "entry"], "b": columns["measure"]}
