"""Each option of simulate, replay and score does what the manual says.

Any setting changes a simulation's random stream, so a different log proves nothing: each test looks for the effect.
"""

from itertools import count

import numpy as np
import pandas as pd
import plain
import pytest
from pytest import approx
from scipy.stats import skew
from support import catdif

POOL, D = plain.make_pool(60, seed=1), 1.7
PEOPLE = pd.DataFrame({"examinee": np.arange(200), "group": "R", "theta_true": np.linspace(-2, 2, 200)})
RECORD = plain.answer(POOL, PEOPLE, 0, seed=2, scaling=D)


@pytest.fixture
def run(here):
    """Run a command on the pool above, and read what it wrote."""
    POOL.to_csv("pool.csv", index=False)
    plain.as_log(RECORD, POOL, PEOPLE).to_csv("record.csv", index=False)
    paths = (f"out{number}.parquet" for number in count())

    def command(name, **settings):
        out, inputs = next(paths), [] if name == "simulate" else ["record.csv"]
        command.said = catdif(name, *inputs, *plain.options(pool="pool.csv", scaling=D, out=out, **settings))
        return pd.read_parquet(out).astype({"examinee": int} | ({} if name == "score" else {"item": str}))

    return command


@pytest.fixture(params=["simulate", "replay"])
def administer(request, run):
    """Give 200 tests by either command, under the same plain rules unless told otherwise."""
    rules = {"select": "max-information", "estimator": "eap", "randomesque": 1, "nodes": 41, "length": 10}
    rules |= {"examinees": 200} if request.param == "simulate" else {}
    return lambda **settings: run(request.param, **rules | settings)


def people(log):
    return log.drop_duplicates("examinee")


def first_items(log, n_items):
    return plain.as_matrix(log.assign(response=log["response"].where(log["position"] <= n_items)), POOL)


def information_ranks(log):
    """For each response, how many of the items still open were more informative than the one given."""
    information = plain.information(POOL, log["theta_before"].astype(float).round(2), D)
    given = (log["item"].to_numpy()[:, None] == POOL["item"].to_numpy()).astype(int)
    used = pd.DataFrame(given).groupby(log["examinee"].to_numpy()).cumsum().to_numpy() > 0
    return ((information > information[given == 1][:, None] + 1e-9) & ~used).sum(axis=1)


@pytest.mark.parametrize("size", [1, 3])
def test_randomesque_draws_evenly_among_the_most_informative(administer, size):
    ranks = information_ranks(administer(randomesque=size))
    assert np.bincount(ranks) / len(ranks) == approx([1 / size] * size, abs=0.04)


def test_mepv_takes_the_least_expected_posterior_variance(administer):
    log = administer(select="mepv", stop_se=0.4, length=60)
    matrix = plain.as_matrix(log, POOL)
    # With any answer to the items not given, the rule must still take just those that were.
    np.testing.assert_array_equal(plain.mepv_test(np.nan_to_num(matrix), POOL, 0.4, 41, scaling=D), matrix)


def test_provisional_eap_on_the_nodes_asked_for(administer):
    log = administer(nodes=9)
    expected, _ = plain.eap(first_items(log, 7), POOL, 9, D)
    np.testing.assert_allclose(log.query("position == 8")["theta_before"], expected, atol=1e-5)


def test_provisional_mle(administer):
    log = administer(estimator="mle", nodes=81)
    so_far = first_items(log, 7)
    is_mixed = np.nanstd(so_far, axis=1) > 0
    found = log.query("position == 8")["theta_before"]
    np.testing.assert_allclose(found[is_mixed], plain.mle(so_far, POOL, D)[is_mixed], atol=0.005)
    np.testing.assert_allclose(log.query("position == 2")["theta_before"].abs(), 0.7, atol=1e-6)


@pytest.mark.parametrize(("estimator", "final"), [("eap", "mle"), ("mle", "eap")])
def test_the_final_estimator(administer, estimator, final):
    log = administer(estimator=estimator, final_estimator=final)
    matrix = plain.as_matrix(log, POOL)
    theta, se = plain.eap(matrix, POOL, 41, D)
    if final == "mle":
        theta = plain.mle(matrix, POOL, D)
        se = plain.information_se(matrix, POOL, theta, D)
    np.testing.assert_allclose(people(log)[["theta_final", "se_final"]], np.column_stack([theta, se]), atol=1e-4)


@pytest.mark.parametrize("se_kind", ["posterior", "information"])
def test_a_test_stops_when_its_se_first_reaches_the_target_within_the_lengths(administer, se_kind):
    log = administer(stop_se=0.38, se_kind=se_kind, min_length=7, length=9)

    def se_after(n_items):
        matrix = first_items(log, n_items)
        theta, sd = plain.eap(matrix, POOL, 41, D)
        return sd if se_kind == "posterior" else plain.information_se(matrix, POOL, theta, D)

    expected = np.select([se_after(7) <= 0.38, se_after(8) <= 0.38], [7, 8], 9)
    assert len(set(expected)) == 3
    assert log.groupby("examinee").size().tolist() == expected.tolist()
    np.testing.assert_allclose(people(log)["se_final"], se_after(9), atol=1e-5)


def test_length_and_max_exposure(administer):
    log = administer(length=7, max_exposure=0.25)
    assert set(log.groupby("examinee").size()) == {7}
    assert log["item"].value_counts().max() == 0.25 * 200


def test_a_blueprint_sets_the_content(administer, here):
    """A third of the pool is algebra."""
    (here / "blueprint.yaml").write_text("topic: {algebra: 0.7, geometry: 0.3}")
    log = administer(select="weighted-penalty", blueprint="blueprint.yaml")
    assert (log.merge(POOL)["topic"] == "algebra").mean() == approx(0.7, abs=0.05)


def test_the_seed_decides_the_draws(administer):
    first, again, other = (administer(randomesque=3, seed=seed) for seed in (5, 5, 6))
    assert first.equals(again)
    assert not first["item"].equals(other["item"])


def test_the_population(run):
    log = run("simulate", examinees=20_000, length=2, focal_share=0.3, impact=0.8, focal_sd=1.5, skew=-1)
    theta = people(log).groupby("group", observed=True)["theta_true"].agg(["size", "mean", "std", skew])
    assert theta.loc["R"].tolist() == approx([14_000, 0, 1, -1], abs=0.12)
    assert theta.loc["F"].tolist() == approx([6_000, -0.8, 1.5, -1], abs=0.12)
    assert "20,000 tests" in run.said
    assert ", 60 items" in run.said


def test_copies_repeat_the_pool(run):
    log = run("simulate", examinees=100, copies=3, pool_out="used.csv")
    used = pd.read_csv("used.csv")
    assert used["b"].tolist() == approx(POOL["b"].tolist() * 3)
    assert log["item"].str.endswith("-3").any()


def fitted_changes(log, parameter, by):
    """How far a parameter is from the pool's, by maximum likelihood at the true abilities."""
    rows, changes = log.merge(POOL), np.arange(-16, 17) * 0.05
    a, distance = rows[["a"]].to_numpy(), rows[["theta_true"]].to_numpy() - rows[["b"]].to_numpy()
    logit = D * ((a + changes) * distance if parameter == "a" else a * (distance - changes))
    misfit = pd.DataFrame(np.logaddexp(0, logit) - rows[["response"]].to_numpy() * logit, columns=changes)
    return misfit.groupby([rows[name] for name in by], observed=True).sum().idxmin(axis=1)


@pytest.mark.parametrize(("parameter", "size"), [("b", -0.6), ("a", 0.6)])
def test_dif_changes_the_marked_items_for_the_focal_group_alone(run, parameter, size):
    log = run("simulate", examinees=2000, dif_share=0.25, dif_parameter=parameter, dif_size=size, pool_out="used.csv")
    marks = pd.read_csv("used.csv")[["item", "biased"]]
    assert marks["biased"].sum() == 15
    changes = fitted_changes(log.merge(marks), parameter, ["group", "biased"]).to_dict()
    assert changes == approx({("F", True): size, ("F", False): 0, ("R", True): 0, ("R", False): 0}, abs=0.11)


def test_drift_moves_difficulties_alike_in_both_groups(run):
    log = run("simulate", examinees=2000, length=30, drift=0.3)
    errors = fitted_changes(log[log.groupby("item")["item"].transform("size") > 600], "b", ["item", "group"]).unstack()
    assert errors.std().tolist() == approx([0.3, 0.3], abs=0.08)
    assert errors["F"].corr(errors["R"]) > 0.8


def test_recorded_examinees_keep_their_answers_and_their_mle_is_the_truth(run):
    log = run("simulate", responses="record.csv", examinees=50, length=8)
    matrix, record = plain.as_matrix(log, POOL), RECORD[people(log)["examinee"]]
    assert len(matrix) == 50
    assert (np.isnan(matrix) | (matrix == record)).all()
    np.testing.assert_allclose(people(log)["theta_true"], plain.mle(record, POOL, D), atol=1e-5)


def test_replay_reports_the_mean_length(run):
    log = run("replay", stop_se=0.35)
    assert f"200 tests of {len(log) / 200:.1f} items on average" in run.said


def test_score(run):
    theta = plain.mle(RECORD, POOL, D)
    expected = {"mle": (theta, plain.information_se(RECORD, POOL, theta, D)), "eap": plain.eap(RECORD, POOL, 321, D, 8)}
    for estimator, values in expected.items():
        np.testing.assert_allclose(run("score", estimator=estimator)[["theta", "se"]].T, values, atol=1e-5)
        assert "200 examinees" in run.said
