"""Calibration beside mirt and irtQ, each with its default settings, on responses that follow the model."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from forms import as_pretest, generated_items, generated_scores, with_examinees
from timing import Timing, call

import catdif
from catdif.calibration.fitting import blank_pool, fit_pool
from catdif.data.pool import Pool
from catdif.io.pools.reading import read_pool
from catdif.irt.calibration.errors import standard_errors
from catdif.irt.responses import Responses

SIZES = ((500, 20), (5_000, 40), (20_000, 40))
_MOST_WITH_ERRORS = 5_000  # examinees; mirt's errors for more take many minutes
_IN_MIRT = {"rasch": "Rasch", "2pl": "2PL", "3pl": "3PL", "pcm": "Rasch", "gpcm": "gpcm", "grm": "graded"}


def _estimates(scores: pd.DataFrame, pool: Pool, model: str | None, with_errors: bool) -> None:
    """From a matrix in memory, as the peers start."""
    fit = fit_pool(Responses.from_matrix(scores.to_numpy()), pool, model)
    if with_errors:
        standard_errors(fit.estimates.point)


def _against_mirt(n: int, n_items: int, model: str, folder: Path) -> Iterator[Timing]:
    rng, size = np.random.default_rng(14), f"{n:,} × {n_items}"
    scores = generated_scores(generated_items(model, n_items, rng), rng.normal(size=n), rng)
    ours = partial(_estimates, scores, blank_pool(scores.columns.to_numpy()), model)
    theirs = partial(peers.in_r, "mirt", scores, folder, _IN_MIRT[model])
    yield Timing(f"{model}: estimates", size, call(partial(ours, False)), None, "R mirt", theirs("estimates"))
    if n <= _MOST_WITH_ERRORS:
        peer = "R mirt, SE = TRUE", theirs("errors")
        yield Timing(f"{model}: with errors", size, call(partial(ours, True)), None, *peer)
        whole = call(partial(catdif.calibrate, with_examinees(scores), model=model))
        yield Timing(f"{model}: catdif.calibrate", size, whole, None, *peer)


def _against_irtq(n: int, n_items: int, model: str, folder: Path) -> Iterator[Timing]:
    """A quarter of the items are new. irtQ always gives standard errors."""
    rng, size = np.random.default_rng(14), f"{n:,} × {n_items}"
    items = generated_items(model, n_items, rng)
    scores, pool = generated_scores(items, rng.normal(0.5, 1.1, n), rng), as_pretest(items, 3 * n_items // 4)
    pool.assign(model=pool["model"] + "M").to_csv(folder / "fixed.csv", index=False)
    peer = "irtQ", peers.in_r("irtQ", scores, folder, folder / "fixed.csv")
    ours = call(partial(_estimates, scores, read_pool(pool), None, True))
    yield Timing(f"{model}, fixed items: with errors", size, ours, None, *peer)
    whole = call(partial(catdif.calibrate, with_examinees(scores), pool))
    yield Timing(f"{model}, fixed items: catdif.calibrate", size, whole, None, *peer)


def calibration(folder: Path) -> Iterator[Timing]:
    peers.install_r()
    for n, n_items in SIZES:
        for model in _IN_MIRT if peers.has("mirt") else ():
            yield from _against_mirt(n, n_items, model, folder)
        for model in ("2pl", "3pl") if peers.has("irtQ") else ():
            yield from _against_irtq(n, n_items, model, folder)
