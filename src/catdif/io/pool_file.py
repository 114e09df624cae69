"""Reads a pool in catdif's, catR's or irtQ's columns."""

import re

import numpy as np
import pandas as pd

from catdif.data.pool import MODELS, Pool, step_columns
from catdif.io.columns import Columns, plain, read_columns
from catdif.io.problems import Problems
from catdif.io.sheets import FileOptions, Header, Source

MAX_ITEMS = 20_000
MAX_STEPS = 100
_ALIASES = {"id": "item", "item_id": "item", "alphaj": "a", "g": "c", "u": "d"}
_MODEL_NAMES = {model.casefold(): model for model in MODELS} | {
    **{"1pl": "Rasch", "1plm": "Rasch", "2plm": "2PL", "3plm": "3PL"},
    **{"pcm": "GPCM", "gpc": "GPCM", "drm": "", "": ""},
}
_LARGEST_SLOPE, _FURTHEST_B = 20, 50  # far past any real item: a missing-value code, or another scale


def _our_names(header: list[str], item_column: str | None) -> list[str | None]:
    names = [plain(name) for name in header]
    if item_column and plain(item_column) in names and "item" not in names:
        names[names.index(plain(item_column))] = "item"
    names = [name if _ALIASES.get(name) in names else _ALIASES.get(name, name) for name in names]
    names = [re.sub(r"^(deltaj|b_)(?=\d)", "b", re.sub(r"^par[._]?(?=\d)", "par.", name)) for name in names]
    if "item" not in names and names[0] in ("", "unnamed:_0"):  # R's row names
        names[0] = "item"
    return [name if name not in ("", "cats") else None for name in names]


def _is_parameter(name: str) -> bool:
    return bool(re.fullmatch(r"[abcd]|b[1-9]\d*|par\.\d+", name))


def _models(table: Columns) -> np.ndarray:
    """Each item's stated model, or "" where the parameters must tell."""
    if "model" not in table:
        return np.full(len(table.rows), "", object)
    stated = table.text["model"]
    models = np.array([_MODEL_NAMES.get(label.casefold(), "?") for label in stated], object)
    table.report(models == "?", lambda at: f"the model is '{stated[at]}'; catdif has {', '.join(MODELS)}")
    return models


def _parameters(table: Columns, models: np.ndarray) -> pd.DataFrame:
    found = pd.DataFrame(table.numbers)
    if "par.2" in found:  # irtQ: a, then b and c, or the steps
        is_gpcm = models == "GPCM"
        columns = found.reindex(columns=[f"par.{number + 1}" for number in range(max(3, found.shape[1]))])
        found = pd.DataFrame({f"b{step}": columns[name].where(is_gpcm) for step, name in enumerate(columns) if step})
        found = found.assign(a=columns["par.1"], b=columns["par.2"].mask(is_gpcm), c=columns["par.3"].mask(is_gpcm))
    numbers = [int(name[1:]) for name in step_columns(found.dropna(axis=1, how="all").columns)]
    if max(numbers, default=0) > MAX_STEPS:
        table.problems.add(table.name, f"an item may have at most {MAX_STEPS} steps.")
    steps = [f"b{number + 1}" for number in range(min(max(numbers, default=0), MAX_STEPS))]
    return found.reindex(columns=["a", "b", "c", "d", *steps])


def _check(table: Columns, models: np.ndarray, found: pd.DataFrame) -> None:
    names = table.text["item"]
    a, b, c, d = (found[name].to_numpy() for name in "abcd")
    steps = found[step_columns(found.columns)].to_numpy()
    has_step, is_gpcm = ~np.isnan(steps), models == "GPCM"
    difficulties = np.column_stack([b, steps])

    def report(is_bad: np.ndarray, cause: str) -> None:
        table.report(
            is_bad, lambda at: f"item {names[at]} " + cause.format(a=a[at], c=c[at], d=d[at], model=models[at])
        )

    report(pd.Series(names).duplicated().to_numpy() & (names != ""), "is listed twice")
    report(
        (a <= 0) | (np.isfinite(a) & (a > _LARGEST_SLOPE)),
        f"has a = {{a:g}}; it must be above 0 and at most {_LARGEST_SLOPE}",
    )
    report((c < 0) | (np.isfinite(c) & (c >= 1)), "has c = {c:g}; it must be at least 0 and below 1")
    report(np.isfinite(d) & (d != 1), "has d = {d:g}; catdif has no upper asymptote, and takes b, not an intercept")
    report(
        (np.isfinite(difficulties) & (np.abs(difficulties) > _FURTHEST_B)).any(axis=1),
        f"has a difficulty beyond ±{_FURTHEST_B} logits",
    )
    report(np.isnan(a), "has no a")
    report(np.isnan(b) & ~is_gpcm, "has no b")
    report(np.isnan(c), "is 3PL but has no c")
    report(is_gpcm & ~has_step.any(axis=1), "is GPCM but has no steps b1, b2, ...")
    report((has_step[:, 1:] & ~has_step[:, :-1]).any(axis=1), "has a gap in its steps b1, b2, ...")
    is_stated = np.isin(models, MODELS)
    report(is_stated & ~is_gpcm & has_step.any(axis=1), "is {model} but has steps b1, b2, ...")
    report(is_stated & (models != "3PL") & (c > 0), "is {model} but has c = {c:g}")


def read_pool(source: Source, scaling: float = 1.0, options: FileOptions | None = None) -> Pool:
    """Columns other than the parameters are content attributes. With no item column, items are 1, 2, ..."""
    options, problems = options or FileOptions(), Problems()
    item_column = options.columns.get("item")
    header = Header(
        lambda row: bool(row) and bool({"b", "b1", "par.2"} & set(_our_names(row, item_column))),
        "the difficulties: b, or b1 (catR: deltaj1), or irtQ's par.2",
    )
    table = read_columns(
        source,
        "pool",
        header,
        lambda row: _our_names(row, item_column),
        _is_parameter,
        FileOptions(options.encoding),
        problems,
    )
    if len(table.rows) > MAX_ITEMS:
        problems.add(table.name, f"has {len(table.rows):,} items, over the limit of {MAX_ITEMS:,}.")
    table.number_rows_if_absent("item")
    table.require("item")
    models = _models(table)
    found = _parameters(table, models)
    steps = step_columns(found.columns)

    has_slopes = "a" in table or "par.1" in table
    unit_slope = (models == "Rasch") | (np.isin(models, ["", "GPCM"]) & (not has_slopes))
    found["a"] = found["a"].mask(unit_slope & found["a"].isna(), 1.0)
    found["c"] = found["c"].mask((models != "3PL") & found["c"].isna(), 0.0)
    implied = np.select(
        [found[steps].notna().any(axis=1), found["c"] > 0, found["a"] != 1], ["GPCM", "3PL", "2PL"], "Rasch"
    )
    models = np.where(models == "", implied, models)
    _check(table, models, found)
    problems.raise_if_any()

    found["b"] = found["b"].mask(models == "GPCM", found[steps].mean(axis=1))
    attributes = {name: np.asarray(labels) for name, labels in table.text.items() if name not in ("item", "model")}
    named = pd.DataFrame({"item": np.asarray(table.text["item"]), "model": models})
    return Pool(pd.concat([named, found.drop(columns="d"), pd.DataFrame(attributes)], axis=1), scaling)
