"""Reads the items that a committee has chosen to drop."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from catdif.data.labels import folded
from catdif.errors import InputError, listed
from catdif.io.problems import Problems
from catdif.io.tables.columns import read_columns
from catdif.io.tables.opening import Hints, open_sheet
from catdif.io.tables.sheet import Header, column_key

KEEP, REVISE, DROP = DECISIONS = ("keep", "revise", "drop")
_SUFFIXES = (".xlsx", ".xls", ".ods", ".csv", ".tsv", ".txt")


def list_file(entries: Sequence[str]) -> Path | None:
    """The file that a list of items stands for, if it is one entry with a table's extension."""
    return Path(entries[0]).expanduser() if len(entries) == 1 and entries[0].lower().endswith(_SUFFIXES) else None


def items_to_drop(entries: Sequence[str]) -> list[str]:
    """The items that `entries` name, or that the file which they name has marked to drop.

    The file has the columns item and decision, as the committee's worksheet does. Raises InputError if it lacks
    them, has a decision that is none of `DECISIONS`, or drops nothing.
    """
    if (path := list_file(entries)) is None:
        return list(entries)
    problems, wanted = Problems(), ("item", "decision")
    header = Header(lambda row: set(wanted) <= set(map(column_key, row)), "item and decision")
    sheet = open_sheet(path, "items to drop", header, Hints(), problems)
    table = read_columns(sheet, [key if key in wanted else None for key in map(column_key, sheet.header)], problems)
    decisions = np.array([folded(decision) for decision in table.text["decision"]])
    table.report(
        ~np.isin(decisions, ["", *DECISIONS]),
        lambda at: f"the decision is '{table.text['decision'][at]}'",
        f"Write {listed(DECISIONS)} or nothing.",
    )
    problems.raise_if_any()
    if not (decisions == DROP).any():
        raise InputError(f"{path}: no item has the decision {DROP}.")
    return list(np.asarray(table.text["item"])[decisions == DROP])
