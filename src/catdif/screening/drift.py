"""Drift: which items no longer behave as the pool says, from one log and no groups."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.dif.flagging import adjusted_p, is_flagged
from catdif.dif.marginal.fit import State
from catdif.dif.marginal.log_fit import LogFit, fit_log
from catdif.dif.marginal.mml import in_unit, origin_notes
from catdif.dif.marginal.pool_checks import check_pool
from catdif.dif.marginal.terms import LEVEL
from catdif.dif.result import OK, Z_95, over_pool, two_sided_p
from catdif.errors import InputError
from catdif.irt.calibration.statuses import FEWEST_RESPONSES, NOT_GIVEN, TOO_FEW
from catdif.screening.analysis import anchor_mask
from catdif.screening.settings import DriftSettings


class DriftAnalysis(NamedTuple):
    """Every item's displacement."""

    table: pd.DataFrame
    notes: list[str]  # what a reader must know first
    ability: tuple[float, float] | None  # the examinees' mean and SD, if the items could be fitted
    predictors: list[str]  # what ability was regressed on
    settings: DriftSettings


def _fit(record: Record, pool: Pool, anchors: np.ndarray | None) -> tuple[LogFit, Pool, list[str]]:
    """The fit, the pool that it used, and the notes on that pool."""
    one_group = np.zeros(record.log.responses.n_examinees, int)
    found = fit_log(record.log, one_group, pool, anchors, record.has_positions)
    if found.fit is None:
        return found, pool, []
    checked, notes = check_pool(pool, found.fit.straight)
    if checked is not pool:
        found = fit_log(record.log, one_group, checked, anchors, record.has_positions)
    return found, checked, notes


def _estimates(state: State) -> dict[str, np.ndarray]:
    """Of the items that were fitted."""
    easier = in_unit(state.tests[0], state.slope)
    return {
        "estimate": -easier.value,
        "se": np.sqrt(easier.variance),
        "slope_ratio": state.own_slope.value / state.terms.items.slope,
    }


def _table(
    pool: Pool, status: np.ndarray, n: np.ndarray, numbers: dict[str, np.ndarray], settings: DriftSettings
) -> pd.DataFrame:
    estimate, se, slope_ratio = (
        np.where(status == OK, numbers.get(name, np.nan), np.nan) for name in ("estimate", "se", "slope_ratio")
    )
    p = two_sided_p(estimate / se)
    p_adjusted = adjusted_p(p)
    columns = {
        "item": pool.names,
        "status": status,
        "estimate": estimate,
        "se": se,
        "p": p,
        "p_adjusted": p_adjusted,
        "flagged": is_flagged(p_adjusted, np.abs(estimate), settings.alpha, settings.min_effect),
        "lower": estimate - Z_95 * se,
        "upper": estimate + Z_95 * se,
        "n": n,
        "b": pool.items.location,
        "slope_ratio": slope_ratio,
    }
    return pd.DataFrame(columns)


def run_drift(record: Record, pool: Pool, settings: DriftSettings) -> DriftAnalysis:
    """Measure each item against the pool. The examinees may be abler or weaker than those it was calibrated on.

    Raises InputError if the responses do not fit the pool at all, or if no anchor can be used.
    """
    anchors = anchor_mask(settings.anchors, pool.names)
    found, pool, pool_notes = _fit(record, pool, anchors)
    n = np.bincount(record.log.responses.item, minlength=len(pool))
    status = np.where(n == 0, NOT_GIVEN, np.where(n < FEWEST_RESPONSES, TOO_FEW, found.status))
    notes, numbers, ability = list(found.notes), {}, None
    if found.settled is not None:
        state = found.settled.final
        numbers = {name: over_pool(values, found.is_fitted) for name, values in _estimates(state).items()}
        [ability] = state.moments
        if anchors is None:
            notes += origin_notes(state.learnt.anchorings[LEVEL], "have moved from the pool")
        elif not (anchors & (status == OK)).any():
            raise InputError(" ".join(["None of the anchor items can be used.", *notes]))
        else:
            status[anchors & (status == OK)] = "anchor"
    table = _table(pool, status, n, numbers, settings)
    return DriftAnalysis(table, notes + pool_notes, ability, found.predictors, settings)
