"""catdif beside its peers. A slow peer gets a sample of the examinees or items, and its time is scaled up."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import peers
from inputs import RNG, SIZES, USUAL, item_rows, random_pool, sample_of, simulated, simulation_seconds
from timing import Timing, call, process

from catdif.data.pool import Pool
from catdif.dif.logistic.engines.lme4 import lme4_worker
from catdif.dif.logistic.wald import wald_test
from catdif.dif.settings import Fitting
from catdif.io.parquet import read_parquet
from catdif.montecarlo.config import expand
from catdif.papers.settings import SECTIONS
from catdif.settings.yaml_file import read_yaml


def r_worker_seconds() -> float:
    worker = lme4_worker().process
    assert worker is not None
    fields = Path(f"/proc/{worker.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _simulation(n: int, pool: Pool, folder: Path) -> Iterator[Timing]:
    rule = {"selection": "max-information", "randomesque": 1, "examinees": n}
    theta, size = RNG.normal(size=min(n, 5000)), f"{n:,} × 25"
    ours = simulation_seconds(rule | {"estimator": "eap", "final_estimator": "eap"}, pool)
    yield Timing("simulation, EAP", size, ours, None, "PyPI mirt", peers.mirt_cat(pool, theta, 25) * n / len(theta))
    if peers.has("mirtCAT"):
        each = peers.in_r("mirtCAT", pool.table[["a", "b", "c"]], folder)
        yield Timing("simulation, EAP", size, ours, None, "R mirtCAT", each * n)
    ours = simulation_seconds(rule, pool)
    yield Timing("simulation, MLE", size, ours, None, "catsim", peers.catsim_cat(pool, theta[:100], 25) * n / 100)


def _fits(n: int, n_items: int, folder: Path) -> Iterator[Timing]:
    data = simulated(USUAL | {"examinees": n})
    chosen = sample_of(data, n_items)
    rows, size = item_rows(data, chosen), f"{chosen.sum()} items of {n:,} × 25"

    def native(name: str) -> float:
        return call(lambda: wald_test(name, data, chosen), 9)

    m6, glmer = native("m6"), peers.in_r("glmer", rows, folder)
    yield Timing("M6, native", size, m6, None, "plain glmer", glmer)
    if peers.has("glmmTMB"):
        yield Timing("M6, native", size, m6, None, "glmmTMB", peers.in_r("glmmTMB", rows, folder))
    in_r = replace(data, fitting=Fitting("lme4"))
    wald_test("m6", in_r, sample_of(data, 3))
    before = r_worker_seconds() + os.times().user
    wald_test("m6", in_r, chosen)
    yield Timing("M6, lme4 engine", size, r_worker_seconds() + os.times().user - before, None, "plain glmer", glmer)
    each = [native(name) for name in ("s1", "s2", "s3")]
    yield Timing("S1 to S3, native", size, sum(each), None, "plain glm", peers.in_r("glm", rows, folder))
    yield Timing("S1, native", size, each[0], None, "statsmodels", peers.statsmodels_s1(rows))


def against_peers(folder: Path) -> Iterator[Timing]:
    peers.install_r()
    peers.install_python()
    pool = random_pool(800)
    for n, n_items in zip(SIZES, (80, 120, 25), strict=True):
        yield from _simulation(n, pool, folder)
        yield from _fits(n, n_items, folder)


def study(folder: Path) -> Iterator[Timing]:
    """The whole `fast` run. Plain R is extrapolated from 12 items of each condition."""
    seconds, megabytes = process(["catdif", "study", "fast"], folder)
    plain = 0.0
    for name, settings in expand(
        read_yaml(Path(__file__).parents[1] / "config/config.yaml"), "paper", SECTIONS
    ).conditions.items():
        data = simulated(dict(settings))
        rows = item_rows(data, sample_of(data, 12))
        n_fits = (read_parquet(folder / f"results/paper/cleaned/{name}/1-100.fates.parquet")["fate"] == "kept").sum()
        plain += (peers.in_r("glmer", rows, folder) + peers.in_r("glm", rows, folder)) * n_fits / 12
    yield Timing("the full fast study", "40 × 100 logs", seconds, megabytes, "plain glmer and glm, extrapolated", plain)
