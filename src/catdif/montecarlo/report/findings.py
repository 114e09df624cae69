"""The study's findings in words. Every number and verdict in them is computed from the tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from catdif.dif.registry import method_called
from catdif.errors import counted
from catdif.montecarlo.report.results import label
from catdif.montecarlo.summaries import LARGE
from catdif.report.parts import Table

_BAND = 0.3  # a method holds its level within this share of alpha: 3.5% to 6.5% at .05


def span(values: pd.Series, digits: int = 3) -> str:
    """Such as "0.041 to 0.058"."""
    low, high = (f"{value:.{digits}f}" for value in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"


def _by_method(rows: pd.DataFrame, column: str) -> str:
    return ", ".join(
        f"{label(str(method))} {mean:.3f}" for method, mean in rows.groupby("method", sort=False)[column].mean().items()
    )


def _rates(tables: dict[str, Table], alpha: float) -> Iterator[str]:
    for name, lead in [
        ("table4", f"Without DIF, the mean Type I error at alpha {alpha:g} is"),
        ("table5", "Beside biased items it is"),
    ]:
        if not (rows := tables[name].data.dropna(subset="mean")).empty:
            yield f"{lead}: {_by_method(rows, 'mean')}."
    power = tables["table6"].data.dropna(subset="mean")
    for parameter, rows in power.groupby(power.get("dif_parameter", np.full(len(power), "")), sort=False):
        yield f"Mean power{f' for DIF in {parameter}' if parameter else ''} is: {_by_method(rows, 'mean')}."


def _levels_held(unconditional: pd.DataFrame, alpha: float) -> Iterator[str]:
    rows = unconditional[unconditional["min_responses"] == LARGE].dropna(subset="type1")
    worst, limit = rows.groupby("method", sort=False)["type1"].max(), alpha * (1 + _BAND)
    for is_held, lead in [
        (True, f"at most {limit:.1%} in every condition"),
        (False, f"over {limit:.1%} in at least one"),
    ]:
        if len(methods := worst[(worst <= limit) == is_held]):
            listing = ", ".join(f"{label(str(method))} {rate:.1%}" for method, rate in methods.items())
            yield (
                f"Among clean items with {LARGE} or more responses, these methods flag {lead} (their worst): {listing}."
            )
    for method, own in rows.dropna(subset="coverage").groupby("method", sort=False):
        yield (
            f"{label(str(method))}'s 95% intervals cover the true shift in {span(100 * own['coverage'], 1)}% of those "
            "items and the biased ones."
        )


def _screen_rule(unconditional: pd.DataFrame) -> Iterator[str]:
    rows = unconditional[unconditional["min_responses"] == LARGE].dropna(subset="screen_type1")
    worst = rows.groupby("method", sort=False)["screen_type1"].max()
    if len(worst):
        listing = ", ".join(f"{label(str(method))} {rate:.1%}" for method, rate in worst.items())
        yield f"Under screen's rule, each method flags at worst this share of those clean items: {listing}."


def _convergence(table: pd.DataFrame) -> Iterator[str]:
    all_sizes = table[(table["responses_per_item"] == "all") & (table["n_fits"] > 0)]
    for method, rows in all_sizes.groupby("method", sort=False):
        if method_called(str(method)).is_two_level:
            usable, singular = (
                np.average(rows[name], weights=rows["n_fits"].astype(float)) for name in ("usable", "singular")
            )
            yield (
                f"Of {rows['n_fits'].sum():,} {label(str(method))} fits, {usable:.1%} are usable and {singular:.1%} "
                "are singular (a variance at its boundary)."
            )


def _failures(table: pd.DataFrame) -> Iterator[str]:
    for method, rows in table.groupby("method", sort=False):
        kinds = rows.groupby("status", sort=False)[["n_fits", "n_replications"]].sum()
        counts = [
            f"{status}, {counted(n_fits, 'fit')} in {counted(n_logs, 'replication')}"
            for status, n_fits, n_logs in kinds.itertuples()
        ]
        yield f"{label(str(method))} failed at times: {'; '.join(counts)}."


def study_findings(tables: dict[str, Table], alpha: float) -> list[str]:
    """What the tables of `study_tables` show."""
    return [
        *_failures(tables["failures"].data),
        *_rates(tables, alpha),
        *_levels_held(tables["unconditional"].data, alpha),
        *_screen_rule(tables["unconditional"].data),
        *_convergence(tables["convergence"].data),
    ]


def audit_findings(audit: pd.DataFrame, n_items: int) -> list[str]:
    """The audit's verdict in words."""
    checks = audit[audit["n_fits"] > 0]
    outcome = "failed" if (checks["verdict"] == "failed").any() else "passed"
    return [
        f"The native engine {outcome} its audit on {n_items:,} randomly chosen items refitted in R: "
        f"{(checks['verdict'] == 'met').sum()} of "
        f"{len(checks)} checks met their target, and the lowest agreement was {checks['share'].min():.1%}."
    ]
