"""Tables 3 to 6, and the tables that the paper lacks."""

import pandas as pd

from catdif.montecarlo.report.results import Design, Results, label, level_text
from catdif.report.parts import Table, shown

_PRECISION = {"bias": "Bias", "mse": "MSE", "correlation": "Correlation", "csem": "CSEM"}
_RATE_TABLES = {"table4": ("type1", False), "table5": ("type1", True), "table6": ("power", True)}
UNCONDITIONAL = [
    *("method", "min_responses", "type1", "type1_mcse", "power", "power_mcse"),
    *("type1_with_failures", "power_with_failures"),
    *("coverage", "coverage_mcse", "coverage_biased", "replications_with_note"),
    *("screen_type1", "screen_type1_mcse", "screen_power", "screen_power_mcse", "screen_miskeyed"),
]
CONVERGENCE = ["method", "responses_per_item", "n_fits", "usable", "singular", "warned", "separated", "not_converged"]
_OTHERS = {
    "unconditional": UNCONDITIONAL,
    "pretest": UNCONDITIONAL,
    "convergence": CONVERGENCE,
    "counting_rules": ["rule", "n_items"],
    "cleaning": ["fate", "items"],
    "administration": [
        "mean_length",
        "items_used",
        "highest_exposure",
        "biased_share_of_items_used",
        "biased_share_of_responses",
    ],
    "content": ["constraint", "share", "lower", "upper"],
    "failures": ["method", "status", "n_replications", "n_fits", "message"],
}


def readable(table: pd.DataFrame, study: Design) -> pd.DataFrame:
    """Factor levels as they were written, methods by their labels, and no condition names."""
    layout = table.drop(columns="condition", errors="ignore")
    for name in {*study.factors, "max_exposure", "dif_share"} & set(layout):
        layout[name] = list(map(level_text, layout[name]))
    for name in layout.filter(like="mcse"):
        layout[name] = layout[name].map("{:.4f}".format, na_action="ignore")
    return layout.assign(method=layout["method"].map(label)) if "method" in layout else layout


def _name_last(table: pd.DataFrame) -> pd.DataFrame:
    return table[[*table.columns.drop("condition"), "condition"]]


def _precision(results: Results) -> Table:
    factors = list(dict.fromkeys(["estimator", "length", "max_exposure", *results.study.factors]))
    columns = [name + suffix for suffix in ("", "_sd", "_mcse") for name in _PRECISION]
    table = results.table("precision", columns, has_dif=False, factors=factors)
    layout = readable(table.drop(columns=columns), results.study)
    for name, heading in _PRECISION.items():
        layout[heading] = [
            f"{shown(mean)} ({shown(sd)})" for mean, sd in zip(table[name], table[f"{name}_sd"], strict=True)
        ]
    return Table("table3", _name_last(table), layout)


def _rates(name: str, results: Results) -> Table:
    outcome, has_dif = _RATE_TABLES[name]
    columns = ["method", "mean", "sd", "n_items", "mcse"]
    table = results.table(outcome, columns, has_dif)
    first = table.drop_duplicates("condition").reset_index(drop=True)
    layout = readable(first.drop(columns=columns), results.study)
    for method, rows in table.groupby("method", sort=False):
        layout[label(str(method))] = [
            f"{shown(row.mean)} ({shown(row.sd)})" if row.n_items else "" for row in rows.itertuples()
        ]
    return Table(name, _name_last(table), layout.assign(items=first["n_items"]))


def study_tables(results: Results) -> dict[str, Table]:
    """Tables 3 to 6, then the others, by the names of their files."""
    tables = [_precision(results), *(_rates(name, results) for name in _RATE_TABLES)]
    for name, columns in _OTHERS.items():
        other = results.table(name, columns)
        layout = readable(other, results.study).dropna(axis=1, how="all")
        tables.append(Table(name, _name_last(other), layout, folded=True))
    return {table.name: table for table in tables}
