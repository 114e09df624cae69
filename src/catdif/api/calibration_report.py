"""The figures and the page of a calibration."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from catdif.api.calibration_findings import LARGE_RMSD, misfitting
from catdif.calibration.fitting import PoolFit
from catdif.data.pool import step_columns
from catdif.irt.calibration.item_fit import mean_scores
from catdif.irt.calibration.statuses import WITH_PARAMETERS
from catdif.report.html import parts_page
from catdif.report.parts import Table, publish
from catdif.report.style import BLUE, GREY, VERMILION, panels, styled

_Z_95 = 1.96
_MOST_CURVES, _CURVES_ACROSS = 8, 4
_FEWEST_AT_NODE = 5  # expected responses, for an observed mean score to be drawn


def _draw_parameters(ax: Axes, rows: pd.DataFrame) -> None:
    """Slopes by difficulty. Rasch items all have one slope, so they show their standard errors instead."""
    is_fixed = ~rows["status"].isin(WITH_PARAMETERS)
    fixed, new = rows[is_fixed], rows[~is_fixed]
    if len(new) and new["se_a"].isna().all():
        ax.plot(new["location"], new.filter(regex=r"^se_b").mean(axis=1), "o", color=BLUE)
        ax.set(ylabel="Standard error of b, or its mean over the steps")
        return
    ax.plot(fixed["location"], fixed["a"], "s", mfc="none", color=GREY, mew=0.6)
    errors = {"xerr": _Z_95 * new["se_b"].fillna(0), "yerr": _Z_95 * new["se_a"].fillna(0)}
    ax.errorbar(new["location"], new["a"], **errors, fmt="o", color=BLUE, elinewidth=0.4)
    ax.set(ylabel="Slope a")


def parameters_figure(table: pd.DataFrame) -> Figure:
    """The parameters and the misfit of each item that has parameters, by difficulty."""
    rows = table.assign(location=table[["b", *step_columns(table.columns)]].mean(axis=1)).dropna(subset="a")
    misfits, others = rows[misfitting(rows)], rows[~misfitting(rows)]
    with styled():
        figure, (parameters, fits) = panels(1, 2, 2.8)
        _draw_parameters(parameters, rows)
        fits.axhline(LARGE_RMSD, color="0.8", lw=0.6)
        fits.plot(others["location"], others["fit_rmsd"], "o", mfc="none", color=GREY, mew=0.6)
        fits.plot(misfits["location"], misfits["fit_rmsd"], "o", color=VERMILION)
        fits.set(ylabel="Misfit (RMSD)")
        parameters.set_xlim(fits.get_xlim())  # a weak item's interval would squeeze the rest
        for ax in (parameters, fits):
            ax.set(xlabel="Difficulty b, or the mean of the steps", ylim=(0, None))
    return figure


def _curves_figure(fit: PoolFit, items: np.ndarray) -> Figure:
    """Each item's fitted and observed mean score by ability."""
    point = fit.estimates.point
    n_rows = -(-len(items) // _CURVES_ACROSS)
    figure, axes = panels(n_rows, _CURVES_ACROSS, 0.3 + 1.7 * n_rows)
    for ax, item in zip(axes, items, strict=False):
        top = fit.top_score[item]
        counts = point.counts[None, item, : top + 1]
        observed, fitted = mean_scores(np.exp(point.log_probability[None, item, : top + 1]), counts)
        shown = counts[0].sum(axis=0) >= _FEWEST_AT_NODE
        abilities = fit.estimates.centre + point.nodes[shown]
        ax.plot(abilities, fitted[0, shown], color=BLUE)
        ax.plot(abilities, observed[0, shown], "o", color=VERMILION, ms=2)
        ax.set(title=str(fit.pool.names[item]), xlabel="Ability", ylim=(0, top))
    for ax in axes[::_CURVES_ACROSS]:
        ax.set_ylabel("Mean score")
    for ax in axes[len(items) :]:
        ax.set_visible(False)
    return figure


def calibration_page(read: list[str], findings: list[str], table: pd.DataFrame, fit: PoolFit) -> str:
    """The report: what was found, the parameters, and the curves of the items that fit worst."""
    worst = table[misfitting(table)].nlargest(_MOST_CURVES, "fit_rmsd").index.to_numpy()
    with styled():
        figures = [("calibrated_parameters", parameters_figure(table))]
        if len(worst):
            figures.append(("misfitting_items", _curves_figure(fit, worst)))
        shown = table.loc[:, :"fit_rmsd"].dropna(axis=1, how="all")
        part = publish(None, "Calibration", "", findings, [Table("calibrated_items", shown, folded=True)], figures)
        return parts_page("Item calibration", [part], {}, read=read)
