"""The lme4 engine: R's glm and glmer, one item at a time. The R code is in lme4.R."""

from functools import cache
from pathlib import Path

import numpy as np

from catdif._runtime.r_session import HOW_TO_GET_R, lme4_is_available, r_worker
from catdif._runtime.worker import CRASHED, Worker, WorkerLostError
from catdif.dif.logistic.engines.fits import Design, Fits
from catdif.errors import InputError


@cache
def lme4_worker() -> Worker:
    """This process's one R. Raises InputError if there is no R with lme4."""
    if not lme4_is_available():
        raise InputError(HOW_TO_GET_R)
    files = [Path(__file__).with_name(name) for name in ("lme4_private.R", "lme4.R")]
    return r_worker(files, ("check_version", []), "R with lme4")


def r_versions() -> dict[str, str]:
    """The versions of R and lme4."""
    return {name: values[0] for name, values in lme4_worker().call(("versions", []), timeout=60).items()}


def fit_in_r(design: Design, n_random: int, timeout: float) -> Fits:
    """Fit each item. An error, a crash or a hang costs one fit."""
    fits = Fits.empty(len(design.start) - 1, len(design.terms))
    for item in range(len(fits.deviance)):
        rows = np.arange(design.start[item], design.start[item + 1])
        rows = rows[design.trials[rows] > 0] if n_random else rows
        levels = [design.trials[rows], design.interval[rows]] if n_random else [[0], [0]]
        arguments = [design.terms[:, rows], design.successes[rows], *levels, [n_random]]
        try:
            answer = lme4_worker().call(("fit_item", arguments), timeout)
        except WorkerLostError as error:
            answer = {"failure": ["R crashed" if str(error) == CRASHED else str(error)]}
        for name, values in answer.items():
            stored = getattr(fits, name)
            stored[item] = np.reshape(values, stored.shape[1:]) if stored.ndim > 1 else values[0]
    return fits
