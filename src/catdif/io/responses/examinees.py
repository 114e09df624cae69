"""A response file's examinees: who they are, which sitting counts, and their groups and abilities."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from catdif.data.labels import (
    WHOLE_WITH_DECIMALS,
    folded,
    in_natural_order,
    in_one_spelling,
    is_not_available,
    relabelled,
)
from catdif.data.log import FURTHER_GROUP
from catdif.errors import InputError, counted, listed, option
from catdif.io.responses.covariates import described, own_covariates, title_and_role
from catdif.io.responses.entries import repeats, retake_advice
from catdif.io.responses.groups_file import read_groups
from catdif.io.responses.layout import PER_EXAMINEE
from catdif.io.settings import ResponseFormat
from catdif.io.tables.columns import Columns
from catdif.io.tables.sheet import Sheet, numbered_columns

_FURTHEST_THETA = 50  # far past any ability in logits: a missing-value code, or another scale


def _in_one_spelling(table: Columns, ids: pd.Categorical) -> pd.Categorical:
    """p01 and P01 are one examinee, unless that would give somebody an item or a position twice in one sitting."""
    loose = ids.categories.str.lower().str.replace(WHOLE_WITH_DECIMALS, r"\1", regex=True)
    if not loose.has_duplicates:
        return ids
    merged = in_one_spelling(ids)
    n_spellings = len(ids.categories) - len(merged.categories)
    sitting = table.text["attempt"].codes if "attempt" in table else np.zeros(len(ids), np.int8)
    once_each = [table.text["item"].codes] if "item" in table else [0]  # a matrix has one row a sitting
    once_each += [pd.factorize(table.numbers["position"])[0] + 1] if "position" in table else []
    columns = [pd.factorize(np.int64(sitting.max() + 1) * values + sitting)[0] for values in once_each]
    if any(repeats(merged.codes, values).sum() > repeats(ids.codes, values).sum() for values in columns):
        table.remarks.append(
            f"Kept apart {counted(n_spellings, 'ID')} that differ from another only in letter case or .0."
        )
        return ids
    table.remarks.append(f"Joined {counted(n_spellings, 'ID')} that differ from another only in letter case or .0.")
    return merged


def _attempt_order(table: Columns) -> np.ndarray:
    """A number for each row that is larger for a later sitting."""
    labels, (values, is_text) = table.text["attempt"], table.numbers_in("attempt")
    # 2024.10 and 31012025 are dates, whose order as numbers would be wrong.
    if is_text.any() or table.has_fractions("attempt") or labels.categories.str.fullmatch(r"\d{7,8}").any():
        dates = pd.to_datetime(labels.categories, format="ISO8601", errors="coerce", utc=True)
        values = dates.to_series().rank(method="dense").to_numpy()[labels.codes]
    table.report(
        np.isnan(values), lambda at: f"the attempt is '{labels[at]}', not a whole number or a date such as 2025-03-31"
    )
    table.problems.raise_if_any()
    return values


def _keep_one_sitting(table: Columns, which: str | None) -> None:
    if "attempt" not in table:
        if which is not None:
            raise InputError(
                f"{table.name}: has no attempt column. Name yours with {option('columns', {'attempt': 'NAME'})}."
            )
        return
    if "examinee" not in table.titles:
        raise InputError(
            f"{table.name}: has an attempt column, but no examinee column to tell whose attempts they are."
        )
    table.remarks.append(f"Took the sitting from {table.titles['attempt']}.")
    examinee = table.text["examinee"].codes
    n_retakers = (pd.Series(table.text["attempt"].codes).groupby(examinee).nunique() > 1).sum()
    if not n_retakers:
        return
    retakers = counted(n_retakers, "examinee")
    if which is None:
        raise InputError(
            f"{table.name}: has more than one attempt for {retakers}. Choose {option('attempt', 'first')} or "
            f"{option('attempt', 'last')}; if the column is not the sitting, say "
            f"{option('ignore', [table.titles['attempt']])}."
        )
    order = pd.Series(_attempt_order(table))
    is_kept = (order == order.groupby(examinee).transform("max" if which == "last" else "min")).to_numpy()
    table.left_out.append(f"all but the {which} attempt of {retakers} ({counted((~is_kept).sum(), 'row')})")
    table.keep(is_kept)


def _check_not_a_row_key(table: Columns) -> None:
    if len(table.text["examinee"].categories) == len(table.rows) > len(table.text["item"].categories):
        raise InputError(
            f"{table.name}: the column {table.titles['examinee']} differs on every row, so it is not the examinee. "
            f"Name the one that is with {option('columns', {'examinee': 'NAME'})}."
        )


def identify(table: Columns, layout: ResponseFormat) -> pd.Categorical:
    """Each row's examinee. Rows of a sitting that does not count are dropped from the table."""
    if "examinee" not in table:
        table.text["examinee"] = pd.Categorical(numbered_columns(len(table.rows)))
    elif table.titles["examinee"].casefold() != "examinee":
        table.remarks.append(f"Took the examinee from {table.titles['examinee'] or 'the row names'}.")
    table.require("examinee")
    if "item" in table and table.titles["examinee"].casefold() == "id" and "examinee" not in layout.columns:
        _check_not_a_row_key(table)
    if "examinee" in table.titles:
        table.text["examinee"] = _in_one_spelling(table, table.text["examinee"])
    _keep_one_sitting(table, layout.attempt)
    ids = in_natural_order(table.text["examinee"])
    if "item" not in table:
        table.report(
            pd.Series(ids.codes).duplicated().to_numpy() & (ids != ""),
            lambda at: f"examinee {ids[at]} has a second row",
            f"{retake_advice()} If the file is a log, say {option('columns', {'item': 'NAME', 'response': 'NAME'})}.",
            "the file was read as a matrix, but examinees have more than one row",
        )
    return ids


def _first_rows(ids: pd.Categorical, among: np.ndarray) -> np.ndarray:
    """Each examinee's first row of those that `among` marks; failing that, their last."""
    rows, first = np.arange(len(ids), dtype=np.int32), np.zeros(len(ids.categories), np.int32)
    first[ids.codes] = rows
    np.minimum.at(first, ids.codes[among], rows[among])
    return first


def _own_groups(table: Columns, ids: pd.Categorical) -> pd.Categorical:
    """A group need stand on only one of an examinee's rows."""
    groups = in_one_spelling(table.text["group"])
    is_given = ~is_not_available(groups.categories)[groups.codes]
    first = _first_rows(ids, is_given)
    has_none = ~is_given[first]
    if has_none.any():  # NA may yet be named as a group, so it goes before a blank
        first[has_none] = _first_rows(ids, np.asarray(groups != ""))[has_none]
    own = groups[first]
    table.report(
        is_given & (groups.codes != own.codes[ids.codes]),
        lambda at: (
            f"examinee {ids[at]} is in group {groups[at]} here and in {own[ids.codes[at]]} on "
            f"row {table.rows[first[ids.codes[at]]]}"
        ),
        common_cause="examinees are in more than one group, so the IDs may start again for each group or site",
    )
    return own


def _own_values(table: Columns, name: str, ids: pd.Categorical) -> np.ndarray:
    values = table.numbers.pop(name)
    own = values[_first_rows(ids, ~np.isnan(values))]
    table.report(
        np.isfinite(values) & (values != own[ids.codes]),
        lambda at: f"examinee {ids[at]} has {name} {values[at]:g} here and {own[ids.codes[at]]:g} on an earlier row",
    )
    check_possible(table, name, values)
    return own


def check_possible(table: Columns, name: str, values: np.ndarray) -> None:
    """Note any ability or SE that no scale in logits has."""
    is_bad = values <= 0 if name == "se_final" else np.isfinite(values) & (np.abs(values) > _FURTHEST_THETA)
    advice = (
        "Abilities must be on the pool's scale, not on a reporting scale. To have them computed, leave the cell "
        f"blank or say {option('ignore', [table.titles[name]])}."
    )
    table.report(is_bad, lambda at: f"{name} is {values[at]:g}, which is impossible in logits", advice)


def examinee_table(
    table: Columns, sheet: Sheet, ids: pd.Categorical, layout: ResponseFormat, covariates: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame, Mapping[str, str]]:
    """The examinees and their covariates, in the order of `ids.categories`; and any labels of the group codes."""
    known = own_covariates(table, ids.codes, ids.categories, sheet.value_labels)
    people, groups = pd.DataFrame({"examinee": ids.categories}), None
    labels: Mapping[str, str] = {}
    if layout.groups is not None:
        in_file_order = _first_rows(ids, np.ones(len(ids), bool)).argsort()
        lacking = [name for name in covariates if name not in known]
        groups, labels, further = read_groups(table, ids.categories[in_file_order], layout, lacking)
        known = known.join(further.iloc[in_file_order.argsort()].reset_index(drop=True))
        groups = None if groups is None else groups[in_file_order.argsort()]
    if groups is None and "group" in table:
        groups, labels = _own_groups(table, ids), sheet.value_labels.get(table.titles["group"], {})
    if groups is not None:
        people["group"] = relabelled(groups, [labels.get(folded(code), code) for code in groups.categories])
    for name in PER_EXAMINEE:
        if name in table:
            people[name] = _own_values(table, name, ids)
    for name in covariates:
        if name not in known:
            title, role = title_and_role(name)
            source = f"from {option('covariates')}" if role == "covariate" else f"to read as a {role}"
            nor = "" if layout.groups is None else ", and nor has the groups file"
            raise InputError(
                f"{table.name}: has no column '{title}', {source}{nor}. "
                f"It has {listed([title.strip() for title in sheet.header], 30)}."
            )
    further_groups = [name for name in covariates if name.startswith(FURTHER_GROUP)]
    people[further_groups], known = (
        known[further_groups],
        known[[name for name in covariates if name not in further_groups]],
    )
    if len(known.columns):
        table.remarks.append(f"Covariates: {listed(described(values) for _, values in known.items())}.")
    return people, known, labels
