"""The summarize stage: gathers one condition's batches, and refuses any that other settings made."""

from pathlib import Path

import pandas as pd

from catdif.io.parquet import read_parquet, read_stamp
from catdif.montecarlo.storage import Stamp
from catdif.montecarlo.summaries import Stored
from catdif.settings.declaring import Values

_MADE_BY = {"examinees": "simulate", "items_used": "simulate", "fates": "clean", "fits": "fit"}


def read_stored(files: dict[str, list[Path]], stages: dict[str, str], batches: list[str]) -> Stored:
    """`files` has each kind's file for each batch, and `stages` each stage's fingerprint."""
    for kind, stage in _MADE_BY.items():
        for batch, path in zip(batches, files[kind], strict=True):
            Stamp(stages[stage], batch).check(path)
    examinees, items, fates, fits = (pd.concat(map(read_parquet, files[kind]), ignore_index=True) for kind in _MADE_BY)
    return Stored(examinees, items, fates, fits, read_stamp(files["items_used"][0])["bounds"])


def true_shift(settings: Values) -> float | None:
    """What a method that estimates the shift should find in a biased item; None when that is not known.

    So it is when the DIF is in a, or when each log's calibration has a unit of its own.
    """
    if not settings["pool_known"]:
        return None
    return None if settings["dif_parameter"] == "a" and settings["dif_share"] > 0 else -settings["dif_size"]
