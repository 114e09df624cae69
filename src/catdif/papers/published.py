"""Our numbers beside the first paper's, with a computed verdict."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catdif.montecarlo.config import SETTING_DEFAULTS
from catdif.montecarlo.report.results import Design

PAPERS_FACTORS = ["dif_parameter", "dif_share", "estimator", "length", "max_exposure"]
_PAPERS_REPLICATIONS = 100
_ROUNDING = 0.0005
# "close": the precision that a reimplementation of a proprietary engine can aim at.
_TOLERANCES = {"bias": 0.010, "mse": 0.010, "correlation": 0.005, "csem": 0.012, "rate": 0.015}


def published(name: str, **options: Any) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_suffix("") / f"{name}.csv", **options)


def papers_conditions(study: Design, has_papers_pool: dict[str, bool]) -> pd.DataFrame:
    """The conditions that differ from the paper's design in nothing but its five factors."""
    paper = SETTING_DEFAULTS | {"copies": 4}
    rows = [
        {
            "condition": name,
            "is_stand_in": settings["pool"] == paper["pool"],
            **{key: settings[key] for key in PAPERS_FACTORS},
        }
        for name, settings in study.conditions.items()
        if has_papers_pool[name]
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
