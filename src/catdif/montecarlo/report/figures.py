"""Figure 6, and the figures of the Monte Carlo study that the paper lacks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from catdif.data.pool import Pool
from catdif.montecarlo.report.results import Results, label
from catdif.montecarlo.report.tables import CONVERGENCE, UNCONDITIONAL
from catdif.montecarlo.summaries import LARGE, SIZE_BANDS
from catdif.report.style import BLUE, GREY, ORANGE, SKY, VERMILION, legend_above, panels, series

_PHRASES = {"length": "{} items", "max_exposure": "exposure {}", "focal_share": "focal share {}"}


def _condition_labels(results: Results) -> dict[str, str]:
    """Only what varies, and for effects such as impact only where they are present."""
    conditions = results.study.conditions
    varying = [
        name for name in results.study.factors if len({str(settings[name]) for settings in conditions.values()}) > 1
    ]

    def phrase(name: str, settings: Any) -> str:
        level = settings[name]
        if name == "dif_share":
            return f"{level:.0%} DIF in {settings['dif_parameter']}" if level else "no DIF"
        if name == "dif_parameter":
            return "" if "dif_share" in varying else f"DIF in {level}"
        if name == "estimator":
            return level.upper()
        if (name in ("impact", "drift", "skew") and not level) or (name == "focal_share" and level == 0.5):
            return ""
        text = f"{level:g}" if isinstance(level, float) else str(level).rsplit("/", 1)[-1][:24]
        return _PHRASES.get(name, name.replace("_", " ") + " {}").format(text)

    return {
        key: ", ".join(filter(None, (phrase(name, settings) for name in varying))) or key
        for key, settings in conditions.items()
    }


def pool_parameters(pool: Pool) -> Figure:
    """Histograms of a, b and c, by model."""
    table = pool.table
    figure, axes = panels(1, 3, 2.4)
    for ax, column, name in zip(axes, "abc", ["Discrimination a", "Difficulty b", "Guessing c"], strict=True):
        rows = table[table["model"] == "3PL"] if column == "c" else table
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
    labels, methods = _condition_labels(results), results.study.methods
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


def method_map(results: Results) -> Figure:
    """The same rates among items with many responses, as shaded grids."""
    labels, methods, alpha = _condition_labels(results), results.study.methods, results.study.alpha
    table = results.table("unconditional", UNCONDITIONAL)
    table = table[table["min_responses"] == LARGE]
    grids = {
        name: table.pivot(index="condition", columns="method", values=name).loc[list(labels), methods]
        for name in ("type1", "power")
    }
    grids = {name: grid.dropna(how="all") for name, grid in grids.items()}
    heights = [max(len(grid), 1) for grid in grids.values()]
    figure, axes = panels(2, 1, 1.9 + 0.17 * sum(heights), height_ratios=heights)
    looks = [
        (
            f"Clean items flagged, % (nominal {100 * alpha:g}; shaded above {130 * alpha:g})",
            ["white", ORANGE, VERMILION],
            Normalize(1.3 * alpha, 6 * alpha),
        ),
        ("Biased items flagged, %", ["white", SKY, BLUE], Normalize(0, 1.15)),
    ]
    for ax, grid, (title, colours, scale) in zip(axes, grids.values(), looks, strict=True):
        ax.set_title(title)
        if grid.empty:
            ax.axis("off")
            continue
        ax.pcolormesh(grid, cmap=LinearSegmentedColormap.from_list("", colours), norm=scale, edgecolors="0.9", lw=0.3)
        for (row, column), rate in np.ndenumerate(100 * grid.to_numpy()):
            text = "" if np.isnan(rate) else f"{rate:.1f}" if rate < 9.95 else f"{rate:.0f}"
            ax.text(column + 0.5, row + 0.55, text, ha="center", va="center", fontsize=6.5, in_layout=False)
        ax.set_xticks(
            np.arange(len(methods)) + 0.5,
            [label(name) for name in methods],
            rotation=35,
            ha="right",
            rotation_mode="anchor",
            fontsize=7,
        )
        ax.set_yticks(np.arange(len(grid)) + 0.5, [labels[name] for name in grid.index], fontsize=7)
        ax.invert_yaxis()
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    return figure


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
    for draw in (error_rates, method_map, fit_quality, exposure, content_shares):
        yield draw.__name__, draw(results)
