"""Tests that start from an earlier score. Item selection may be ignored only if all that it used is in the likelihood.

So that score enters a calibration as one more item, a graded one whose scores are its deciles.
"""

import numpy as np
import pandas as pd

from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.irt.calibration.family import MANY_RESPONSES
from catdif.irt.responses import Responses
from catdif.irt.scoring import Scorer

_N_BANDS = 10  # deciles keep 96% of a normal score's variance
_FOLLOWS = 0.2  # a correlation with ability; a weaker one biases nothing, and chance seldom gives it
_SAMPLE = 2000  # examinees, who give that correlation to about .02
_MOST_BOOKLETS = 20  # more different first items than this suggest an adaptive test


def _at_start(responses: Responses, per_response: np.ndarray) -> np.ndarray:
    has_test, found = responses.lengths > 0, np.full(responses.n_examinees, np.nan)
    found[has_test] = per_response[responses.start[:-1][has_test]]
    return found


def _first_difficulty(responses: Responses, pool: Pool) -> np.ndarray:
    """The difficulty of each test's first item, if that follows ability; otherwise NaN."""
    first = _at_start(responses, responses.item)
    difficulty = pd.Series(np.where(pool.has_parameters, pool.items.location, np.nan)).reindex(first)
    if difficulty.nunique() < 2:
        return np.full(len(first), np.nan)
    is_sampled = np.arange(len(first)) % (len(first) // _SAMPLE + 1) == 0
    tests = responses.of_examinees(is_sampled).of_items(pool.has_parameters)
    theta = Scorer(pool.items, pool.ability_scale).eap(tests).theta
    pairs = pd.DataFrame({"difficulty": difficulty.to_numpy()[is_sampled], "theta": theta})
    return difficulty.to_numpy() if pairs.corr().iloc[0, 1] > _FOLLOWS else np.full(len(first), np.nan)


def may_hide_earlier_scores(log: Log, pool: Pool) -> bool:
    """Whether tests begin with many different items, while neither the log nor the pool can show why."""
    if log.theta_before is not None or pool.has_parameters.any():
        return False
    return pd.Series(_at_start(log.responses, log.responses.item)).nunique() > _MOST_BOOKLETS


def earlier_scores(log: Log, pool: Pool | None) -> np.ndarray | None:
    """The band of each examinee's starting estimate, or -1 if not known; None unless tests start in different places.

    Without `theta_before`, the first item's difficulty in the pool stands for it. Tests must be in the order given.
    """
    start = np.full(log.responses.n_examinees, np.nan)
    if log.theta_before is not None:
        start = _at_start(log.responses, log.theta_before)
    if pool is not None and np.isnan(start).all():
        start = _first_difficulty(log.responses, pool)
    is_known = np.isfinite(start)
    if is_known.sum() < MANY_RESPONSES:
        return None
    edges = np.quantile(start[is_known], np.arange(1, _N_BANDS) / _N_BANDS)
    bands = np.full(len(start), -1, np.int8)
    bands[is_known] = np.unique(np.searchsorted(edges, start[is_known]), return_inverse=True)[1]
    return bands if bands.max() > 0 else None


def with_item(responses: Responses, item: int, scores: np.ndarray) -> Responses:
    """The responses, with one to `item` at the end of each test whose entry in `scores` is not negative."""
    has_score = scores >= 0
    ends = responses.start[1:][has_score]
    items, all_scores = np.insert(responses.item, ends, item), np.insert(responses.response, ends, scores[has_score])
    return Responses.of(responses.lengths + has_score, items, all_scores)
