"""A response file's examinees: their groups and abilities, which must agree from row to row."""

import numpy as np
import pandas as pd

from catdif.data.labels import ignoring_case
from catdif.io.columns import Columns
from catdif.io.groups_file import read_groups
from catdif.io.response_layout import PER_EXAMINEE, ResponseOptions

_FURTHEST_THETA = 50


def _first_rows(codes: np.ndarray, count: int, among: np.ndarray) -> np.ndarray:
    """Each examinee's first row of those that `among` marks; failing that, their last."""
    rows, first = np.arange(len(codes), dtype=np.int32), np.zeros(count, np.int32)
    first[codes] = rows
    np.minimum.at(first, codes[among], rows[among])
    return first


def examinee_table(table: Columns, ids: pd.Categorical, options: ResponseOptions) -> pd.DataFrame:
    count = len(ids.categories)
    people = pd.DataFrame({"examinee": ids.categories})
    if options.groups is not None:
        in_file_order = _first_rows(ids.codes, count, np.ones(len(ids), bool)).argsort()
        groups = read_groups(options.groups, ids.categories[in_file_order], options, table.problems)
        people["group"] = groups[in_file_order.argsort()]
    elif "group" in table:
        groups = ignoring_case(table.text["group"])
        is_given = np.asarray(groups != "")
        first = _first_rows(ids.codes, count, is_given)
        people["group"] = own = groups[first]
        table.report(
            is_given & (groups.codes != own.codes[ids.codes]),
            lambda at: (
                f"examinee {ids[at]} is in group {groups[at]} here and in {own[ids.codes[at]]} on "
                f"row {table.rows[first[ids.codes[at]]]}"
            ),
        )
    for name in PER_EXAMINEE:
        if name in table:
            people[name] = _examinee_values(table, name, ids)
    return people


def _examinee_values(table: Columns, name: str, ids: pd.Categorical) -> np.ndarray:
    values = table.numbers.pop(name)
    own = values[_first_rows(ids.codes, len(ids.categories), ~np.isnan(values))]
    table.report(
        np.isfinite(values) & (values != own[ids.codes]),
        lambda at: f"examinee {ids[at]} has {name} {values[at]:g} here and {own[ids.codes[at]]:g} on an earlier row",
    )
    check_scale(table, name, values)
    return own


def check_scale(table: Columns, name: str, values: np.ndarray) -> None:
    is_bad = values <= 0 if name == "se_final" else np.isfinite(values) & (np.abs(values) > _FURTHEST_THETA)
    advice = "Abilities must be on the pool's scale. Leave the cell blank, or the column out, to have them computed."
    table.report(is_bad, lambda at: f"{name} is {values[at]:g}, which is impossible in logits", advice)
