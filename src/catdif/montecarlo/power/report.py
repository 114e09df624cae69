"""The page of a power analysis, its figure and the terminal summary."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd
from tabulate import tabulate

from catdif.montecarlo.power.findings import PowerAnalysis, headlines
from catdif.montecarlo.power.rates import power_by_responses
from catdif.montecarlo.settings import stream_settings
from catdif.report.html import parts_page
from catdif.report.parts import Table, publish, shown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {
    "focal_examinees": "focal examinees",
    "power": "power",
    "mcse": "SE",
    "scored_power": "scored items",
    "pretest_power": "pretest items",
    "unadjusted_power": "unadjusted",
    "tested_share": "tested",
    "found_share": "found",
    "false_flag_rate": "false flags",
}


def _for_reading(table: pd.DataFrame) -> pd.DataFrame:
    return table.filter(_TITLES).astype(object).rename(columns=_TITLES)


def _design(analysis: PowerAnalysis) -> str:
    plan = analysis.plan
    return (
        f"{plan.replications:,} generated logs of {plan.values['examinees']:,} examinees at each size: {analysis.dif}."
    )


def findings(analysis: PowerAnalysis) -> Iterator[str]:
    """The table and the answer, for a terminal or a notebook."""
    table = _for_reading(analysis.table).map(shown)
    yield _design(analysis)
    yield tabulate(table.to_numpy(), list(table), stralign="right", disable_numparse=True)
    yield from headlines(analysis)


def _curve(ax: Any, across: pd.Series, table: pd.DataFrame, prefix: str, **style: Any) -> None:
    ax.plot(across, table[f"{prefix}power"], clip_on=False, **style)
    ax.vlines(across, table[f"{prefix}lower"], table[f"{prefix}upper"], color=style["color"], lw=0.7)


def power_figure(analysis: PowerAnalysis) -> "Figure":
    """Power against the size of the focal group, and against an item's own focal responses."""
    from matplotlib.ticker import LogLocator, NullLocator

    from catdif.report.style import GREY, legend_above, panels, series, styled  # Matplotlib is slow to import

    table, bands = analysis.table, power_by_responses(analysis.screened.outcomes)
    sizes = table["focal_examinees"]
    with styled():
        figure, (by_size, by_item) = panels(1, 2, 3.4, sharey=True, width_ratios=[3, 2])
        for index, (kind, prefix) in enumerate(analysis.curves.items()):
            _curve(by_size, sizes, table, prefix, label=f"Power, {kind}" if prefix else "Power", **series(index))
        others: dict[str, Any] = {"color": GREY, "mfc": "none", "lw": 0.8, "clip_on": False}
        by_size.plot(sizes, table["unadjusted_power"], "^--", label="Unadjusted power", **others)
        by_size.plot(sizes, table["tested_share"], "s:", label="Share tested", **others)
        _curve(by_item, bands["median"], bands, "", **series(0))
        by_size.set(xlabel=f"Focal examinees, of {analysis.plan.values['examinees']:,} in all", ylim=(0, 1))
        by_size.set(ylabel="Share of biased items")
        by_item.set(xlabel="Focal responses to the item")
        for ax, across, steps in ((by_size, sizes, (1, 2, 5)), (by_item, bands["median"], (1, 3))):
            least, most = (across.min(), across.max()) if len(across) else (sizes.min(), sizes.max())
            ax.axhline(analysis.target, color="0.8", lw=0.8, zorder=0)
            ax.set(xscale="log", xlim=(least / 1.5, most * 1.5))  # wide enough for a tick, even with one size
            ax.xaxis.set(major_locator=LogLocator(subs=steps), minor_locator=NullLocator(), major_formatter="{x:,.0f}")
        legend_above(figure, by_size)
    return figure


def power_page(analysis: PowerAnalysis, notes: list[str], read: list[str]) -> str:
    """The report as one HTML file. `read` has a line for each input."""
    from catdif.report.style import styled

    values = analysis.plan.values
    bands = power_by_responses(analysis.screened.outcomes).drop(columns="median")
    tables = [
        Table("power_by_size", _for_reading(analysis.table)),
        Table("power_by_responses", bands.rename(columns={"mcse": "SE", "biased_tested": "items"})),
    ]
    changed = (f"{name}: {value}" for name, value in stream_settings(values).items())
    provenance = {
        "Flag rule": f"mml's Benjamini-Hochberg adjusted p below {analysis.alpha:g}, and a shift of at least "
        f"{analysis.min_effect:g} logits",
        "Not at simulate's defaults": "\n".join(changed),
        "Seed": str(values["seed"]),
    }
    with styled():
        curve = publish(None, "Power", "", headlines(analysis), [], [("power", power_figure(analysis))])
    parts = [curve, publish(None, "Tables", "", tables=tables)]
    return parts_page("How many focal examinees are needed?", parts, provenance, notes, [*read, _design(analysis)])
