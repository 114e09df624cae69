"""The pools and logs that are timed."""

from typing import Any

import numpy as np
import pandas as pd
from timing import call

from catdif.data.groups import focal_mask
from catdif.data.pool import Pool
from catdif.dif.cleaning import interval_of
from catdif.dif.data import DifData
from catdif.io.pools.reading import read_pool
from catdif.io.settings import PoolFormat
from catdif.montecarlo.inputs import pool_of
from catdif.montecarlo.settings import SIMULATION_DEFAULTS
from catdif.montecarlo.simulator import Simulator

SIZES = (500, 5_000, 50_000)
USUAL = {"copies": 4, "max_exposure": 0.2, "dif_share": 0.2}
RNG = np.random.default_rng(2027)


def random_pool(n_items: int, polytomous: float = 0.0, tags: int = 0) -> Pool:
    b, has_steps = RNG.normal(size=n_items), RNG.random(n_items) < polytomous
    columns = {"a": RNG.lognormal(0.1, 0.3, n_items), "b": b, "c": RNG.uniform(0.05, 0.25, n_items) * ~has_steps}
    columns |= {f"b{k}": np.where(has_steps, b + RNG.normal(k - 2.5, 0.4, n_items), np.nan) for k in range(1, 5)}
    columns |= {f"tag{k}": RNG.choice(["yes", "no"], n_items, p=[0.3, 0.7]) for k in range(tags)}
    return read_pool(pd.DataFrame(columns).assign(b=np.where(has_steps, np.nan, b)), PoolFormat(item_model="gpcm"))


def simulated(settings: dict[str, Any], pool: Pool | None = None) -> DifData:
    settings = SIMULATION_DEFAULTS | settings
    simulator = Simulator(settings, pool or pool_of(settings))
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
