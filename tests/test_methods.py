from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, run_method, simulated

from catdif.calibration.pools import rasch_pool
from catdif.data.log import Log
from catdif.data.pool import Pool, dichotomous_pool
from catdif.dif.classical.mh import ets_class
from catdif.dif.data import DifData
from catdif.dif.purification import purify
from catdif.dif.registry import METHODS, PURIFIED, PURIFIED_METHODS
from catdif.dif.result import z_test
from catdif.io.pools.reading import read_pool
from catdif.io.responses.reading import read_responses
from catdif.io.settings import PoolFormat
from catdif.irt.responses import Responses

EVERY_METHOD = [*METHODS, *PURIFIED_METHODS]


@pytest.fixture(scope="module")
def irtq_data():
    folder = DATA / "rdif-catsib"
    pool, people = read_pool(folder / "items.csv", PoolFormat(scaling=1.7)), pd.read_csv(folder / "examinees.csv")
    long = pd.read_csv(folder / "responses.csv").merge(
        people.rename(columns={"theta": "theta_final", "se": "se_final"})
    )
    log = read_responses(long, pool).log
    return DifData(log, pool, np.array(log.examinees["group"] == "focal"))


@pytest.mark.parametrize("purified", [False, True])
@pytest.mark.parametrize("kind", ["r", "s", "rs"])
def test_rdif_matches_irtq(irtq_data, kind, purified):
    result = run_method(f"rdif-{kind}" + PURIFIED * purified, irtq_data)
    expected = pd.read_csv(DATA / "rdif-catsib" / ("expected_rdif" + f"_purified_by_rdif{kind}" * purified + ".csv"))
    columns = ["rdifr", "rdifrs" if kind == "rs" else f"z_rdif{kind}", f"p_rdif{kind}", "n_ref", "n_foc"]
    np.testing.assert_allclose(
        np.column_stack([result.estimate, result.statistic, result.p, result.n]), expected[columns], atol=1e-4, rtol=0
    )


@pytest.mark.parametrize("purified", [False, True])
def test_catsib_matches_irtq(irtq_data, purified):
    result = run_method("catsib" + PURIFIED * purified, irtq_data)
    expected = pd.read_csv(DATA / "rdif-catsib" / ("expected_catsib" + "_purified" * purified + ".csv"))
    np.testing.assert_allclose(
        np.column_stack([-result.estimate, result.se, result.n]),
        expected[["beta_full", "se_full", "n_ref", "n_foc"]],
        atol=1e-7,
    )


@pytest.mark.parametrize(
    ("name", "focal"), [("msatb", "female"), ("gmat-simulated", "focal"), ("verbal-aggression", "male")]
)
def test_mh_and_lr_match_difr(shared, name, focal):
    folder = shared / "public-data" / name
    record = read_responses(folder / "responses.csv", None)
    log, names = record.log, record.item_names
    data = DifData(log, rasch_pool(log.responses, names)[0], np.array(log.examinees["group"] == focal))
    mh, purified, lr = (run_method(method, data) for method in ("mh", "mh-purified", "lr"))
    found = [mh.statistic, mh.extra["ets_delta"], mh.se**2, purified.statistic, np.exp(-purified.estimate)]
    expected = pd.read_csv(folder / "peer_mantel_haenszel.csv")[
        ["chi2", "delta", "var_log_odds_ratio", "chi2_purified", "odds_ratio_purified"]
    ]
    np.testing.assert_allclose(np.column_stack(found), expected, atol=1e-8)

    expected = pd.read_csv(folder / "peer_logistic.csv")
    found = [lr.statistic, lr.p, lr.extra["chi2_uniform"], lr.extra["chi2_nonuniform"]]
    np.testing.assert_allclose(
        np.column_stack(found), expected[["chi2_both", "p_both", "chi2_uniform", "chi2_nonuniform"]], atol=1e-8
    )
    # difR's R² lacks Nagelkerke's denominator exactly where exp(-null deviance / 2) underflows.
    counts, n = data.counts.sum(axis=1), len(data.is_focal)
    null = -2 * (counts * np.log(counts / n)).sum(axis=1)
    np.testing.assert_allclose(
        lr.extra["delta_r2"] * np.where(null > 1490, -np.expm1(-null / n), 1), expected["delta_r2_both"], atol=1e-5
    )


def test_ets_classes():
    delta, se, p = np.array(
        [[0.9, 0.1, 0.0], [1.8, 1.0, 0.07], [1.2, 0.05, 0.0], [-1.6, 0.5, 0.001], [-1.6, 0.2, 0.0]]
    ).T
    assert "".join(ets_class(delta, se, p)) == "AABBC"


@pytest.mark.parametrize("method", [name for name in EVERY_METHOD if name != "mml-slope"])
def test_items_harder_for_the_focal_group_get_negative_estimates(biased_log, method):
    data, biased = biased_log
    result = run_method(method, data)
    large = (result.status == "ok") & (data.n.sum(axis=1) >= 500)
    assert (large & biased).sum() >= 5
    assert (result.estimate[large & biased] < 0).mean() > 0.8
    assert result.estimate[large & biased].mean() < result.estimate[large & ~biased].mean() - result.se[large].mean()


@pytest.mark.parametrize("method", ["mml", "rdif-r", "rdif-s", "rdif-rs", "catsib", "mh", "lr", "irt-lr"])
@pytest.mark.parametrize("model", ["gpcm", "grm"])
def test_polytomous_items_hold_the_level_and_show_dif(method, model):
    rng = np.random.default_rng(8)
    steps = {f"b{k}": rng.normal(k - 2, 0.7, 120) for k in (1, 2, 3)}
    if model == "grm":
        steps = dict(zip(steps, np.sort(list(steps.values()), axis=0), strict=True))
    pool = read_pool(
        pd.DataFrame({"a": (1 + (model == "grm")) * rng.uniform(0.6, 1.2, 120), **steps}), PoolFormat(item_model=model)
    )
    data, biased = simulated(pool, examinees=4000, length=30, max_exposure=0.3, dif_share=0.05, dif_size=0.6)
    result = run_method(method, data)
    large = data.n.sum(axis=1) >= 300
    assert (result.p[large & ~biased] < 0.05).mean() < 0.13
    assert (result.p[large & biased] < 0.05).mean() > (0.3 if method == "rdif-s" else 0.8)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(2, 70), st.integers(1, 9), st.floats(0.3, 1))
def test_any_small_log_gives_a_number_or_a_reason(seed, n_examinees, n_items, density):
    rng = np.random.default_rng(seed)
    matrix = (rng.random((n_examinees, n_items)) < rng.random(n_items)).astype(np.int8)
    matrix[:, 1:][rng.random((n_examinees, n_items - 1)) > density] = -1
    pool = Pool(dichotomous_pool(np.arange(n_items).astype(str), rng.normal(size=n_items)))
    data = DifData(
        Log(Responses.from_matrix(matrix), pd.DataFrame(index=range(n_examinees))),
        pool,
        np.arange(n_examinees) % 2 == 0,
    )
    for method in EVERY_METHOD:
        table = pd.DataFrame(run_method(method, data).columns())
        assert ((table["status"] == "ok") == table["p"].between(0, 1)).all(), method
        assert (table["status"] != "").all()


@pytest.mark.parametrize(
    ("one_at_a_time", "flags", "reason"),
    [
        (False, lambda excluded: np.arange(200) == (1 if excluded is not None and excluded[0] else 0), "came back"),
        (False, lambda excluded: np.arange(200) <= (0 if excluded is None else excluded.sum()), "limit of 10 rounds"),
        (True, lambda excluded: np.ones(200, bool), "more than half"),
        (False, lambda excluded: np.ones(200, bool), "more than half"),
    ],
)
def test_purification_says_why_it_stopped(biased_log, one_at_a_time, flags, reason):
    def method(data):
        return z_test(np.full(200, "ok", object), data.n.copy(), 5.0 * flags(data.excluded), np.ones(200))

    assert reason in purify(method, biased_log[0], one_at_a_time).notes[0]


def test_rescoring_only_those_affected_equals_rescoring_everyone(biased_log):
    data, biased = biased_log
    stepwise = replace(data).matched_without(biased & (np.arange(200) < 100)).matched_without(biased)
    np.testing.assert_allclose(stepwise.ability.theta, data.scorer.mle(data.responses.of_items(~biased)).theta)
