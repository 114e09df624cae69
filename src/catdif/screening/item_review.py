"""What a reviewer needs beside the flags: each item's curves, and what the flagged items do to scores."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.dif.data import DifData
from catdif.dif.marginal.mml import final_state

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


def item_curves(data: DifData, chosen: list[int]) -> dict[int, ItemCurves]:
    """The curves of those `chosen` items that mml has fitted.

    Each examinee is spread over their posterior, since error in an estimate of θ would flatten the curves.
    """
    if (found := final_state(data)) is None:
        return {}
    joint, state, focal = found
    drawn = {}
    for item in chosen:
        own = int(joint.is_fitted[:item].sum())
        if not joint.is_fitted[item] or not all(state.found[group].counts[own].sum() > 2 for group in (0, focal)):
            continue
        observed = [
            _observed(state.found[group].counts[own], state.scales[group].at(state.found[group].ability.nodes))
            for group in (0, focal)
        ]
        seen = np.concatenate(observed)[:, 0]
        theta = np.linspace(np.floor(seen.min() - 0.2), np.ceil(seen.max() + 0.2), 25)
        drawn[item] = ItemCurves(theta, state.expected_score(0, own, theta), observed, data.pool.items.top_score[item])
    return drawn


def score_effects(data: DifData, flagged: np.ndarray) -> pd.DataFrame:
    """For each group: the MLE with all scored items less the MLE without the flagged ones."""
    scored = data.scored_responses
    others = scored.of_items(~flagged)
    change = data.scorer.mle(scored).theta - data.scorer.mle(others).theta
    people = pd.DataFrame({"met": scored.lengths - others.lengths, "change": change}).groupby(data.is_focal)
    return people.agg(items_met=("met", "mean"), change=("change", "mean"), se=("change", "sem"))
