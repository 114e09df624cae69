"""Reads a pool from a file or a data frame."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from catdif.data.limits import MAX_ITEMS, MAX_STEPS
from catdif.data.pool import DICHOTOMOUS, GRADED, OWN_COLUMN, PARTIAL_CREDIT, UNSTATED, WITH_STEPS, Pool, step_columns
from catdif.errors import InputError, listed, option
from catdif.io.pools.checks import check_items, check_scale
from catdif.io.pools.conventions import our_parameters, partial_credit_model, stated_models
from catdif.io.pools.flexmirt import flexmirt_sheet, is_flexmirt
from catdif.io.pools.names import assign_roles, mapped_roles, usual_role
from catdif.io.pools.winsteps import aligned_winsteps_sheet, is_aligned_winsteps, winsteps_roles
from catdif.io.problems import Problems
from catdif.io.settings import PoolFormat
from catdif.io.tables.columns import Columns, read_columns
from catdif.io.tables.opening import Hints, Source, open_sheet, text_path
from catdif.io.tables.sheet import Batches, Header, Sheet, column_key, numbered_columns
from catdif.io.tables.text import first_lines, side_file_encoding, text_lines

_DIFFICULTIES = {"b", "b1", "d", "d1", "intercept", "par1"}  # a pool has at least one of these


def _open(source: Source, layout: PoolFormat, problems: Problems) -> Sheet:
    encoding = layout.encoding
    if path := text_path(source):
        encoding = side_file_encoding(path, encoding)
        lines = first_lines(path, encoding)
        if is_flexmirt(lines):
            return flexmirt_sheet(str(path), text_lines(path, encoding))
        if is_aligned_winsteps(lines):
            return aligned_winsteps_sheet(str(path), text_lines(path, encoding))
    mapped = mapped_roles(layout)
    header = Header(
        lambda row: any(mapped.get(column_key(title), usual_role(title)) in _DIFFICULTIES for title in row),
        f"the difficulties, such as b or b1. Name yours as in {option('pool_columns', {'b': 'NAME'})}",
    )
    return open_sheet(source, "pool", header, Hints(encoding), problems)


def _within_limit(sheet: Sheet) -> Batches:
    """Stops at a large file given as the pool. Empty rows are allowed for, and the exact count comes later."""
    n_rows = 0
    for rows, cells in sheet.batches:
        n_rows += len(rows)
        if n_rows > 100 * MAX_ITEMS:
            raise InputError(f"{sheet.name}: over the limit of {MAX_ITEMS:,} items.")
        yield rows, cells


def _numbers(table: Columns, column: str) -> np.ndarray:
    """A cell that is no number is reported, and becomes infinity so that it is not also reported as blank."""
    values, is_text = table.numbers_in(column)
    table.report(is_text, lambda at: f"{table.titles[column]} is '{table.text[column][at]}', not a number")
    return np.where(is_text, np.inf, values)


def _settle_models(table: Columns, found: pd.DataFrame, models: np.ndarray, item_model: str | None) -> np.ndarray:
    """Every item's model. The parameters tell a dichotomous one; steps alone do not tell graded from partial credit."""
    n_steps = found[step_columns(found.columns)].notna().sum(axis=1).to_numpy()
    is_open = (models == UNSTATED) & (n_steps > 1)
    if is_open.any() and item_model is None:
        raise InputError(
            f"{table.name}: the steps b1, b2, ... may be those of the graded response model or of the generalized "
            f"partial credit model. Say which with {option('item_model', 'grm')} or {option('item_model', 'gpcm')}, "
            "or in a model column."
        )
    slopes = found["a"].to_numpy()
    by_parameters = {
        GRADED: is_open & (item_model == "grm"),
        partial_credit_model(slopes[(models == UNSTATED) & (n_steps > 0)]): n_steps > 0,
        "4PL": found["upper"] < 1,
        "3PL": found["c"] > 0,
        "2PL": slopes != 1,
    }
    models = np.where(models == UNSTATED, np.select(list(by_parameters.values()), list(by_parameters), "Rasch"), models)
    for model in ("PCM", "RSM"):  # with slopes of their own, such items are GPCM whatever they are called
        if found["a"][models == model].nunique() > 1:
            models[models == model] = "GPCM"
    if (
        item_model
        and (n_steps > 1).any()
        and not np.isin(models, [GRADED] if item_model == "grm" else PARTIAL_CREDIT).any()
    ):
        raise InputError(
            f"{table.name}: the pool gives its items another model than {option('item_model', item_model)}."
        )
    return models


def _remarks(table: Columns, roles: dict[str, str]) -> Iterator[str]:
    renamed = [
        f"{role} from {table.titles[column] or 'the row names'}"
        for role, column in roles.items()
        if column_key(table.titles[column]) != role
    ]
    if renamed:
        yield f"Took {listed(renamed)}."
    if "item" not in roles:
        yield "With no item column, the items are 1, 2, ..."
    yield from table.remarks
    if table.left_out:
        yield f"Left out: {'; '.join(table.left_out)}."


def _attribute_name(title: str) -> str:
    """In lower case with underscores, and apart from the names of the pool's own columns."""
    name = re.sub(r"[\s_-]+", "_", title.casefold())
    return f"{name}_attribute" if re.fullmatch(OWN_COLUMN, name) else name


def read_pool(source: Source, layout: PoolFormat | None = None, log_title: str | None = None) -> Pool:
    """Read and check a pool.

    `log_title` is the responses' name for their item column, which the pool may share. Raises one
    InputError with every fault found, or for any column whose meaning is in doubt.
    """
    layout, problems = layout or PoolFormat(), Problems()
    sheet = _open(source, layout, problems)
    sheet = replace(sheet, batches=_within_limit(sheet))
    table = read_columns(sheet, [*numbered_columns(len(sheet.header))], problems)
    if len(table.rows) > MAX_ITEMS:
        raise InputError(f"{table.name}: has {len(table.rows):,} items, over the limit of {MAX_ITEMS:,}.")
    winsteps = None if layout.pool_columns else winsteps_roles(table)
    roles, attributes = (winsteps, []) if winsteps else assign_roles(table, layout, log_title)
    names = np.asarray(table.text[roles["item"]] if "item" in roles else numbered_columns(len(table.rows)), object)

    models = stated_models(table, roles)
    theirs = {role: _numbers(table, column) for role, column in roles.items() if role not in ("item", "model")}
    is_pretest = pd.DataFrame(theirs).drop(columns="cats", errors="ignore").isna().all(axis=1).to_numpy()
    pretest_models = models[is_pretest]
    found = our_parameters(table, roles, pd.DataFrame(theirs), models)
    steps = step_columns(found.columns)
    if len(steps) > MAX_STEPS:
        raise InputError(f"{table.name}: an item may have at most {MAX_STEPS} steps.")
    if steps:  # mixed pools often keep a dichotomous item's b in the first step's column
        has_asymptote = (found["c"] > 0) | (found["upper"] < 1)
        is_dichotomous = np.isin(models, DICHOTOMOUS) | ((models == UNSTATED) & has_asymptote)
        is_misplaced = is_dichotomous & found["b"].isna() & found[steps[1:]].isna().all(axis=1)
        found["b"], found["b1"] = found["b"].mask(is_misplaced, found["b1"]), found["b1"].mask(is_misplaced)
    has_slopes = "a" in roles or "par1" in roles
    has_unit_slope = np.isin(models, ["Rasch", "PCM", "RSM"]) | (
        np.isin(models, [UNSTATED, *WITH_STEPS]) & (not has_slopes)
    )
    found["a"] = found["a"].mask(has_unit_slope & found["a"].isna(), 1.0)
    found["c"] = found["c"].mask(~np.isin(models, ["3PL", "4PL"]) & found["c"].isna(), 0.0)
    found.loc[is_pretest] = np.nan
    check_scale(table.name, found.replace(np.inf, np.nan), layout.scaling)
    models = _settle_models(table, found, models, layout.item_model)
    models[is_pretest] = pretest_models
    check_items(table, names, models, found, is_pretest)
    problems.raise_if_any()

    found["b"] = found["b"].mask(np.isin(models, WITH_STEPS), found[steps].mean(axis=1))
    found["upper"] = found["upper"].mask(found["upper"].isna() & ~is_pretest, 1.0)
    parameters = ["a", "b", "c", *(["upper"] if (found["upper"] < 1).any() else []), *steps]
    described = {_attribute_name(table.titles[column]): np.asarray(table.text[column]) for column in attributes}
    parts = [pd.DataFrame({"item": names, "model": models}), found[parameters], pd.DataFrame(described)]
    name = "the data frame" if isinstance(source, pd.DataFrame) else table.name
    return Pool(pd.concat(parts, axis=1), layout.scaling, name=name, remarks=tuple(_remarks(table, roles)))
