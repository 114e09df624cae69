"""A response file's responses: checked against the pool, and put in each test's order."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from catdif.data.labels import in_natural_order, locate
from catdif.data.pool import Pool
from catdif.errors import InputError, listed
from catdif.io.columns import Columns, as_numbers
from catdif.io.response_layout import ResponseOptions

_NOT_GIVEN, _UNREADABLE = -1, -2
_MISSING_ADVICE = "If that code means omitted or not reached, name it with --missing."


class Entries(NamedTuple):
    """The responses given, in the file's order."""

    row: np.ndarray  # an index into the table
    item: np.ndarray
    response: np.ndarray


def _scores(labels: pd.Categorical, missing: tuple[str, ...]) -> np.ndarray:
    """Cells as whole scores, or _NOT_GIVEN or _UNREADABLE."""
    text = labels.categories.str.casefold()
    values, is_text = as_numbers(
        pa.array([{"true": "1", "false": "0"}.get(label, label) for label in text], pa.string())
    )
    codes = [code.strip().casefold() for code in missing]
    is_missing = (
        text.isin(codes) | np.isin(values, as_numbers(pa.array(codes, pa.string()))[0]) | (np.isnan(values) & ~is_text)
    )
    scores = np.where(np.isin(values, np.arange(127)), values, _UNREADABLE)
    return np.where(is_missing, _NOT_GIVEN, scores).astype(np.int8)[labels.codes]


def _check_range(table: Columns, entries: Entries, names: np.ndarray, pool: Pool | None, wide: list[str]) -> None:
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


def long_entries(table: Columns, pool: Pool | None, options: ResponseOptions) -> tuple[Entries, np.ndarray]:
    table.require("item")
    labels = in_natural_order(table.text["item"])
    names = labels.categories.to_numpy(object) if pool is None else pool.names
    item = locate(labels.categories, names)[labels.codes]
    table.report((item < 0) & (labels != ""), lambda at: f"item {labels[at]} is not in the pool")
    response = _scores(table.text["response"], options.missing)
    row = np.flatnonzero(response != _NOT_GIVEN).astype(np.int32)
    entries = Entries(row, item[row], response[row])
    _check_range(table, entries, names, pool, [])
    return entries, names


def wide_entries(table: Columns, pool: Pool | None, options: ResponseOptions) -> tuple[Entries, np.ndarray]:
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
    entries = Entries(row, item[column], matrix[row, column])
    column_of = dict(zip(item, columns, strict=True))
    _check_range(table, entries, names, pool, [column_of.get(index, "") for index in range(len(names))])
    return entries, names


def _repeats(examinee: np.ndarray, value: np.ndarray) -> np.ndarray:
    """Marks each entry whose examinee had the same value earlier. Negative values never count."""
    key = examinee.astype(np.int64) * (int(value.max()) + 2) + value
    is_repeat = np.zeros(len(key), bool)
    ordered = np.sort(key)
    if (ordered[1:] == ordered[:-1]).any():
        is_repeat = pd.Series(key).duplicated().to_numpy() & (value >= 0)
    return is_repeat


def in_test_order(table: Columns, entries: Entries, ids: pd.Categorical, names: np.ndarray) -> np.ndarray:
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
