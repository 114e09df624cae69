"""Columns that describe an examinee, such as an earlier score or a school, in the responses or the groups file."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from catdif.data.labels import folded, in_one_spelling, is_not_available, relabelled
from catdif.data.log import FURTHER_GROUP
from catdif.io.tables.columns import Columns

COVARIATE = "covariate:"  # before the user's name for one
_MOST_NUMBERED_LEVELS = 20  # grades K, 1, ..., 12 are categories; more numbers than this are a measurement


def title_and_role(name: str) -> tuple[str, str]:
    """A further demographic is read as a covariate is, under a name with a prefix, but always as labels."""
    return name.removeprefix(FURTHER_GROUP), "group column" if name.startswith(FURTHER_GROUP) else "covariate"


def _values(table: Columns, column: str, value_labels: Mapping[str, str]) -> np.ndarray | pd.Categorical:
    """Each row's number, or else its category. A blank is NaN."""
    cells, title = table.text[column], table.titles[column]
    numbers, is_text = table.numbers_in(column)
    codes = cells.categories[~is_not_available(cells.categories)]
    is_labelled = len(codes) > 0 and all(folded(code) in value_labels for code in codes)
    is_measurement = table.has_fractions(column) or len(pd.unique(numbers)) > _MOST_NUMBERED_LEVELS
    if column.startswith(COVARIATE + FURTHER_GROUP) or is_labelled or (is_text.any() and not is_measurement):
        named = in_one_spelling(relabelled(cells, [value_labels.get(folded(code), code) for code in cells.categories]))
        return named.remove_categories(named.categories[is_not_available(named.categories)])
    table.report(is_text, lambda at: f"{title} is '{cells[at]}' among numbers", "Leave it blank if it is not known.")
    with_comma = codes[codes.str.contains(",")]
    if len(with_comma) and with_comma.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all():
        table.problems.add(
            table.name, f"in {title}, the comma of '{with_comma[0]}' may mark thousands or decimals. Save it without."
        )
    return numbers


def own_covariates(
    table: Columns, examinee: np.ndarray, names: pd.Index, value_labels: Mapping[str, Mapping[str, str]]
) -> pd.DataFrame:
    """The table's covariates, with a row for each of `names`. They are taken out of the table.

    `examinee` has each row's index into `names`. A value need stand on only one of an examinee's
    rows; two different ones are a fault.
    """
    found = pd.DataFrame(index=pd.RangeIndex(len(names)))
    for column in [column for column in table.text if column.startswith(COVARIATE)]:
        title, (_, role) = table.titles[column], title_and_role(column.removeprefix(COVARIATE))
        values = pd.Series(_values(table, column, value_labels.get(title, {})))
        own = values.groupby(examinee).first().reindex(found.index)
        cells = table.text.pop(column)
        table.report(
            values.notna().to_numpy() & np.asarray(values.array != own.array[examinee]),
            lambda at, cells=cells, title=title: (  # type: ignore[misc]
                f"examinee {names[examinee[at]]} has {title} {cells[at]} here, and another on an earlier row"
            ),
            f"A {role} has one value for each examinee.",
            f"the {role} {title} varies within examinees",
        )
        if own.isna().all():
            table.problems.add(table.name, f"the {role} {title} is blank for everyone.")
        found[column.removeprefix(COVARIATE)] = own
    return found


def described(values: pd.Series) -> str:
    """A covariate's name, how it was read, and how many lack it."""
    kind = f"{values.nunique():,} categories" if isinstance(values.dtype, pd.CategoricalDtype) else "a number"
    n_blank = values.isna().sum()
    return f"{values.name} ({kind}, blank for {n_blank:,})" if n_blank else f"{values.name} ({kind})"
