"""The polytomous forms of the classical tests, what each test matches on, and the IRT likelihood-ratio test."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, calibrated_pool, reference, run_method

import catdif
from catdif.data.log import Log
from catdif.dif.classical.irt_lr import likelihood_ratio
from catdif.dif.classical.matching import theta_with_own_response
from catdif.dif.classical.mh import _naep_class
from catdif.dif.data import DifData
from catdif.dif.settings import Fitting
from catdif.io.pools.reading import read_pool
from catdif.io.settings import PoolFormat
from catdif.irt.curves import curves
from catdif.irt.responses import Responses

LORDIF_NAMES = {
    **{"p_uniform": "chi12", "p": "chi13", "p_nonuniform": "chi23", "beta_change": "beta12", "categories": "ncat"},
    **{
        f"delta_{ours}{ending}": f"pseudo{models}.{theirs}"
        for ours, theirs in {"r2": "Nagelkerke", "mcfadden": "McFadden", "cox_snell": "CoxSnell"}.items()
        for ending, models in {"_uniform": 12, "": 13, "_nonuniform": 23}.items()
    },
}


def stored(folder):
    pool, log = reference(folder)
    return DifData(log, pool, np.array(log.examinees["group"] == "F"))


def table_of(method, data):
    return pd.DataFrame(run_method(method, data).columns())


def as_data(matrix, pool, is_focal):
    return DifData(Log(Responses.from_matrix(matrix), pd.DataFrame(index=range(len(matrix)))), pool, is_focal)


def generated_form(model="2pl", n_items=20, examinees=3000, impact=1.0, shift=0.0, seed=0):
    """Everyone takes every item. `shift` makes items harder for the focal group."""
    rng = np.random.default_rng(seed)
    a, b = np.ones(n_items) if model == "rasch" else rng.uniform(1, 2, n_items), rng.normal(-0.3, 0.7, n_items)
    if model in ("grm", "gpcm"):
        pool = read_pool(pd.DataFrame({"a": a, "b1": b - 0.8, "b2": b, "b3": b + 0.8}), PoolFormat(item_model=model))
    else:
        pool = read_pool(pd.DataFrame({"a": a, "b": b}), PoolFormat())
    is_focal = np.arange(examinees) % 2 == 1
    theta = rng.normal(-impact * is_focal)
    chances = [curves(items, theta).probability for items in (pool.items, pool.items.changed(shift=shift))]
    at_most = np.where(is_focal, chances[1], chances[0]).cumsum(axis=1)[:, :-1]
    return as_data((rng.random((n_items, 1, examinees)) > at_most).sum(axis=1).T, pool, is_focal)


def test_ordinal_regression_matches_lordif_and_polr():
    found = table_of("lr", stored("ordinal"))
    lordif = pd.read_csv(DATA / "ordinal" / "expected_lordif.csv")
    assert set(lordif["ncat"]) == {3, 4}
    np.testing.assert_allclose(found[list(LORDIF_NAMES)], lordif[list(LORDIF_NAMES.values())], atol=6e-5)
    polr = pd.read_csv(DATA / "ordinal" / "expected_others.csv")[["polr_estimate", "polr_se"]]
    np.testing.assert_allclose(found[["estimate", "se"]], polr, atol=1e-5)


def test_mantel_matches_r():
    found = table_of("mh", stored("ordinal"))
    expected = pd.read_csv(DATA / "ordinal" / "expected_others.csv")[["mantel", "log_odds_ratio", "smd", "smd_in_sds"]]
    np.testing.assert_allclose(found[["statistic", "estimate", "smd", "smd_in_sds"]], expected, atol=1e-9)
    assert list(found["ets_class"]) == ["CC", "AA", "AA", "AA", "AA", "AA"]
    assert list(_naep_class(np.array([0.16, -0.2, -0.26, 0.4]), np.array([0, 0, 0, 0.06]))) == ["AA", "BB", "CC", "AA"]


def test_the_se_of_the_cumulative_odds_ratio_is_its_spread_over_samples():
    """600 copies of one item with a large effect, matched on a θ that is known."""
    rng, is_focal = np.random.default_rng(1), np.arange(300) % 3 == 0
    theta = rng.integers(-1, 2, 300).astype(float)
    latent = (theta + 1.2 * is_focal)[:, None] + rng.logistic(size=(300, 600))
    pool = read_pool(pd.DataFrame({"a": np.ones(600), "b1": -1, "b2": 0, "b3": 1.5}), PoolFormat(item_model="grm"))
    data = as_data(np.digitize(latent, [-1, 0, 1.5]), pool, is_focal)
    found = run_method("mh", replace(data, log=data.log.with_columns(theta_final=theta), on_final_theta=True))
    assert found.estimate.mean() == pytest.approx(1.2, abs=0.04)
    assert found.se.mean() == pytest.approx(found.estimate.std(), rel=0.08)


def test_each_item_of_a_mixed_pool_gets_its_own_form_of_the_test():
    data = stored("ordinal")
    matrix = data.responses.response.reshape(-1, 6).copy()
    matrix[:, 5] = matrix[:, 5] > 1
    table = data.pool.table.copy()
    table.loc[5, ["model", "b", "b1", "b2", "b3"]] = "2PL", 0.0, np.nan, np.nan, np.nan
    log = replace(data.log, responses=Responses.from_matrix(matrix))
    mixed = replace(data, log=log, pool=replace(data.pool, table=table))
    native = run_method("lr", mixed)
    np.testing.assert_allclose(native.statistic[:5], run_method("lr", data).statistic[:5])
    assert not native.notes
    assert [len(name) for name in run_method("mh", mixed).extra["ets_class"]] == [2, 2, 2, 2, 2, 1]

    under_lme4 = run_method("lr", replace(data, fitting=Fitting("lme4")))
    np.testing.assert_allclose(under_lme4.statistic[:5], native.statistic[:5])
    assert "only the 0/1 items" in under_lme4.notes[0]


@settings(max_examples=12)
@given(
    st.integers(0, 10**6), st.integers(2, 90), st.integers(1, 7), st.floats(0.4, 1), st.sampled_from(["grm", "gpcm"])
)
def test_sparse_and_empty_categories_give_a_number_or_a_reason(seed, n_examinees, n_items, density, model):
    rng = np.random.default_rng(seed)
    matrix = np.column_stack([rng.choice(4, n_examinees, p=rng.dirichlet([0.4] * 4)) for _ in range(n_items)])
    matrix[:, 1:][rng.random((n_examinees, n_items - 1)) > density] = -1
    data = as_data(matrix, generated_form(model, n_items, 2).pool, np.arange(n_examinees) % 2 == 0)
    for method in ("mh", "mh-purified", "lr", "lr-purified", "catsib", "irt-lr"):
        table = table_of(method, data)
        assert ((table["status"] == "ok") == table["p"].between(0, 1)).all(), method
        assert np.isfinite(table.loc[table["status"] == "ok", ["estimate", "se"]]).all(axis=None), method


@pytest.mark.parametrize("method", ["mh-purified", "lr-purified"])
def test_purification_of_graded_items_clears_the_clean_ones(method):
    is_biased = np.arange(20) < 5
    data = generated_form("grm", impact=0.5, shift=0.6 * is_biased)
    plain, purified = (run_method(name, data).p < 0.05 for name in (method.removesuffix("-purified"), method))
    assert purified[is_biased].all()
    assert purified[~is_biased].sum() <= 3 < plain[~is_biased].sum()


@pytest.mark.parametrize("method", ["mh", "lr", "rdif-rs", "catsib", "irt-lr"])
def test_clean_pretest_items_are_rarely_flagged_when_the_groups_differ(method):
    data = replace(generated_form(n_items=60), set_aside=np.arange(60) >= 15, on_final_theta=method in ("mh", "lr"))
    # Over many such logs the rates are 5% to 8%. Without the item in θ, the first three have 44% to 71%.
    assert (run_method(method, data).p[15:] < 0.05).mean() < 0.2


@pytest.mark.parametrize("model", ["2pl", "grm"])
def test_theta_with_a_pretest_item_is_near_the_mle_of_the_longer_test(model):
    data = replace(generated_form(model, n_items=12, examinees=400), set_aside=np.arange(12) >= 10)
    found = theta_with_own_response(data, data.ability.theta).reshape(12, -1)
    np.testing.assert_array_equal(found[0], data.ability.theta)
    exact = data.scorer.mle(data.responses.of_items(np.arange(12) != 10)).theta
    np.testing.assert_allclose(found[11], exact, atol=0.25**2)  # the square of the longest step


def test_catsib_holds_its_level_under_impact_where_the_linear_correction_does_not():
    data = generated_form(n_items=30)
    theta, se = data.ability
    data = replace(data, log=data.log.with_columns(theta_final=theta, se_final=se))
    assert (run_method("catsib", data).p < 0.05).mean() <= 0.1
    assert (run_method("catsib", replace(data, on_final_theta=True)).p < 0.05).mean() > 0.4


@pytest.mark.parametrize(("low", "high", "mark"), [(-5, 5, 99.9999), (-3.5, 6, 3.0)])
def test_catsib_leaves_scores_at_any_bounds_out_of_the_reliability(low, high, mark):
    data = generated_form(n_items=12, impact=0.0)
    theta, se = data.ability
    is_bound = np.abs(theta) == 4
    assert is_bound.sum() > 100
    theta = np.where(is_bound, np.where(theta < 0, low, high), theta)
    logs = (data.log.with_columns(theta_final=theta, se_final=np.where(is_bound, at, se)) for at in (mark, 0.5))
    marked, unmarked = (run_method("catsib", replace(data, log=log, on_final_theta=True)).statistic for log in logs)
    np.testing.assert_allclose(marked, unmarked)
    assert np.abs(marked).max() < 3


def test_irt_lr_is_near_mirt():
    found = run_method("irt-lr", replace(stored("irt-lr"), anchors=np.arange(10) < 4))
    expected = pd.read_csv(DATA / "irt-lr" / "expected.csv")
    np.testing.assert_allclose(np.sqrt(found.statistic), np.sqrt(expected["chi2"]), atol=0.1, rtol=0.05)
    np.testing.assert_allclose(found.estimate, expected["shift"], atol=0.03, rtol=0.06)


@pytest.mark.parametrize("model", ["rasch", "2pl", "grm", "gpcm"])
def test_irt_lr_finds_its_anchors_in_a_drifted_pool(model):
    is_biased = np.arange(20) < 6
    data = generated_form(model, shift=0.6 * is_biased)
    table, rng = data.pool.table.copy(), np.random.default_rng(2)
    steps = [name for name in ("b", "b1", "b2", "b3") if name in table]
    table[steps] += rng.normal(0, 0.3, (20, 1)) + rng.uniform(-0.25, 0.25, (20, len(steps)))
    table["a"] *= 1 if model == "rasch" else np.exp(rng.normal(0, 0.2, 20))
    found = run_method("irt-lr", replace(data, pool=replace(data.pool, table=table)))
    assert not found.extra["anchor"][is_biased].any()
    assert (found.p[~is_biased] < 0.05).sum() <= 2
    assert found.estimate[is_biased].mean() == pytest.approx(-0.6, abs=0.1)


def test_irt_lr_says_why_it_has_no_test(monkeypatch):
    data = stored("irt-lr")
    assert list(run_method("irt-lr", replace(data, anchors=np.arange(10) == 0)).status[:2]) == ["the only anchor", "ok"]
    assert set(run_method("irt-lr", replace(data, set_aside=np.ones(10, bool))).status) == {"no anchors"}
    monkeypatch.setattr(likelihood_ratio, "_MOST_PARAMETERS", 29)
    assert set(run_method("irt-lr", data).status) == {"too many items"}


def test_the_items_that_lordif_flags_in_the_anxiety_data_are_found(shared):
    frame = pd.read_csv(shared / "public-data" / "anxiety" / "responses.csv")
    scores = frame.filter(regex=r"^R\d+$") - 1
    pool = calibrated_pool(Responses.from_matrix(scores.to_numpy()), np.array(scores.columns), model="grm").pool
    data = as_data(scores.to_numpy(), pool, np.array(frame["age"] == 1))
    for method, others in {"mh": set(), "lr": {"R1"}}.items():
        least_p = table_of(method, data).filter(regex="^p($|_)").min(axis=1)
        assert set(pool.names[least_p <= 0.01]) == {"R9", "R11", "R18", "R24"} | others


def test_screen_matches_on_the_users_theta():
    arguments = DATA / "ordinal" / "responses.csv", DATA / "ordinal" / "items.csv"
    found = catdif.screen(*arguments, focal="F", methods=["lr"]).query("method == 'lr'")
    np.testing.assert_allclose(found["p"], pd.read_csv(DATA / "ordinal" / "expected_lordif.csv")["chi13"], atol=6e-5)
    by_total, by_theta = (
        catdif.screen(*arguments, focal="F", methods=["mh"], match_on=choice).query("method == 'mh'")["statistic"]
        for choice in ("auto", "theta")
    )
    np.testing.assert_allclose(by_total, pd.read_csv(DATA / "ordinal" / "expected_others.csv")["mantel"])
    np.testing.assert_allclose(by_theta, run_method("mh", replace(stored("ordinal"), on_final_theta=True)).statistic)
