"""Figures 1 to 5 of the first paper, drawn from the example's log."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.special import expit

from catdif.dif.cleaning import interval_of
from catdif.dif.logistic.models import Model
from catdif.dif.logistic.regression import Rows, fit_rows
from catdif.dif.result import OK
from catdif.dif.settings import Fitting
from catdif.papers.example.analysis import Shown
from catdif.report.style import BLUE, GREY, VERMILION, WIDTH, legend_above, panels, series

_RIGHT, _WRONG = "#cfe6f5", "#fbe0cc"
_GROUPS = {"R": "Reference", "F": "Focal"}


def _diagram(tests: list[pd.DataFrame], slots: list[int], marked: str | None) -> Figure:
    """A row an examinee: each slot's item and response, and the estimate that chose it."""
    figure, [ax] = panels(1, 1, 0.8 + 0.52 * len(tests))
    for row, test in enumerate(tests):
        ax.text(-0.75, row, f"Examinee\n{test['examinee'].iloc[0]}", ha="center", va="center", fontsize=7)
        for column, slot in enumerate(slots):
            step = test.iloc[slot - 1]
            is_dim = marked is not None and step["item"] != marked
            box = {
                "boxstyle": "round,pad=0.3",
                "fc": "white" if is_dim else _RIGHT if step["response"] else _WRONG,
                "ec": "0.8" if is_dim else "0.2",
                "lw": 0.6,
            }
            text = f"θ = {step['theta_before']:.2f}\n{step['item'][:10]}\nx = {step['response']}"
            ax.text(
                column, row, text, ha="center", va="center", fontsize=6.3, bbox=box, color="0.5" if is_dim else "black"
            )
            is_followed = slot + 1 in slots or slot == len(test)
            ax.text(column + 0.5, row, "→" if is_followed else "⋯", ha="center", va="center", color=GREY)
        ax.text(len(slots), row, f"{test['theta_final'].iloc[0]:.2f}", ha="center", va="center")
    for column, heading in enumerate([*(f"Slot {slot}" for slot in slots), "Final θ"]):
        ax.text(column, -0.65, heading, ha="center", va="center", weight="bold")
    ax.set(xlim=(-1.1, len(slots) + 0.4), ylim=(len(tests) - 0.5, -0.85))
    ax.axis("off")
    keys = [
        Patch(fc=colour, ec="0.2", lw=0.6, label=name) for colour, name in [(_RIGHT, "Points earned"), (_WRONG, "None")]
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=2)
    return figure


def responses_and_estimates(log: pd.DataFrame) -> Figure:
    tests = [log[log["examinee"] == who] for who in log["examinee"].unique()[-5:]]
    shortest = min(map(len, tests))
    return _diagram(tests, sorted({*range(1, min(shortest, 5) + 1), shortest}), None)


def one_item_in_many_slots(log: pd.DataFrame, item: str) -> Figure:
    """Examinees who met the item in different slots, within the seven slots where its estimates range furthest."""
    met = log[(log["item"] == item) & (log["position"] > 1)]
    lengths = log.groupby("examinee", observed=True).size()
    width = min(7, lengths.max())
    starts = range(1, lengths.max() - width + 2)
    start = max(starts, key=lambda first: met["position"][met["position"].between(first, first + width - 1)].nunique())
    slots = list(range(start, start + width))
    met = met[met["position"].isin(slots) & (lengths[met["examinee"]].to_numpy() >= slots[-1])]
    chosen = met.drop_duplicates("position").sort_values("theta_before")["examinee"]
    return _diagram([log[log["examinee"] == who] for who in chosen], slots, item)


def icc_histogram(items: pd.DataFrame) -> Figure:
    icc = items["icc"].dropna()
    figure, [ax] = panels(1, 1, 2.6)
    width = 0.1 if icc.max() > 0.5 else 0.02
    ax.hist(icc, np.arange(0, icc.max() + 1.5 * width, width), color=BLUE, edgecolor="white")
    ax.axvline(icc.mean(), color=VERMILION, ls="--", label=f"Mean {icc.mean():.3f}")
    ax.set(xlabel="Intraclass correlation", ylabel=f"Items, of {len(icc)}")
    ax.legend()
    return figure


def examinees_per_interval(log: pd.DataFrame, four: list[str], n_intervals: int) -> Figure:
    figure, axes = panels(2, 2, 4, sharex=True, sharey=True)
    for ax, item in zip(axes, four, strict=False):
        counts = log["interval"][log["item"] == item].value_counts()
        ax.bar(counts.index, counts, width=0.9, color=BLUE)
        ax.set(title=f"{item}: {counts.sum():,} examinees in {len(counts)} intervals", xlim=(0, n_intervals + 1))
    for ax in axes[2:]:
        ax.set(xlabel="Provisional ability interval")
    for ax in axes[::2]:
        ax.set(ylabel="Examinees")
    return figure


def _curves(ax: Any, rows: pd.DataFrame, n_points: int) -> None:
    """For each group, the share right in bands of the final estimate, and a logistic curve through the responses."""
    model = Model(("theta_K",))
    for index, (group, name) in enumerate(_GROUPS.items()):
        own = rows[rows["group"] == group].sort_values("theta_final")
        if len(own) < 2 * n_points:
            continue
        theta, right = own["theta_final"].to_numpy(), own["response"].to_numpy(float)
        points = [[part.mean() for part in np.array_split(values, n_points)] for values in (theta, right)]
        ax.plot(*points, ls="", ms=2.5, label=name, **series(index))
        centre, sd = theta.mean(), theta.std() or 1.0
        fit = fit_rows(Rows(np.array([len(own)]), {"theta_K": (theta - centre) / sd}, right), model, Fitting())
        if fit.status[0] == OK:
            grid = np.linspace(theta[0], theta[-1], 40)
            logit = fit.estimate[0, 0] + fit.estimate[0, 1] * (grid - centre) / sd
            ax.plot(grid, expit(logit), color=series(index)["color"], ls=["-", "--"][index], lw=1)
    ax.set_ylim(-0.05, 1.05)


def characteristic_curves(log: pd.DataFrame, item: str) -> Figure:
    rows = log[log["item"] == item]
    figure = Figure(figsize=(WIDTH, 3.9), layout="constrained")
    [[left, right]] = figure.subfigures(1, 2, squeeze=False, width_ratios=[2, 3])
    overall = left.subplots()
    _curves(overall, rows, 10)
    overall.set(title=f"{item}, all intervals", xlabel="Final ability estimate", ylabel="Share answering correctly")
    axes = right.subplots(3, 4, sharex=True, sharey=True).ravel()
    for ax, interval in zip(axes, sorted(rows["interval"].value_counts().index[:12]), strict=False):
        _curves(ax, rows[rows["interval"] == interval], 3)
        ax.set_title(f"Interval {interval}", fontsize=7)
        ax.tick_params(labelsize=6.5)
    right.supxlabel("Final ability estimate", fontsize=8)
    legend_above(figure, overall)
    return figure


def example_figures(
    log: pd.DataFrame, items: pd.DataFrame, shown: Shown, n_intervals: int
) -> Iterator[tuple[str, Figure]]:
    """Figures 1 to 5, each with the name of its files."""
    later = log[log["position"] > 1]
    later = later.assign(interval=interval_of(later["theta_before"].to_numpy(), n_intervals) + 1)
    yield "figure1", responses_and_estimates(log)
    yield "figure2", one_item_in_many_slots(log, shown.curve_item)
    yield "figure3", icc_histogram(items)
    yield "figure4", examinees_per_interval(later, shown.four, n_intervals)
    yield "figure5", characteristic_curves(later, shown.curve_item)
