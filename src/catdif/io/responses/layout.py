"""Finds the columns of a response file, and whether it is a log or a matrix."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np
import pyarrow as pa

from catdif.data.labels import folded, locate
from catdif.data.limits import MAX_ITEMS
from catdif.data.pool import Pool
from catdif.errors import InputError, listed, option
from catdif.io.problems import Problems
from catdif.io.responses.covariates import COVARIATE, title_and_role
from catdif.io.responses.strings import ITEM, fixed_width_sheet, with_strings_split
from catdif.io.settings import RESPONSE_COLUMNS, ResponseFormat
from catdif.io.tables.columns import Columns, as_numbers, read_columns
from catdif.io.tables.opening import Hints, Source, open_sheet
from catdif.io.tables.sheet import Header, Sheet, column_key

PER_EXAMINEE = ("theta_final", "se_final", "theta_true")
_NUMBERS = ("position", "theta_before", *PER_EXAMINEE)
_IN_A_MATRIX = ("examinee", "group", "attempt", "responses", *PER_EXAMINEE)
USUAL_NAMES = {  # besides our own, as `column_key` spells them
    "examinee": "id|(examinee|person|student|candidate|respondent|testtaker)(id|no|number)?",
    "item": "itemid",
    "response": "resp",
    "responses": "responsestring",
}


def _same_title(header: list[str], name: str) -> list[bool]:
    """Which titles are `name`."""
    same = [folded(title) == folded(name) for title in header]  # first, since Q1.1 and Q11 have one key
    return same if any(same) else [bool(title.strip()) and column_key(title) == column_key(name) for title in header]


def _matching(header: list[str], pattern: str) -> list[bool]:
    """Which titles are `pattern`, or match its * and ?."""
    if "*" in pattern or "?" in pattern:
        return [bool(title.strip()) and fnmatchcase(folded(title), folded(pattern)) for title in header]
    return _same_title(header, pattern)


def _chosen(header: list[str], patterns: tuple[str, ...]) -> list[bool]:
    matches = [_matching(header, pattern) for pattern in patterns]
    return [any(match[index] for match in matches) for index in range(len(header))]


def _roles(header: list[str], layout: ResponseFormat) -> list[str | None]:
    """Each column's role, or None. A usual name counts where no column has ours, or the one that the user gave."""
    keys = [
        None if ignored else column_key(title)
        for title, ignored in zip(header, _chosen(header, layout.ignore), strict=True)
    ]
    ours = {column_key(role): role for role in RESPONSE_COLUMNS if role not in layout.columns}
    ours |= {column_key(title): role for role, title in layout.columns.items()}
    roles = [ours.get(key) if key else None for key in keys]
    for role, names in USUAL_NAMES.items():
        # The groups file may be what has the column that the user named.
        if role not in roles and (role not in layout.columns or (role == "examinee" and layout.groups is not None)):
            roles = [
                role if not found and key and re.fullmatch(names, key) else found
                for found, key in zip(roles, keys, strict=True)
            ]
    return roles


def _is_log(roles: list[str | None]) -> bool:
    return "item" in roles and "response" in roles


def _header(pool: Pool | None, layout: ResponseFormat) -> Header:
    def fits(row: list[str]) -> bool:
        roles = _roles(row, layout)
        if _is_log(roles):
            return "examinee" in roles
        if "responses" in roles:
            return True
        if len(row) < 2 or {"item", "response"} & {*roles, *map(column_key, row), *layout.columns}:
            return False  # a title, or a log that lacks a column
        has_row_names = not row[0].strip() and all(map(str.strip, row[1:]))
        if "examinee" in roles or "group" in roles or has_row_names or any(_chosen(row, layout.items)):
            return True
        names_items = pool is not None and 2 * (locate(map(str.strip, row), pool.names) >= 0).sum() > max(len(row), 2)
        is_named = len(set(row)) == len(row) and as_numbers(pa.array(row))[1].all()
        return bool(is_named and (names_items or layout.groups is not None))

    if not layout.header:
        return Header(lambda _: False, "", is_optional=True)
    return Header(
        fits,
        "examinee, item and response (a log) or examinee and then the items (a matrix). Name your own columns as in "
        f"{option('columns', {'examinee': 'NAME'})}, or say {option('header', False)}",
    )


def _check_names_exist(sheet: Sheet, roles: list[str | None], layout: ResponseFormat) -> None:
    present = f"It has {listed([title.strip() for title in sheet.header], 30)}."
    for role, title in layout.columns.items():
        if role not in roles and not (layout.groups is not None and role in ("group", "examinee")):
            raise InputError(f"{sheet.name}: has no column '{title}' to read as {role}. {present}")
    for setting in ("ignore", "items"):
        for pattern in getattr(layout, setting):
            if not any(_matching(sheet.header, pattern)):
                raise InputError(f"{sheet.name}: no column matches '{pattern}', from {option(setting)}. {present}")
    for role in USUAL_NAMES:
        titles = [title.strip() for title, found in zip(sheet.header, roles, strict=True) if found == role]
        if len(set(map(column_key, titles))) > 1:
            raise InputError(
                f"{sheet.name}: more than one column may be the {role}: {listed(titles)}. "
                f"Say which, as in {option('columns', {role: titles[0]})}."
            )


def _on_one_line(title: str, pool: Pool | None) -> str:
    """A title of several lines is the pool's item that its first line names, or else the lines joined."""
    first, *others = title.strip().splitlines() or [""]
    if others and pool is not None and locate([first.strip()], pool.names)[0] >= 0:
        return first.strip()
    return " ".join(line.strip() for line in [first, *others])


def _matrix_names(sheet: Sheet, roles: list[str | None], pool: Pool | None, layout: ResponseFormat) -> list[str | None]:
    """Item columns get a prefix, so that no item's name is taken for one of ours."""
    titles = [_on_one_line(title, pool) for title in sheet.header]
    is_wanted = _chosen(titles, layout.items) if layout.items else ["responses" not in roles] * len(titles)
    names: list[str | None] = []
    for title, role, wanted, ignored in zip(titles, roles, is_wanted, _chosen(titles, layout.ignore), strict=True):
        is_replaced = column_key(title) in map(column_key, _IN_A_MATRIX)  # the user named another column for it
        is_item = title and wanted and not ignored and not is_replaced
        names.append(role if role in _IN_A_MATRIX else ITEM + title if is_item else None)
    if column_key(titles[0]) in ("", "unnamed0"):  # the row names of R or pandas
        names[0] = None if "examinee" in names else "examinee"
    return names


def covariate_columns(sheet: Sheet, roles: list[str | None], covariates: Sequence[str]) -> dict[int, str]:
    """Our name for each column that is one of `covariates`, by its place. One that has a role is an InputError."""
    found = {}
    for name in covariates:
        title, role = title_and_role(name)
        for place in np.flatnonzero(_same_title(sheet.header, title)).tolist():
            if roles[place] is not None or place in found:
                taken = f"the {roles[place]} column" if roles[place] else "named for something else too"
                raise InputError(f"{sheet.name}: '{title}' is {taken}, so it cannot be a {role}.")
            found[place] = COVARIATE + name
    return found


def _with_covariates(
    sheet: Sheet, roles: list[str | None], names: list[str | None], pool: Pool | None, covariates: Sequence[str]
) -> list[str | None]:
    found = covariate_columns(sheet, roles, covariates)
    for place in found:
        if pool is not None and not _is_log(roles) and locate([sheet.header[place].strip()], pool.names)[0] >= 0:
            _, role = title_and_role(found[place].removeprefix(COVARIATE))
            raise InputError(f"{sheet.name}: '{sheet.header[place]}' is in the pool, so it cannot be a {role}.")
    return [found.get(place, name) for place, name in enumerate(names)]


def read_table(
    source: Source, pool: Pool | None, layout: ResponseFormat, covariates: Sequence[str]
) -> tuple[Columns, Sheet]:
    """The file's columns under our names, and the sheet that they came from."""
    problems = Problems()

    def counted_as_wrong(title: str) -> set[str]:
        return set(map(folded, layout.wrong)) if _roles([title], layout)[0] in (None, "response") else set()

    if layout.fixed_width:
        sheet = fixed_width_sheet(source, layout)
    else:
        hints = Hints(layout.encoding, sheet=layout.sheet, can_choose_sheet=True, kept_codes=counted_as_wrong)
        sheet = open_sheet(source, "responses", _header(pool, layout), hints, problems)
    roles = _roles(sheet.header, layout)
    _check_names_exist(sheet, roles, layout)
    if _is_log(roles):
        if layout.items:
            raise InputError(f"{sheet.name}: is a log, and {option('items')} chooses the columns of a matrix.")
        names = [None if role == "responses" else role for role in roles]
        names = _with_covariates(sheet, roles, names, pool, covariates)
    else:
        names = _with_covariates(sheet, roles, _matrix_names(sheet, roles, pool, layout), pool, covariates)
        if "responses" in names:
            sheet, names = with_strings_split(sheet, names, pool, problems)
        if (n_items := sum(str(name).startswith(ITEM) for name in names)) > MAX_ITEMS:
            raise InputError(f"{sheet.name}: has {n_items:,} items, over the limit of {MAX_ITEMS:,}.")
        if not n_items:
            raise InputError(f"{sheet.name}: has no item columns.")
    return read_columns(sheet, names, problems, _NUMBERS), sheet
