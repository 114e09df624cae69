"""Keeps a study's folder current. What the config no longer gives is moved to results/_superseded/NAME."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from catdif.dif.settings import ENGINES
from catdif.errors import InputError
from catdif.io.parquet import read_stamp
from catdif.montecarlo.storage import reusable_methods
from catdif.montecarlo.workflow.job import read_receipt
from catdif.montecarlo.workflow.plan import Plan

_BATCH = "[0-9]*-[0-9]*"
_STORED = {  # each stage's files, in a folder for each condition
    "simulate": [f"simulated/*/{_BATCH}.{kind}.parquet" for kind in ("responses", "examinees", "items")],
    "clean": [f"cleaned/*/{_BATCH}.{kind}.parquet" for kind in ("fates", "cells")],
    "fit": [f"{engine}/fits/*/{_BATCH}.parquet" for engine in ENGINES],
}


class Product(NamedTuple):
    """The files of a job that is not of one condition, such as the tables."""

    receipt: Path  # what the job wrote when it ended
    stamp: str  # what that must say
    files: list[Path]  # all that such a job can write


def superseded_path(folder: Path, file: Path) -> Path:
    """Where a file of the study in `folder` goes. No study's name can start with _."""
    return folder.parent / "_superseded" / folder.name / file.relative_to(folder)


def _has_stamp(file: Path, digest: str | None) -> bool:
    with suppress(InputError):  # a damaged file
        return read_stamp(file).get("digest") == digest
    return False


def stale_data(folder: Path, plan: Plan) -> Iterator[Path]:
    """The batches and summaries of other conditions, replications, settings or code, and those conditions' logs."""
    stages = plan.stages
    batches = {(condition, batch) for condition in stages for batch in plan.study.batches(condition)}
    for stage, patterns in _STORED.items():
        for file in (file for pattern in patterns for file in folder.glob(pattern)):
            is_wanted = (file.parent.name, file.name.partition(".")[0]) in batches
            if not (is_wanted and _has_stamp(file, stages[file.parent.name][stage])):
                yield file
    for file in folder.glob("*/summaries/[!.]*.parquet"):
        if file.stem not in stages or not _has_stamp(file, stages[file.stem]["summarize"]):
            yield file
    yield from (log for log in folder.glob("logs/*/*/*.log") if (log.parent.name, log.stem) not in batches)
    yield from (log for log in folder.glob("logs/summarize-*/*.log") if log.stem not in stages)


def stale_products(products: Iterable[Product]) -> Iterator[Path]:
    """The tables, figures and pages that were not made as the config now asks."""
    for product in products:
        stamp, written = read_receipt(product.receipt)
        current = written if stamp == product.stamp else []
        yield from (file for file in product.files if file.is_file() and file.name not in current)


def set_aside(folder: Path, files: Iterable[Path]) -> int:
    """Move files out of a study's folder, with any folders that they leave empty. Returns how many."""
    files = list(dict.fromkeys(files))
    for file in files:
        target = superseded_path(folder, file)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(file, target)
        with suppress(OSError):  # the first folder that is not empty
            os.removedirs(file.parent)
    return len(files)


def keep_reusable_fits(folder: Path, plan: Plan) -> None:
    """Copy aside each file of fits that is partly right, since Snakemake deletes an output before making it again."""
    for file in (file for pattern in _STORED["fit"] for file in folder.glob(pattern)):
        stages = plan.stages.get(file.parent.name)
        if (
            stages
            and not _has_stamp(file, stages["fit"])
            and reusable_methods(file, plan.method_stamps(stages["clean"]))
        ):
            target = superseded_path(folder, file)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
