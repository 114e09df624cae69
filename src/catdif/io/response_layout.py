"""Finds the columns of a response file, and whether it is a long log or a wide matrix."""

from dataclasses import dataclass, field

import pyarrow as pa

from catdif.data.labels import locate
from catdif.data.pool import Pool
from catdif.errors import InputError, listed
from catdif.io.columns import Columns, as_numbers, plain, read_columns
from catdif.io.problems import Problems
from catdif.io.sheets import FileOptions, Header, Source

PER_EXAMINEE = ("theta_final", "se_final", "theta_true")
_NUMBERS = ("position", "theta_before", *PER_EXAMINEE)
_IN_A_MATRIX = ("examinee", "group", *PER_EXAMINEE)
COLUMNS = ("examinee", "item", "response", "group", *_NUMBERS)


@dataclass(frozen=True)
class ResponseOptions(FileOptions):
    missing: tuple[str, ...] = ()  # response codes that mean not answered
    ignore: tuple[str, ...] = ()  # columns of a wide file that are not items
    groups: Source | None = field(default=None, compare=False)


def _our_names(header: list[str], options: ResponseOptions) -> list[str | None]:
    """A wide file's item columns get the prefix "item:", so that no item's name is taken for ours."""
    ours = {plain(options.columns.get(name, name)): name for name in COLUMNS}
    names = [ours.get(plain(name)) for name in header]
    if {"item", "response"} <= set(names):
        return names
    skipped = {"", *map(plain, options.ignore)}
    if "examinee" not in names and header and not header[0].strip():  # R's row names
        names[0] = "examinee"
    items = [None if plain(name) in skipped else f"item:{name.strip()}" for name in header]
    return [role if role in _IN_A_MATRIX else item for role, item in zip(names, items, strict=True)]


def read_table(source: Source, pool: Pool | None, options: ResponseOptions, problems: Problems) -> Columns:
    if unknown := set(options.columns) - set(COLUMNS):
        raise InputError(f"No such column to map: {listed(unknown)}. The columns are {listed(COLUMNS)}.")

    def is_header(row: list[str]) -> bool:
        names = set(_our_names(row, options))
        if {"item", "response"} <= names:
            return "examinee" in names
        if len(row) < 2:
            return False
        if {"item", "response"} & set(map(plain, row)) or {"item", "response"} & set(options.columns):
            return False  # a log that lacks a column
        names_items = pool is not None and 2 * (locate(map(str.strip, row), pool.names) >= 0).sum() > max(len(row), 2)
        has_ids = "examinee" in names and bool(row[0].strip() or all(map(str.strip, row[1:])))
        is_named = len(set(row)) == len(row) and as_numbers(pa.array(row))[1].all()
        return bool(has_ids or "group" in names or (is_named and (names_items or options.groups is not None)))

    header = Header(
        is_header,
        "examinee, item and response (a log) or examinee and then the items (a matrix). Name your own columns with "
        "options such as --examinee-column, or say --no-header",
    )
    table = read_columns(
        source, "responses", header, lambda row: _our_names(row, options), _NUMBERS.__contains__, options, problems
    )
    for name, theirs in options.columns.items():
        if name not in table and not (options.groups is not None and name in ("group", "examinee")):
            raise InputError(f"{table.name}: has no column '{theirs}' to read as {name}.")
    return table
