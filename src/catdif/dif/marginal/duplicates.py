"""Finds items that say the same thing twice, such as a score and one of its parts. A fit takes them for the trait."""

import numpy as np

from catdif._runtime.compiled import kernel
from catdif.dif.data import ByItem, sorted_by_item
from catdif.dif.marginal.expectation import Group
from catdif.irt.curves import curves
from catdif.irt.items import Items
from catdif.irt.posteriors import posteriors
from catdif.irt.responses import Responses

_SHARED_VARIANCE = 0.5  # of the raw scores. Good Likert items can share as much, so this only makes a pair a suspect
_PARTIAL_CORRELATION = 0.6  # given the rest of the test. Closely worded items of real questionnaires reach 0.45
_NODES, _SPREAD = np.linspace(-3, 3, 48), 2.0  # of a prior in logits that is wide enough for any group
_ENOUGH = 2000  # responses to the average item, so that most of an adaptive test's pairs have some examinees in common
_TAKERS = 400  # of an item, which give its correlations to 0.03 where they are that high
# With fewer examinees in common, or a smaller sum of squares, chance can make any two items agree.
_FEWEST_TAKERS, _LEAST_VARIATION = 50, 5.0
_N, _OWN, _OTHER, _OWN_SQUARED, _OTHER_SQUARED, _PRODUCT = range(6)


@kernel
def _closest_partners(responses: Responses, by_item: ByItem, sums: np.ndarray, partner: np.ndarray) -> None:
    """For each item, the one with which it shares most variance, if that is enough to suspect it."""
    for item in range(len(partner)):
        for other in range(len(partner)):
            for column in range(sums.shape[1]):
                sums[other, column] = 0.0
        first, end = by_item.start[item], by_item.start[item + 1]
        for entry in range(first, end, (end - first) // _TAKERS + 1):
            examinee, own = by_item.examinee[entry], float(by_item.response[entry])
            for row in range(responses.start[examinee], responses.start[examinee + 1]):
                pair, theirs = sums[responses.item[row]], float(responses.response[row])
                pair[_N] += 1
                pair[_OWN] += own
                pair[_OTHER] += theirs
                pair[_OWN_SQUARED] += own * own
                pair[_OTHER_SQUARED] += theirs * theirs
                pair[_PRODUCT] += own * theirs
        most = _SHARED_VARIANCE
        for other in range(len(partner)):
            pair = sums[other]
            own_variation = pair[_OWN_SQUARED] - pair[_OWN] ** 2 / pair[_N]
            other_variation = pair[_OTHER_SQUARED] - pair[_OTHER] ** 2 / pair[_N]
            if other != item and pair[_N] >= _FEWEST_TAKERS and min(own_variation, other_variation) >= _LEAST_VARIATION:
                shared = (pair[_PRODUCT] - pair[_OWN] * pair[_OTHER] / pair[_N]) ** 2 / own_variation / other_variation
                if shared > most:
                    most, partner[item] = shared, other


def _is_duplicate(pair: tuple[int, int], responses: Responses, by_item: ByItem, log_probability: np.ndarray) -> bool:
    """Whether two items agree far beyond what ability, as the other items measure it, explains."""
    first, second = (by_item.of(item) for item in pair)
    both, at_first, at_second = np.intersect1d(
        by_item.examinee[first], by_item.examinee[second], assume_unique=True, return_indices=True
    )
    scores = np.column_stack([by_item.response[first][at_first], by_item.response[second][at_second]]).astype(float)
    took_both = np.bincount(both, minlength=responses.n_examinees) > 0
    others = responses.of_examinees(took_both).of_items(~np.isin(np.arange(len(log_probability)), pair))
    rest = posteriors(log_probability, -(_NODES[None] ** 2) / 2, others)[0] @ _NODES
    predictors = np.vander(rest, 4)  # a cubic, since an item's curve has a floor and a ceiling
    residuals = scores - predictors @ np.linalg.lstsq(predictors, scores)[0]
    (own, product), (_, other) = residuals.T @ residuals
    margin = 2 / np.sqrt(len(both))  # two SEs of Fisher's z
    return bool(abs(product) > np.tanh(np.arctanh(_PARTIAL_CORRELATION) + margin) * np.sqrt(own * other))


def duplicate_pairs(items: Items, responses: Responses) -> list[tuple[int, int]]:
    """The pairs of items that duplicate each other, each with the earlier item first."""
    n_items = len(items.slope)
    responses = Group(responses, np.empty((responses.n_examinees, 0)), n_items).with_enough(_ENOUGH).responses
    by_item = sorted_by_item(responses, np.bincount(responses.item, minlength=n_items))
    partner = np.full(n_items, -1)
    _closest_partners(responses, by_item, np.empty((n_items, 6)), partner)
    suspects = {(min(pair), max(pair)) for pair in enumerate(partner.tolist()) if pair[1] >= 0}
    if not suspects:
        return []
    log_probability = curves(items, np.median(items.location) + _SPREAD * _NODES).log_probability
    return [pair for pair in sorted(suspects) if _is_duplicate(pair, responses, by_item, log_probability)]
