"""The score on which MH, logistic regression and RDIF match the groups.

That score must include the studied item (Holland and Thayer 1988). If it does not, the abler group does better on
the item at every score, and a clean item is flagged.
"""

from typing import NamedTuple

import numpy as np

from catdif.dif.data import DifData
from catdif.irt.curves import curves

_NODES = 161  # over the range of abilities: the nearest is within 0.03 of a θ on [-4, 4]


class Matched(NamedTuple):
    """Responses with their examinee's group and matching score, item after item."""

    item: np.ndarray
    is_focal: np.ndarray
    response: np.ndarray
    score: np.ndarray


def item_of_entries(data: DifData) -> np.ndarray:
    """The item of each entry of `data.by_item`."""
    return np.repeat(np.arange(len(data.pool)), np.diff(data.by_item.start))


def outside_score(data: DifData) -> np.ndarray:
    """A mask of the items that `data.ability` leaves out."""
    masks = [mask for mask in (data.excluded, getattr(data, "unscored", None)) if mask is not None]
    return np.any([np.zeros(len(data.pool), bool), *masks], axis=0)


def has_own_theta(data: DifData) -> bool:
    """Whether the log came with final abilities."""
    examinees = data.log.examinees
    return "theta_final" in examinees and bool(examinees["theta_final"].notna().any())


def at_bounds(theta: np.ndarray) -> np.ndarray:
    """A mask of the abilities that pile up at either end, wherever the program that scored them put its bounds."""
    ends = [theta == end for end in (np.nanmin(theta, initial=np.inf), np.nanmax(theta, initial=-np.inf))]
    return np.any([is_at_end & (is_at_end.sum() > 1) for is_at_end in ends], axis=0)


def theta_with_own_response(data: DifData, theta: np.ndarray) -> np.ndarray:
    """For each entry of `data.by_item`, its examinee's `theta`, moved by that response if `theta` leaves it out.

    The move is one step of Fisher scoring, so it suits abilities from the user's own program too.
    """
    entries, item = data.by_item, item_of_entries(data)
    matched, outside = theta[entries.examinee], outside_score(data)
    movable = ~np.isnan(theta) & ~at_bounds(theta)  # the SE at a bound is often a placeholder
    moved = outside[item] & movable[entries.examinee]
    if not moved.any():
        return matched
    nodes = np.linspace(np.nanmin(theta), np.nanmax(theta), _NODES)
    tables = curves(data.pool.items.take(outside), nodes)
    own = (np.cumsum(outside) - 1)[item[moved]]
    node = np.searchsorted((nodes[1:] + nodes[:-1]) / 2, matched[moved])
    item_information = (tables.probability * tables.theta_score**2).sum(axis=1)[own, node]
    test_information = data.ability.se[entries.examinee[moved]] ** -2
    step = tables.theta_score[own, entries.response[moved], node] / (test_information + item_information)
    matched[moved] = (matched[moved] + step).clip(nodes[0], nodes[-1])
    return matched


def matched_responses(data: DifData, chosen: np.ndarray, prefer_theta: bool = False) -> Matched:
    """The responses to the items that the mask `chosen` marks, but for examinees who have no score.

    The score is the total on a fixed form, and θ otherwise or with `prefer_theta`.
    """
    entries, item = data.by_item, item_of_entries(data)
    taken = chosen[item]
    if data.is_fixed_form and not (prefer_theta or getattr(data, "on_final_theta", False)):
        score = np.concatenate([[], *map(data.matching_score, np.flatnonzero(chosen).tolist())])
    else:
        score = theta_with_own_response(data, data.ability.theta)[taken]
    columns = item[taken], data.is_focal[entries.examinee[taken]], entries.response[taken], score
    has_score = ~np.isnan(score)
    return Matched(*(values[has_score] for values in columns))
