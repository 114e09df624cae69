"""Says how the responses depart from the pool, and finds a D that was left out."""

from dataclasses import replace

import numpy as np

from catdif.data.pool import Pool
from catdif.dif.data import DifData
from catdif.dif.marginal.fit import State
from catdif.dif.marginal.mml import joint_fit
from catdif.dif.marginal.terms import LEVEL, SLOPE
from catdif.errors import InputError, option

_NORMAL_METRIC = 1.7
_NOTABLE_FACTOR = 1.25  # on the slopes: under half of the way from one D to the other
_NO_FIT_AT_ALL = 3.0
_SURE = 4.0  # standard errors
_LARGE_DRIFT, _WRONG_POOL = 0.15, 0.5  # logits: a few times a bank's usual SE, and half the spread of a bank
_UNEQUAL_SLOPES = 0.25  # as a share of the usual slope: about the spread of slopes in a bank


def _is_near(value: float, target: float) -> bool:
    return 1 / _NOTABLE_FACTOR < value / target < _NOTABLE_FACTOR


def _scale(pool: Pool, state: State) -> tuple[Pool, list[str]]:
    factor, se = state.slope_factor
    if _is_near(factor, 1) or abs(factor - 1) < _SURE * se:
        return pool, []
    if not 1 / _NO_FIT_AT_ALL < factor < _NO_FIT_AT_ALL:
        raise InputError(
            f"The responses do not fit the pool: they show slopes {factor:.2g} times the pool's. Check that it is "
            "the right pool, that b is difficulty and not easiness, and that a higher response is a better one. If "
            f"tests began from an earlier score, give the items' positions, or that score in {option('covariates')}."
        )
    shown = pool.scaling * factor
    if pool.scaling == 1 and not pool.scaling_was_given and _is_near(shown, _NORMAL_METRIC):
        return replace(pool, scaling=_NORMAL_METRIC), [
            f"The pool seems to be on the wrong scale: no D was given, and the responses fit D = {shown:.2f}. These "
            f"results use D = {_NORMAL_METRIC}. Check that, and say {option('scaling', _NORMAL_METRIC)}."
        ]
    causes = [f"a pool calibrated with D = {value:g}" for value in (1, _NORMAL_METRIC) if _is_near(shown, value)]
    causes += ["guessing that the pool lacks"] if factor < 1 else []
    cause = f" That can come from {', or from '.join(causes)}." if causes else ""
    return pool, [
        f"The items' curves are {factor:.2f} times as steep as the pool says with D = {pool.scaling:g}, which these "
        f"results keep.{cause}"
    ]


def _scatter_notes(pool: Pool, state: State) -> list[str]:
    usual_slope = np.median(pool.items.slope[~pool.is_pretest])
    drift, slope_spread = (state.learnt.spreads.get(term, 0.0) / usual_slope for term in (LEVEL, SLOPE))
    notes = []
    if drift > _LARGE_DRIFT:
        advice = " Check that it is the right pool." if drift > _WRONG_POOL else ""
        notes.append(f"The pool's difficulties are off by about {drift:.2f} logits (SD) in all groups alike.{advice}")
    if slope_spread > _UNEQUAL_SLOPES:
        notes.append(f"The pool's slopes are off by about {slope_spread:.0%} (SD).")
    return notes


def check_pool(pool: Pool, straight: State) -> tuple[Pool, list[str]]:
    """The pool to go on with, and what a reader must know of it, from a fit whose curves could not bend.

    Only a D that the user did not give is ever changed. Raises InputError if the responses do not fit at all.
    """
    checked, notes = _scale(pool, straight)
    return checked, notes if checked is not pool else notes + _scatter_notes(pool, straight)


def checked_scale(data: DifData) -> tuple[DifData, list[str]]:
    """`check_pool` for a comparison of groups."""
    joint = joint_fit(data)
    if joint is None or joint.fit is None:
        return data, []
    pool, notes = check_pool(data.pool, joint.fit.straight)
    if pool is not data.pool:
        data, further_notes = checked_scale(replace(data, pool=pool))
        return data, notes + further_notes
    if notes:
        notes[-1] += " mml allows for that; the other methods take the pool as exact."
    return data, notes
