import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import cumulative_trapezoid
from support import DATA, catdif, reference

from catdif import InputError, score
from catdif.data.pool import Pool, dichotomous_pool
from catdif.data.standin import standin_pool
from catdif.dif.cleaning import interval_of
from catdif.io.pools.reading import read_pool
from catdif.io.responses.reading import read_responses
from catdif.irt.ability_scale import STANDARD, AbilityScale, scale_for
from catdif.irt.curves import curves, information_table, warm_table
from catdif.irt.frozen import frozen
from catdif.irt.items import Items
from catdif.irt.provisional import estimates_before
from catdif.irt.responses import Responses
from catdif.irt.scoring import Scorer, normal_quadrature

PEERS = DATA / "estimators"
PEER_SCORES = pd.read_csv(PEERS / "expected_scores.csv", dtype={"responses": str})
PEER_CURVES = pd.read_csv(PEERS / "expected_curves.csv")


def as_mixed(items):
    """With the arrays of every model even where no item needs them, so that such pools share their compiled code."""
    *_, is_graded, ceiling = items.parameters
    return items._replace(is_graded=frozen(is_graded, bool), ceiling=frozen(ceiling, float))


def random_items(rng, count):
    top = rng.choice([1, 1, 1, 2, 5], count)
    steps = np.where(np.arange(5) < top[:, None], rng.normal(size=(count, 5)), np.nan)
    is_graded = np.arange(count) % 2 == 0
    steps[is_graded] = np.sort(steps[is_graded], axis=1)
    has_asymptotes = (top == 1) & ~is_graded
    ceiling = np.where(has_asymptotes & (rng.random(count) < 0.5), rng.uniform(0.8, 1, count), 1)
    slope, guessing = rng.uniform(0.4, 3, count), rng.uniform(0, 0.35, count) * has_asymptotes
    return as_mixed(Items.of(slope, guessing, steps, is_graded, ceiling))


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


@pytest.mark.parametrize("name", PEER_CURVES["pool"].unique())
def test_every_model_has_the_curves_of_catr_or_mirt(name):
    pool, expected = read_pool(PEERS / f"{name}.csv"), PEER_CURVES[PEER_CURVES["pool"] == name]
    named = {"1pl": "Rasch", "mirt_rsm": "RSM", "mixed": "Rasch 2PL 3PL 4PL GPCM GRM"}.get(name, name.upper())
    assert set(pool.table["model"]) == set(named.split())
    thetas = expected["theta"].unique()
    by_row = curves(pool.items, thetas).probability.transpose(2, 0, 1).reshape(len(expected), -1)
    np.testing.assert_allclose(by_row, expected.filter(regex=r"p\d").dropna(axis=1, how="all").fillna(0), atol=1e-7)
    np.testing.assert_allclose(information_table(pool.items, thetas).ravel(), expected["information"], atol=1e-7)


@pytest.mark.parametrize("name", PEER_SCORES["pool"].unique())
def test_every_estimator_matches_catr_or_mirt(name):
    items = read_pool(PEERS / f"{name}.csv").items
    items = as_mixed(items) if name in ("4pl", "grm") else items
    for label, scale in {"usual": None, "own": AbilityScale(-2, 5, 0.7, 1.6, is_truncated=True)}.items():
        expected = PEER_SCORES[(PEER_SCORES["pool"] == name) & (PEER_SCORES["scale"] == label)]
        responses = Responses.from_matrix(np.array([list(text) for text in expected["responses"]]).astype(int))
        for estimator in ("mle", "eap", "wle", "map"):
            found = Scorer(items, scale).score(responses, estimator)
            np.testing.assert_allclose(np.transpose(found), expected[[estimator, f"{estimator}_se"]], atol=1e-4, rtol=0)


@pytest.mark.parametrize("estimator", ["map", "eap"])
def test_the_command_takes_a_prior_and_a_range(here, estimator):
    expected = PEER_SCORES.query("pool == '3pl' and scale == 'own'")
    expected[["responses"]].assign(examinee=range(len(expected))).to_csv("r.csv", index=False)
    settings = ["--prior-mean", 0.7, "--prior-sd", 1.6, "--theta-min", -2, "--theta-max", 5, "--estimator", estimator]
    said = catdif("score", "r.csv", "--pool", PEERS / "3pl.csv", *settings, "--out", "s.csv")
    assert "from -2 to 5, under a normal prior of mean 0.7 and SD 1.6." in said
    np.testing.assert_allclose(pd.read_csv("s.csv")["theta"], expected[estimator], atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"theta_min": 4}, "from 4 to 4: the argument theta_min must be below"),
        ({"prior_sd": 2}, "prior_sd does nothing unless"),
        ({"prior_mean": 1, "estimator": "wle"}, "prior_mean does nothing unless"),
    ],
)
def test_scoring_settings_that_cannot_apply(settings, message):
    with pytest.raises(InputError, match=message):
        score(DATA / "reading/one.csv", DATA / "reading/pool_ok.csv", **settings)


def test_the_range_makes_room_for_a_prior_that_is_set():
    found = score(DATA / "reading/one.csv", DATA / "reading/pool_ok.csv", estimator="map", prior_mean=7, prior_sd=0.1)
    assert found.table["theta"][0] == pytest.approx(7, abs=0.1)


@given(st.integers(0, 10**6), st.integers(1, 25), st.sampled_from(["mle", "map", "wle"]), st.sampled_from([4, 20]))
def test_no_theta_is_higher_than_a_mode(seed, count, estimator, bound):
    rng = np.random.default_rng(seed)
    items, scale = random_items(rng, count), AbilityScale(-bound, bound, rng.normal(), rng.uniform(0.5, 3))
    answers = rng.integers(items.top_score + 1)
    [theta] = Scorer(items, scale).score(Responses.from_matrix(answers[None]), estimator).theta
    thetas = np.sort(np.append(np.linspace(-bound, bound, 2001), theta))
    height = curves(items, thetas).log_probability[np.arange(count), answers].sum(axis=0)
    if estimator == "map":
        height -= ((thetas - scale.mean) / scale.sd) ** 2 / 2
    if estimator == "wle":
        information, j = warm_table(items, thetas).sum(axis=0)
        height += cumulative_trapezoid(j / np.maximum(2 * information, 1e-300), thetas, initial=0)
    assert height[thetas == theta][0] >= height.max() - (1e-4 if estimator == "wle" else 1e-9)


@given(st.integers(0, 10**6))
def test_warms_term_comes_from_the_derivatives_of_the_probabilities(seed):
    items, thetas, step = random_items(np.random.default_rng(seed), 8), np.linspace(-2, 2, 5), 1e-3
    down, at, up = (curves(items, thetas + shift).probability for shift in (-step, 0, step))
    first, second = (up - down) / (2 * step), (up - 2 * at + down) / step**2
    expected = (first * second / np.maximum(at, 1e-300)).sum(axis=1)
    np.testing.assert_allclose(warm_table(items, thetas)[:, 1], expected, atol=1e-3, rtol=1e-3)


def test_wle_takes_the_highest_peak_of_the_weighted_likelihood():
    """One easy item, far below hard ones that can be guessed: on many patterns the weight decides between two peaks."""
    items = Items.of(np.full(8, 2.5), np.full(8, 0.25), np.append(-2, np.linspace(1, 1.6, 7))[:, None])
    patterns, thetas = np.array(list(np.ndindex(*[2] * 8))), np.linspace(-4, 4, 4001)
    information, j = warm_table(items, thetas).sum(axis=0)
    log_weight = cumulative_trapezoid(j / (2 * information), thetas, initial=0)
    height = curves(items, thetas).log_probability[np.arange(8), patterns].sum(axis=1) + log_weight
    found = Scorer(items).score(Responses.from_matrix(patterns), "wle").theta
    np.testing.assert_allclose(found, thetas[height.argmax(axis=1)], atol=0.002)


def test_wle_is_less_biased_than_mle_on_a_short_test():
    """Exactly, over all 1,024 patterns of ten items."""
    items = Items.of(np.full(10, 1.3), np.zeros(10), np.linspace(-1.5, 1.5, 10)[:, None])
    patterns = np.array(list(np.ndindex(*[2] * 10)))
    chance = curves(items, np.array([1.5])).probability[np.arange(10), patterns, 0].prod(axis=1)
    mle, wle = (chance @ Scorer(items).score(Responses.from_matrix(patterns), name).theta for name in ("mle", "wle"))
    assert abs(wle - 1.5) < 0.02 < 0.2 < mle - 1.5


@pytest.mark.parametrize("shift", [-6, 4])
def test_a_vertical_scale_scores_as_the_same_pool_at_0_does(shift):
    pool = read_pool(DATA / "reading/pool20.csv")
    responses = read_responses(DATA / "reading/m20.csv", pool).log.responses
    moved, skipped = pool.items.changed(shift=shift), np.zeros(len(pool), bool)
    assert Scorer(moved).range == (shift - 4, shift + 4)
    for estimator in ("mle", "eap", "wle", "map"):
        at_0, found = (Scorer(items).score(responses, estimator) for items in (pool.items, moved))
        np.testing.assert_allclose([found.theta - shift, found.se], at_0, atol=1e-6)
    for estimator in ("mle", "eap"):
        at_0, found = (estimates_before(items, responses, estimator, skipped) for items in (pool.items, moved))
        np.testing.assert_allclose(found - shift, at_0, atol=1e-6)
    assert (interval_of(found, 99, scale_for(moved)) == interval_of(at_0, 99)).all()


@pytest.mark.parametrize(
    ("slope", "steps", "expected"),
    [
        (1, np.linspace(-5, 4, 60)[:, None], AbilityScale(-7, 6, 0, 2.9)),  # many grades
        (1, np.linspace(0, 4, 21)[:, None], AbilityScale(-4, 6)),  # hard, or a later grade
        (0.5, np.linspace(-5, -1, 21)[:, None], AbilityScale(-7, 4)),  # an easy licensing exam with flat items
        (3, np.linspace(0.2, 1.2, 21)[:, None] + [0, 0.9, 1.8, 2.7], STANDARD),  # symptoms that most people lack
        ([1] * 8 + [0.1] * 2, np.array([[0.0]] * 8 + [[9.0]] * 2), STANDARD),  # two items that measure nothing
    ],
)
def test_the_scale_follows_the_pool(slope, steps, expected):
    assert scale_for(Items.of(np.ones(len(steps)) * slope, np.zeros(len(steps)), steps)) == expected


def test_a_pool_calibrated_on_the_responses_keeps_the_usual_scale():
    table = dichotomous_pool(np.array(["x", "y"]), np.array([-3.2, -3.0]))
    assert Pool(table).ability_scale.range == (-7, 1)
    assert Pool(table, fitted_to_responses=True).ability_scale == STANDARD


@given(st.integers(0, 10**6))
def test_scores_are_the_derivatives_of_log_probability(seed):
    items, thetas, step = random_items(np.random.default_rng(seed), 6), np.linspace(-2, 2, 5), 1e-4
    found = curves(items, thetas)
    for derivative, change in [
        (-found.theta_score, lambda h: items.changed(shift=h)),
        (found.slope_score, lambda h: items.changed(factor=np.exp(h))),
    ]:
        up, down = (curves(change(h), thetas).log_probability for h in (step, -step))
        likely = found.probability > 1e-4
        np.testing.assert_allclose(derivative[likely], ((up - down) / (2 * step))[likely], atol=1e-4)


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
