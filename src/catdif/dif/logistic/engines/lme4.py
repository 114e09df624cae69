"""The lme4 engine: R's glm and glmer, one item at a time."""

import numpy as np

from catdif._runtime.r_session import r_session
from catdif.dif.logistic.engines.fits import Design, Fits


def fit_in_r(design: Design, n_random: int, timeout: float) -> Fits:
    """An error, a crash or a hang costs one fit."""
    fits = Fits.empty(len(design.start) - 1, len(design.terms))
    for item in range(len(fits.deviance)):
        rows = np.arange(design.start[item], design.start[item + 1])
        rows = rows[design.trials[rows] > 0] if n_random else rows
        levels = [design.trials[rows], design.interval[rows]] if n_random else [[0], [0]]
        answer = r_session().call(
            "fit_item", [design.terms[:, rows], design.successes[rows], *levels, [n_random]], timeout
        )
        for name, values in answer.items():
            stored = getattr(fits, name)
            stored[item] = np.reshape(values, stored.shape[1:]) if stored.ndim > 1 else values[0]
    return fits
