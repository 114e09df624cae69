"""An item's curves for each group of a variable, for a reviewer to look at."""

from typing import NamedTuple

import numpy as np

from catdif.dif.marginal.fit import State
from catdif.dif.marginal.log_fit import LogFit

_MOST_POINTS, _RESPONSES_A_POINT = 7, 30
_FEWEST_DRAWN = 5  # responses from a group
_TAIL = 0.01  # of a group's examinees on an item, beyond each end of its curve


class GroupCurve(NamedTuple):
    """Each has rows of θ and the mean score in percent of the top score."""

    fitted: np.ndarray
    observed: np.ndarray


def _observed(counts: np.ndarray, thetas: np.ndarray) -> np.ndarray:
    """Mean scores in bands of ability with about equal counts, from expected counts [category, node]."""
    people, points = counts.sum(axis=0), np.arange(len(counts)) @ counts
    n_bands = int(np.clip(people.sum() / _RESPONSES_A_POINT, 1, _MOST_POINTS))
    band = np.minimum((people.cumsum() - people / 2) / people.sum() * n_bands, n_bands - 1).astype(int)
    size, theta, score = (np.bincount(band, values, n_bands) for values in (people, people * thetas, points))
    return np.column_stack([theta, score])[size > 1] / size[size > 1, None]


def item_curves(joint: LogFit, state: State, item: int) -> dict[int, GroupCurve]:
    """By group, for those that have enough responses to an item of the pool. Empty if the item was not fitted.

    Each examinee is spread over their posterior, since error in an estimate of θ would flatten the curves.
    """
    if not joint.is_fitted[item]:
        return {}
    own, drawn = int(joint.is_fitted[:item].sum()), {}
    to_percent = np.array([1, 100 / state.bent.items.top_score[own]])
    for place, (group, scale, found) in enumerate(zip(joint.groups, state.scales, state.found, strict=True)):
        thetas, people = scale.at(found.ability.nodes), found.counts[own].sum(axis=0)
        if round(people.sum()) >= _FEWEST_DRAWN:
            ends = np.interp([_TAIL, 1 - _TAIL], (people.cumsum() - people / 2) / people.sum(), thetas)
            along = np.linspace(ends[0], ends[1], 20)
            fitted = np.column_stack([along, state.expected_score(place, own, along)])
            drawn[group] = GroupCurve(fitted * to_percent, _observed(found.counts[own], thetas) * to_percent)
    return drawn
