"""Generated items of each model, and responses to them."""

import numpy as np
import pandas as pd
from scipy.special import expit

from catdif.calibration.settings import MODEL_PAIRS
from catdif.io.pools.reading import read_pool
from catdif.irt.calibration.family import ASYMPTOTE_MEANS, ASYMPTOTE_SDS
from catdif.irt.curves import curves

WIDE_3PL = "3pl-wide"  # whose c is drawn from its prior
WITH_STEPS = ("pcm", "gpcm", "grm")
_STEPS = np.array([-1.2, -0.4, 0.4, 1.2])


def generated_items(model: str, n_items: int, rng: np.random.Generator) -> pd.DataFrame:
    """A pool's table. Slopes are near 1.2, c is from .10 to .30, and items with steps have five categories."""
    a = np.ones(n_items) if model in ("rasch", "pcm") else rng.lognormal(0.2, 0.25, n_items)
    b, c = rng.normal(0, 0.8, n_items), rng.uniform(0.1, 0.3, n_items) * (model == "3pl")
    if model == WIDE_3PL:
        model, c = "3pl", expit(rng.normal(ASYMPTOTE_MEANS[0], ASYMPTOTE_SDS[0], n_items))
    table = pd.DataFrame({"item": [f"I{k}" for k in range(n_items)], "a": a, "c": c})
    if model not in WITH_STEPS:
        return table.assign(model=MODEL_PAIRS[model].two_scores, b=b)
    steps = 0.7 * b[:, None] + _STEPS + rng.uniform(-0.2, 0.2, (n_items, len(_STEPS)))
    return table.assign(model=MODEL_PAIRS[model].more_scores, **{f"b{k + 1}": own for k, own in enumerate(steps.T)})


def generated_scores(items: pd.DataFrame, theta: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """A row an examinee, and a column an item."""
    at_most = curves(read_pool(items).items, theta).probability.cumsum(axis=1)[:, :-1]
    scores = (rng.random((len(items), 1, len(theta))) > at_most).sum(axis=1).T
    return pd.DataFrame(scores, columns=items["item"].tolist())


def with_examinees(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.reset_index(names="examinee")


def as_pretest(items: pd.DataFrame, first: int) -> pd.DataFrame:
    """The pool with no parameters from the row `first` on."""
    pool = items.copy()
    pool.loc[first:, pool.columns.drop(["item", "model"])] = np.nan
    return pool
