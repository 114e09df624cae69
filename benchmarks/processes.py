"""Whole processes: every command, and every stage through Snakemake."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import yaml
from inputs import SIZES, USUAL
from timing import Timing, process

from catdif.calibration.pools import rasch_pool
from catdif.io.pools.naming import pool_files
from catdif.papers.exam_standin import standin_exam

_SIMULATE = "--copies 4 --max-exposure 0.2 --dif-share 0.2 --impact 0.5 --out log.csv --pool-out pool.csv"
_SCREEN = "log.csv --pool pool.csv --focal F --out review"


def command(what: str, size: str, arguments: str, folder: Path) -> Timing:
    return Timing(f"catdif {what}", size, *process(["catdif", what.split()[0], *arguments.split()], folder))


def log_commands(n: int, length: int, folder: Path) -> Iterator[Timing]:
    size = f"{n:,} × {length}"
    yield command("simulate", size, f"{_SIMULATE} --examinees {n} --length {length}", folder)
    yield command("score", size, "log.csv --pool pool.csv --out scores.csv", folder)
    yield command("calibrate", size, "log.csv --out calibrated.csv", folder)
    yield command("drift", size, "log.csv --pool pool.csv --out drift", folder)
    yield command("screen", size, _SCREEN, folder)


def _first_runs(folder: Path) -> Iterator[Timing]:
    """With nothing compiled yet, as after `pip install`."""
    for name, arguments in {"compile": "", "simulate": _SIMULATE, "screen": _SCREEN}.items():
        with tempfile.TemporaryDirectory() as cache:
            words = ["env", f"NUMBA_CACHE_DIR={cache}", "catdif", name, *arguments.split()]
            yield Timing(f"catdif {name}, first run", "5,000 × 25", *process(words, folder))


def commands(folder: Path) -> Iterator[Timing]:
    yield command("--help", "", "", folder)
    yield command("demo", "", "demo", folder)
    yield command("power", "180 logs of 5,000 × 25", "--out power", folder)
    yield command("config", "", "paper mine.yaml", folder)
    yield command("conditions", "40", "mine.yaml", folder)
    if shared := os.environ.get("CATDIF_SHARED"):
        workbooks = pool_files(f"{shared}/timss2019")
        yield Timing(
            "catdif import-timss", "", *process(["catdif", "import-timss", *workbooks, "--out", "t.csv"], folder)
        )
    yield from _first_runs(folder)
    exam = standin_exam(seed=3)
    wide = pd.DataFrame(exam.log.responses.response.reshape(3259, -1), columns=exam.item_names)
    wide.insert(0, "group", exam.log.examinees["group"])
    rasch_pool(exam.log.responses, exam.item_names).pool.table.to_csv(folder / "bank.csv", index=False)
    for n, rows in zip(SIZES, (326, 3259, 32590), strict=True):
        yield from log_commands(n, 25, folder)
        wide.sample(rows, replace=rows > len(wide), random_state=1).reset_index(drop=True).rename_axis(
            "examinee"
        ).to_csv(folder / "exam.csv")
        size = f"{rows:,} × 360"
        yield command("replay", size, "exam.csv --pool bank.csv --stop-se 0.3 --out replayed.csv", folder)
        yield command("posthoc", size, "exam.csv --focal female --out posthoc", folder)
        yield command("screen (no pool)", size, "exam.csv --focal female --out review", folder)


def million(folder: Path) -> Iterator[Timing]:
    for n in (100_000, 1_000_000):
        yield from log_commands(n, 30, folder)


def stages(folder: Path) -> Iterator[Timing]:
    """One job of each stage through Snakemake, whose own start is the first row."""
    targets = {
        "simulate": "simulated/default/1-10.items.parquet",
        "clean": "cleaned/default/1-10.fates.parquet",
        "fit": "native/fits/default/1-10.parquet",
        "summarize": "native/summaries/default.parquet",
        "tables": "native/tables/table3.csv",
        "figures": "native/figures/figure6.png",
        "audit": "native/tables/audit.csv",
        "page": "native/report.html",
    }
    for n in SIZES:
        (folder / f"n{n}.yaml").write_text(yaml.safe_dump(USUAL | {"examinees": n, "replications": 10}))
        for stage, target in {"(Snakemake alone)": "simulated/default/1-10.items.parquet -n", **targets}.items():
            arguments = ["catdif", "study", *f"results/n{n}/{target}".split(), "--configfile", f"n{n}.yaml"]
            yield Timing(f"stage {stage}", f"10 logs of {n:,} × 25", *process(arguments, folder))
        yield command("extract", f"{n:,} × 25", f"results/n{n} default 1 --out one", folder)
    for target in ("example", "posthoc"):
        yield command(f"study {target}", "", f"{target} --config name=alone", folder)
