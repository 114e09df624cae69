"""Level and coverage, within about three Monte Carlo SEs. config/robustness.yaml and misfit.yaml are the studies."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import DATA, calibrated_pool, run_method, simulated, simulated_with_truth

from catdif import InputError, review, screen
from catdif.data.pool import Pool, dichotomous_pool

rng = np.random.default_rng(2)
POOL = Pool(dichotomous_pool(np.arange(240).astype(str), rng.normal(size=240), rng.lognormal(0.1, 0.25, 240)))


def outcomes(methods, replications=6, **settings):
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
    assert table[~table["biased"]].groupby("method")["flag"].mean().between(0.02, 0.08).all()
    if settings.get("dif_parameter") == "a":
        assert table.query("biased and method == 'mml-slope'")["estimate"].mean() > 0.2
    else:
        shifts = table.query("method == 'mml'")
        assert 0.92 < ((shifts["estimate"] + 0.4 * shifts["biased"]).abs() < 1.96 * shifts["se"]).mean() < 0.98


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


def test_a_pool_calibrated_on_the_same_responses_does_not_shrink_the_effects():
    data, biased = simulated(Pool(POOL.table.head(40)), length=40, dif_share=0.2, dif_size=0.6, impact=1)
    users_pool = Pool(calibrated_pool(data.responses, data.pool.names, "2pl").pool.table)
    data = replace(data, pool=users_pool)
    result = run_method("mml", data)
    no_pool = run_method("mml", replace(data, pool=replace(users_pool, fitted_to_responses=True)))
    assert result.estimate[biased] == pytest.approx(no_pool.estimate[biased], abs=0.02)
    assert result.estimate[biased].mean() == pytest.approx(-0.6 / np.sqrt(1.25), abs=0.07)  # in everyone's SD


def form(length, examinees, model="2pl", **settings):
    pool = f"generated-{model}-{length}"
    return {"pool": pool, "length": length, "examinees": examinees, "selection": "fixed-form", **settings}


def log_of(data):
    return data.log.to_frame(data.pool.names).drop(columns=["theta_final", "se_final", "theta_true"])


def clean_z(replications, **settings):
    """The z of every clean item that has 200 responses, with groups 1 SD apart."""
    found = []
    for replication in range(replications):
        data, truth = simulated_with_truth(replication=replication, impact=1, **settings)
        result = run_method("mml", data)
        is_counted = (data.n.sum(axis=1) >= 200) & ~truth.miskeyed & ~truth.biased
        if settings.get("pretest_share"):
            is_counted &= data.pool.is_pretest
        assert np.mean(result.status[is_counted] == "ok") > 0.95
        found += list(result.statistic[is_counted & (result.status == "ok")])
    return np.array(found)


@pytest.mark.parametrize(
    ("replications", "settings"),
    [
        (2, form(40, 20_000, guessing=0.2, slips=0.05)),
        (2, form(40, 20_000, "rasch", slope_drift=0.3, miskeyed_share=0.05, guessing=0.2, pool_known=False)),
        (3, form(30, 3000, n_groups=4, focal_share=0.04)),
        (5, form(16, 1500, "grm", pool_known=False, dif_share=0.2)),
        (2, {"pool": "generated-2pl-100", "length": 10, "examinees": 12_000, "start_correlation": 0.9}),
        (3, {"pool": "generated-2pl-150", "examinees": 4000, "pretest_share": 0.2}),
    ],
)
def test_clean_items_stay_standard_normal_under_misfit(replications, settings):
    z = clean_z(replications, **settings)
    assert len(z) > 50
    assert np.sqrt(np.mean(z**2)) == pytest.approx(1, abs=0.25)
    assert np.abs(z).max() < 4


def test_guessing_on_a_form_with_no_pool_flags_nothing():
    table = screen(DATA / "fitting/guessing_form.parquet", focal="B")
    assert not table["flagged"].any()
    assert (table["p"] < 0.05).sum() <= 5


@pytest.mark.parametrize(
    ("responses", "pool", "item", "status", "flagged"),
    [
        ("miskey", None, "q7", "runs against the test", []),
        ("m12_miskey", "pool12", "Q05", "runs against the test", ["Q03"]),
        ("m12b_miskey", "pool12b", "Q05", "runs against the test", []),
        ("m12_constant", "pool12", "Q05", "one response value", ["Q03"]),
    ],
)
def test_one_faulty_item_is_named_and_the_rest_are_tested(responses, pool, item, status, flagged):
    folder = DATA / "fitting"
    found = review(folder / f"{responses}.csv.gz", pool and folder / f"{pool}.csv", focal="F", methods=["rdif-r"])
    assert set(found.table.query("status != 'ok'")[["item", "status"]].itertuples(index=False)) == {(item, status)}
    assert found.flagged.query("method == 'mml'")["item"].tolist() == flagged
    assert len(found.notes) == (status != "one response value")
    assert -1.15 < np.diff(found.groups["mean"])[0] / found.groups["sd"][0] < -0.4


@pytest.fixture(scope="module")
def matrix():
    """A form of 20 items, of which a fifth are biased, as an examinee's row of scores."""
    data, _ = simulated(**form(20, 2000, impact=1, dif_share=0.2, dif_size=0.7, guessing=0.15, focal_share=0.3))
    return log_of(data).pivot(index=["examinee", "group"], columns="item", values="response").reset_index()


def test_flat_and_duplicate_items_are_named_and_change_no_other_test(matrix):
    rng, first = np.random.default_rng(1), matrix.columns[2]
    copy = matrix[first].mask(rng.random(2000) < 0.03, 0)
    found = review(matrix.assign(coin=rng.integers(0, 2, 2000), copy=copy), focal="F")
    table = found.table.set_index("item")
    assert table.query("status != 'ok'")["status"].to_dict() == {
        first: "duplicates another item",
        "coin": "measures nothing",
        "copy": "duplicates another item",
    }
    assert [("coin" in note, f"{first} and copy" in note) for note in found.notes] == [(True, False), (False, True)]
    without = screen(matrix.drop(columns=first), focal="F").set_index("item")
    assert table["statistic"][without.index].tolist() == pytest.approx(without["statistic"], abs=0.1)


def test_an_item_that_is_miskeyed_for_one_group_is_named_as_such(matrix):
    item = matrix.iloc[:, 2:].corrwith(matrix.iloc[:, 2:].sum(axis=1)).idxmax()
    found = review(matrix.assign(**{item: matrix[item].mask(matrix["group"] == "F", 1 - matrix[item])}), focal="F")
    assert found.table.query("status != 'ok'").set_index("item")["status"].to_dict() == {
        item: "runs against the test in one group"
    }


def test_the_pool_does_not_stand_in_for_a_group_that_hardly_met_an_item():
    data, _ = simulated(POOL, max_exposure=0.25, impact=1.5, guessing=0.2)
    result = run_method("mml", data)
    fewest = data.n.min(axis=1)
    is_sparse = (result.status == "ok") & (fewest < 30)
    assert (is_sparse & (data.n[:, 0] == fewest)).sum() > 3
    assert (result.extra["log_odds_se"][is_sparse] > 1.8 / np.sqrt(fewest[is_sparse])).all()  # a 0/1 item's least is 2


def test_swapping_the_groups_mirrors_every_z(matrix):
    one, other = (screen(matrix, focal=focal, methods=["mml-slope"]) for focal in "FR")
    assert one["flagged"].sum() >= 3
    assert one["statistic"].tolist() == pytest.approx(-other["statistic"], abs=0.01)
    assert one["estimate"].tolist() == pytest.approx(-other["estimate"], abs=0.01)


def test_a_pool_that_describes_the_focal_group_serves_as_well():
    data, biased = simulated(POOL, max_exposure=0.25, dif_share=0.2)
    usual, swapped = run_method("mml", data), run_method("mml", replace(data, is_focal=~data.is_focal))
    is_large = biased & (data.n.sum(axis=1) >= 200)
    assert swapped.statistic[is_large] == pytest.approx(-usual.statistic[is_large], abs=0.2)
    unknown = run_method("mml", replace(data, pool=replace(POOL, fitted_to_responses=True)))
    assert np.median(usual.se[is_large] / unknown.se[is_large]) < 0.8


@pytest.mark.filterwarnings("ignore:The ")
def test_a_start_from_an_earlier_score_is_allowed_for_however_it_is_known():
    settings = {"length": 8, "examinees": 8000, "start_correlation": 0.9, "estimator": "eap", "impact": 1}
    data, _ = simulated(Pool(POOL.table.head(100)), **settings)
    log = log_of(data)
    earlier = log.groupby("examinee", observed=True)["theta_before"].transform("first")
    without = log.drop(columns="theta_before")

    def fitted(responses, **options):
        found = review(responses, data.pool.table, focal="F", scaling=1, **options)
        return found.notes, found.groups["mean"].tolist()

    truth = ([], pytest.approx([0, -1], abs=0.06))
    assert fitted(log) == truth
    assert (
        fitted(without.drop(columns="position").assign(last_year=500 + 100 * earlier), covariates="last_year") == truth
    )
    assert fitted(without)[1] == pytest.approx([0, -1], abs=0.1)  # by the first item alone
    with pytest.raises(InputError, match=r"do not fit the pool.*began from an earlier score"):
        fitted(without.drop(columns="position"))


def test_covariates_may_be_categories_and_have_blanks(matrix):
    rng, total = np.random.default_rng(2), matrix.iloc[:, 2:].sum(axis=1)
    extra = {
        "school": rng.choice(["a", "b", None], 2000),
        "age": np.where(rng.random(2000) < 0.1, np.nan, 15.0 + total % 2),
    }
    with_them = screen(matrix.assign(**extra), focal="F", covariates=["school", "age"])
    assert with_them["statistic"].tolist() == pytest.approx(screen(matrix, focal="F")["statistic"], abs=0.2)
    with pytest.raises(InputError, match="The covariate town has 40 categories, over the limit of 30"):
        screen(matrix.assign(town=[f"t{row % 40}" for row in range(2000)]), focal="F", covariates=["town"])


def test_a_tiny_group_beside_large_ones_stops_nothing(matrix):
    groups = matrix["group"].astype(str).mask(matrix.index < 3, "X").mask(matrix.index > 1990, "Y")
    table = screen(matrix.assign(group=groups), reference="R")
    statuses = table.groupby("focal")["status"].agg(set).to_dict()
    assert statuses == {"F": {"ok"}, "X": {"too few responses"}, "Y": {"ok"}}
    assert table.groupby("focal")["flagged"].any().to_dict() == {"F": True, "X": False, "Y": False}


def test_real_sets(shared):
    folder = shared / "public-data"
    one, other = (review(folder / "credential/responses.csv", focal=focal) for focal in ("India", "USA"))
    (usa, india), sds = one.groups["mean"], one.groups["sd"]
    assert -2.6 < (india - usa) / sds[0] < -1.2
    assert sds[1] / sds[0] < 2
    np.testing.assert_allclose(one.table["statistic"], -other.table["statistic"], atol=0.05)

    options = {"columns": {"group": "age"}, "ignore": ["gender", "education"], "lowest_score": 1}
    anxiety = review(folder / "anxiety/responses.csv", focal="1", **options)
    assert "29 GRM" in anxiety.read[1]
    assert {"R9", "R11"} <= set(anxiety.flagged["item"]) <= {"R9", "R11", "R18", "R24"}  # lordif's four

    pirls = review(folder / "pirls/split.csv", focal="F")
    assert "R31G08CZ and R31G08CA" in pirls.notes[0]
    assert ((pirls.table["status"] == "ok").sum(), len(pirls.flagged)) == (15, 0)
