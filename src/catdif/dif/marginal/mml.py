"""DIF by marginal likelihood: no matching on any estimate of θ."""

from typing import NamedTuple

import numpy as np

from catdif.dif.data import DifData
from catdif.dif.marginal.anchoring import NEAR_TIE, UNDECIDED
from catdif.dif.marginal.fit import Estimates, Fit, fit_departures
from catdif.dif.result import OK, Result, z_test
from catdif.errors import InputError
from catdif.irt.responses import Responses

_FEWEST_ITEMS = 4
_UNSETTLED = 0.25  # standard errors that an estimate still moved in the last iteration


class PoolFit(NamedTuple):
    taken: np.ndarray  # a mask of the items that the fit covers
    groups: list[Responses]  # with those items numbered from 0
    fit: Fit


def can_fit(data: DifData) -> bool:
    """It takes a few items to say what most items do."""
    return bool(np.count_nonzero(data.status() == OK) >= _FEWEST_ITEMS)


def _fit_pool(data: DifData) -> PoolFit:
    taken = data.n.sum(axis=1) > 0
    anchors = None if data.anchors is None else (data.anchors & (data.status() == OK))[taken]
    if anchors is not None and not anchors.any():
        raise InputError("None of the anchor items has enough responses from both groups.")
    _, item, response = data.responses
    renumbered = Responses.of(data.responses.lengths, (np.cumsum(taken, dtype=np.int32) - 1)[item], response)
    groups = [renumbered.of_examinees(members) for members in (~data.is_focal, data.is_focal)]
    fit = fit_departures(data.pool.items.take(taken), groups, anchors, not data.pool.fitted_to_responses)
    return PoolFit(taken, groups, fit)


def fit_pool(data: DifData) -> PoolFit:
    """The one fit that both tests, and screening, share."""
    return data.derived(PoolFit, lambda: _fit_pool(data))


def _notes(facts: dict[str, float]) -> list[str]:
    notes = []
    if facts["rival"] > NEAR_TIE:
        is_undecided = facts["rival"] > UNDECIDED
        notes.append(
            "The data do not settle which items are the clean ones: the reading in which the others are has "
            f"probability {facts['rival']:.0%}. The tests "
            + ("allow for both, and so flag few items. " if is_undecided else "follow the likelier reading. ")
            + "Name items known to be free of DIF as anchors."
        )
    if facts["last_change"] > _UNSETTLED:
        notes.append(
            "The marginal likelihood fit did not settle. Check that the responses and the pool belong together."
        )
    return notes


def _test(data: DifData, which: str, sign: int) -> Result:
    status, (estimate, se) = data.status(), np.full((2, len(data.pool)), np.nan)
    if not can_fit(data):
        return z_test(np.where(status == OK, "too few items to compare", status), data.n, estimate, se)
    taken, _, fit = fit_pool(data)
    found: Estimates = getattr(fit, which)
    estimate[taken], se[taken] = sign * found.value, np.sqrt(found.variance)
    if data.anchors is not None and which == "shift":
        status[data.anchors & (status == OK)] = "anchor"
    if fit.facts["last_change"] > _UNSETTLED:
        status[status == OK] = "not converged"
    result = z_test(status, data.n, estimate, se)
    result.notes = _notes(fit.facts)
    return result


def shift(data: DifData) -> Result:
    """How many logits easier the item is for the focal group."""
    return _test(data, "shift", -1)


def slope(data: DifData) -> Result:
    """The log of the focal slope over the reference slope."""
    return _test(data, "slope", 1)
