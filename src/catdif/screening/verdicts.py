"""What a committee is told of each item beside its flag: its size in plain units, its class and its verdict."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from catdif.dif.classical.mh import ets_class
from catdif.dif.data import DifData
from catdif.dif.marginal.bent_curves import INTERCEPT, tabulate
from catdif.dif.marginal.mml import final_state
from catdif.dif.registry import ETS_DELTAS
from catdif.dif.result import OK, over_pool

FLAGGED, SMALL, UNDECIDED, NOT_TESTED = "flagged", "shown to be small", "too few responses to tell", "not tested"
POWER = 0.8  # of finding the smallest detectable effect, as is usual in planning
_FOR_WANT_OF_RESPONSES = ("too few responses", "one group", "one response value", "no variance")


def in_points(data: DifData, log_odds: np.ndarray) -> np.ndarray:
    """By how many percentage points of each item's top score `log_odds` would raise the focal group's mean.

    That is for those of the group who were given the item, against the reference group's curve at their abilities.
    """
    if (found := final_state(data)) is None:
        return np.full(len(log_odds), np.nan)
    joint, state, focal = found
    takers, (centre, unit) = state.found[focal].counts.sum(axis=1), state.scales[0]
    nodes = (state.scales[focal].at(state.found[focal].ability.nodes) - centre) / unit
    shifted = state.curves[0].copy()
    shifted[:, INTERCEPT] += np.nan_to_num(log_odds[joint.is_fitted])
    before, after = (tabulate(state.bent, curves, nodes).probability for curves in (state.curves[0], shifted))
    gain = np.arange(before.shape[1]) @ (after - before)
    points = 100 * np.vecdot(gain, takers) / np.maximum(takers.sum(axis=1), 1e-12) / state.bent.items.top_score
    return np.where(np.isnan(log_odds), np.nan, over_pool(points, joint.is_fitted))


def _detectable(se: np.ndarray, n_tested: int, alpha: float, threshold: float) -> np.ndarray:
    """The smallest effect that would be flagged with the chance `POWER`, if no other item had any.

    Alone, an item's adjusted p is its p times the number of tests.
    """
    least_flagged = np.maximum(ndtri(1 - alpha / 2 / max(n_tested, 1)) * se, threshold)
    return least_flagged + ndtri(POWER) * se


def with_verdicts(table: pd.DataFrame, data: DifData, alpha: float, threshold: float) -> pd.DataFrame:
    """mml's rows of one comparison, with points, ets_delta, ets_class, verdict, detectable and detectable_points."""
    is_tested = (table["status"] == OK).to_numpy()
    log_odds, log_odds_se = table["log_odds"].to_numpy(), table["log_odds_se"].to_numpy()
    delta = ETS_DELTAS * log_odds
    detectable = _detectable(table["se"].to_numpy(), is_tested.sum(), alpha, threshold)
    is_small = (table["lower"] > -threshold) & (table["upper"] < threshold)
    is_open = is_tested | table["status"].isin(_FOR_WANT_OF_RESPONSES)
    return table.assign(
        points=in_points(data, log_odds),
        ets_delta=delta,
        ets_class=np.where(is_tested, ets_class(delta, ETS_DELTAS * log_odds_se, table["p"].to_numpy()), ""),
        verdict=np.select([table["flagged"], is_small, is_open], [FLAGGED, SMALL, UNDECIDED], NOT_TESTED),
        detectable=detectable,
        detectable_points=-in_points(data, -detectable * log_odds_se / table["se"].to_numpy()),
    )
