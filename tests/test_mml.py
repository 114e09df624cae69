"""Level and coverage, within about three Monte Carlo SEs. config/robustness.yaml is the full study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import run_method, simulated

from catdif.data.pool import Pool, dichotomous_pool
from catdif.dif.marginal.mml import fit_pool
from catdif.dif.marginal.pool_checks import calibrated_pool

rng = np.random.default_rng(2)
POOL = Pool(dichotomous_pool(np.arange(240).astype(str), rng.normal(size=240), rng.lognormal(0.1, 0.25, 240)))


def outcomes(methods, replications=10, **settings):
    parts = []
    for replication in range(replications):
        data, biased = simulated(POOL, replication, max_exposure=0.25, **settings)
        for method in methods:
            table = pd.DataFrame(run_method(method, data).columns()).assign(method=method, biased=biased)
            parts.append(table[(data.n.sum(axis=1) >= 200) & (table["status"] == "ok")])
    return pd.concat(parts).assign(flag=lambda table: table["p"] < 0.05)


@pytest.mark.parametrize(
    "settings",
    [
        {"impact": 1, "dif_share": 0.4},
        {"impact": 1, "dif_share": 0.2, "drift": 0.25, "skew": 1, "focal_share": 0.3},
        {"impact": 1, "dif_share": 0.4, "dif_parameter": "a"},
    ],
)
def test_level_and_coverage(settings):
    table = outcomes(["mml", "mml-slope"], **settings)
    assert table[~table["biased"]].groupby("method")["flag"].mean().between(0.025, 0.08).all()
    if settings.get("dif_parameter") == "a":
        assert table.query("biased and method == 'mml-slope'")["estimate"].mean() > 0.2
    else:
        shifts = table.query("method == 'mml'")
        assert 0.925 < ((shifts["estimate"] + 0.4 * shifts["biased"]).abs() < 1.96 * shifts["se"]).mean() < 0.975


def test_impact_misleads_m6_and_not_mml():
    rates = outcomes(["mml", "m6"], 3, impact=1).groupby("method")["flag"].mean()
    assert rates["mml"] < 0.08 < 0.2 < rates["m6"]


def test_more_power_than_purified_rdif():
    table = outcomes(["mml", "rdif-r-purified"], 4, dif_share=0.3)
    missed = 1 - table[table["biased"]].groupby("method")["flag"].mean()
    assert missed["mml"] < 0.6 * missed["rdif-r-purified"]


def test_a_near_tie_is_said_and_anchors_settle_it():
    pool = Pool(POOL.table.head(60))
    data, biased = simulated(pool, examinees=3000, length=60, dif_share=0.5, dif_size=0.6)
    assert "do not settle" in run_method("mml", data).notes[0]
    anchors = ~biased & (np.cumsum(~biased) <= 10)
    result = run_method("mml", replace(data, anchors=anchors))
    assert set(result.status[anchors]) == {"anchor"}
    assert not result.notes
    assert (result.estimate[biased].mean(), result.estimate[~biased & ~anchors].mean()) == pytest.approx(
        (-0.6, 0), abs=0.07
    )


def test_one_leaked_item_is_not_taken_for_dif():
    data, _ = simulated(POOL, max_exposure=0.25)
    leaked = data.n.sum(axis=1).argmax()
    stale = Pool(POOL.table.assign(b=POOL.table["b"] + 0.9 * (np.arange(240) == leaked)))
    assert abs(run_method("mml", replace(data, pool=stale)).statistic[leaked]) < 3


def test_a_pool_calibrated_on_the_same_responses_does_not_halve_the_effects():
    data, biased = simulated(Pool(POOL.table.head(40)), length=40, dif_share=0.1, dif_size=0.25)
    users_pool = Pool(calibrated_pool(data.responses, data.pool.names, "2pl")[0].table)
    data = replace(data, pool=users_pool)
    result = run_method("mml", data)
    assert not fit_pool(data).fit.facts["trusts_pool"]
    assert result.estimate[biased].mean() == pytest.approx(-0.25, abs=0.08)
