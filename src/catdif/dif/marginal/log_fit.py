"""Fits a log: chooses the items and the groups that can be fitted, and names the items that are set aside."""

from typing import NamedTuple

import numpy as np

from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.dif.data import MIN_PER_GROUP
from catdif.dif.marginal.covariates import design, predictors
from catdif.dif.marginal.duplicates import duplicate_pairs
from catdif.dif.marginal.expectation import Group
from catdif.dif.marginal.fit import Fit, fit_groups
from catdif.dif.result import OK
from catdif.irt.calibration.estimation import score_totals
from catdif.irt.calibration.statuses import (
    DUPLICATE,
    FEWEST_RESPONSES,
    FLAT,
    REVERSED,
    REVERSED_IN_A_GROUP,
    set_aside_note,
)
from catdif.irt.responses import Responses

FEWEST_ITEMS = 4  # it takes a few items to say what most items do
TOO_FEW_ITEMS, NOT_CONVERGED = "too few items to compare", "not converged"
_UNSETTLED = 0.25  # standard errors that the estimates still moved in the last iteration


class LogFit(NamedTuple):
    """A fit, and how its items and groups are those of the log."""

    fit: Fit | None  # None if too few items were left
    is_fitted: np.ndarray  # a mask over the pool
    groups: list[int]  # those that were fitted, in order
    status: np.ndarray  # for each item of the pool: OK, or why the fit has no test of it
    notes: list[str]
    predictors: list[str]  # what ability was regressed on

    @property
    def settled(self) -> Fit | None:
        """The fit, if it has tested any item."""
        return self.fit if (self.status == OK).any() else None


def _is_constant(responses: Responses, pool: Pool) -> np.ndarray:
    """Marks the items on which many examinees all have one score. They say nothing of DIF or of ability."""
    counts = score_totals(responses, len(pool))
    return (counts.sum(axis=1) >= FEWEST_RESPONSES) & (np.count_nonzero(counts, axis=1) == 1)


def _set_aside_notes(names: np.ndarray, status: np.ndarray, duplicates: list[tuple[int, int]]) -> list[str]:
    pairs = [f"{names[first]} and {names[second]}" for first, second in duplicates]
    findings = {fault: list(names[status == fault]) for fault in (REVERSED, REVERSED_IN_A_GROUP, FLAT)} | {
        DUPLICATE: pairs
    }
    return [set_aside_note(fault, items) for fault, items in findings.items() if items]


def fit_log(log: Log, group: np.ndarray, pool: Pool, anchors: np.ndarray | None, has_order: bool) -> LogFit:
    """Fit all groups of a log together.

    Args:
        log: The responses, with any covariates.
        group: Each examinee's, counted from 0, the reference group. If there is only that, drift is tested.
        pool: With parameters for every item. Those of pretest items are only starting values.
        anchors: A mask of any items that are known to be clean.
        has_order: Whether each test's responses are in the order in which they were given.
    """
    status = np.full(len(pool), OK, object)
    # For drift, items that everyone gets right, or that the same examinees know, are the very thing to find.
    has_groups = group.any()
    duplicates = duplicate_pairs(pool.items, log.responses) if has_groups else []
    status[np.array(duplicates, int).ravel()] = DUPLICATE
    is_usable = status == OK
    if has_groups:
        is_usable &= ~_is_constant(log.responses, pool)
    usable = log.responses if is_usable.all() else log.responses.of_items(is_usable)
    is_member = usable.lengths > 0
    groups = np.flatnonzero(np.bincount(group[is_member]) >= MIN_PER_GROUP).tolist()
    is_member &= np.isin(group, groups)
    is_fitted = np.bincount(usable.item[usable.spread(is_member)], minlength=len(pool)) > 0

    fit, known = None, predictors(log, pool.items, has_order)
    if is_fitted.sum() >= FEWEST_ITEMS and groups[0] == 0:
        responses = usable.numbered_among(is_fitted)
        members = [is_member & (group == one) for one in groups]
        data = [Group(responses.of_examinees(own), design(known[own]), int(is_fitted.sum())) for own in members]
        is_known = ~pool.is_pretest & (not pool.fitted_to_responses)
        own_anchors = None if anchors is None else anchors[is_fitted]
        fit = fit_groups(pool.items.take(is_fitted), data, is_known[is_fitted], own_anchors)
        status[is_fitted] = fit.status

    notes = _set_aside_notes(pool.names, status, duplicates)
    if fit is None or np.count_nonzero(fit.status == OK) < FEWEST_ITEMS:
        status[status == OK] = TOO_FEW_ITEMS
    elif not fit.last_change < _UNSETTLED:
        status[status == OK] = NOT_CONVERGED
        notes.append(
            "The marginal likelihood fit did not settle. Check that the responses and the pool belong together."
        )
    return LogFit(fit, is_fitted, groups, status, notes, list(known.columns))
