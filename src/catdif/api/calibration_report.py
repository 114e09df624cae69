"""The figures and the page of a calibration."""

import numpy as np
import pandas as pd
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


def parameters_figure(table: pd.DataFrame) -> Figure:
    """Slopes against difficulties, and misfit against the number of responses."""
    rows = table[table["a"].notna()]
    location = rows[["b", *step_columns(rows.columns)]].mean(axis=1)
    is_fixed, misfits = ~rows["status"].isin(WITH_PARAMETERS), misfitting(rows)
    with styled():
        figure, (parameters, fits) = panels(1, 2, 2.8)
        parameters.plot(location[is_fixed], rows["a"][is_fixed], "s", mfc="none", color=GREY, mew=0.6)
        errors = {"xerr": _Z_95 * rows["se_b"][~is_fixed].fillna(0), "yerr": _Z_95 * rows["se_a"][~is_fixed].fillna(0)}
        parameters.errorbar(location[~is_fixed], rows["a"][~is_fixed], **errors, fmt="o", color=BLUE, elinewidth=0.4)
        parameters.set(xlabel="Difficulty b, or the mean of the steps", ylabel="Slope a", ylim=(0, None))
        if location.nunique() > 1:  # a weak item's interval would squeeze the rest
            margin = (location.max() - location.min()) / 10
            parameters.set_xlim(location.min() - margin, location.max() + margin)
        fits.axhline(LARGE_RMSD, color="0.8", lw=0.6)
        fits.plot(rows["n"][~misfits], rows["fit_rmsd"][~misfits], "o", mfc="none", color=GREY, mew=0.6)
        fits.plot(rows["n"][misfits], rows["fit_rmsd"][misfits], "o", color=VERMILION)
        fits.set(xlabel="Responses", ylabel="Misfit (RMSD)", ylim=(0, None))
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
