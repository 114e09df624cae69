"""Reads responses, as a long log or a wide matrix, into a `Log`."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from catdif.errors import InputError, listed
from catdif.io.columns import Columns, as_numbers, plain, read_columns
from catdif.io.groups_file import read_groups
from catdif.io.labels import ignoring_case, in_natural_order, locate
from catdif.io.pool_file import MAX_ITEMS
from catdif.io.problems import Problems
from catdif.io.sheets import FileOptions, Header, Source
from catdif.irt.log import Log, Responses
from catdif.irt.pool import Pool

_PER_EXAMINEE = ("theta_final", "se_final", "theta_true")
_NUMBERS = ("position", "theta_before", *_PER_EXAMINEE)
COLUMNS = ("examinee", "item", "response", "group", *_NUMBERS)
_NOT_GIVEN, _UNREADABLE = -1, -2
_FURTHEST_THETA = 50
_MISSING_ADVICE = "If that code means omitted or not reached, name it with --missing."


@dataclass(frozen=True)
class ResponseOptions(FileOptions):
    missing: tuple[str, ...] = ()  # response codes that mean not answered
    ignore: tuple[str, ...] = ()  # columns of a wide file that are not items
    groups: Source | None = field(default=None, compare=False)


class ResponseData(NamedTuple):
    log: Log
    item_names: np.ndarray  # the pool's, if there is one
    name: str
    has_positions: bool = False


class _Entries(NamedTuple):
    """The responses given, in the file's order."""

    row: np.ndarray  # an index into the table
    item: np.ndarray
    response: np.ndarray


def _our_names(header: list[str], options: ResponseOptions) -> list[str | None]:
    """A wide file's item columns get the prefix "item:", so that no item's name is taken for ours."""
    ours = {plain(options.columns.get(name, name)): name for name in COLUMNS}
    names = [ours.get(plain(name)) for name in header]
    if {"item", "response"} <= set(names):
        return names
    skipped = {"", *map(plain, options.ignore)}
    if "examinee" not in names and header and not header[0].strip():  # R's row names
        names[0] = "examinee"
    return [
        role
        if role in ("examinee", "group", *_PER_EXAMINEE)
        else None
        if plain(name) in skipped
        else f"item:{name.strip()}"
        for role, name in zip(names, header, strict=True)
    ]


def _read_table(source: Source, pool: Pool | None, options: ResponseOptions, problems: Problems) -> Columns:
    if unknown := set(options.columns) - set(COLUMNS):
        raise InputError(f"No such column to map: {listed(unknown)}. The columns are {listed(COLUMNS)}.")

    def is_header(row: list[str]) -> bool:
        names = set(_our_names(row, options))
        if {"item", "response"} <= names:
            return "examinee" in names
        if {"item", "response"} & set(map(plain, row)) or {"item", "response"} & set(options.columns):
            return False  # a log that lacks a column
        names_items = pool is not None and 2 * (locate(map(str.strip, row), pool.names) >= 0).sum() > max(
            len(row), 2
        )
        has_ids = "examinee" in names and bool(row[0].strip() or all(map(str.strip, row[1:])))
        is_named = len(set(row)) == len(row) > 1 and as_numbers(pa.array(row))[1].all()
        return len(row) > 1 and (
            has_ids or "group" in names or (is_named and (names_items or options.groups is not None))
        )

    header = Header(
        is_header,
        "examinee, item and response (a log) or examinee and then the items (a matrix). Name your own columns with "
        "options such as --examinee-column, or say --no-header",
    )
    table = read_columns(
        source,
        "responses",
        header,
        lambda row: _our_names(row, options),
        _NUMBERS.__contains__,
        options,
        problems,
    )
    for name, theirs in options.columns.items():
        if name not in table and not (options.groups is not None and name in ("group", "examinee")):
            raise InputError(f"{table.name}: has no column '{theirs}' to read as {name}.")
    return table


def _scores(labels: pd.Categorical, missing: tuple[str, ...]) -> np.ndarray:
    """Cells as whole scores, or _NOT_GIVEN or _UNREADABLE."""
    text = labels.categories.str.casefold()
    values, is_text = as_numbers(
        pa.array([{"true": "1", "false": "0"}.get(label, label) for label in text], pa.string())
    )
    codes = [code.strip().casefold() for code in missing]
    is_missing = (
        text.isin(codes)
        | np.isin(values, as_numbers(pa.array(codes, pa.string()))[0])
        | (np.isnan(values) & ~is_text)
    )
    scores = np.where(np.isin(values, np.arange(127)), values, _UNREADABLE)
    return np.where(is_missing, _NOT_GIVEN, scores).astype(np.int8)[labels.codes]


def _check_range(
    table: Columns, entries: _Entries, names: np.ndarray, pool: Pool | None, wide: list[str]
) -> None:
    top = np.ones(len(names), np.int8) if pool is None else pool.items.top_score.astype(np.int8)
    is_bad = (entries.item >= 0) & ((entries.response < 0) | (entries.response > top[entries.item]))

    def cause(at: int) -> str:
        item = entries.item[at]
        cell = table.text[wide[item] if wide else "response"][entries.row[at]]
        return f"the response to item {names[item]} is '{cell}', outside 0 to {top[item]}"

    advice = _MISSING_ADVICE + (" Items scored above 1 need --pool." if pool is None else "")
    advice += " If the column is not an item, name it with --ignore." if wide else ""
    if is_bad.any():
        table.problems.add_rows(table.name, table.rows[entries.row], is_bad, cause, advice)


def _long_entries(table: Columns, pool: Pool | None, options: ResponseOptions) -> tuple[_Entries, np.ndarray]:
    table.require("item")
    labels = in_natural_order(table.text["item"])
    names = labels.categories.to_numpy(object) if pool is None else pool.names
    item = locate(labels.categories, names)[labels.codes]
    table.report((item < 0) & (labels != ""), lambda at: f"item {labels[at]} is not in the pool")
    response = _scores(table.text["response"], options.missing)
    row = np.flatnonzero(response != _NOT_GIVEN).astype(np.int32)
    entries = _Entries(row, item[row], response[row])
    _check_range(table, entries, names, pool, [])
    return entries, names


def _wide_entries(table: Columns, pool: Pool | None, options: ResponseOptions) -> tuple[_Entries, np.ndarray]:
    columns = [name for name in table.text if name.startswith("item:")]
    if pool is not None and options.has_header:  # names and remarks: not in the pool, and holding no score
        in_pool = locate([name.removeprefix("item:") for name in columns], pool.names) >= 0
        columns = [
            name
            for name, known in zip(columns, in_pool, strict=True)
            if known or _scores(table.text[name], ()).max() >= 0
        ]
    if not columns:
        raise InputError(f"{table.name}: has no item columns.")
    labels = np.array([name.removeprefix("item:") for name in columns], object)
    names = labels if pool is None else pool.names
    item = locate(labels, names)
    if not options.has_header and pool is not None:
        if len(labels) != len(pool):
            raise InputError(
                f"{table.name}: has no header and {len(labels)} item columns, but the pool has {len(pool)} items."
            )
        item = np.arange(len(pool), dtype=np.int32)
    if (item < 0).any():
        table.problems.add(
            f"{table.name}, header row",
            f"not in the pool: {listed(labels[item < 0], 40)}. Name columns that are not items with --ignore.",
        )
    matrix = np.column_stack([_scores(table.text[name], options.missing) for name in columns])
    row, column = (index.astype(np.int32) for index in np.nonzero(matrix != _NOT_GIVEN))
    entries = _Entries(row, item[column], matrix[row, column])
    column_of = dict(zip(item, columns, strict=True))
    _check_range(table, entries, names, pool, [column_of.get(index, "") for index in range(len(names))])
    return entries, names


def _first_rows(codes: np.ndarray, count: int, among: np.ndarray) -> np.ndarray:
    """Each examinee's first row of those that `among` marks; failing that, their last."""
    rows, first = np.arange(len(codes), dtype=np.int32), np.zeros(count, np.int32)
    first[codes] = rows
    np.minimum.at(first, codes[among], rows[among])
    return first


def _examinee_table(table: Columns, ids: pd.Categorical, options: ResponseOptions) -> pd.DataFrame:
    count = len(ids.categories)
    people = pd.DataFrame({"examinee": ids.categories})
    if options.groups is not None:
        in_file_order = _first_rows(ids.codes, count, np.ones(len(ids), bool)).argsort()
        people["group"] = read_groups(options.groups, ids.categories[in_file_order], options, table.problems)[
            in_file_order.argsort()
        ]
    elif "group" in table:
        groups = ignoring_case(table.text["group"])
        is_given = np.asarray(groups != "")
        first = _first_rows(ids.codes, count, is_given)
        people["group"] = own = groups[first]
        table.report(
            is_given & (groups.codes != own.codes[ids.codes]),
            lambda at: (
                f"examinee {ids[at]} is in group {groups[at]} here and in {own[ids.codes[at]]} on row {table.rows[first[ids.codes[at]]]}"
            ),
        )
    for name in _PER_EXAMINEE:
        if name in table:
            people[name] = _examinee_values(table, name, ids)
    return people


def _examinee_values(table: Columns, name: str, ids: pd.Categorical) -> np.ndarray:
    values = table.numbers.pop(name)
    own = values[_first_rows(ids.codes, len(ids.categories), ~np.isnan(values))]
    table.report(
        np.isfinite(values) & (values != own[ids.codes]),
        lambda at: (
            f"examinee {ids[at]} has {name} {values[at]:g} here and {own[ids.codes[at]]:g} on an earlier row"
        ),
    )
    _check_scale(table, name, values)
    return own


def _check_scale(table: Columns, name: str, values: np.ndarray) -> None:
    is_bad = values <= 0 if name == "se_final" else np.isfinite(values) & (np.abs(values) > _FURTHEST_THETA)
    advice = "Abilities must be on the pool's scale. Leave the cell blank, or the column out, to have them computed."
    table.report(is_bad, lambda at: f"{name} is {values[at]:g}, which is impossible in logits", advice)


def _repeats(examinee: np.ndarray, value: np.ndarray) -> np.ndarray:
    """Marks each entry whose examinee had the same value earlier. Negative values never count."""
    key = examinee.astype(np.int64) * (int(value.max()) + 2) + value
    is_repeat = np.zeros(len(key), bool)
    ordered = np.sort(key)
    if (ordered[1:] == ordered[:-1]).any():
        is_repeat = pd.Series(key).duplicated().to_numpy() & (value >= 0)
    return is_repeat


def _test_order(table: Columns, entries: _Entries, ids: pd.Categorical, names: np.ndarray) -> np.ndarray:
    """The entries sorted by examinee, then by position or else by row."""
    examinee, rows = ids.codes[entries.row], table.rows[entries.row]

    def report(is_bad: np.ndarray, cause: str) -> None:
        table.problems.add_rows(
            table.name,
            rows,
            is_bad,
            lambda at: cause.format(who=ids.categories[examinee[at]], item=names[entries.item[at]]),
        )

    if "item" in table:
        report(_repeats(examinee, entries.item), "examinee {who} has item {item} twice")
    if "position" not in table:
        return np.argsort(examinee, kind="stable")
    position = table.numbers.pop("position")[entries.row]
    report(np.isnan(position), "the position is blank")
    rank = pd.factorize(position, sort=True)[0].astype(np.int32)
    del position
    report(_repeats(examinee, rank), "examinee {who} has two items at this position")
    return np.argsort(examinee.astype(np.int64) * (int(rank.max()) + 2) + rank)


def read_responses(source: Source, pool: Pool | None, options: ResponseOptions | None = None) -> ResponseData:
    """Check the responses against the pool, and report every problem at once. With no pool, items are 0/1."""
    options, problems = options or ResponseOptions(), Problems()
    table = _read_table(source, pool, options, problems)
    table.text.setdefault("examinee", pd.Categorical(np.arange(1, len(table.rows) + 1).astype(str)))
    table.require("examinee")
    ids = in_natural_order(table.text["examinee"])
    if "item" not in table:
        table.report(
            pd.Series(ids.codes).duplicated().to_numpy() & (ids != ""),
            lambda at: f"examinee {ids[at]} has a second row",
            "The file was read as a matrix. If it is a log, name its columns with --item-column and --response-column.",
        )
    people = _examinee_table(table, ids, options)
    entries, names = (_long_entries if "item" in table else _wide_entries)(table, pool, options)
    if len(names) > MAX_ITEMS:
        problems.add(table.name, f"has {len(names):,} items, over the limit of {MAX_ITEMS:,}.")
    if not len(entries.row):
        problems.add(table.name, "holds no responses.")
        problems.raise_if_any()
    before = table.numbers.pop("theta_before", None)
    if before is not None:
        _check_scale(table, "theta_before", before)
    has_positions = "position" in table
    order = _test_order(table, entries, ids, names)
    problems.raise_if_any()

    lengths = np.bincount(ids.codes[entries.row], minlength=len(people))
    responses = Responses.of(lengths, entries.item[order], entries.response[order])
    log = Log(responses, people, None if before is None else before[entries.row[order]])
    return ResponseData(log.of_examinees(lengths > 0), names, table.name, has_positions)
