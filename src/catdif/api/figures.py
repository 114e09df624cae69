"""The figures and pages of results that have no report of their own elsewhere."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from catdif.report.html import parts_page
from catdif.report.parts import Table, publish
from catdif.report.style import BLUE, panels, styled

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


def examinees_page(title: str, read: list[str], findings: Iterable[str], people: pd.DataFrame, figure: Figure) -> str:
    """A report with a summary of each number in `people`, and the figure of their abilities."""
    numbers = people.drop(columns="examinee").select_dtypes("number")
    summary = numbers.agg(["mean", "std", "min", "median", "max"]).T.rename(columns={"std": "sd"})
    table = Table("examinee_summary", summary.reset_index(names="measure"))
    with styled():
        return parts_page(title, [publish(None, title, "", findings, [table], [("abilities", figure)])], {}, read=read)
