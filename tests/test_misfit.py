"""Each way of departing from the pool's model, and each kind of test, by its effect on the generated responses."""

import numpy as np
import pandas as pd
import plain
import pytest
from pytest import approx
from scipy.special import expit
from support import catdif, simulated_with_truth

import catdif as api
from catdif.data.generated import generated_pool
from catdif.errors import InputError

POOL, BANK = plain.make_pool(12, seed=1), plain.make_pool(80, seed=2)
STEPS = "generated-gpcm-12"


def form(pool=POOL, examinees=20_000, length=12, **settings):
    """A fixed form: its scores [examinee, item], its examinees and its pool."""
    test = api.simulate(pool, selection="fixed-form", length=length, examinees=examinees, **settings)
    return test.log["response"].to_numpy().reshape(examinees, length), test.examinees, test.pool


def by_test(log, column):
    return log[column].to_numpy().reshape(log["examinee"].nunique(), -1)


def regressed(scores, expected):
    """Each item's intercept and slope on its expected score."""
    return np.array([np.polyfit(x, y, 1)[::-1] for x, y in zip(expected.T, scores.T, strict=True)]).T


def logistic_fit(scores, theta):
    """Each item's a and b at the true abilities, by Newton's method."""
    design, found = np.column_stack([np.ones(len(theta)), theta]), []
    for score in scores.T:
        beta = np.zeros(2)
        for _ in range(7):
            p = expit(design @ beta)
            beta += np.linalg.solve(design.T * (p * (1 - p)) @ design, design.T @ (score - p))
        found.append([beta[1], -beta[0] / beta[1]])
    return np.array(found).T


def expected_with_steps(pool, theta):
    """Of partial credit items, as [examinee, item]."""
    logits = pool["a"].to_numpy()[:, None] * (np.asarray(theta)[:, None, None] - pool[["b1", "b2", "b3"]].to_numpy())
    weights = np.exp(logits.cumsum(axis=2))
    return weights @ [1, 2, 3] / (1 + weights.sum(axis=2))


def test_guessing_and_slips_move_the_asymptotes_by_amounts_that_vary():
    scores, people, _ = form(guessing=0.2, slips=0.1)
    floor, height = regressed(scores, plain.chance(POOL, people["theta_true"]))
    assert [floor.mean(), 1 - (floor + height).mean()] == approx([0.2, 0.1], abs=0.04)
    assert floor.std() == approx(0.2 / np.sqrt(12), abs=0.025)


def test_an_item_with_steps_is_guessed_to_its_top_score():
    scores, people, pool = form(STEPS, guessing=0.2)
    floor, height = regressed(scores, expected_with_steps(pool, people["theta_true"]))
    assert floor.mean() / 3 == approx(0.2, abs=0.04)
    assert floor + 3 * height == approx(3, abs=0.08)


def test_true_slopes_differ_from_the_pools_alike_in_both_groups():
    scores, people, _ = form("generated-rasch-40", 6000, 40, slope_drift=0.3)
    log_a = [np.log(logistic_fit(scores[rows.index], rows["theta_true"])[0]) for _, rows in people.groupby("group")]
    assert np.std(log_a, axis=1) == approx([0.3, 0.3], abs=0.08)
    assert np.corrcoef(log_a)[0, 1] > 0.9


def test_a_share_of_items_drifts_one_way_and_the_truth_says_which():
    scores, people, pool = form(drift_share=0.25, drift_size=-0.8)
    assert sorted(pool["drift"]) == [-0.8] * 3 + [0] * 9
    assert logistic_fit(scores, people["theta_true"])[1] == approx(POOL["b"] + pool["drift"], abs=0.12)


@pytest.mark.parametrize("has_attribute", [True, False])
def test_domains_make_their_items_alike_and_give_no_dif(has_attribute):
    pool = POOL.assign(a=2.0, b=0.0).drop(columns=[] if has_attribute else "topic")
    scores, people, _ = form(pool, domain_correlation=0.6, impact=1)
    a, b = logistic_fit(scores, people["theta_true"])
    residuals = scores - plain.chance(pool.assign(a=a, b=b), people["theta_true"])
    domain = POOL["topic"].to_numpy() if has_attribute else np.arange(12) % 4
    correlation, is_shared = np.corrcoef(residuals.T), domain[:, None] == domain
    # The same from the manual's words: traits of variance 1 / r that correlate by r.
    rng = np.random.default_rng(0)
    theta = people["theta_true"].to_numpy()
    p = expit(2 * (theta + np.sqrt(1 / 0.6 - 1) * rng.normal(size=len(theta))))
    pair = (rng.random((2, len(p))) < p) - expit(a.mean() * theta)
    assert correlation[is_shared & ~np.eye(12, dtype=bool)].mean() == approx(np.corrcoef(pair)[0, 1], abs=0.03)
    assert correlation[~is_shared] == approx(0, abs=0.03)
    assert residuals[people["group"] == "F"].mean(axis=0) == approx(0, abs=0.012)


def test_a_share_of_each_group_answers_the_last_items_at_chance():
    easy = POOL.assign(a=3.0, b=-3.5)
    scores, people, _ = form(easy, hurried_share=0.4, impact=1)
    for group in "RF":
        sure = scores[(people["group"] == group) & (people["theta_true"] > -1.5)].mean(axis=0)
        assert sure[:7] == approx(1, abs=0.01)
        assert sure[10:] == approx(0.6 + 0.4 * 0.25, abs=0.02)
        assert sure[7] > sure[8] > sure[9]


def test_a_hurried_examinee_gets_every_score_of_an_item_with_steps_as_often():
    scores, people, _ = form(STEPS, 4000, hurried_share=1)
    assert np.bincount(scores[:, -1]) / 4000 == approx([0.25] * 4, abs=0.025)
    assert np.corrcoef(scores[:, -1], people["theta_true"])[0, 1] == approx(0, abs=0.05)


def test_miskeyed_items_are_scored_in_reverse_and_are_never_biased():
    scores, people, pool = form(STEPS, 4000, miskeyed_share=0.25, dif_share=0.75, dif_size=0)
    assert (pool["miskeyed"] != pool["biased"]).all()
    floor, height = regressed(scores, expected_with_steps(pool, people["theta_true"]))
    assert height == approx(np.where(pool["miskeyed"], -1, 1), abs=0.1)
    assert floor == approx(3 * pool["miskeyed"], abs=0.2)


def test_further_groups_lie_between_the_two_and_have_no_dif():
    scores, people, _ = form(n_groups=4, focal_share=0.1, impact=1.2, dif_share=1, dif_size=1)
    theta = people.groupby("group")["theta_true"]
    assert theta.size().to_dict() == {"R": 6000, "F": 2000, "G3": 6000, "G4": 6000}
    assert theta.mean().to_dict() == approx({"R": 0, "F": -1.2, "G3": -0.4, "G4": -0.8}, abs=0.06)
    shift = {
        name: np.mean(logistic_fit(scores[rows.index], rows["theta_true"])[1] - POOL["b"])
        for name, rows in people.groupby("group")
    }
    assert shift == approx({"R": 0, "F": 1, "G3": 0, "G4": 0}, abs=0.1)


@pytest.mark.parametrize("estimator", ["mle", "eap"])
def test_an_earlier_score_is_the_first_estimate_and_chooses_the_first_item(estimator):
    rules = {"selection": "max-information", "randomesque": 1, "length": 3, "estimator": estimator}
    log = api.simulate(BANK, examinees=4000, start_correlation=0.8, impact=1, **rules).log
    first = log[log["position"] == 1].astype({"theta_before": float})
    for _, rows in first.groupby("group"):
        assert rows["theta_before"].corr(rows["theta_true"]) == approx(0.8, abs=0.025)
        assert rows["theta_before"].mean() == approx(rows["theta_true"].mean(), abs=0.05)
    best = BANK["item"].to_numpy()[plain.information(BANK, first["theta_before"].round(2)).argmax(axis=1)]
    assert (first["item"] == best).mean() > 0.999
    score, second = first["theta_before"].to_numpy(), by_test(log, "theta_before")[:, 1]
    if estimator == "mle":
        expected = (score + np.where(first["response"], 0.7, -0.7)).clip(-4, 4)
    else:
        nodes = np.linspace(-4, 4, 81)
        prior = np.exp(-((nodes - score[:, None]) ** 2) / (4 * (1 - 0.8)))
        weights = prior * np.exp(plain.log_likelihood(plain.as_matrix(first, BANK), BANK, nodes, 1.0))
        expected = weights @ nodes / weights.sum(axis=1)
    np.testing.assert_allclose(second, expected, atol=1e-5)


def test_a_fixed_form_is_the_same_for_all_and_spans_the_pool():
    items = by_test(api.simulate(BANK, selection="fixed-form", length=8, examinees=50).log, "item")
    assert (items == items[0]).all()
    assert sorted(BANK["b"].rank()[BANK["item"].isin(items[0])]) == list(range(6, 80, 10))


def test_a_multistage_test_routes_between_modules_on_the_running_estimate():
    log = api.simulate(BANK, selection="multistage", modules="1-2-3", length=14, estimator="eap", examinees=500).log
    items, before, b = by_test(log, "item"), by_test(log, "theta_before"), BANK.set_index("item")["b"]
    assert log["item"].nunique() == 5 + 2 * 5 + 3 * 4
    for first, end, cuts in [(0, 5, []), (5, 10, [0]), (10, 14, [-0.4837, 0.4837])]:  # halfway between targets
        modules = pd.DataFrame(items[:, first:end]).groupby(np.digitize(before[:, first], cuts))
        assert modules.nunique().to_numpy().tolist() == [[1] * (end - first)] * (len(cuts) + 1)
        assert (np.diff([b[module].mean() for module in modules.first().to_numpy()]) > 0.4).all()


def test_a_replayed_form_passes_over_items_that_were_not_answered():
    people = pd.DataFrame({"examinee": np.arange(30), "group": "R", "theta_true": np.linspace(-1, 1, 30)})
    matrix = plain.answer(POOL, people, 0, seed=1)
    matrix[::2, [3, 11]] = np.nan
    replayed = api.replay(plain.as_log(matrix, POOL, people), POOL, selection="fixed-form", length=12)
    np.testing.assert_array_equal(plain.as_matrix(replayed.log.astype({"item": str}), POOL), matrix)


def test_pretest_items_come_at_random_and_enter_no_estimate():
    rules = {"selection": "max-information", "length": 6, "estimator": "eap", "final_estimator": "eap"}
    test = api.simulate(BANK, examinees=3000, pretest_share=0.1, pretest_length=2, **rules)
    is_pretest = test.pool["b"].isna().to_numpy()
    log = test.log.astype({"item": str})
    seeded = log["item"].isin(BANK["item"][is_pretest])
    assert set(log[seeded].groupby("examinee")["item"].nunique()) == {2}
    assert test.exposure[is_pretest].tolist() == approx([2 / 8] * 8, abs=0.03)
    assert set(log["position"][seeded]) == set(range(1, 8))
    for name, rows in log[seeded].groupby("item"):
        assert rows["theta_true"].mean() == approx(0, abs=0.12)
        truth = BANK[BANK["item"] == name]
        assert rows["response"].mean() == approx(plain.chance(truth, rows["theta_true"]).mean(), abs=0.05)
    for estimate, rows in [
        (test.examinees["theta_final"], ~seeded),
        (by_test(log, "theta_before")[:, 7], ~seeded & (log["position"] < 8)),
    ]:
        np.testing.assert_allclose(estimate, plain.eap(plain.as_matrix(log[rows], BANK), BANK, 81)[0], atol=1e-5)


def test_a_pools_own_pretest_rows_are_seeded_and_the_written_pool_can_be_read_again(here):
    POOL.assign(a=POOL["a"].mask(POOL.index < 2), b=POOL["b"].mask(POOL.index < 2)).to_csv("pool.csv", index=False)
    misfit = plain.options(miskeyed_share=0.1, drift=0.1, select="fixed-form", length=10, examinees=400)
    catdif("simulate", "--pool", "pool.csv", *misfit, "--out", "log.csv", "--pool-out", "used.csv")
    log = pd.read_csv("log.csv")
    assert log["item"].value_counts().to_dict() == dict.fromkeys(POOL["item"], 400)
    scores = api.score("log.csv", "used.csv").table
    np.testing.assert_allclose(scores["theta"], log.drop_duplicates("examinee")["theta_final"], atol=1e-4)


def test_the_methods_get_one_pair_of_groups_and_only_the_parameters_that_they_may_know():
    design = {"pool": "generated-2pl-20", "selection": "fixed-form", "length": 15, "examinees": 3000, "n_groups": 3}
    truth = generated_pool(design["pool"]).table
    data, run = simulated_with_truth(**design, pretest_share=0.25)
    assert (len(data.is_focal), data.is_focal.sum(), len(data.all_groups.group)) == (2250, 1500, 3000)
    error = (data.pool.table["b"] - truth["b"]).abs()
    assert ((error > 0) == data.pool.is_pretest).all()
    assert 0 < error.max() < 0.3
    blind, same_run = simulated_with_truth(**design, pretest_share=0.25, pool_known=False)
    np.testing.assert_array_equal(same_run.log.responses.response, run.log.responses.response)
    assert blind.pool.fitted_to_responses
    assert (blind.pool.table["b"] - truth["b"]).abs().between(1e-6, 0.5).all()


@pytest.mark.parametrize(("model", "top_score"), [("rasch", 1), ("2pl", 1), ("3pl", 1), ("grm", 3), ("gpcm", 3)])
def test_a_generated_pool_has_the_model_and_size_of_its_name(model, top_score):
    pool = generated_pool(f"generated-{model}-50")
    assert pool.table["model"].str.lower().tolist() == [model] * 50
    assert set(pool.items.top_score) == {top_score}
    assert [pool.items.location.mean(), pool.items.location.std()] == approx([0, 1], abs=0.02)
    assert (pool.table["a"].std() > 0, pool.table["c"].min() > 0) == (model != "rasch", model == "3pl")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"selection": "fixed-form", "length": 13}, "needs 13 in all, but the pool has 12"),
        ({"selection": "multistage", "length": 6}, "needs 14 in all"),
        ({"selection": "multistage", "length": 2}, "cannot have the stages 1-3-3"),
        ({"selection": "multistage", "modules": "1-0"}, "such as 1-3-3"),
        ({"selection": "fixed-form", "max_exposure": 0.5}, "cannot keep a limit on exposure"),
        ({"selection": "fixed-form", "stop_se": 0.5}, "has a fixed length"),
        ({"selection": "fixed-form", "randomesque": 2}, "randomesque does nothing"),
        ({"hurried_share": 0.1, "stop_se": 0.5}, "needs a test of fixed length"),
        ({"miskeyed_share": 0.5, "dif_share": 0.6}, "no item is both"),
        ({"domain_correlation": 0.5, "domain_attribute": "strand"}, "no attribute 'strand'.* It has topic"),
        ({"pretest_share": 0.01}, "would make 0 of its 12 items"),
        ({"pool": "generated-2pl-30", "pretest_length": 2}, "pretest_length does nothing"),
        ({"pool": "generated-2pl-1"}, "has 2 to 20,000 items"),
    ],
)
def test_a_design_that_cannot_be_run_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        api.simulate(**{"pool": POOL, "length": 5, "examinees": 20} | settings)


@pytest.mark.parametrize("selection", ["weighted-penalty", "multistage"])
def test_a_replay_follows_a_pool_that_is_far_from_zero(selection):
    people = pd.DataFrame({"examinee": np.arange(60), "group": "R", "theta_true": np.linspace(-2, 2, 60)})
    record = plain.as_log(plain.answer(BANK, people, 0, seed=1), BANK, people).drop(columns="theta_true")
    rules = {"selection": selection, "length": 9} | ({} if selection == "multistage" else {"randomesque": [1, 3]})
    near, far = (api.replay(record, BANK.assign(b=BANK["b"] + origin), **rules).log for origin in (0, 7))
    assert far["item"].equals(near["item"])
    np.testing.assert_allclose(far["theta_final"] - near["theta_final"], 7)
