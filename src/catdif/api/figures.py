"""The figures and pages of results that have no report of their own elsewhere."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from catdif.report.html import parts_page
from catdif.report.parts import Table, publish
from catdif.report.style import BLUE, GREY, VERMILION, panels, styled

_MOST_NAMED = 40  # flagged items, whose names then fill the width
_MOST_POINTS = 5000  # more only blacken a scatter plot


def abilities_figure(theta: pd.Series, se: pd.Series, exposure: pd.Series | None = None) -> Figure:
    """The estimates, their SEs and, if given, each item's exposure rate."""
    with styled():
        figure, axes = panels(1, 2 if exposure is None else 3, 2.4)
        axes[0].hist(theta.dropna(), 32, color=BLUE, edgecolor="white", linewidth=0.3)
        axes[0].set(xlabel="Estimated ability", ylabel="Examinees")
        step = len(theta) // _MOST_POINTS + 1
        axes[1].plot(theta[::step], se[::step], ".", color=BLUE, ms=2, alpha=0.4)
        # An estimate at a bound can have an SE in the tens, which would flatten the rest.
        axes[1].set(
            xlabel="Estimated ability", ylabel="Standard error", ylim=(0, min(1.05 * se.max(), 4 * se.median()))
        )
        if exposure is not None:
            axes[2].plot(np.arange(1, len(exposure) + 1), np.sort(exposure)[::-1], color=BLUE)
            axes[2].set(xlabel="Items, from most to least used", ylabel="Exposure rate", ylim=(0, None))
    return figure


def _name_points(ax: Axes, rows: pd.DataFrame) -> None:
    """The names stand side by side along the lower edge, each with a line to its point, since points crowd."""
    for place, row in enumerate(rows.itertuples()):
        from_edge = (1 + (place if row.estimate < 0 else len(rows) - 1 - place)) / (_MOST_NAMED + 2)
        ax.annotate(
            row.item,
            (row.estimate, row.se),
            (from_edge if row.estimate < 0 else 1 - from_edge, 0.02),
            textcoords="axes fraction",
            rotation=90,
            ha="center",
            fontsize=6,
            arrowprops={"arrowstyle": "-", "color": "0.8", "lw": 0.4, "relpos": (0.5, 1)},
        )


def effects_figure(table: pd.DataFrame, threshold: float) -> Figure:
    """A panel for each focal group of one method's results: every tested item's effect against its SE."""
    by_focal = table.groupby("focal", sort=False)
    with styled():
        figure, axes = panels(len(by_focal), 1, 3 * len(by_focal), sharex=True)
        for ax, (focal, rows) in zip(axes, by_focal, strict=True):
            flagged, others = rows[rows["flagged"]], rows[~rows["flagged"]]
            ax.axvspan(-threshold, threshold, color="0.94", lw=0)
            ax.plot(others["estimate"], others["se"], "o", mfc="none", color=GREY, mew=0.6)
            ax.plot(flagged["estimate"], flagged["se"], "o", color=VERMILION)
            _name_points(ax, flagged.nlargest(_MOST_NAMED, "effect").sort_values("estimate"))
            ax.set(title=f"{focal} against {rows['reference'].iloc[0]}", ylabel="Standard error")
            ax.set(xlabel=f"Effect in logits; positive favours {focal}")
            ax.set_ylim(1.1 * max(min(rows["se"].fillna(1).max(), 1.0), rows["se"].median()), 0)
    return figure


def examinees_page(title: str, read: list[str], findings: Iterable[str], people: pd.DataFrame, figure: Figure) -> str:
    """A report with a summary of each number in `people`, and the figure of their abilities."""
    numbers = people.drop(columns="examinee").select_dtypes("number")
    summary = numbers.agg(["mean", "std", "min", "median", "max"]).T.rename(columns={"std": "sd"})
    table = Table("examinee_summary", summary.reset_index(names="measure"))
    with styled():
        return parts_page(title, [publish(None, title, "", findings, [table], [("abilities", figure)])], {}, read=read)
