"""What a reviewer needs beside the flags: each item's curves, and what the flagged items do to scores."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.dif.data import DifData
from catdif.dif.marginal.mml import fit_pool
from catdif.irt.curves import curves
from catdif.irt.marginal import expectation

_MOST_POINTS, _RESPONSES_A_POINT = 7, 30


class ItemCurves(NamedTuple):
    """What is drawn for one item."""

    theta: np.ndarray
    expected: np.ndarray  # the reference group's fitted score, which both groups would follow without DIF
    observed: list[np.ndarray]  # for each group, rows of θ and mean score
    top_score: int


def _observed(counts: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Mean scores in bands of ability with about equal counts, from expected counts [category, node]."""
    people, points = counts.sum(axis=0), np.arange(len(counts)) @ counts
    n_bands = int(np.clip(people.sum() / _RESPONSES_A_POINT, 1, _MOST_POINTS))
    band = np.minimum((people.cumsum() - people / 2) / people.sum() * n_bands, n_bands - 1).astype(int)
    size, theta, score = (np.bincount(band, values, n_bands) for values in (people, people * nodes, points))
    return np.column_stack([theta, score])[size > 1] / size[size > 1, None]


def item_curves(data: DifData, chosen: np.ndarray) -> dict[int, ItemCurves]:
    """Each examinee is spread over their posterior, since error in an estimate of θ would flatten the curves."""
    taken, groups, fit = fit_pool(data)
    quadratures = [ability.quadrature for ability in fit.abilities]
    counts = [expectation(*group).counts for group in zip(fit.groups, groups, quadratures, strict=True)]
    found = {}
    for item in chosen:
        own = np.count_nonzero(taken[:item])
        observed = [_observed(count[own], nodes) for count, (nodes, _) in zip(counts, quadratures, strict=True)]
        seen = np.concatenate(observed)[:, 0]
        theta = np.linspace(np.floor(seen.min() - 0.2), np.ceil(seen.max() + 0.2), 25)
        expected = curves(fit.groups[0].take(np.array([own])), theta).expected_score[0]
        found[item] = ItemCurves(theta, expected, observed, data.pool.items.top_score[item])
    return found


def score_effects(data: DifData, flagged: np.ndarray) -> pd.DataFrame:
    """For each group: the MLE with all items less the MLE without the flagged ones."""
    others = data.responses.of_items(~flagged)
    change = data.scorer.mle(data.responses).theta - data.scorer.mle(others).theta
    people = pd.DataFrame({"met": data.responses.lengths - others.lengths, "change": change}).groupby(data.is_focal)
    return people.agg(items_met=("met", "mean"), change=("change", "mean"), se=("change", "sem"))
