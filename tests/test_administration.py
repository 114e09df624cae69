import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, catdif, simulated

from catdif.cat.blueprint import constraints
from catdif.data.pool import Pool, dichotomous_pool
from catdif.data.standin import standin_pool
from catdif.errors import InputError
from catdif.irt.curves import information_table


def plain_penalties(information, eligible, earlier, blueprint, length):
    """The weighted penalty model, item by item, as docs/simulation.md states it."""
    content, overfull = np.zeros(len(eligible)), np.zeros(len(eligible), bool)
    for has, lower, upper in zip(blueprint.has.T, blueprint.lower, blueprint.upper, strict=True):
        count, middle = has[earlier].sum(), (lower + upper) / 2
        share = (count + has.mean() * (length - len(earlier))) / length
        edge = (lower if share < lower else upper) - middle
        content += has * (share - middle if lower <= share <= upper else (share - middle) ** 2 / (2 * edge) + edge / 2)
        overfull |= has & ((count + 1) / length > upper + 1e-12)
    span = np.ptp(content[eligible])
    content = (content - content[eligible].min()) / span if span > 1e-9 else 0
    return content - (information / information[eligible].max()) ** 2 + 100 * overfull


def overlapping_pool():
    rng = np.random.default_rng(4)
    table = standin_pool().table.assign(**{f"tag{n}": rng.choice(["yes", "no"], 200, p=[0.3, 0.7]) for n in range(6)})
    return Pool(table), {f"tag{n}": {"yes": [0.2, 0.35]} for n in range(6)}


@pytest.mark.parametrize("case", ["copies", "overlapping", "tight", "max-information"])
def test_selection_follows_the_plain_rule(case):
    pool, blueprint = (
        overlapping_pool() if case == "overlapping" else (standin_pool().copied(2 if case == "copies" else 1), None)
    )
    length, rate, sizes = (35, 0.2, [1]) if case == "tight" else (12, 0.25, [2, 5, 3])
    selection = case if case == "max-information" else "weighted-penalty"
    data, _ = simulated(
        pool,
        examinees=60,
        length=length,
        max_exposure=rate,
        randomesque=sizes,
        blueprint=blueprint,
        selection=selection,
    )
    rules, uses, ranks = constraints(pool, blueprint), np.zeros(len(pool)), []
    tests = zip(data.responses.item.reshape(60, -1), data.log.theta_before.reshape(60, -1).astype(float), strict=True)
    for examinee, (items, thetas) in enumerate(tests, start=1):
        eligible = uses < math.ceil(rate * examinee - 1e-9)
        for position, (item, theta) in enumerate(zip(items, thetas, strict=True)):
            information = information_table(pool.items, [round(theta, 2)])[0]
            penalty = (
                -information
                if case == "max-information"
                else plain_penalties(information, eligible, items[:position], rules, length)
            )
            assert eligible[item]
            ranks.append(np.sum(penalty[eligible] < penalty[item] - 1e-9))
            assert ranks[-1] < sizes[min(int((theta + 4) / 8 * len(sizes)), len(sizes) - 1)]
            eligible[item], uses[item] = False, uses[item] + 1
    assert max(ranks) == max(sizes) - 1


@pytest.mark.parametrize("selection", ["weighted-penalty", "max-information", "mepv"])
def test_ties_go_by_pool_order_whatever_the_rounding(selection):
    """Items come in pairs whose difficulties differ only as much as another processor's rounding might make them."""
    rng = np.random.default_rng(2)
    b = np.repeat(rng.normal(size=60), 2)
    names = np.arange(len(b)).astype(str)
    exact, rounded = (
        simulated(Pool(dichotomous_pool(names, values, None)), examinees=200, selection=selection)[0].responses.item
        for values in (b, b + rng.uniform(-1e-15, 1e-15, len(b)))
    )
    np.testing.assert_array_equal(rounded, exact)


@given(st.integers(20, 150), st.integers(2, 30), st.floats(0.25, 1), st.sampled_from(["mle", "eap"]))
def test_tests_are_whole_and_within_the_exposure_limit(examinees, length, rate, estimator):
    data, _ = simulated(examinees=examinees, length=length, max_exposure=rate, estimator=estimator)
    items = data.responses.item.reshape(examinees, length)
    assert all(len(set(test)) == length for test in items)
    assert np.bincount(items.ravel()).max() <= rate * examinees + 1e-9
    assert (data.responses.response <= data.pool.items.top_score[data.responses.item]).all()


def test_content_shares_are_within_the_blueprint():
    data, _ = simulated(examinees=500, copies=4, max_exposure=0.2)
    blueprint = constraints(data.pool, None)
    shares = blueprint.has[data.responses.item].mean(axis=0)
    assert len(shares) == 7
    assert ((blueprint.lower < shares) & (shares < blueprint.upper)).all()


@pytest.mark.parametrize("parameter", ["a", "b"])
def test_responses_follow_each_groups_true_parameters(parameter):
    data, biased = simulated(
        examinees=6000, dif_share=0.4, dif_parameter=parameter, dif_size=0.6, impact=1, focal_share=0.3
    )
    theta, (_, item, response) = data.log.examinees["theta_true"].to_numpy(), data.responses
    assert (biased.sum(), data.is_focal.sum()) == (80, 1800)
    assert theta[data.is_focal].mean() == pytest.approx(-1, abs=0.08)
    a, b, c = data.pool.table[["a", "b", "c"]].to_numpy()[item].T
    has_dif, theta = biased[item] & data.responses.spread(data.is_focal), data.responses.spread(theta)
    rows = data.pool.items.top_score[item] == 1

    def log_likelihood(size):
        change = size * has_dif
        logit = (a + change) * (theta - b) if parameter == "a" else a * (theta - b - change)
        p = c + (1 - c) / (1 + np.exp(-logit))
        return np.log(np.where(response == 1, p, 1 - p))[rows].sum()

    assert max([0, 0.3, 0.6, 0.9], key=log_likelihood) == 0.6


def test_a_pool_that_cannot_fill_the_test_is_refused_with_the_arithmetic(here):
    message = catdif(
        "simulate", "--examinees", 100, "--length", 45, "--max-exposure", 0.2, "--out", "log.csv", fails=True
    )
    assert "4,500 administrations" in message
    assert "give 4,000" in message
    assert not list(here.iterdir())


def test_a_blueprint_must_fit_the_pool():
    with pytest.raises(InputError, match="asks for content: Calculus"):
        constraints(standin_pool(), {"content": {"Calculus": 0.5}})


def test_replay_matches_catr(here):
    folder = DATA / "mepv"
    catdif(
        "replay",
        folder / "responses.csv",
        "--pool",
        folder / "items.csv",
        "--select",
        "mepv",
        "--estimator",
        "eap",
        "--stop-se",
        0.3,
        "--out",
        "log.parquet",
    )
    log, steps = pd.read_parquet("log.parquet"), pd.read_csv(folder / "expected_steps.csv")
    assert (
        log[["examinee", "item", "response"]].to_numpy().tolist()
        == steps[["examinee", "item", "response"]].to_numpy().tolist()
    )
    final = pd.read_csv(folder / "expected_final.csv")
    np.testing.assert_allclose(
        log.drop_duplicates("examinee")[["theta_final", "se_final"]], final[["theta", "se"]], atol=1e-8, rtol=0
    )


def test_replay_gives_only_items_that_were_answered(here):
    wide = pd.read_csv(DATA / "mepv/responses.csv", index_col=0)
    wide = wide.mask(np.random.default_rng(1).random(wide.shape) < 0.6)
    wide.to_csv("wide.csv")
    catdif("replay", "wide.csv", "--pool", DATA / "mepv/items.csv", "--stop-se", 0.2, "--out", "log.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv("log.csv").pivot(index="examinee", columns="item", values="response"), wide, check_names=False
    )


@pytest.mark.parametrize(("estimator", "selection"), [("eap", "mepv"), ("mle", "weighted-penalty")])
def test_stopping_on_the_standard_error(here, estimator, selection):
    catdif(
        "simulate",
        "--examinees",
        200,
        "--select",
        selection,
        "--estimator",
        estimator,
        "--stop-se",
        0.4,
        "--min-length",
        13,
        "--max-length",
        20,
        "--out",
        "log.csv",
    )
    tests = pd.read_csv("log.csv").groupby("examinee").agg(length=("position", "max"), se=("se_final", "first"))
    assert (tests["length"].min(), tests["length"].max()) == (13, 20)
    assert (tests["se"][tests["length"] < 20] <= 0.4 + 1e-4).all()


def test_simulate_takes_recorded_responses(here):
    folder = DATA / "mepv"
    catdif(
        "simulate",
        "--pool",
        folder / "items.csv",
        "--responses",
        folder / "responses.csv",
        "--examinees",
        12,
        "--length",
        9,
        "--out",
        "log.csv",
    )
    log, wide = pd.read_csv("log.csv"), pd.read_csv(folder / "responses.csv", index_col=0)
    assert len(log) == 12 * 9
    assert all(wide.loc[row.examinee, row.item] == row.response for row in log.itertuples())


def test_the_seed_decides_the_log(here):
    for name, seed in [("a", 5), ("b", 5), ("c", 6)]:
        catdif("simulate", "--examinees", 50, "--seed", seed, "--out", f"{name}.csv")
    assert (here / "a.csv").read_text() == (here / "b.csv").read_text() != (here / "c.csv").read_text()
