"""Finds items that repeat each other. Left in, they make ability their own shared score, at all others' cost."""

import numpy as np
import pandas as pd

from catdif.irt.responses import Responses

# Copies make each other steep: in logits for each SD of ability, or as a multiple of the median slope.
_STEEP, _STEEPER = 3.0, 1.5
_MOST_EXAMINEES = 100_000  # evenly spaced
_MOST_COMPARED = 30  # items, from the steepest down
_SAME = 0.95  # a correlation; the closest distinct items of a health scale reach about .8
_FEWEST_SHARED = 100  # examinees, among whom two distinct items seldom agree by chance


def duplicates(responses: Responses, slope: np.ndarray) -> np.ndarray:
    """A mask of the items whose scores repeat those of an earlier one. `slope` is per SD, and NaN if not estimated."""
    size, is_duplicate = np.abs(slope), np.zeros(len(slope), bool)
    if np.isnan(size).all():
        return is_duplicate
    steepest = np.argsort(-size)[:_MOST_COMPARED]  # NaN sorts last
    compared = np.sort(steepest[size[steepest] > min(_STEEP, _STEEPER * np.nanmedian(size))])
    if len(compared) > 1:
        is_sampled = np.arange(responses.n_examinees) % (responses.n_examinees // _MOST_EXAMINEES + 1) == 0
        theirs = responses.of_examinees(is_sampled).of_items(np.isin(np.arange(len(slope)), compared))
        scores = np.full((theirs.n_examinees, len(compared)), np.nan)
        scores[theirs.spread(np.arange(theirs.n_examinees)), np.searchsorted(compared, theirs.item)] = theirs.response
        correlation = pd.DataFrame(scores).corr(min_periods=_FEWEST_SHARED).abs().to_numpy()
        is_duplicate[compared] = np.tril(correlation > _SAME, -1).any(axis=1)
    return is_duplicate
