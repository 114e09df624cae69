"""The figures of a review."""

from collections.abc import Collection

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from catdif.report.style import GREY, VERMILION, fixed_panel, image, panels, series, styled
from catdif.screening.item_review import GroupCurve

_MOST_NAMED = 40  # flagged items, whose names then fill the width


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
    """A panel for each comparison in one method's results: every tested item's effect against its SE."""
    by_focal = table.groupby(["variable", "focal"], sort=False)
    with styled():
        figure, axes = panels(len(by_focal), 1, 3 * len(by_focal), sharex=True)
        for ax, ((_, focal), rows) in zip(axes, by_focal, strict=True):
            flagged, others = rows[rows["flagged"]], rows[~rows["flagged"]]
            ax.axvspan(-threshold, threshold, color="0.94", lw=0)
            ax.plot(others["estimate"], others["se"], "o", mfc="none", color=GREY, mew=0.6)
            ax.plot(flagged["estimate"], flagged["se"], "o", color=VERMILION)
            _name_points(ax, flagged.nlargest(_MOST_NAMED, "effect").sort_values("estimate"))
            ax.set(title=f"{focal} against {rows['reference'].iloc[0]}", ylabel="Standard error")
            ax.set(xlabel=f"Effect in logits; positive favours {focal}")
            ax.set_ylim(1.1 * max(min(rows["se"].fillna(1).max(), 1.0), rows["se"].median()), 0)
    return figure


class CurvePlot:
    """A small plot of one item's curves. It is drawn again for each item, since a new figure takes far longer."""

    def __init__(self, theta_range: tuple[float, float]) -> None:
        with styled():
            self.figure, self._ax = fixed_panel(2.9, 2.1)
            self._ax.set(xlim=theta_range, ylim=(-2, 102), xlabel="Ability", ylabel="Mean score, % of full marks")
            self._ax.set_xticks(self._ax.get_xticks()[1:-1])
            self._ax.set_yticks([0, 50, 100])

    def draw(self, curves: dict[int, GroupCurve], stressed: Collection[int]) -> bytes:
        """The groups' curves as SVG. Those `stressed` are bold, and have their observed scores too."""
        for line in list(self._ax.lines):
            line.remove()
        with styled({"svg.fonttype": "none", "svg.hashsalt": "catdif"}):
            for group, (fitted, observed) in curves.items():
                look, is_stressed = series(group), group in stressed
                weight = {"lw": 1.4, "zorder": 3} if is_stressed else {"lw": 0.7, "alpha": 0.6}
                self._ax.plot(*fitted.T, color=look["color"], **weight)
                # The others have one mark, to tell groups of one colour apart.
                marks = observed if is_stressed else fitted[-1:]
                self._ax.plot(*marks.T, ls="none", ms=4 if is_stressed else 2.5, **look, **weight)
            return image(self.figure, "svg")
