"""The score on which MH, logistic regression and RDIF match the groups.

That score must include the studied item (Holland and Thayer 1988). If it does not, the abler group does better on
the item at every score, and a clean item is flagged.
"""

from typing import NamedTuple

import numpy as np

from catdif.dif.data import DifData
from catdif.irt.curves import curves
from catdif.irt.responses import Responses
from catdif.irt.scoring import Scores

_NODES = 161  # over the range of abilities: the nearest is within 0.03 of a θ on [-4, 4]
_LONGEST_STEP = 0.25  # logits; the error of a step is of the order of its square
_TESTS_AT_ONCE = 20_000  # bounds the memory of rescoring


class Matched(NamedTuple):
    """Responses with their examinee's group and matching score, item after item."""

    item: np.ndarray
    is_focal: np.ndarray
    response: np.ndarray
    score: np.ndarray


def item_of_entries(data: DifData) -> np.ndarray:
    """The item of each entry of `data.by_item`."""
    return np.repeat(np.arange(len(data.pool)), np.diff(data.by_item.start))


def own_scores(data: DifData) -> Scores:
    """ML estimates from the scored responses, whatever abilities the log came with."""
    if data.excluded is not None:  # purification has rescored everyone
        return data.ability
    return data.derived(own_scores, lambda: data.scorer.mle(data.scored_responses))


def _with_one_more(responses: Responses, examinee: np.ndarray, item: np.ndarray, response: np.ndarray) -> Responses:
    """A test for each of `examinee`: their own, and then one more item and response."""
    lengths = responses.lengths[examinee]
    ends = np.cumsum(lengths)
    rows = np.arange(lengths.sum()) + np.repeat(responses.start[examinee + 1] - ends, lengths)
    return Responses.of(
        lengths + 1, np.insert(responses.item[rows], ends, item), np.insert(responses.response[rows], ends, response)
    )


def _rescored(data: DifData, examinee: np.ndarray, item: np.ndarray, response: np.ndarray) -> np.ndarray:
    """The ML estimate from an examinee's scored responses and one more; NaN if they have no scored response.

    Mostly one step of Fisher scoring finds it. After a long step, or from a bound, the test is scored afresh.
    """
    without = own_scores(data)
    theta, nodes = without.theta[examinee], np.linspace(*data.scorer.range, _NODES)
    node = np.searchsorted((nodes[1:] + nodes[:-1]) / 2, theta)
    is_wanted = data.outside_score
    tables, own = curves(data.pool.items.take(is_wanted), nodes), (np.cumsum(is_wanted) - 1)[item]
    information = without.se[examinee] ** -2 + (tables.probability * tables.theta_score**2).sum(axis=1)[own, node]
    step = tables.theta_score[own, response, node] / information
    rescored = (theta + step).clip(*data.scorer.range)
    is_rough = np.flatnonzero((np.abs(step) > _LONGEST_STEP) | data.scorer.scale.is_at_bound(theta))
    for chosen in np.array_split(is_rough, len(is_rough) // _TESTS_AT_ONCE + 1):
        tests = _with_one_more(data.scored_responses, examinee[chosen], item[chosen], response[chosen])
        rescored[chosen] = data.scorer.mle(tests).theta
    return rescored


def theta_with_own_response(data: DifData, theta: np.ndarray) -> np.ndarray:
    """For each entry of `data.by_item`, its examinee's `theta`; or, if that leaves the item out, θ rescored with it."""
    entries, item = data.by_item, item_of_entries(data)
    matched, outside = theta[entries.examinee], data.outside_score[item]
    if outside.any():
        matched[outside] = _rescored(data, entries.examinee[outside], item[outside], entries.response[outside])
    return matched


def matched_responses(data: DifData, chosen: np.ndarray, prefer_theta: bool = False) -> Matched:
    """The responses to the items that the mask `chosen` marks, but for examinees who have no score.

    The score is the total on a fixed form, and θ otherwise or with `prefer_theta`.
    """
    entries, item = data.by_item, item_of_entries(data)
    taken = chosen[item]
    if data.is_fixed_form and not (prefer_theta or data.on_final_theta):
        score = np.concatenate([[], *map(data.matching_score, np.flatnonzero(chosen).tolist())])
    else:
        score = theta_with_own_response(data, data.ability.theta)[taken]
    columns = item[taken], data.is_focal[entries.examinee[taken]], entries.response[taken], score
    has_score = ~np.isnan(score)
    return Matched(*(values[has_score] for values in columns))
