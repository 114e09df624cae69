"""Finds items that say the same thing twice, such as a score and one of its parts. A fit takes them for the trait."""

import numpy as np

from catdif._runtime.compiled import kernel
from catdif.dif.data import ByItem, sorted_by_item
from catdif.irt.responses import Responses

_SHARED_VARIANCE = 0.5  # of the raw scores. Good Likert items can share as much, so this only makes a pair a suspect
_PARTIAL_CORRELATION = 0.6  # given the rest of the test. Closely worded items of real questionnaires reach 0.45
_TAKERS = 400  # of an item, which give its correlations to 0.03 where they are that high
_LEAST_VARIATION = 5.0  # a sum of squares; under it, a few examinees can make any two items agree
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
            if other != item and pair[_N] > 0 and min(own_variation, other_variation) >= _LEAST_VARIATION:
                shared = (pair[_PRODUCT] - pair[_OWN] * pair[_OTHER] / pair[_N]) ** 2 / own_variation / other_variation
                if shared > most:
                    most, partner[item] = shared, other


def _is_duplicate(by_item: ByItem, items: tuple[int, int], total: np.ndarray, lengths: np.ndarray) -> bool:
    """Whether two items agree far beyond what the mean score on the other items explains."""
    entries = [by_item.of(item) for item in items]
    first, second = (by_item.examinee[own] for own in entries)
    both, *places = np.intersect1d(first, second, assume_unique=True, return_indices=True)
    scores = np.column_stack([by_item.response[own][at] for own, at in zip(entries, places, strict=True)]).astype(float)
    rest = (total[both] - scores.sum(axis=1)) / np.maximum(lengths[both] - 2, 1)
    predictors = np.vander(rest, 3)  # a floor or a ceiling bends the regression
    residuals = scores - predictors @ np.linalg.lstsq(predictors, scores)[0]
    (own, product), (_, other) = residuals.T @ residuals
    margin = 2 / np.sqrt(len(both))  # two SEs of Fisher's z
    return bool(abs(product) > np.tanh(np.arctanh(_PARTIAL_CORRELATION) + margin) * np.sqrt(own * other))


def duplicate_pairs(responses: Responses, n_items: int) -> list[tuple[int, int]]:
    """The pairs of items that duplicate each other, each with the earlier item first."""
    by_item = sorted_by_item(responses, np.bincount(responses.item, minlength=n_items))
    partner = np.full(n_items, -1)
    _closest_partners(responses, by_item, np.empty((n_items, 6)), partner)
    suspects = {(min(pair), max(pair)) for pair in enumerate(partner.tolist()) if pair[1] >= 0}
    if not suspects:
        return []
    total = responses.total(responses.response)
    return [pair for pair in sorted(suspects) if _is_duplicate(by_item, pair, total, responses.lengths)]
