"""What can be wrong with an item."""

from collections.abc import Iterable

import numpy as np

from catdif.errors import listed

OK = "ok"
REVERSED = "runs against the test"
REVERSED_IN_A_GROUP = "runs against the test in one group"
FLAT = "measures nothing"
CONSTANT = "one response value"
NOT_GIVEN = "not administered"
TOO_FEW = "too few responses"
EMPTY_CATEGORY = "empty category"
DUPLICATE = "duplicates another item"
TOO_STEEP = "too steep to estimate"
WITH_PARAMETERS = (OK, EMPTY_CATEGORY)

FEWEST_RESPONSES = 20  # with fewer, even a Rasch difficulty has a standard error of half a logit or more
# Slopes are judged in logits for each SD of ability.
LEAST_SLOPE = 0.05  # one SD of ability then moves the chance of a right answer by one point in a hundred
USEFUL_SLOPE = 0.4  # a loading of .23, below what test builders keep
_DOUBT, _SURE = 2.0, 3.0  # standard errors
# In logits. Only scores that ability separates perfectly give such a slope, and only a flat item such a step.
_STEEPEST, _FURTHEST = 15.0, 40.0


def status_by_totals(totals: np.ndarray, top_score: np.ndarray) -> np.ndarray:
    """What the counts of each item's scores [item, score] show."""
    n_responses, n_scores = totals.sum(axis=1), (totals > 0).sum(axis=1)
    conditions = [n_responses == 0, n_responses < FEWEST_RESPONSES, n_scores == 1, n_scores <= top_score]
    return np.select(conditions, [NOT_GIVEN, TOO_FEW, CONSTANT, EMPTY_CATEGORY], OK).astype(object)


def status_by_slope(slope: np.ndarray, se: np.ndarray) -> np.ndarray:
    """What a freely estimated slope shows. If it is next to 0 but could be a useful one, more responses are needed."""
    is_reversed = (slope < -_SURE * se) & (slope < -LEAST_SLOPE)
    could_be_none = slope < np.maximum(LEAST_SLOPE, _DOUBT * se)
    could_be_useful = slope + _DOUBT * se > USEFUL_SLOPE
    conditions = [is_reversed, could_be_none & ~could_be_useful, slope < LEAST_SLOPE]
    return np.select(conditions, [REVERSED, FLAT, TOO_FEW], OK).astype(object)


def status_by_size(slope: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """What estimates show that no pool would take. `steps` is [item, step]."""
    return np.select([slope > _STEEPEST, (np.abs(steps) > _FURTHEST).any(axis=1)], [TOO_STEEP, FLAT], OK).astype(object)


def first_fault(status: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """For each item, the first of these statuses that leaves it without parameters, or else `status`."""
    for other in others:
        status = np.where(np.isin(status, WITH_PARAMETERS) & (other != OK), other, status)
    return status


def set_aside_note(status: str, items: Iterable[object]) -> str:
    """The note that names the items which have this status."""
    why = {
        REVERSED: "run against the test, so check their keys",
        REVERSED_IN_A_GROUP: "run against the test in one group but not in another, so check the key of its version",
        FLAT: "measure next to nothing",
        DUPLICATE: "duplicate each other, so keep one of each pair",
    }
    return f"Set aside, since they {why[status]}: {listed(items)}."
