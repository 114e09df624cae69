"""Groups or covariates in a file of their own. It is matched by row order only if nothing in it may be an ID."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from catdif.data.labels import in_one_spelling, locate
from catdif.errors import InputError, counted, listed, option
from catdif.io.responses.covariates import COVARIATE, own_covariates, title_and_role
from catdif.io.responses.layout import USUAL_NAMES, covariate_columns
from catdif.io.settings import ResponseFormat
from catdif.io.tables.columns import Columns, read_columns
from catdif.io.tables.delimited import SEPARATORS
from catdif.io.tables.opening import Hints, open_sheet, text_path
from catdif.io.tables.sheet import Header, Sheet, column_key, numbered_columns
from catdif.io.tables.text import side_file_encoding


def _is_named(column: str) -> bool:
    """Whether the column is one that the user asked for."""
    return column == "group" or column.startswith(COVARIATE)


def _subject(table: Columns) -> str:
    """What the file gives each examinee, for messages."""
    return "group" if "group" in table.text else "value"


def _read(responses: Columns, layout: ResponseFormat, covariates: Sequence[str]) -> tuple[Columns, Sheet]:
    """Every column that is not empty, as text. Any with the groups is called "group"."""
    wanted = column_key(layout.columns.get("group", "group"))
    lacks_header = not layout.header or bool(layout.fixed_width)  # if the responses do, the groups may too
    titles = [title_and_role(name)[0] for name in covariates]
    keys, or_titles = {wanted, *map(column_key, titles)}, f", or with {listed(titles)}" if titles else ""
    header = Header(
        lambda row: not keys.isdisjoint(map(column_key, row)),
        f"a group column{or_titles}. Name yours with {option('columns', {'group': 'NAME'})}",
        lacks_header,
    )
    path = text_path(layout.groups)
    encoding = side_file_encoding(path, layout.encoding) if path else layout.encoding
    # With no header to go by, a space is part of a label such as Pacific Islander.
    hints = Hints(encoding, SEPARATORS.strip(" ") if lacks_header else SEPARATORS)
    sheet = open_sheet(layout.groups, "groups", header, hints, responses.problems)
    names = numbered_columns(len(sheet.header))
    if sheet.has_header:
        names = [
            "group" if column_key(title) == wanted else name for name, title in zip(names, sheet.header, strict=True)
        ]
        found = covariate_columns(sheet, ["group" if name == "group" else None for name in names], covariates)
        names = [found.get(place, name) for place, name in enumerate(names)]
    table = read_columns(sheet, [*names], responses.problems, keeps_empty_rows=True)
    table.text = {name: cells for name, cells in table.text.items() if _is_named(name) or (cells != "").any()}
    if not sheet.has_header:
        if not 1 <= len(table.text) <= 2:
            raise InputError(f"{table.name}: with no header, it must have the group alone, or the ID and the group.")
        last = list(table.text)[-1]
        table.text["group"], table.titles["group"] = table.text.pop(last), table.titles[last]
    return table, sheet


def _id_column(
    table: Columns, examinees: pd.Index, responses: Columns, layout: ResponseFormat, has_header: bool
) -> str | None:
    others = [column for column in table.text if not _is_named(column)]
    if not has_header:
        return next(iter(others), None)

    def holds_everyone(column: str) -> bool:
        return bool((locate(examinees, table.text[column].categories) >= 0).all())

    given = [layout.columns.get("examinee"), "examinee", responses.titles.get("examinee")]
    for pattern in [*(re.escape(column_key(title)) for title in given if title), USUAL_NAMES["examinee"]]:
        named = [column for column in others if re.fullmatch(pattern, column_key(table.titles[column]))]
        if len(named) == 1:
            return named[0]
    candidates = [column for column in others if table.may_be_id(column) or holds_everyone(column)]
    for column in candidates:
        is_row_count = table.only_counts_rows(column)
        if is_row_count and not table.titles[column] and not holds_everyone(column):
            candidates = [other for other in candidates if other != column]
        elif holds_everyone(column) and (
            not examinees.str.isdecimal().all() or list(table.text[column]) == list(examinees)
        ):
            return column  # names cannot match by chance, and numbers in the same order match either way
    if candidates:
        title = table.titles[candidates[-1]]
        which = f"the column {title}" if title else "its unnamed first column"
        remedy = f"Say {option('columns', {'examinee': title})}" if title else "Call it examinee"
        raise InputError(
            f"{table.name}: has no examinee column, but {which} may be the IDs. "
            f"{remedy}, or remove it if the rows are in the examinees' order."
        )
    return None


def _by_row_order(table: Columns, n_examinees: int, is_blank: np.ndarray, has_header: bool) -> np.ndarray:
    """Each examinee's row. Blank rows are examinees with no group if that makes the count right, and else empty."""
    n_rows = len(table.rows)
    if (
        n_rows >= n_examinees
        and is_blank[n_examinees:].all()
        and (n_rows == n_examinees or not is_blank[n_examinees - 1])
    ):
        return np.arange(n_examinees)
    rows = np.flatnonzero(~is_blank)
    if not has_header and len(rows) == n_examinees + 1:
        groups = in_one_spelling(table.text["group"])[rows]
        if (groups == groups[0]).sum() == 1:
            table.left_out.append(f"its first line, '{groups[0]}', as a header")
            rows = rows[1:]
    if len(rows) != n_examinees:
        raise InputError(
            f"{table.name}: has {len(rows):,} {_subject(table)}s and no examinee column, but the responses have "
            f"{n_examinees:,} examinees."
        )
    return rows


def _by_id(table: Columns, column: str, examinees: pd.Index) -> np.ndarray:
    """Each examinee's first row."""
    ids = pd.Series(np.asarray(table.text[column]))
    is_repeat = ids.duplicated().to_numpy()
    if "group" in table.text:
        pairs = pd.DataFrame({"id": ids, "group": in_one_spelling(table.text["group"])})
        table.report(is_repeat & ~pairs.duplicated().to_numpy(), lambda at: f"examinee {ids[at]} is in two groups")
    row = locate(examinees, ids[~is_repeat])
    if (row < 0).any():
        absent, present = listed(examinees[row < 0]), listed(ids.unique(), 5)
        advice = "To leave some out, list them with a blank group."
        if "group" not in table.text:
            advice = "List those whose values are not known with blanks."
        table.problems.add(
            table.name, f"has no {_subject(table)} for the examinees {absent}. Its examinees are {present}. {advice}"
        )
    if n_unused := np.count_nonzero(~is_repeat) - len(np.unique(row[row >= 0])):
        table.left_out.append(f"{counted(n_unused, 'examinee')} with no responses")
    return np.flatnonzero(~is_repeat)[row]


def read_groups(
    responses: Columns, examinees: pd.Index, layout: ResponseFormat, covariates: Sequence[str]
) -> tuple[pd.Categorical | None, Mapping[str, str], pd.DataFrame]:
    """Read the groups of `examinees`, who are in the order of the file `responses`.

    Returns each one's group, any labels of the group codes, and those of `covariates` that the file has.
    A file with some of those needs no group column, and then the groups are None.
    """
    table, sheet = _read(responses, layout, covariates)
    if "group" in layout.columns and "group" not in table.text and "group" not in responses:
        raise InputError(
            f"{table.name}: has no column '{layout.columns['group']}' to read as group, and nor have the responses."
        )
    is_blank = np.all([cells == "" for cells in table.text.values()], axis=0)
    if not all(map(_is_named, table.text)):
        table.keep(~is_blank)
        is_blank = is_blank[~is_blank]
    column = _id_column(table, examinees, responses, layout, sheet.has_header)
    if column is None:
        if layout.attempt is not None:
            raise InputError(f"{table.name}: needs an examinee column, since retakers leave the row order in doubt.")
        rows, how = _by_row_order(table, len(examinees), is_blank, sheet.has_header), "row order"
        person, people = np.arange(len(table.rows)), pd.Index(table.rows)
    else:
        if "examinee" not in responses.titles and np.ptp(responses.rows) >= len(examinees) != len(table.rows):
            raise InputError(
                f"{responses.name}: has empty rows and no examinee column, so its rows cannot be matched with the IDs "
                f"in {table.name}."
            )
        rows, how = _by_id(table, column, examinees), f"its column {table.titles[column] or 'of row names'}"
        person, people = table.text[column].codes, table.text[column].categories
    file_name = Path(table.name).name
    taken = "groups" if "group" in table.text else listed(table.titles[name] for name in table.text if _is_named(name))
    responses.remarks.append(f"Took the {taken} from {file_name}, matched by {how}.")
    responses.left_out += [f"from {file_name}, {part}" for part in table.left_out]
    known = own_covariates(table, person, people, sheet.value_labels).iloc[person[rows]]
    if "group" not in table.text:
        return None, {}, known
    return in_one_spelling(table.text["group"])[rows], sheet.value_labels.get(table.titles["group"], {}), known
