"""Figures 1 to 5 of the second paper."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from catdif.report.style import BLUE, GREY, legend_above, panels, series

_MEASURES = {"bias": "Bias", "rmse": "RMSE", "correlation": "Correlation", "length": "Mean test length"}
_FEWEST_IN_BAND = 10


def _difficulties(items: pd.DataFrame) -> Figure:
    figure, axes = panels(1, 3, 2.3, sharex=True, sharey=True)
    edges = np.arange(np.floor(items["b"].min()), items["b"].max() + 1, 0.5)
    sets = {
        "A. All items": items,
        "B. DIF-free items": items[~items["flagged"]],
        "C. Flagged items": items[items["flagged"]],
    }
    for ax, (title, rows) in zip(axes, sets.items(), strict=True):
        ax.hist(rows["b"], edges, color=BLUE, edgecolor="white", linewidth=0.3)
        ax.set(title=f"{title} ({len(rows)})", xlabel="Difficulty b")
    axes[0].set(ylabel="Items")
    return figure


def _by_band(bands: pd.DataFrame, measure: str, titles: dict[str, str]) -> Figure:
    figure, axes = panels(1, 3, 2.8, sharey=True)
    names = list(bands["band"].unique())
    for ax, (group, title) in zip(axes, titles.items(), strict=True):
        own = bands[(bands["group"] == group) & (bands["n"] >= _FEWEST_IN_BAND)]
        for index, (condition, rows) in enumerate(own.groupby("condition", sort=False)):
            ax.plot(
                rows["band"].map(names.index),
                rows[measure],
                ls=["-", "--"][index],
                label=f"CAT on {condition}" + " items" * index,
                **series(index),
            )
        if measure == "bias":
            ax.axhline(0, color=GREY, lw=0.6)
        ax.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor", fontsize=7)
        ax.set(title=title[:34], xlabel="Reference ability")
    axes[0].set(ylabel=_MEASURES[measure])
    legend_above(figure, axes[0])
    return figure


def posthoc_figures(
    items: pd.DataFrame, bands: pd.DataFrame, reference: str, focal: str
) -> Iterator[tuple[str, Figure]]:
    """Each figure with the name of its files. `bands` is Table 4."""
    titles = {"everyone": "Everyone", "reference": f"Reference: {reference}", "focal": f"Focal: {focal}"}
    yield "posthoc_figure1", _difficulties(items)
    for number, measure in enumerate(_MEASURES, start=2):
        yield f"posthoc_figure{number}", _by_band(bands, measure, titles)
