"""Our numbers beside the first paper's, with a computed verdict."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catdif.io.pools.naming import pool_files
from catdif.montecarlo.keys import CONDITION_DEFAULTS
from catdif.montecarlo.report.findings import span
from catdif.montecarlo.report.results import Design
from catdif.montecarlo.report.tables import readable
from catdif.report.parts import Table

PAPERS_FACTORS = ["dif_parameter", "dif_share", "estimator", "length", "max_exposure"]
_COMPARED = {
    "table3": "Table 3 (precision of the ability estimates)",
    "table4": "Table 4 (Type I error without DIF)",
    "table5": "Table 5 (Type I error beside biased items)",
    "table6": "Table 6 (power)",
}
_PAPERS_REPLICATIONS = 100
_ROUNDING = 0.0005
# "close": the precision that a reimplementation of a proprietary engine can aim at.
_TOLERANCES = {"bias": 0.010, "mse": 0.010, "correlation": 0.005, "csem": 0.012, "rate": 0.015}


def published(name: str, **options: Any) -> pd.DataFrame:
    """One of the paper's tables. `options` go to pandas.read_csv."""
    return pd.read_csv(Path(__file__).with_suffix("") / f"{name}.csv", **options)


def papers_conditions(study: Design) -> pd.DataFrame:
    """The conditions that differ from the paper's design in nothing but its five factors."""
    paper = CONDITION_DEFAULTS | {"copies": 4}
    rows = [
        {
            "condition": name,
            "is_stand_in": settings["pool"] == paper["pool"],
            **{key: settings[key] for key in PAPERS_FACTORS},
        }
        for name, settings in study.conditions.items()
        if len(pool_files(settings["pool"])) != 1  # the stand-in, or the two workbooks
        and study.alpha == 0.05
        and all(settings[key] == paper[key] for key in paper if key not in [*PAPERS_FACTORS, "pool", "dif_size"])
        and (settings["dif_size"] == paper["dif_size"] or not settings["dif_share"])
    ]
    return pd.DataFrame(rows, columns=["condition", "is_stand_in", *PAPERS_FACTORS])


def _verdict(table: pd.DataFrame, papers_se: pd.Series, tolerance: pd.Series | float) -> np.ndarray:
    gap = table["difference"].abs()
    within_error = gap <= 2 * np.hypot(table["mcse"].fillna(0), papers_se) + _ROUNDING
    return np.select([gap.isna(), within_error, gap <= tolerance], ["no result", "agrees", "close"], "differs")


def compare_precision(precision: pd.DataFrame, conditions: pd.DataFrame) -> pd.DataFrame:
    """Bias is compared in size: the paper seems to subtract the other way."""
    measures = [name for name in _TOLERANCES if name != "rate"]
    ours = pd.concat(
        precision[["condition"]].assign(
            measure=name, ours=precision[name], mcse=precision[f"{name}_mcse"], sd=precision[f"{name}_sd"]
        )
        for name in measures
    )
    keys = ["estimator", "length", "max_exposure"]
    table = (
        published("table3")
        .merge(conditions[conditions["dif_share"] == 0], on=keys)
        .merge(ours, on=["condition", "measure"])
    )
    table["difference"] = table["ours"].abs() - table["paper"]
    table["tolerance"] = table["measure"].map(_TOLERANCES).astype(float) * np.where(table["is_stand_in"], 2, 1)
    table["verdict"] = _verdict(table, table["paper_sd"] / np.sqrt(_PAPERS_REPLICATIONS), table["tolerance"])
    return table[[*keys, "measure", "ours", "mcse", "paper", "difference", "tolerance", "verdict", "sd", "paper_sd"]]


def compare_rates(name: str, rates: pd.DataFrame, conditions: pd.DataFrame) -> pd.DataFrame:
    """The paper's Monte Carlo error is taken as binomial, from 100 replications of each of its items."""
    ours = rates[["condition", "method", "mean", "sd", "n_items", "mcse"]].rename(columns={"mean": "ours"})
    paper = published("tables4to6")
    table = paper[paper["table"] == name].merge(conditions, on=PAPERS_FACTORS).merge(ours, on=["condition", "method"])
    table["difference"] = table["ours"] - table["paper"]
    papers_se = np.sqrt(table["paper"] * (1 - table["paper"]) / (_PAPERS_REPLICATIONS * table["paper_n_items"]))
    table["verdict"] = _verdict(table, papers_se, _TOLERANCES["rate"])
    keys = PAPERS_FACTORS[2:] if name == "table4" else PAPERS_FACTORS
    verdict = ["ours", "mcse", "paper", "difference", "verdict"]
    return table[[*keys, "method", *verdict, "sd", "paper_sd", "n_items", "paper_n_items"]]


def with_comparisons(tables: dict[str, Table], study: Design) -> dict[str, Table]:
    """Each of the paper's tables followed by its comparison, which is empty if the design is not the paper's."""
    comparable, found = papers_conditions(study), {}
    for name, table in tables.items():
        found[name] = table
        if name in _COMPARED:
            is_precision = name == "table3"
            beside = (
                compare_precision(table.data, comparable)
                if is_precision
                else compare_rates(name, table.data, comparable)
            )
            title = f"{name}_comparison"
            found[title] = Table(title, beside, readable(beside, study), folded=len(beside) > 32)
    return found


def against_paper(tables: dict[str, Table]) -> Iterator[str]:
    """How far each table of `with_comparisons` reproduces the paper's."""
    for name, title in _COMPARED.items():
        rows = tables[f"{name}_comparison"].data.dropna(subset="ours")
        if rows.empty:
            continue
        agree, close, differ = ((rows["verdict"] == verdict).sum() for verdict in ("agrees", "close", "differs"))
        verdict = (
            "reproduces" if not differ else "reproduces in part" if 2 * differ < len(rows) else "does not reproduce"
        )
        text = (
            f"{title} {verdict}: of {len(rows)} values, {agree} agree within Monte Carlo error, {close} "
            f"are close and {differ} differ."
        )
        if "n_items" in rows:
            text += (
                f" Ours run from {span(rows['ours'])} on {span(rows['n_items'], 0)} items;"
                f" the paper's from {span(rows['paper'])} on {span(rows['paper_n_items'], 0)}."
            )
        yield text
