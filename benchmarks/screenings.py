"""Screening without a pool, beside lordif, mirt and regDIF."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from forms import generated_items, generated_scores, with_examinees
from timing import Timing, call, process

import catdif

_BY_AGE = "--group-column age --ignore gender,education --lowest-score 1 --focal 1 --out anxiety --overwrite"
# Each peer's name in peers.R, with its package, its label, and a form that it finishes in about two minutes or less.
_FORMS = {"multipleGroup": ("mirt", "mirt multipleGroup and DIF", 5_000, 25), "regDIF": ("regDIF", "regDIF", 500, 10)}


def lordif(folder: Path) -> Iterator[Timing]:
    """Two whole processes on the PROMIS anxiety data, start-up included."""
    if "CATDIF_SHARED" not in os.environ:
        print("Skipping the row of lordif: CATDIF_SHARED names no folder with public-data/.", file=sys.stderr)
        return
    peers.install_r()
    if peers.has("lordif"):
        responses = Path(os.environ["CATDIF_SHARED"]).resolve() / "public-data/anxiety/responses.csv"
        command = ["catdif", "screen", responses, *_BY_AGE.split()]
        process(command, folder)  # which compiles whatever graded items need
        theirs = process([peers.RSCRIPT, peers.SCRIPT, "lordif", responses], folder)[0]
        yield Timing("catdif screen, anxiety by age", "766 × 29", *process(command, folder), "lordif", theirs)


def _two_groups(n: int, n_items: int) -> pd.DataFrame:
    """A 2PL form. Group F is 0.5 SD less able, and a fifth of the items are 0.5 logits harder for it."""
    rng = np.random.default_rng(15)
    items = generated_items("2pl", n_items, rng)
    for_focal = items.assign(b=items["b"] + 0.5 * (np.arange(n_items) % 5 == 0))
    reference = generated_scores(items, rng.normal(size=n // 2), rng).assign(group="R")
    focal = generated_scores(for_focal, rng.normal(-0.5, size=n // 2), rng).assign(group="F")
    return pd.concat([reference, focal], ignore_index=True)


def mml(folder: Path) -> Iterator[Timing]:
    """`catdif.screen` with `mml` alone, calibration included."""
    peers.install_r()
    for peer, (package, label, n, n_items) in _FORMS.items():
        if peers.has(package):
            scores = _two_groups(n, n_items)
            ours = call(partial(catdif.screen, with_examinees(scores), focal="F", methods=["mml"]))
            yield Timing("mml, no pool", f"{n:,} × {n_items}", ours, None, label, peers.in_r(peer, scores, folder))
