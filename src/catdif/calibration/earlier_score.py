"""Tests that start from an earlier score. Item selection may be ignored only if all that it used is in the likelihood.

So that score enters a calibration as one more item, a graded one whose scores are its deciles.
"""

import numpy as np
import pandas as pd

from catdif.calibration.pools import rasch_pool
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.irt.calibration.family import MANY_RESPONSES
from catdif.irt.responses import Responses
from catdif.irt.scoring import Scorer

_N_BANDS = 10  # deciles keep 96% of a normal score's variance
_FOLLOWS = 0.2  # a correlation with ability; a weaker one biases nothing, and chance seldom gives it
_SAMPLE = 2000  # examinees, who give that correlation to about .02
_MANY_FIRST_ITEMS = 20  # an adaptive test with one start seldom has more
_NEARLY_ALL = 0.8  # of the items; an average test with more leaves an earlier score little to choose


def _first_difficulty(responses: Responses, pool: Pool) -> np.ndarray:
    """The difficulty of each test's first item, if that follows ability; otherwise NaN."""
    first = responses.at_start(responses.item)
    if not pool.has_parameters.any():
        if pd.Series(first).nunique() < 2 or responses.lengths.mean() > _NEARLY_ALL * len(pool):
            return np.full(len(first), np.nan)
        # Leaving the score out flattens and even reverses free slopes, but keeps Rasch difficulties in their order.
        pool = rasch_pool(responses, pool.names).pool
    difficulty = pd.Series(np.where(pool.has_parameters, pool.items.location, np.nan)).reindex(first)
    if difficulty.nunique() < 2:
        return np.full(len(first), np.nan)
    is_sampled = np.arange(len(first)) % (len(first) // _SAMPLE + 1) == 0
    tests = responses.of_examinees(is_sampled).of_items(pool.has_parameters)
    theta = Scorer(pool.items, pool.ability_scale).eap(tests).theta
    pairs = pd.DataFrame({"difficulty": difficulty.to_numpy()[is_sampled], "theta": theta})
    return difficulty.to_numpy() if pairs.corr().iloc[0, 1] > _FOLLOWS else np.full(len(first), np.nan)


def may_hide_earlier_scores(log: Log) -> bool:
    """Whether tests begin with many different items, and are too few for `earlier_scores` to allow for the cause."""
    first = pd.Series(log.responses.at_start(log.responses.item))
    if log.theta_before is not None and pd.Series(log.responses.at_start(log.theta_before)).nunique() == 1:
        return False
    return first.count() < MANY_RESPONSES and first.nunique() > _MANY_FIRST_ITEMS


def earlier_scores(log: Log, pool: Pool) -> np.ndarray | None:
    """The band of each examinee's starting estimate, or -1 if not known; None unless tests start in different places.

    Without `theta_before`, the first item's difficulty stands for it: in the pool or, if that has no parameters, from
    a Rasch calibration. Tests must be in the order given.
    """
    start = np.full(log.responses.n_examinees, np.nan)
    if log.theta_before is not None:
        start = log.responses.at_start(log.theta_before)
    if np.isnan(start).all():
        start = _first_difficulty(log.responses, pool)
    is_known = np.isfinite(start)
    if is_known.sum() < MANY_RESPONSES:
        return None
    edges = np.quantile(start[is_known], np.arange(1, _N_BANDS) / _N_BANDS)
    bands = np.full(len(start), -1, np.int8)
    bands[is_known] = np.unique(np.searchsorted(edges, start[is_known]), return_inverse=True)[1]
    return bands if bands.max() > 0 else None
