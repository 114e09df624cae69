"""Times every command, DIF method and workflow stage, beside its peers. See docs/performance.md.

./run python benchmarks/run.py [peers] [shapes] [methods] [commands] [stages] [study] [million]
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import sys
import tempfile
import tracemalloc
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
import yaml
from timing import Timing, call, process

from catdif.dif.cleaning import interval_of
from catdif.dif.data import DifData
from catdif.dif.engines.r_session import r_session
from catdif.dif.methods.paper import wald_test
from catdif.dif.registry import METHODS, PURIFIED, run_method
from catdif.dif.settings import Fitting
from catdif.io.parquet import read_parquet
from catdif.io.pool_file import read_pool
from catdif.irt.calibration import calibrate
from catdif.irt.pool import Pool
from catdif.study.binning import focal_mask
from catdif.study.design import expand
from catdif.study.exam_standin import standin_exam
from catdif.study.scenario import SIMULATION_DEFAULTS
from catdif.study.schema import read_yaml
from catdif.study.simulating import Simulator

SIZES = (500, 5_000, 50_000)
USUAL = {"copies": 4, "max_exposure": 0.2, "dif_share": 0.2}
RNG = np.random.default_rng(2027)


def random_pool(n_items: int, polytomous: float = 0.0, tags: int = 0) -> Pool:
    b, has_steps = RNG.normal(size=n_items), RNG.random(n_items) < polytomous
    columns = {"a": RNG.lognormal(0.1, 0.3, n_items), "b": b, "c": RNG.uniform(0.05, 0.25, n_items) * ~has_steps}
    columns |= {f"b{k}": np.where(has_steps, b + RNG.normal(k - 2.5, 0.4, n_items), np.nan) for k in range(1, 5)}
    columns |= {f"tag{k}": RNG.choice(["yes", "no"], n_items, p=[0.3, 0.7]) for k in range(tags)}
    return read_pool(pd.DataFrame(columns))


def simulated(settings: dict[str, Any], pool: Pool | None = None) -> DifData:
    simulator = Simulator(SIMULATION_DEFAULTS | settings, pool)
    log = simulator.run(seed=7, replication=1).log
    return DifData(log, simulator.pool, focal_mask(log))


def simulation_seconds(settings: dict[str, Any], pool: Pool | None = None) -> float:
    """With the tabulation of the pool, which a study pays once a job."""
    return call(lambda: simulated(settings, pool))


def item_rows(data: DifData, chosen: np.ndarray) -> pd.DataFrame:
    log = data.log.to_frame(np.arange(len(data.pool))).astype({"item": int})
    rows = log[chosen[log["item"]] & (log["position"] > 1)].rename(
        columns={"theta_final": "theta_K", "theta_before": "theta_s"}
    )
    rows = rows.assign(g=(rows["group"] == "F").astype(int), interval=interval_of(rows["theta_s"].to_numpy(), 81))
    return rows.assign(n_j=rows.groupby(["item", "interval"])["g"].transform("size"))


def sample_of(data: DifData, count: int) -> np.ndarray:
    return np.isin(np.arange(len(data.pool)), RNG.permutation(np.flatnonzero(data.cleaned.kept))[:count])


def r_worker_seconds() -> float:
    worker = r_session().process
    assert worker is not None
    fields = Path(f"/proc/{worker.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def against_peers(folder: Path) -> Iterator[Timing]:
    """Slow peers get a sample of the examinees or items, and their time is scaled up."""
    peers.install()
    pool, rule = random_pool(800), {"selection": "max-information", "randomesque": 1}
    for n in SIZES:
        theta, size = RNG.normal(size=min(n, 5000)), f"{n:,} × 25"
        ours = simulation_seconds(rule | {"examinees": n, "estimator": "eap", "final_estimator": "eap"}, pool)
        yield Timing("simulation, EAP", size, ours, None, "PyPI mirt", peers.mirt_cat(pool, theta, 25) * n / len(theta))
        ours = simulation_seconds(rule | {"examinees": n}, pool)
        yield Timing("simulation, MLE", size, ours, None, "catsim", peers.catsim_cat(pool, theta[:100], 25) * n / 100)
    for n, count in zip(SIZES, (80, 120, 25), strict=True):
        data = simulated(USUAL | {"examinees": n})
        chosen = sample_of(data, count)
        rows, size, in_r = (
            item_rows(data, chosen),
            f"{chosen.sum()} items of {n:,} × 25",
            replace(data, fitting=Fitting("lme4")),
        )
        native, glmer = (
            call(lambda data=data, chosen=chosen: wald_test("m6", data, chosen), 9),
            peers.in_r("glmer", rows, folder),
        )
        yield Timing("M6, native", size, native, None, "plain glmer", glmer)
        yield Timing("M6, native", size, native, None, "glmmTMB", peers.in_r("glmmTMB", rows, folder))
        wald_test("m6", in_r, sample_of(data, 3))
        before = r_worker_seconds() + os.times().user
        wald_test("m6", in_r, chosen)
        yield Timing("M6, lme4 engine", size, r_worker_seconds() + os.times().user - before, None, "plain glmer", glmer)
        each = [
            call(lambda name=name, data=data, chosen=chosen: wald_test(name, data, chosen), 9)
            for name in ("s1", "s2", "s3")
        ]
        yield Timing("S1 to S3, native", size, sum(each), None, "plain glm", peers.in_r("glm", rows, folder))
        yield Timing("S1, native", size, each[0], None, "statsmodels", peers.statsmodels_s1(rows))
    log, names, *_ = standin_exam(seed=3)
    ours = call(lambda: calibrate(log.responses, names, "rasch"))
    matrix = pd.DataFrame(log.responses.response.reshape(-1, len(names)))
    yield Timing(
        "Rasch calibration",
        "3,259 × 360",
        ours,
        None,
        "R mirt",
        peers.in_r("mirt", matrix.loc[:, matrix.nunique() > 1], folder),
    )


def shapes(folder: Path) -> Iterator[Timing]:
    overlapping = {"blueprint": {f"tag{k}": {"yes": [0.2, 0.4]} for k in range(20)}}
    cases = {
        "the paper's rules": ({"copies": 4}, None),
        "20 overlapping constraints": (overlapping, random_pool(800, tags=20)),
        "60-item tests": ({"length": 60}, random_pool(1500)),
        "80% five-category items": ({}, random_pool(800, polytomous=0.8)),
        "8,000-item pool": ({}, random_pool(8000)),
        "MEPV, 360 items, SE .3": (
            {"selection": "mepv", "estimator": "eap", "stop_se": 0.3, "length": 360, "nodes": 33, "max_exposure": 1},
            random_pool(360),
        ),
    }
    for name, (changes, pool) in cases.items():
        settings = {"max_exposure": 0.2, "dif_share": 0.2} | changes
        yield Timing(f"simulation: {name}", "5,000", simulation_seconds(settings, pool))
        data = simulated(settings, pool)
        yield Timing(f"mml: {name}", "5,000", call(lambda data=data: run_method("mml", replace(data, shared={})), 1))


def methods(folder: Path) -> Iterator[Timing]:
    for n in SIZES:
        data = simulated(USUAL | {"examinees": n})
        for name in [*METHODS, *(name + PURIFIED for name in ("m6", "mh", "rdif-r", "catsib"))]:
            seconds = call(lambda name=name, data=data: run_method(name, replace(data, shared={})), 1)
            tracemalloc.start()
            run_method(name.removesuffix(PURIFIED), replace(data, shared={}))
            yield Timing(name, f"{n:,} × 25", seconds, tracemalloc.get_traced_memory()[1] / 2**20)
            tracemalloc.stop()


def command(what: str, size: str, arguments: str, folder: Path) -> Timing:
    return Timing(f"catdif {what}", size, *process(["catdif", what.split()[0], *arguments.split()], folder))


def log_commands(n: int, length: int, folder: Path) -> Iterator[Timing]:
    size = f"{n:,} × {length}"
    options = f"--copies 4 --examinees {n} --length {length} --max-exposure 0.2 --dif-share 0.2 --impact 0.5"
    yield command("simulate", size, f"{options} --out log.csv --pool-out pool.csv", folder)
    yield command("score", size, "log.csv --pool pool.csv --out scores.csv", folder)
    yield command("screen", size, "log.csv --pool pool.csv --focal F --out review", folder)


def commands(folder: Path) -> Iterator[Timing]:
    yield command("--help", "", "", folder)
    yield command("demo", "", "demo", folder)
    exam = standin_exam(seed=3)
    wide = pd.DataFrame(exam.log.responses.response.reshape(3259, -1), columns=exam.item_names)
    wide.insert(0, "group", exam.log.examinees["group"])
    calibrate(exam.log.responses, exam.item_names, "rasch").pool.table.to_csv(folder / "bank.csv", index=False)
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
    }
    for n in SIZES:
        (folder / f"n{n}.yaml").write_text(yaml.safe_dump(USUAL | {"examinees": n, "replications": 10}))
        for stage, target in {"(Snakemake alone)": "simulated/default/1-10.items.parquet -n", **targets}.items():
            arguments = ["catdif", "study", *f"results/n{n}/{target}".split(), "--configfile", f"n{n}.yaml"]
            yield Timing(f"stage {stage}", f"10 logs of {n:,} × 25", *process(arguments, folder))


def study(folder: Path) -> Iterator[Timing]:
    """The whole `fast` run. Plain R is extrapolated from 12 items of each condition."""
    seconds, megabytes = process(["catdif", "study", "fast"], folder)
    plain = 0.0
    for name, settings in expand(
        read_yaml(Path(__file__).parents[1] / "config/config.yaml"), "paper"
    ).conditions.items():
        data = simulated(dict(settings))
        rows = item_rows(data, sample_of(data, 12))
        n_fits = (read_parquet(folder / f"results/paper/cleaned/{name}/1-100.fates.parquet")["fate"] == "kept").sum()
        plain += (peers.in_r("glmer", rows, folder) + peers.in_r("glm", rows, folder)) * n_fits / 12
    yield Timing("the full fast study", "40 × 100 logs", seconds, megabytes, "plain glmer and glm, extrapolated", plain)


def main() -> None:
    warnings.simplefilter("ignore")  # the peers warn of sparse items
    suites = {
        "peers": against_peers,
        **{suite.__name__: suite for suite in (shapes, methods, commands, stages, million, study)},
    }
    if unknown := set(sys.argv[1:]) - set(suites):
        sys.exit(f"No such suite: {', '.join(unknown)}. The suites are {', '.join(suites)}.")
    print("what,size,cpu_seconds,peak_mb,peer,peer_cpu_seconds,ratio")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("CATDIF_BENCHMARK_FOLDER", scratch))
        process(["catdif", "compile"], folder)
        for name in sys.argv[1:] or suites:
            for timing in suites[name](folder):
                row = pd.DataFrame([(*timing, (timing.peer_seconds or np.nan) / timing.seconds)])
                print(row.to_csv(header=False, index=False, float_format="%.4g"), end="", flush=True)


if __name__ == "__main__":
    main()
