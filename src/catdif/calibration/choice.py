"""Chooses a model for each item that has no parameters."""

import numpy as np

from catdif.calibration.settings import MODEL_PAIRS, ModelPair
from catdif.data.pool import GRADED, PARTIAL_CREDIT, UNSTATED, Pool
from catdif.irt.calibration import forms

RASCH_FAMILY = ("Rasch", "PCM", "RSM")
# A stated model. One step makes any model with steps a dichotomous one, and a rating scale's steps are freed.
_STATED = {pair.two_scores: pair for pair in (MODEL_PAIRS["rasch"], MODEL_PAIRS["2pl"], MODEL_PAIRS["3pl"])}
_STATED |= {pair.more_scores: pair for pair in (MODEL_PAIRS["pcm"], MODEL_PAIRS["gpcm"], MODEL_PAIRS["grm"])}
_STATED |= {"4PL": ModelPair("4PL", "GPCM"), "RSM": MODEL_PAIRS["pcm"]}
_FORMS = {"3PL": forms.THREE_PARAMETER, "4PL": forms.FOUR_PARAMETER, GRADED: forms.GRADED}


def _suiting(pool: Pool) -> ModelPair:
    """The family of the items that have parameters; without any, 2PL and graded."""
    known = pool.table["model"].to_numpy()[pool.has_parameters]
    if len(known) and np.isin(known, RASCH_FAMILY).all():
        return MODEL_PAIRS["rasch"]
    return MODEL_PAIRS["gpcm" if np.isin(known, PARTIAL_CREDIT).sum() > (known == GRADED).sum() else "grm"]


def chosen_models(pool: Pool, top_score: np.ndarray, asked: str | None) -> np.ndarray:
    """Each item's model, as a pool names it: its row's own, or else the one `asked` for, or else one that suits."""
    usual = _suiting(pool) if asked is None else MODEL_PAIRS[asked]
    names = pool.table["model"].to_numpy(object, copy=True)
    for item in np.flatnonzero(~pool.has_parameters):
        pair = usual if names[item] == UNSTATED else _STATED[names[item]]
        names[item] = pair.more_scores if top_score[item] > 1 else pair.two_scores
    return names


def rasch_slope(pool: Pool) -> float:
    """D a for a new Rasch item: that which the pool's Rasch items share, or else D."""
    if not pool.has_parameters.any():
        return pool.scaling
    is_rasch = pool.has_parameters & np.isin(pool.table["model"].to_numpy(), RASCH_FAMILY)
    slopes = np.unique(pool.table["a"].to_numpy(float)[is_rasch])
    return pool.scaling * (float(slopes[0]) if len(slopes) == 1 else 1.0)


def to_estimate(pool: Pool, names: np.ndarray, freed: np.ndarray) -> list[forms.Model | None]:
    """What to estimate for models of these names. None is for an item that has parameters, unless it is `freed`."""
    given = rasch_slope(pool) if np.isin(names, RASCH_FAMILY).any() else None
    by_name = {
        name: forms.Model(_FORMS.get(name, forms.PARTIAL_CREDIT), given if name in RASCH_FAMILY else None)
        for name in set(names)
    }
    models = [None if is_known else by_name[name] for name, is_known in zip(names, pool.has_parameters, strict=True)]
    for item in freed:
        models[item] = by_name[names[item]].plain
    return models
