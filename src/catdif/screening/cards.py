"""A card for each flagged item: what was found, the bank's own columns, and its curves."""

import base64
from typing import Any

import numpy as np

from catdif.dif.marginal.mml import joint_fit
from catdif.report.style import series_key
from catdif.screening.analysis import Comparison, Screening
from catdif.screening.figures import CurvePlot
from catdif.screening.item_review import item_curves

_SDS_SHOWN = 2.5  # on each side of every group's mean


def embedded(content: bytes, kind: str) -> str:
    """An image of a MIME subtype, as an address that holds it."""
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _plots(comparisons: list[Comparison], flags: list[np.ndarray]) -> dict[int, dict[str, Any]]:
    """By item, for one variable. `flags` marks each comparison's items that any method has flagged."""
    joint = joint_fit(comparisons[0].data)
    if joint is None or joint.settled is None or not np.any(flags):
        return {}
    state, labels = joint.settled.final, [comparisons[0].reference, *(one.focal for one in comparisons)]
    means, sds = np.transpose(state.moments)
    reach = _SDS_SHOWN * np.minimum(sds, 2 * sds[0])  # a tiny group's SD may be far too wide
    plot, plots = CurvePlot(((means - reach).min(), (means + reach).max())), {}
    for item in np.flatnonzero(np.any(flags, axis=0)).tolist():
        if curves := item_curves(joint, state, item):
            stressed = [0, *(group for group, own in enumerate(flags, start=1) if own[item])]
            plots[item] = {
                "variable": comparisons[0].variable,
                "image": embedded(plot.draw(curves, stressed), "svg+xml"),
                "legend": [(labels[group], *series_key(group), group in stressed) for group in curves],
            }
    return plots


def cards(screening: Screening, order: list[int]) -> list[dict[str, Any]]:
    """For the items that any method has flagged, in this `order` of their places in the pool."""
    n_items = len(screening.pool)
    flags = [one.table["flagged"].to_numpy().reshape(-1, n_items) for one in screening.comparisons]  # [method, item]
    plots = []
    for variable in screening.variables:
        own = [index for index, one in enumerate(screening.comparisons) if one.variable == variable.name]
        plots.append(_plots([screening.comparisons[at] for at in own], [flags[at].any(axis=0) for at in own]))
    by_method, attributes = np.any(flags, axis=0), screening.pool.attributes
    rows = [one.main.to_dict("records") for one in screening.comparisons]
    return [
        {
            "item": screening.pool.names[item],
            "pretest": screening.pool.is_pretest[item],
            "findings": [own[item] for own in rows if own[item]["flagged"]],
            "methods": [
                method.label for method, own in zip(screening.settings.all_methods, by_method, strict=True) if own[item]
            ],
            "attributes": {name: text for name, text in attributes.iloc[item].dropna().items() if text != ""},
            "plots": [by_item[item] for by_item in plots if item in by_item],
        }
        for item in order
        if by_method[:, item].any()
    ]
