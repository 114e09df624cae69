import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, catdif, reference

from catdif.data.pool import Pool, dichotomous_pool
from catdif.data.standin import standin_pool
from catdif.io.responses.reading import read_responses
from catdif.irt.calibration import calibrate
from catdif.irt.curves import curves, information_table
from catdif.irt.items import Items
from catdif.irt.provisional import estimates_before
from catdif.irt.responses import Responses
from catdif.irt.scoring import Scorer, normal_quadrature


def random_items(rng, count):
    top = rng.choice([1, 1, 1, 2, 5], count)
    steps = np.where(np.arange(5) < top[:, None], rng.normal(size=(count, 5)), np.nan)
    is_graded = np.arange(count) % 2 == 0
    steps[is_graded] = np.sort(steps[is_graded], axis=1)
    return Items.of(rng.uniform(0.4, 3, count), rng.uniform(0, 0.35, count) * (top == 1), steps, is_graded)


def test_probabilities_and_information_match_irtq():
    pool, _ = reference("scoring", 1.7)
    expected = pd.read_csv(DATA / "scoring/expected_probability_information.csv")
    thetas = expected["theta"].unique()
    by_row = curves(pool.items, thetas).probability.transpose(0, 2, 1).reshape(-1, 3)
    np.testing.assert_allclose(by_row, expected[["p0", "p1", "p2"]].fillna(0), atol=1e-9)
    np.testing.assert_allclose(information_table(pool.items, thetas).T.ravel(), expected["information"], atol=1e-8)


@pytest.mark.parametrize(("estimator", "prefix"), [("mle", "ml"), ("eap", "eap")])
def test_score_command_matches_irtq(here, estimator, prefix):
    folder = DATA / "scoring"
    catdif(
        "score",
        folder / "responses.csv",
        "--pool",
        folder / "items.csv",
        "--scaling",
        1.7,
        "--estimator",
        estimator,
        "--out",
        "s.csv",
    )
    found, expected = pd.read_csv("s.csv"), pd.read_csv(folder / "expected_scores.csv")
    assert list(found) == ["examinee", "theta", "se"]
    for name in ("theta", "se"):
        known = expected[f"{prefix}_{name}"].notna()
        np.testing.assert_allclose(found[name][known], expected[f"{prefix}_{name}"][known], atol=1e-7)


def test_mle_finds_the_peak_that_irtq_misses():
    pool, log = reference("scoring", 1.7)
    [case] = pd.read_csv(DATA / "scoring/ml_peer_not_global.csv").itertuples()
    theta = Scorer(pool.items).mle(log.responses).theta[log.examinees["examinee"] == case.examinee]
    assert theta == pytest.approx(case.grid_theta, abs=1e-6)


@given(st.integers(0, 10**6), st.integers(1, 25))
def test_no_theta_is_likelier_than_the_mle(seed, count):
    rng = np.random.default_rng(seed)
    items = random_items(rng, count)
    answers = rng.integers(items.top_score + 1)
    [theta] = Scorer(items).mle(Responses.from_matrix(answers[None])).theta
    thetas = np.append(np.linspace(-4, 4, 2001), theta)
    log_likelihood = curves(items, thetas).log_probability[np.arange(count), answers].sum(axis=0)
    assert log_likelihood[-1] >= log_likelihood.max() - 1e-9


@given(st.integers(0, 10**6))
def test_scores_are_the_derivatives_of_log_probability(seed):
    items, thetas, step = random_items(np.random.default_rng(seed), 6), np.linspace(-2, 2, 5), 1e-4
    found = curves(items, thetas)
    for score, change in [
        (-found.theta_score, lambda h: items.changed(shift=h)),
        (found.slope_score, lambda h: items.changed(factor=np.exp(h))),
    ]:
        up, down = (curves(change(h), thetas).log_probability for h in (step, -step))
        likely = found.probability > 1e-4
        np.testing.assert_allclose(score[likely], ((up - down) / (2 * step))[likely], atol=1e-4)


@pytest.mark.parametrize("estimator", ["mle", "eap"])
def test_provisional_estimates_are_the_scores_of_the_test_so_far(biased_log, estimator):
    data, _ = biased_log
    matrix = [values.reshape(-1, 20) for values in data.responses[1:]]
    before = estimates_before(data.pool.items, data.responses, estimator, np.zeros(len(data.pool), bool)).reshape(
        -1, 20
    )
    for given_items in (2, 3, 12):
        item, response = (values[:, :given_items] for values in matrix)
        so_far = Responses.of(np.full(len(item), given_items), item.ravel(), response.ravel())
        if estimator == "eap":
            expected = data.scorer.eap(so_far, normal_quadrature(81)).theta
        else:
            expected = data.scorer.mle(so_far).theta
            expected[(response == 0).all(axis=1)] = max(-0.7 * given_items, -4)
            expected[(response == data.pool.items.top_score[item]).all(axis=1)] = min(0.7 * given_items, 4)
        assert np.quantile(np.abs(before[:, given_items] - expected), 0.998) < 1e-3


def test_rasch_calibration_matches_mirt():
    given_data = read_responses(DATA / "rasch/responses.csv", None)
    found = calibrate(given_data.log.responses, len(given_data.item_names), "rasch")
    fit = pd.read_csv(DATA / "rasch/expected_fit.csv").iloc[0]
    np.testing.assert_allclose(
        found.b, pd.read_csv(DATA / "rasch/expected_items.csv")["b_mirt_variance_free"], atol=1e-4
    )
    assert (found.ability_sd**2, found.log_likelihood) == pytest.approx((fit["variance"], fit["loglik"]), abs=1e-3)


def test_rasch_items_with_one_total_get_one_difficulty():
    rng = np.random.default_rng(5)
    right = rng.random((300, 200)) < 1 / (1 + np.exp(rng.normal(size=200) - rng.normal(size=(300, 1))))
    found = calibrate(Responses.from_matrix(right.astype(np.int8)), 200, "rasch")
    assert len(set(found.b)) == len(set(right.sum(axis=0))) < 150


def test_2pl_calibration_recovers_the_parameters():
    rng = np.random.default_rng(3)
    a, b = rng.uniform(0.6, 2, 20), rng.normal(size=20)
    right = rng.random((20000, 20)) < 1 / (1 + np.exp(-a * (rng.normal(size=(20000, 1)) - b)))
    found = calibrate(Responses.from_matrix(right.astype(np.int8)), 20, "2pl")
    np.testing.assert_allclose([found.a, found.b], [a, b], atol=0.12)


def test_2pl_calibration_fits_an_item_whose_difficulty_is_past_the_limit():
    rng = np.random.default_rng(4)
    a, b = np.append(np.ones(12), 0.3), np.append(rng.normal(size=12), -14)
    right = rng.random((20000, 13)) < 1 / (1 + np.exp(-a * (rng.normal(size=(20000, 1)) - b)))
    found = calibrate(Responses.from_matrix(right.astype(np.int8)), 13, "2pl")
    nodes, weights = normal_quadrature(61)
    assert found.converged and found.b[-1] == pytest.approx(-10, abs=0.01)
    items = Pool(dichotomous_pool(np.arange(13).astype(str), found.b, found.a)).items
    np.testing.assert_allclose(curves(items, nodes).expected_score @ weights, right.mean(axis=0), atol=0.002)


def test_stand_in_has_the_stated_moments():
    table = standin_pool().table.assign(log_a=lambda table: np.log(table["a"]))
    assert table["model"].value_counts().to_dict() == {"2PL": 102, "3PL": 87, "GPCM": 11}
    three = table[table["model"] == "3PL"]
    np.testing.assert_allclose(
        three[["log_a", "b", "c"]].agg(["mean", "std"]), [[0.221, 0.531, 0.195], [0.280, 0.522, 0.078]], atol=0.002
    )
    assert three["log_a"].corr(three["b"]) == pytest.approx(0.26, abs=0.02)


def test_import_timss(shared, here):
    parameters, information = (next((shared / "timss2019").glob(f"*{part}*")) for part in ("Parameters", "ItemInfo"))
    catdif("import-timss", parameters, information, "--out", "pool.csv")
    table = pd.read_csv("pool.csv")
    assert table["model"].value_counts().to_dict() == {"2PL": 105, "3PL": 90, "GPCM": 11}
    gpcm = table[table["model"] == "GPCM"]
    assert (gpcm["b"] - gpcm["b1"]).mean() == pytest.approx(-0.448, abs=0.001)
    assert pd.crosstab(table["content"], table["cognitive"]).loc["Geometry"].tolist() == [21, 4, 18]
    assert "not the TIMSS item parameter workbook" in catdif(
        "import-timss", information, parameters, "--out", "x.csv", fails=True
    )
