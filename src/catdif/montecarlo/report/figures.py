"""Figure 6, and the figures of the Monte Carlo study that the paper lacks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from catdif.cat.settings import Misfit
from catdif.data.pool import Pool
from catdif.montecarlo.keys import CONDITION_DEFAULTS
from catdif.montecarlo.report.results import Design, Results, label, level_text
from catdif.montecarlo.report.tables import CONVERGENCE, UNCONDITIONAL
from catdif.montecarlo.summaries import LARGE, SIZE_BANDS
from catdif.report.style import BLUE, GREY, ORANGE, SKY, VERMILION, legend_above, panels, series
from catdif.settings.declaring import Values

FEW_FALSE_FLAGS = 0.005  # one clean item in 200
_PHRASES = {
    "length": "{} items",
    "examinees": "{} examinees",
    "n_groups": "{} groups",
    "max_exposure": "exposure {}",
    "selection": "{}",
}
# Of such settings a label says nothing while they are at their defaults, which mean "none".
_EFFECTS = {"impact", "skew", "focal_share", "n_groups", "start_correlation", "pretest_share", "pool_known"}
_EFFECTS |= Misfit.declared().keys() - {"drift_size"}
_SIDE_BY_SIDE = 6  # methods at most, for a map's two grids to fit beside each other and the labels


def _phrase(name: str, settings: Values, varying: list[str]) -> str:
    level = settings[name]
    if name == "dif_share":
        return f"{level:.0%} DIF in {settings['dif_parameter']}" if level else "no DIF"
    if name == "dif_parameter":
        return "" if "dif_share" in varying else f"DIF in {level}"
    if level is None or (name in _EFFECTS and level == CONDITION_DEFAULTS[name]):
        return ""
    if name == "estimator":
        return level.upper()
    if name == "pool_known":
        return "no pool"
    text = f"{level:,}" if type(level) is int else level_text(level).rsplit("/", 1)[-1][:24]
    return _PHRASES.get(name, name.replace("_", " ") + " {}").format(text)


def condition_labels(study: Design) -> dict[str, str]:
    """Only what varies, and for effects such as impact only where they are present. A bundle gives its level's name."""
    levels = {key: {**settings, **study.bundle_levels(key)} for key, settings in study.conditions.items()}
    varying = [name for name in study.factors if len({str(settings[name]) for settings in levels.values()}) > 1]

    def phrases(key: str) -> Iterator[str]:
        for name in varying:
            yield levels[key][name] if name in study.bundle_levels(key) else _phrase(name, levels[key], varying)

    return {key: ", ".join(filter(None, phrases(key))) or "default" for key in levels}


def pool_parameters(pool: Pool) -> Figure:
    """Histograms of a, b and c, by model."""
    table = pool.scored.table
    figure, axes = panels(1, 3, 2.4)
    for ax, column, name in zip(axes, "abc", ["Discrimination a", "Difficulty b", "Guessing c"], strict=True):
        rows = table[table["model"].isin(["3PL", "4PL"])] if column == "c" else table
        if rows.empty:
            ax.axis("off")
            continue
        models = {
            model: (index, rows[column][rows["model"] == model])
            for index, model in enumerate(sorted(set(table["model"])))
        }
        colours = [series(index)["color"] for index, _ in models.values()]
        ax.hist(
            [values for _, values in models.values()],
            16,
            stacked=True,
            color=colours,
            label=list(models),
            edgecolor="white",
            linewidth=0.3,
        )
        ax.set(xlabel=name)
    axes[0].set(ylabel=f"Items, of {len(table):,}")
    legend_above(figure, axes[0])
    return figure


def error_rates(results: Results) -> Figure:
    """Type I error and power by condition and method, with 95% Monte Carlo intervals."""
    labels, methods = condition_labels(results.study), results.study.methods
    row_height = max(0.19, 0.035 * len(methods))
    figure, axes = panels(1, 2, 1.3 + row_height * len(labels), sharey=True)
    row_of = {name: row for row, name in enumerate(labels)}
    for ax, outcome, title in zip(axes, ["type1", "power"], ["Type I error", "Power"], strict=True):
        table = results.table(outcome, ["method", "mean", "mcse"])
        for index, method in enumerate(methods):
            rows = table[table["method"] == method]
            height = rows["condition"].map(row_of) + 0.75 * ((index + 0.5) / len(methods) - 0.5)
            ax.errorbar(
                rows["mean"],
                height,
                xerr=1.96 * rows["mcse"].fillna(0),
                ls="",
                ms=2.6,
                lw=0.7,
                label=label(method),
                **series(index),
            )
        for row in range(0, len(labels), 2):
            ax.axhspan(row - 0.5, row + 0.5, color="0.95", lw=0, zorder=0)
        ax.axvline(results.study.alpha, color=GREY, ls="--", lw=0.8)
        ax.set(xlabel=title, xlim=(0, 1 if outcome == "power" else None))
    axes[0].set_yticks(range(len(labels)), labels.values(), fontsize=7)
    axes[0].set_ylim(len(labels) - 0.5, -0.5)
    legend_above(figure, axes[0])
    return figure


class _Shading(NamedTuple):
    """One grid of a map."""

    column: str  # of unconditional.csv
    title: str
    colours: list[str]
    scale: Normalize


def _draw_grid(ax: Axes, grid: pd.DataFrame, shading: _Shading, labels: dict[str, str]) -> None:
    colours = LinearSegmentedColormap.from_list("", shading.colours)
    ax.pcolormesh(grid, cmap=colours, norm=shading.scale, edgecolors="0.9", lw=0.3)
    for (row, column), rate in np.ndenumerate(100 * grid.to_numpy()):
        text = "" if np.isnan(rate) else f"{rate:.1f}" if rate < 9.95 else f"{rate:.0f}"
        ax.text(column + 0.5, row + 0.55, text, ha="center", va="center", fontsize=6.5, in_layout=False)
    methods = [label(name) for name in grid.columns]
    ax.set_xticks(np.arange(len(methods)) + 0.5, methods, rotation=35, ha="right", rotation_mode="anchor", fontsize=7)
    ax.set_yticks(np.arange(len(grid)) + 0.5, [labels[name] for name in grid.index], fontsize=7)
    ax.set_ylim(len(grid), 0)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def _map(results: Results, clean: _Shading, biased: _Shading) -> Figure:
    """Rates among items with many responses, as two shaded grids of conditions by methods."""
    labels, methods = condition_labels(results.study), results.study.methods
    table = results.table("unconditional", UNCONDITIONAL)
    table = table[table["min_responses"] == LARGE]
    grids = [
        table.pivot(index="condition", columns="method", values=shading.column).loc[list(labels), methods]
        for shading in (clean, biased)
    ]
    is_side_by_side = len(methods) <= _SIDE_BY_SIDE
    if is_side_by_side:
        figure, axes = panels(1, 2, 1.4 + 0.15 * len(labels), sharey=True)
    else:
        grids = [grid.dropna(how="all") for grid in grids]
        heights = [max(len(grid), 1) for grid in grids]
        figure, axes = panels(2, 1, 1.9 + 0.17 * sum(heights), height_ratios=heights)
    for ax, grid, shading in zip(axes, grids, (clean, biased), strict=True):
        ax.set_title(shading.title.replace(" (", "\n(") if is_side_by_side else shading.title)
        if grid.empty:
            ax.axis("off")
        else:
            _draw_grid(ax, grid, shading, labels)
    return figure


def _power_shading(column: str) -> _Shading:
    return _Shading(column, "Biased items flagged, %", ["white", SKY, BLUE], Normalize(0, 1.15))


def method_map(results: Results) -> Figure:
    """How often the unadjusted p is below alpha."""
    alpha = results.study.alpha
    title = f"Clean items flagged, % (nominal {100 * alpha:g}; shaded above {130 * alpha:g})"
    clean = _Shading("type1", title, ["white", ORANGE, VERMILION], Normalize(1.3 * alpha, 6 * alpha))
    return _map(results, clean, _power_shading("power"))


def flag_map(results: Results) -> Figure:
    """How often `screen`'s rule flags an item."""
    title = f"Clean items flagged, % (screen's rule; shaded above {100 * FEW_FALSE_FLAGS:g})"
    clean = _Shading("screen_type1", title, ["white", ORANGE, VERMILION], Normalize(FEW_FALSE_FLAGS, 0.1))
    return _map(results, clean, _power_shading("screen_power"))


def fit_quality(results: Results) -> Figure:
    """The shares of usable and of singular fits, by the item's number of responses."""
    table = results.table("convergence", CONVERGENCE)
    figure, axes = panels(1, 2, 2.9, sharey=True)
    for ax, fact in zip(axes, ["usable", "singular"], strict=True):
        sums = (
            table.assign(hits=table[fact] * table["n_fits"])
            .groupby(["method", "responses_per_item"])[["hits", "n_fits"]]
            .sum()
            .astype(float)
        )
        for index, method in enumerate(results.study.methods):
            own = sums.loc[method].loc[list(SIZE_BANDS)]
            if fact == "usable" or own["hits"].any():
                ax.plot(list(SIZE_BANDS), own["hits"] / own["n_fits"], label=label(method), **series(index))
        ax.set(title=f"{fact.capitalize()} fits", xlabel="Responses to the item", ylim=(0, 1.03))
        ax.tick_params(axis="x", labelsize=7)
    axes[0].set(ylabel="Share of fits")
    legend_above(figure, axes[0])
    return figure


def exposure(results: Results) -> Figure:
    """The items' exposure rates, by test length and limit."""
    table = results.table("exposure", ["share_of_pool", "exposure"], factors=["length", "max_exposure"])
    figure, [ax] = panels(1, 1, 3)
    for index, ((length, limit), rows) in enumerate(table.groupby(["length", "max_exposure"])):
        curve = rows.groupby("share_of_pool")["exposure"].mean()
        ax.plot(
            100 * curve.index, curve, label=f"{length} items, limit {limit:g}", markevery=(index, 6), **series(index)
        )
    ax.set(xlabel="Items, from most to least used (% of the pool)", ylabel="Exposure rate", xlim=(0, 100))
    ax.legend()
    return figure


def content_shares(results: Results) -> Figure:
    """The achieved content shares against the blueprint's bounds."""
    table: pd.DataFrame = results.table("content", ["constraint", "share", "lower", "upper"], factors=["length"])
    names = list(table["constraint"].unique())
    figure, [ax] = panels(1, 1, 1.2 + 0.28 * len(names))
    if not names:
        ax.text(0.5, 0.5, "This study has no content blueprint.", ha="center")
        ax.axis("off")
        return figure
    table["row"] = table["constraint"].map(names.index)
    bounds = table.drop_duplicates(["constraint", "lower", "upper"])
    ax.barh(
        bounds["row"],
        bounds["upper"] - bounds["lower"],
        left=bounds["lower"],
        height=0.7,
        color="0.88",
        label="Blueprint",
    )
    lengths = table.groupby("length")
    for index, (length, rows) in enumerate(lengths):
        ax.plot(
            rows["share"],
            rows["row"] + 0.5 * ((index + 0.5) / len(lengths) - 0.5),
            ls="",
            label=f"{length} items",
            **series(index),
        )
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="Share of the items given", xlim=(0, None))
    ax.invert_yaxis()
    legend_above(figure, ax)
    return figure


def study_figures(results: Results, pool: Pool) -> Iterator[tuple[str, Figure]]:
    """Every figure, with the name of its files."""
    yield "figure6", pool_parameters(pool)
    for draw in (error_rates, method_map, flag_map, fit_quality, exposure, content_shares):
        yield draw.__name__, draw(results)
