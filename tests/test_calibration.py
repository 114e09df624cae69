"""Calibration against mirt and irtQ, against a plain likelihood, and on items that break its models."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from support import calibrated_pool

import catdif
from catdif import calibrate
from catdif.calibration.fitting import blank_pool, fit_pool
from catdif.calibration.pools import completed, rasch_pool
from catdif.cli.main import main
from catdif.io.pools.reading import read_pool
from catdif.io.responses.reading import read_responses
from catdif.irt.calibration import errors
from catdif.irt.calibration.item_fit import item_fit
from catdif.irt.calibration.objective import Objective
from catdif.irt.curves import curves
from catdif.irt.posteriors import add_expected_counts, posteriors
from catdif.irt.responses import Responses

DATA = Path(__file__).parent / "data"
PEERS = DATA / "calibration"


def frame(scores):
    """A matrix for `calibrate`; a negative score is an item not given."""
    table = pd.DataFrame(scores) if isinstance(scores, np.ndarray) else scores
    table = table.where(table >= 0).rename(columns=lambda name: name if isinstance(name, str) else f"q{name}")
    return table.reset_index(names="examinee")


def names_for(scores):
    return np.array([f"q{item}" for item in range(scores.shape[1])], object)


def fitted(scores, model):
    return fit_pool(Responses.from_matrix(scores), blank_pool(names_for(scores)), model)


def two_parameter(rng, theta, a, b):
    return (rng.random((len(theta), len(b))) < expit(a * (theta[:, None] - b))).astype(int)


def likert(rng, theta, n_items):
    """Graded items with a = 1.5 and four categories."""
    latent = 1.5 * theta[:, None] + rng.logistic(size=(len(theta), n_items))
    return np.digitize(latent, [-1.5, 0, 1.5])


def adaptive(rng, theta, scores, b, length):
    """Only the scores of a test that steps up after a right answer, and down after a wrong one."""
    is_given, aim, everyone = np.zeros(scores.shape, bool), np.zeros(len(theta)), np.arange(len(theta))
    for position in range(length):
        distance = np.abs(aim[:, None] - b) + 1.5 * rng.random(scores.shape)
        item = np.where(is_given, np.inf, distance).argmin(axis=1)
        is_given[everyone, item] = True
        aim += (2 * scores[everyone, item] - 1) * 1.5 / (position + 2)
    return np.where(is_given, scores, -1)


@pytest.mark.parametrize("model", ["rasch", "2pl", "3pl", "pcm", "gpcm", "grm"])
def test_estimates_and_errors_are_mirts_under_the_same_priors(model):
    expected = pd.read_csv(PEERS / "mirt.csv").query("model == @model")
    parameters = expected.dropna(subset="item")
    found = calibrate(frame(pd.read_csv(PEERS / "responses.csv")[parameters["item"].unique()]), model=model)
    table = found.table.set_index("item")
    ours = np.array([table.loc[row.item, [row.parameter, f"se_{row.parameter}"]] for row in parameters.itertuples()])
    assert table.filter(like="se_").notna().sum().sum() == len(parameters)
    np.testing.assert_allclose((ours[:, 0].astype(float) - parameters["value"]) / parameters["se"], 0, atol=0.01)
    np.testing.assert_allclose(ours[:, 1].astype(float), parameters["se"], rtol=0.01)
    assert found.log_likelihood == pytest.approx(expected["value"].iloc[-1], abs=0.01)


def test_fixed_item_calibration_is_irtqs():
    new = pd.DataFrame({"item": ["N1", "N2", "N3", "N4", "N5"], "model": ["", "", "", "GRM", "GPCM"]})
    pool = pd.concat([pd.read_csv(PEERS / "fixed_pool.csv").assign(model="3PL"), new], ignore_index=True)
    found = calibrate(frame(pd.read_csv(PEERS / "fixed_responses.csv")), pool, scaling=1.7)
    table, expected = found.table.set_index("item"), pd.read_csv(PEERS / "irtq.csv", index_col="id")
    assert table["model"][12:].tolist() == ["2PL", "2PL", "2PL", "GRM", "GPCM"]
    for item in new["item"]:
        ours = table.loc[item, ["a", "b", "b1", "b2", "b3"]].dropna()
        se = table.loc[item].filter(like="se_").dropna().to_numpy(float)
        np.testing.assert_allclose((ours.to_numpy(float) - expected.loc[item].dropna()) / se, 0, atol=0.02)
    assert (found.ability_mean, found.ability_sd) == pytest.approx(tuple(expected.loc["ability"][:2]), abs=0.002)
    pd.testing.assert_frame_equal(found.table[["a", "b", "c"]][:12], pool[["a", "b", "c"]][:12])
    assert set(table["status"][:12]) == {"fixed"} and "scaling=1.7" in found.summary()


def test_rasch_calibration_matches_mirt():
    record = read_responses(DATA / "rasch/responses.csv", None)
    found = rasch_pool(record.log.responses, record.item_names).pool.table
    expected = pd.read_csv(DATA / "rasch/expected_items.csv")["b_mirt_variance_free"]
    np.testing.assert_allclose(found["b"], expected, atol=1e-4)
    whole, fit = calibrate(DATA / "rasch/responses.csv", model="rasch"), pd.read_csv(DATA / "rasch/expected_fit.csv")
    assert (whole.ability_sd**2, whole.log_likelihood) == pytest.approx(
        (fit["variance"][0], fit["loglik"][0]), abs=1e-3
    )


def test_fixed_item_3pl_calibration_is_near_irtqs_under_its_beta_prior():
    responses = frame(pd.read_csv(PEERS / "fixed_responses.csv").filter(like="F"))
    pool = pd.read_csv(PEERS / "fixed_pool.csv")
    pool.loc[1::3, ["a", "b", "c"]] = np.nan
    found = calibrate(responses, pool, scaling=1.7, model="3pl").table[1::3]
    expected = pd.read_csv(PEERS / "irtq_3pl.csv", index_col="id").to_numpy()
    z = (found[["a", "b", "c"]].to_numpy() - expected) / found[["se_a", "se_b", "se_c"]].to_numpy()
    np.testing.assert_allclose(z, 0, atol=0.1)


def test_the_anxiety_scale_is_graded_by_default_and_has_mirts_likelihood(shared):
    found = calibrate(shared / "public-data/anxiety/responses.csv", items=["R*"], lowest_score=1)
    assert "29 items as GRM" in found.summary() and found.log_likelihood == pytest.approx(-17420.41, abs=0.01)


def test_rasch_items_with_one_total_get_one_difficulty():
    rng = np.random.default_rng(5)
    right = two_parameter(rng, rng.normal(size=300), 1, rng.normal(size=200))
    right[:, 0] = rng.integers(0, 2, 300)  # even a flat one
    found = rasch_pool(Responses.from_matrix(right), names_for(right)).pool.table
    assert len(set(found["b"])) == len(set(right.sum(axis=0))) < 150 and set(found["model"]) == {"Rasch"}


def test_a_large_calibration_that_starts_on_a_sample_recovers_even_a_far_item():
    rng = np.random.default_rng(3)
    a, b = np.append(rng.uniform(0.6, 2, 12), 0.3), np.append(rng.normal(size=12), -12)
    right = two_parameter(rng, rng.normal(size=20000), a, b)
    pool = calibrated_pool(Responses.from_matrix(right), names_for(right), None).pool
    np.testing.assert_allclose([pool.table["a"][:12], pool.table["b"][:12]], [a[:12], b[:12]], atol=0.12)
    expected = curves(pool.items, np.sort(rng.normal(size=20000))).expected_score.mean(axis=1)
    assert expected[-1] == pytest.approx(right[:, -1].mean(), abs=0.001) and pool.fitted_to_responses


def test_the_e_step_is_bayes_rule():
    rng = np.random.default_rng(1)
    scores, table = rng.integers(-1, 3, (30, 11)), -20 * rng.random((11, 3, 19))
    log_prior, responses = -rng.random((30, 19)), Responses.from_matrix(scores)
    is_scored = scores[:, :, None] == np.arange(3)
    joint = np.exp(log_prior + np.einsum("eik,ikq->eq", is_scored, table))
    weights, log_likelihood = posteriors(table, log_prior, responses)
    np.testing.assert_allclose(weights, joint / joint.sum(axis=1, keepdims=True), atol=1e-12)
    np.testing.assert_allclose(log_likelihood, np.log(joint.sum(axis=1)))
    add_expected_counts(responses, weights, counts := np.zeros_like(table))
    np.testing.assert_allclose(counts, np.einsum("eik,eq->ikq", is_scored, weights))


def test_bundling_items_changes_no_count(faulty):
    scores = np.tile(np.column_stack([faulty[:, 10:], faulty > 1]), (2, 1))
    point = fitted(scores, "grm").estimates.point
    plain = Objective(replace(point.problem, bundles=None), point.objective.grid)(point.vector)
    assert point.problem.bundles is not None and point.log_likelihood == pytest.approx(plain.log_likelihood)
    np.testing.assert_allclose(point.counts, plain.counts, atol=1e-8)


@pytest.mark.parametrize("dense_share", [0, 1])  # the two ways of summing the information
def test_standard_errors_are_the_curvature_of_the_posterior(dense_share, monkeypatch):
    monkeypatch.setattr(errors, "_DENSE_SHARE", dense_share)
    rng = np.random.default_rng(2)
    theta = rng.normal(0.5, 1.2, 1500)
    scores = np.column_stack([two_parameter(rng, theta, 1.5, np.linspace(-1, 1, 11)), likert(rng, theta, 3)])
    scores[:, 2:][rng.random((1500, 12)).argsort(axis=1) >= 6] = -1
    models = ["2PL", "2PL", "4PL", "3PL", "Rasch", *["2PL"] * 6, "GRM", "GPCM", "PCM"]
    pool = pd.DataFrame({"item": names_for(scores), "model": models, "a": np.nan, "b": np.nan})
    pool.loc[:1, ["a", "b"]] = [[1.5, -1], [1.5, -0.8]]
    point = fit_pool(Responses.from_matrix(scores), read_pool(pool), None).estimates.point
    nudges = 1e-4 * np.eye(len(point.vector))
    slopes = [(point.objective(point.vector + nudge).value - point.value) / 1e-4 for nudge in nudges]
    curvature = np.array([point.gradient - point.objective(point.vector + nudge).gradient for nudge in nudges]) / 1e-4
    is_free = np.abs(curvature).sum(axis=0) > 1  # a Rasch slope has only its prior
    assert (np.abs(slopes + np.diag(curvature) * 1e-4 / 2) * point.rough_se)[is_free].max() < 0.01

    plain = np.zeros(len(nudges))
    plain[is_free] = np.sqrt(np.diag(np.linalg.inv(curvature[np.ix_(is_free, is_free)])))
    found = errors.standard_errors(point)
    assert found.is_joint
    for family, se in zip(point.problem.families, point.problem.split(plain).of_families, strict=True):
        np.testing.assert_allclose(np.nan_to_num(found.values.slope[family.items]), se[:, 0], rtol=0.01)


def test_errors_from_each_items_own_information_are_near_the_joint_ones():
    rng = np.random.default_rng(6)
    point = fitted(two_parameter(rng, rng.normal(size=800), 1.3, rng.normal(size=20)), "2pl").estimates.point
    joint, separate = errors.standard_errors(point), errors.standard_errors(point, most_parameters=10)
    assert joint.is_joint and not separate.is_joint
    np.testing.assert_allclose(separate.values.slope, joint.values.slope, rtol=0.1)
    np.testing.assert_allclose(separate.values.steps, joint.values.steps, rtol=0.1)


def test_on_adaptive_logs_intervals_cover_and_the_fit_test_holds_its_level():
    rng, misses, p = np.random.default_rng(7), [], []
    for _ in range(12):
        a, b, theta = rng.uniform(1, 2, 40), np.linspace(-1.5, 1.5, 40), rng.normal(size=1500)
        estimates = fitted(adaptive(rng, theta, two_parameter(rng, theta, a, b), b, 14), "2pl").estimates
        se = errors.standard_errors(estimates.point).values
        misses += [(estimates.values.slope - a) / se.slope, (estimates.values.steps[:, 0] - b) / se.steps[:, 0]]
        p.append(item_fit(estimates.point).p)
    assert 0.92 < np.mean(np.abs(misses) < 1.96) < 0.98
    assert 0.02 < np.mean(np.array(p) < 0.05) < 0.08  # three standard errors of 480 tests


def test_tests_that_start_from_an_earlier_score_do_not_bias_the_slopes():
    rng = np.random.default_rng(12)
    theta, b = rng.normal(size=6000), np.linspace(-2, 2, 30)
    start = 0.8 * theta + 0.6 * rng.normal(size=6000)
    item = (np.abs(start[:, None] - b) + rng.random((6000, 30))).argsort(axis=1)[:, :8]
    scores = np.take_along_axis(two_parameter(rng, theta, 1.5, b), item, axis=1)
    log = pd.DataFrame({"examinee": np.arange(6000).repeat(8), "position": np.tile(np.arange(1, 9), 6000)})
    log = log.assign(item=item.ravel(), response=scores.ravel(), theta_before=start.repeat(8))
    found, blind = calibrate(log), calibrate(log.drop(columns=["theta_before", "position"]))
    assert found.table["a"].median() == pytest.approx(1.5, abs=0.1) and blind.table["a"].median() < 1.2
    assert np.abs(found.table["b"] - b[found.table["item"].astype(int)]).mean() < 0.12
    assert len(found.table) == 30 and "b1" not in found.table and "counts it" in found.summary()
    by_first_item = calibrate(log.drop(columns="theta_before"))
    assert by_first_item.table["a"].median() == pytest.approx(1.5, abs=0.15) and "counts it" in by_first_item.summary()

    pool = pd.DataFrame({"item": np.arange(30), "a": 1.5, "b": b})  # whose first items then stand for the score
    assert (calibrate(log.drop(columns="theta_before"), pool).table["fit_p"] < 0.01).sum() <= 2


def test_item_fit_notices_guessing_a_wrong_slope_and_a_fixed_item_that_moved():
    rng = np.random.default_rng(8)
    theta, b = rng.normal(size=4000), np.linspace(-1.5, 1.5, 20)
    scores = two_parameter(rng, theta, 1.2, b)
    scores[:, 15] = two_parameter(rng, theta, 3, b)[:, 15] | (rng.random(4000) < 0.3)
    assert calibrate(frame(scores)).table.query("fit_p < 0.001")["item"].tolist() == ["q15"]

    scores[:, 15] = two_parameter(rng, theta, 0.5, b)[:, 15]
    assert "worst first: q15." in calibrate(frame(scores), model="rasch").summary()
    pool = pd.DataFrame({"item": names_for(scores), "a": np.where(np.arange(20) == 15, 0.5, 1.2), "b": b})
    pool.loc[8, "b"] += 0.5
    assert "worst first: q8." in calibrate(frame(scores), pool).summary()


@pytest.fixture(scope="module")
def faulty():
    """Ten good Likert items, and then one of each fault."""
    rng = np.random.default_rng(9)
    scores = likert(rng, rng.normal(size=900), 18)
    scores[:, 10] = 3 - scores[:, 10]
    scores[:, 11] = rng.integers(0, 4, 900)
    scores[:, 12] = 2
    scores[:, 13] = -1
    scores[10:, 14] = -1
    scores[scores[:, 15] == 1, 15] = 0
    scores[:, 16] = np.maximum(scores[:, 16], 1)
    scores[:, 17] = scores[:, 0]
    return scores


FAULTS = ["runs against the test", "measures nothing", "one response value", "not administered", "too few responses"]
FAULTS += ["empty category", "empty category", "duplicates another item"]


@pytest.mark.parametrize("model", ["grm", "gpcm", "pcm"])
def test_faulty_items_are_named_and_leave_the_rest_as_they_were(faulty, model):
    scores = faulty[:, :17] if model == "pcm" else faulty
    pool, status, notes = calibrated_pool(Responses.from_matrix(scores), names_for(scores), model)
    assert status.tolist() == ["ok"] * 10 + FAULTS[: scores.shape[1] - 10] and notes == []
    assert (pool.items.top_score >= scores.max(axis=0)).all() and (pool.items.slope[10:12] < 0.1).all()
    alone = calibrated_pool(Responses.from_matrix(scores[:, :10]), names_for(scores)[:10], model).pool
    np.testing.assert_allclose(pool.items.steps[:10], alone.items.steps, atol=0.12)
    chances = curves(pool.items, np.linspace(-1.5, 1.5, 9)).probability.mean(axis=2)
    assert 0 < chances[15, 1] < 0.002 and 0 < chances[16, 0] < 0.002 and chances[12, 2] > 0.99


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([None, "rasch", "3pl", "gpcm"]), st.sampled_from([1, 4, 25, 60]))
def test_any_scores_give_a_pool_that_covers_them(seed, model, n_examinees):
    rng = np.random.default_rng(seed)
    n_scores = rng.integers(0, 6, size=rng.integers(1, 6))  # of each item
    scores = rng.integers(-1, n_scores, (n_examinees, len(n_scores)))
    pool, status, _ = calibrated_pool(Responses.from_matrix(scores), names_for(scores), model)
    assert (pool.items.top_score >= scores.max(axis=0)).all() and pool.has_parameters.all()
    assert ((status == "not administered") == (scores < 0).all(axis=0)).all()


def test_the_order_of_items_and_examinees_does_not_matter(faulty):
    rng = np.random.default_rng(10)
    scores, order = faulty[:, :17], rng.permutation(17)
    first, second = fitted(scores, "grm").estimates, fitted(rng.permutation(scores)[:, order], "grm").estimates
    np.testing.assert_allclose(first.values.slope[order], second.values.slope, atol=1e-3)


def test_pretest_items_take_the_pools_scale_and_family_and_a_miskeyed_anchor_does_not_bend_it():
    rng = np.random.default_rng(11)
    theta, b = rng.normal(6.5, 1.3, 3000), np.linspace(5, 7.5, 14)
    scores = np.column_stack([two_parameter(rng, theta, 1, b), likert(rng, theta - 6, 1)])
    scores[:, 5] = 1 - scores[:, 5]
    pool = read_pool(pd.DataFrame({"item": names_for(scores), "b": [*b[:12], np.nan, np.nan, np.nan]}))
    found, status, notes = completed(fit_pool(Responses.from_matrix(scores), pool, None))
    assert found.table["model"][12:].tolist() == ["Rasch", "Rasch", "PCM"] and found.is_pretest.sum() == 3
    np.testing.assert_allclose(found.table["b"][:14], b, atol=0.12)
    assert np.flatnonzero(status != "ok").tolist() == [5] and "q5" in notes[0]
    assert fit_pool(Responses.from_matrix(scores), pool, None).estimates.ability_sd == pytest.approx(1.3, abs=0.07)

    scores[:, :12] = -1
    with pytest.raises(catdif.InputError, match="nobody answered any of the items that have parameters"):
        completed(fit_pool(Responses.from_matrix(scores), pool, None))


@pytest.mark.parametrize("out", ["pool.csv", "pool.parquet"])
def test_the_command_writes_a_pool_that_loads_and_scores_alike(here, faulty, out):
    responses = frame(np.column_stack([faulty[:, :14], faulty[:, 1:3] > 1]))
    responses.to_csv("responses.csv", index=False)
    blank = pd.DataFrame({"item": responses.columns[1:], "b": np.nan, "topic": "=x", "status": "new"})
    blank.to_csv("blank.csv", index=False)
    report = ["--report", "report.html"] if out == "pool.csv" else []
    done = CliRunner().invoke(main, ["calibrate", "responses.csv", "--pool", "blank.csv", "--out", out, *report])
    assert "2 items as 2PL and 10 items as GRM" in done.output and "Runs against the test (1 item" in done.output
    pool, found = read_pool(Path(out)), calibrate(responses, blank)
    assert np.flatnonzero(pool.is_pretest).tolist() == [10, 11, 12, 13]
    assert pool.attributes.iloc[0].to_dict() == {"topic": "=x", "given_status": "new"}
    direct = found.table[["item", "model", "a", "b", "c", "b1", "b2", "b3"]]
    pd.testing.assert_frame_equal(catdif.score(responses, out).table, catdif.score(responses, direct).table)
    assert calibrate(responses, out).table.columns.tolist() == found.table.columns.tolist()
    assert not report or "q10" in Path("report.html").read_text()
