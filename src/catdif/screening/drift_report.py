"""The drift page, its figure and the terminal summary."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from catdif.dif.result import OK
from catdif.errors import counted, listed
from catdif.report.html import parts_page
from catdif.report.parts import Table, publish
from catdif.screening.drift import DriftAnalysis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LISTED_IN_TERMINAL = 10
_SHOWN = ["item", "n", "b", "estimate", "lower", "upper", "p_adjusted", "slope_ratio"]


def largest_first(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of the drift table by the size of their displacement."""
    return rows.sort_values("estimate", key=abs, ascending=False, kind="stable")


def _headlines(analysis: DriftAnalysis) -> Iterator[str]:
    table = analysis.table
    flagged, untested = table[table["flagged"]], table["status"][table["status"] != OK]
    n_harder = (flagged["estimate"] > 0).sum()
    yield (
        f"{len(flagged)} of {counted(len(table) - len(untested), 'tested item')} flagged: {len(flagged) - n_harder} "
        f"easier than the pool says, and {n_harder} harder."
    )
    if len(untested):
        yield f"Not tested: {listed(f'{reason} ({count})' for reason, count in untested.value_counts().items())}."
    if analysis.ability is not None:
        yield "On the pool's scale, ability has a mean of {:z.2f} and an SD of {:.2f}.".format(*analysis.ability)


def findings(analysis: DriftAnalysis) -> Iterator[str]:
    """The result in a few lines, for a terminal or a notebook."""
    yield from (f"Note: {note}" for note in analysis.notes)
    yield from _headlines(analysis)
    flagged = largest_first(analysis.table[analysis.table["flagged"]])
    for row in flagged.head(_LISTED_IN_TERMINAL).itertuples():
        direction = "harder" if row.estimate > 0 else "easier"
        yield f"  {row.item}  {row.estimate:+.2f} logits ({row.lower:+.2f} to {row.upper:+.2f}), {direction}"
    if len(flagged) > _LISTED_IN_TERMINAL:
        yield f"  ... and {len(flagged) - _LISTED_IN_TERMINAL} more"


def drift_figure(analysis: DriftAnalysis) -> "Figure":
    """Each tested item's displacement against its difficulty in the pool, and against its number of responses."""
    from matplotlib.ticker import NullFormatter, ScalarFormatter

    from catdif.report.style import GREY, VERMILION, panels, styled  # Matplotlib is slow to import

    tested, threshold = analysis.table[analysis.table["status"] == OK], analysis.settings.min_effect
    flagged, others = tested[tested["flagged"]], tested[~tested["flagged"]]
    with styled():
        figure, axes = panels(1, 2, 3.2, sharey=True)
        for ax, across in zip(axes, ("b", "n"), strict=True):
            ax.axhspan(-threshold, threshold, color="0.94", lw=0)
            ax.plot(others[across], others["estimate"], "o", mfc="none", color=GREY, mew=0.6)
            ax.vlines(flagged[across], flagged["lower"], flagged["upper"], color=VERMILION, lw=0.6)
            ax.plot(flagged[across], flagged["estimate"], "o", color=VERMILION)
        axes[0].set(xlabel="Difficulty in the pool", ylabel="Displacement in logits; positive is harder")
        axes[1].set(xlabel="Responses", xscale="log" if len(tested) else "linear")
        axes[1].xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    return figure


def _for_reading(rows: pd.DataFrame) -> pd.DataFrame:
    p_adjusted = rows["p_adjusted"].map(lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}")
    titles = {"n": "responses", "b": "b in the pool", "estimate": "displacement", "p_adjusted": "adjusted p"}
    return largest_first(rows.assign(p_adjusted=p_adjusted))[_SHOWN].rename(columns=titles)


def drift_page(analysis: DriftAnalysis, read: list[str]) -> str:
    """The report as one HTML file. `read` has a line for each input."""
    from catdif.report.style import styled

    table, settings = analysis.table, analysis.settings
    tables = [
        Table("drift_flagged", _for_reading(table[table["flagged"]])),
        Table("drift_tested", _for_reading(table[table["status"] == OK]), folded=True),
        Table("drift_untested", table.loc[table["status"] != OK, ["item", "n", "status"]], folded=True),
    ]
    provenance = {
        "Flag rule": f"Benjamini-Hochberg adjusted p below {settings.alpha:g}, and a displacement of at least "
        f"{settings.min_effect:g} logits",
        "Anchors": ", ".join(settings.anchors) or "none named",
        "Ability regressed on": ", ".join(analysis.predictors) or "nothing",
    }
    with styled():
        part = publish(None, "Items", "", _headlines(analysis), tables, [("drift", drift_figure(analysis))])
    return parts_page("Drift from the pool", [part], provenance, analysis.notes, read)
