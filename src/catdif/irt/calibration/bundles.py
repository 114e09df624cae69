"""Where most examinees take most items, a few items are bundled into one whose scores are their patterns.

The E-step then adds one row of a table for up to six responses, and gives the same result.
"""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import kernel
from catdif.irt.responses import Responses

_MOST_PATTERNS = 64  # of a bundle; more would push the tables out of the processor's cache
_WORTH_IT = 0.6  # bundles for each response of an average test, at most
_FEWEST_EXAMINEES = 1000  # for fewer, making the tables takes as long as they save


class Bundles(NamedTuple):
    """Responses to bundles, and which scores of which items each pattern stands for."""

    responses: Responses
    item: np.ndarray  # [bundle, cell]: a cell is one score of one of the bundle's items
    score: np.ndarray  # [bundle, cell]
    includes: np.ndarray  # [bundle, pattern, cell]: 1 or 0

    def table_from(self, of_items: np.ndarray) -> np.ndarray:
        """Log probabilities [bundle, pattern, node], from those [item, score, node]."""
        return self.includes @ of_items[self.item, self.score]

    def counts_of_items(self, counts: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Counts of the `shape` [item, score, node], from those [bundle, pattern, node]."""
        of_items, is_used = np.zeros(shape), self.includes.any(axis=1)
        of_items[self.item[is_used], self.score[is_used]] = (self.includes.transpose(0, 2, 1) @ counts)[is_used]
        return of_items


@kernel
def _fill_patterns(
    responses: Responses, bundle: np.ndarray, place: np.ndarray, lowest: np.ndarray, patterns: np.ndarray
) -> None:
    for examinee in range(len(patterns)):
        for row in range(responses.start[examinee], responses.start[examinee + 1]):
            item = responses.item[row]
            patterns[examinee, bundle[item]] += place[item] * (responses.response[row] + lowest[item])


def bundled(responses: Responses, totals: np.ndarray) -> Bundles | None:
    """The bundles for these responses, whose counts by [item, score] are `totals`; None where they would not pay.

    A pattern is a number with a digit for each item. An item that some did not answer has the digit 0 for that.
    """
    n_examinees, n_takers = responses.n_examinees, totals.sum(axis=1)
    if n_examinees < _FEWEST_EXAMINEES:
        return None
    lowest = (n_takers < n_examinees).astype(np.int64)  # the digit of the score 0
    n_scores = ((totals > 0) * np.arange(1, totals.shape[1] + 1)).max(axis=1)
    n_digits = n_scores + lowest
    bundle, place = np.zeros((2, len(totals)), np.int64)
    n_patterns = [1]
    for index, digits in enumerate(n_digits.tolist()):
        if n_patterns[-1] > 1 and n_patterns[-1] * digits > _MOST_PATTERNS:
            n_patterns.append(1)
        bundle[index], place[index] = len(n_patterns) - 1, n_patterns[-1]
        n_patterns[-1] *= digits
    n_bundles = len(n_patterns)
    if n_bundles > _WORTH_IT * n_takers.sum() / n_examinees:
        return None

    patterns = np.zeros((n_examinees, n_bundles), np.int8)
    _fill_patterns(responses, bundle, place, lowest, patterns)
    every_bundle = np.tile(np.arange(n_bundles, dtype=np.int32), n_examinees)
    of_bundles = Responses.of(np.full(n_examinees, n_bundles), every_bundle, patterns.ravel())

    item, score = np.nonzero(np.arange(totals.shape[1]) < n_scores[:, None])  # of every cell
    own = bundle[item]
    cell = np.arange(len(item)) - np.searchsorted(own, own)
    items, scores = np.zeros((2, n_bundles, cell.max() + 1), np.int64)
    items[own, cell], scores[own, cell] = item, score
    digit = np.arange(max(n_patterns)) // place[item, None] % n_digits[item, None]  # [cell, pattern]
    includes = np.zeros((n_bundles, max(n_patterns), cell.max() + 1))
    includes[own, :, cell] = digit == (score + lowest[item])[:, None]
    return Bundles(of_bundles, items, scores, includes)
