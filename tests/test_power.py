import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import catdif, read_items

import catdif as api
from catdif.cat.settings import Population
from catdif.errors import InputError
from catdif.montecarlo.power.findings import headlines
from catdif.montecarlo.power.outcomes import Outcomes, Screened
from catdif.montecarlo.power.plan import default_sizes
from catdif.montecarlo.power.rates import power_table, rate, size_for

DESIGN = {"pool": "generated-2pl-40", "examinees": 800, "length": 8, "dif_share": 0.25, "dif_size": 0.9, "seed": 4}
DESIGN |= {"pretest_share": 0.2, "pretest_length": 3, "n_groups": 3, "impact": 0.5}
RULE = {"alpha": 0.1, "min_effect": 0.85}
SMALL = {"pool": "generated-2pl-40", "examinees": 300, "length": 8, "replications": 2}


def flags(settings):
    return [word for name, value in settings.items() for word in (f"--{name.replace('_', '-')}", value)]


@pytest.fixture(scope="module")
def result():
    return api.power(**DESIGN, **RULE, focal_examinees=[240, 40], replications=2, cores=1)


def test_a_log_is_judged_as_simulate_and_screen_judge_it_by_hand(here, result):
    catdif("simulate", *flags(DESIGN), "--focal-share", 0.3, "--out", "log.csv", "--pool-out", "pool.csv")
    catdif("screen", "log.csv", "--pool", "pool.csv", "--reference", "R", *flags(RULE), "--out", "review")
    items = read_items("review/items.csv").query("focal == 'F'")
    by_hand = {
        "biased": read_items("pool.csv")["biased"],
        "tested": items["status"] == "ok",
        "n_focal": items["n_focal"],
        "significant": items["p"] < 0.1,
        "significant_adjusted": items["p_adjusted"] < 0.1,
        "flagged": items["flagged"],
    }
    for name, values in by_hand.items():
        assert getattr(result._analysis.screened.outcomes, name)[1, 0].tolist() == values.tolist(), name
    # Each step of the rule matters in this log.
    assert 0 < by_hand["flagged"].sum() < by_hand["significant_adjusted"].sum() < by_hand["significant"].sum()


def test_the_table_counts_the_right_items():
    def logs(*rows):
        return np.array([[[mark == "x" for mark in row] for row in rows]])

    outcomes = Outcomes(
        biased=logs("xxxx....", "xxxx...."),
        clean=logs("....xxx.", "....xxx."),  # the last is miskeyed
        tested=logs("xxx.xx.x", "xxx.xx.x"),
        n_focal=np.zeros((1, 2, 8)),
        significant=logs("xxx.x..x", "xx......"),
        significant_adjusted=logs("xxx.x..x", "x......."),
        flagged=logs("xx..x..x", "x......."),
    )
    [row] = power_table(outcomes, [50], is_pretest=np.arange(8) == 0).to_dict("records")
    expected = {"power": 3 / 6, "mcse": pd.Series([2 / 3, 1 / 3]).sem(), "unadjusted_power": 5 / 6, "biased_tested": 6}
    expected |= {"tested_share": 6 / 8, "found_share": 3 / 8, "false_flag_rate": 1 / 4, "false_flags": 0.5}
    expected |= {"pretest_power": 1, "scored_power": 1 / 4}
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_the_interval_covers_when_a_logs_items_go_together():
    rng, among = np.random.default_rng(1), np.ones((30, 15), bool)
    found = [rate(rng.random(among.shape) < rng.beta(1, 2, (30, 1)), among) for _ in range(600)]
    assert np.mean([one.lower < 1 / 3 < one.upper for one in found]) == pytest.approx(0.95, abs=0.025)
    assert 0.005 < rate(~among, among).upper < 0.02  # no flag at all does not prove a power of 0


@pytest.mark.parametrize(("target", "size"), [(0.1, 100), (0.4, 200), (0.6, 400), (0.7, None)])
def test_the_size_for_a_target(target, size):
    assert size_for(target, pd.Series([100, 400, 1600]), pd.Series([0.2, 0.6, 0.5])) == size


@given(st.integers(100, 5_000_000), st.integers(2, 10))
def test_the_default_sizes_rise_to_equal_groups(examinees, n_groups):
    sizes = default_sizes(Population(examinees=examinees, n_groups=n_groups))
    assert 5 <= sizes[0] <= 100
    assert sizes[-1] == examinees // n_groups


@pytest.mark.parametrize(
    ("target", "words"),
    [
        (0.1, ["reached with the smallest size tried, 40 focal"]),
        (0.3, ["needs about 98 focal examinees of 800"]),
        (0.8, ["not reached", "0.00 for items with up to 10 focal responses, and 1.00 for", "a larger total"]),
    ],
)
def test_the_answer_in_words(result, target, words):
    every = np.ones((2, 30, 40), bool)
    flagged = every & (np.arange(40) < np.array([8, 16])[:, None, None])  # powers of .2 and .4
    outcomes = Outcomes(every, ~every, every, np.where(flagged, 200, 10), flagged, flagged, flagged)
    table = power_table(outcomes, [40, 240], ~every[0, 0])
    text = " ".join(headlines(result._analysis._replace(screened=Screened(outcomes, []), table=table, target=target)))
    assert all(part in text for part in words), text


def test_the_command_writes_its_table_and_page(here):
    output = catdif("power", *flags(SMALL), "--focal-examinees", "150,5", "--cores", 1, "--out", "out")
    table, page = pd.read_csv("out/power.csv"), (here / "out/report.html").read_text()
    assert list(table)[:3] == ["focal_examinees", "power", "mcse"]
    assert table["focal_examinees"].tolist() == [5, 150]
    assert table["power"].isna().tolist() == [True, False]
    for words in ("by default --dif-share 0.1 and --dif-size 0.4", "A power of 0.8 is not reached"):
        assert words in output
        assert words in page


def test_a_log_that_screen_refuses_is_counted_and_progress_is_told(monkeypatch):
    def refuse(*arguments):
        raise InputError("No fit.")

    monkeypatch.setattr("catdif.api.power.run_screening", refuse)
    steps = []
    found = api.power(**SMALL, focal_examinees=100, cores=1, progress=lambda *step: steps.append(step))
    assert steps == [(0, 2), (1, 2), (2, 2)]
    assert (found.needed, found.table["tested_share"][0]) == (None, 0)
    assert "refused 2 logs, whose items count as untested. One reason: No fit." in found.summary()


@pytest.mark.deployment  # each process takes seconds to start
def test_the_number_of_cores_changes_nothing(result):
    on_two = api.power(**DESIGN, **RULE, focal_examinees=[40, 240], replications=2, cores=2)
    pd.testing.assert_frame_equal(on_two.table, result.table, check_exact=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--focal-examinees 200,5000", "must be below the total of 5,000, which counts all groups, but has 5000"),
        ("--focal-examinees 4998", "a focal group of 4,998 out of 5,000: each group needs at least 5"),
        ("--focal-share 0.2", "--focal-share follows from --focal-examinees"),
        ("--responses log.csv", "power needs generated responses"),
        ("--dif-share 0", "no item is biased"),
        ("--replications 1000", "6,000 logs, over the limit of 5,000"),
        ("--examinees 5000000", "over the limit of 200,000,000 in all"),
        ("--max-exposure 0.01", "The pool cannot fill the test"),
    ],
)
def test_what_has_no_answer_or_is_past_a_limit_is_refused(here, arguments, message):
    assert message in catdif("power", *arguments.split(), "--out", "out", fails=True)
    assert not list(here.iterdir())
