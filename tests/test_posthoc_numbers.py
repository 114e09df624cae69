"""The post-hoc study's tables and findings, against the same study done in plain numpy."""

import re
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import plain
import pytest
from matplotlib.figure import Figure
from plain import Z, assert_rows, numbers_after
from pytest import approx
from scipy.optimize import linear_sum_assignment
from support import catdif, read_items

from catdif import screen

pytestmark = pytest.mark.xdist_group("posthoc numbers")
D = 1.7
SETTINGS = {"method": "mh", "alpha": 0.01, "stop_se": 0.4, "se_kind": "information", "nodes": 15, "resamples": 2000}
ALL, FREE, CONTROL, TRUTH = "all items", "DIF-free", "control", "true ability"
PAIRS = [(FREE, FREE), (CONTROL, CONTROL), (FREE, TRUTH), (CONTROL, TRUTH)]


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    """Of 45 items, six are harder for F and two easier. A third group, X, must be left out."""
    folder = tmp_path_factory.mktemp("exam")
    pool = plain.make_pool(45, seed=1, slopes=(0.6, 1.1))
    people = pd.DataFrame({"examinee": np.arange(650), "group": np.repeat(["R", "F", "X"], [360, 240, 50])})
    people["theta_true"] = np.random.default_rng(2).normal(0.4, 0.8, 650) + 0.3 * (people["group"] == "F")
    harder = np.zeros(45)
    harder[np.argsort((pool["b"] - 0.5).abs())[:8]] = [0.9] * 6 + [-0.9] * 2
    matrix = plain.answer(pool, people, harder, seed=3, scaling=D)
    log = plain.as_log(matrix, pool, people)
    log.to_csv(folder / "log.csv", index=False)
    pool.to_csv(folder / "pool.csv", index=False)
    return SimpleNamespace(
        folder=folder, pool=pool, people=people[:600], matrix=matrix[:600], log=log[log["group"] != "X"]
    )


def run_posthoc(exam, name, has_pool=True, **settings):
    """Drawing the figures would take most of the time, so their files are left empty."""
    out = exam.folder / name
    settings |= {"pool": exam.folder / "pool.csv", "scaling": D} if has_pool else {}
    with patch.object(Figure, "savefig", lambda figure, file, **options: None):
        terminal = catdif(
            "posthoc", exam.folder / "log.csv", *plain.options(focal="F", reference="R", out=out, **settings)
        )
    return SimpleNamespace(
        terminal=terminal,
        page=(out / "report.html").read_text(),
        table=lambda name: read_items(out / f"tables/posthoc_{name}.csv"),
    )


@pytest.fixture(scope="module")
def result(exam):
    return run_posthoc(exam, "main", **SETTINGS)


@pytest.fixture(scope="module")
def by_hand(exam, result):
    """For each set of items, each examinee's fixed-form ability, adaptive score and test length."""
    items = result.table("items")
    abilities, scores, lengths = {TRUTH: exam.people["theta_true"].to_numpy()}, {}, {}
    for name, removed in {ALL: False, FREE: items["flagged"], CONTROL: items["removed_in_control"]}.items():
        matrix = np.where(removed, np.nan, exam.matrix)
        taken = plain.mepv_test(matrix, exam.pool, SETTINGS["stop_se"], SETTINGS["nodes"], SETTINGS["se_kind"], D)
        abilities[name] = plain.mle(matrix, exam.pool, D)
        scores[name] = plain.eap(taken, exam.pool, SETTINGS["nodes"], D)[0]
        lengths[name] = (~np.isnan(taken)).sum(axis=1)
    is_focal = (exam.people["group"] == "F").to_numpy()
    groups = {"everyone": np.full(600, True), "reference": ~is_focal, "focal": is_focal}
    return SimpleNamespace(abilities=abilities, scores=scores, lengths=lengths, groups=groups)


def accuracy(by_hand, condition, standard, members):
    score, ability = pd.Series(by_hand.scores[condition][members]), pd.Series(by_hand.abilities[standard][members])
    return {
        "bias": (score - ability).mean(),
        "rmse": np.sqrt(((score - ability) ** 2).mean()),
        "correlation": score.corr(ability) if len(score) > 1 else np.nan,
        "length": by_hand.lengths[condition][members].mean(),
    }


def accuracy_rows(by_hand, among):
    for group, members in by_hand.groups.items():
        for condition in (ALL, FREE) if (members & among).any() else ():
            lengths = pd.Series(by_hand.lengths[condition][members & among])
            row = {"condition": condition, "group": group, "n": len(lengths), "length_sd": lengths.std()}
            yield row | accuracy(by_hand, condition, FREE, members & among)


def described(values):
    return {"mean": np.mean(values), "sd": np.std(values, ddof=1), "min": np.min(values), "max": np.max(values)}


def test_the_method_and_alpha_choose_the_items_and_the_control_matches_them(exam, result):
    items = result.table("items")
    screened = screen(exam.log, exam.pool, focal="F", scaling=D, methods=["mh"]).query("method == 'mh'")
    assert_rows(items, screened[["item", "estimate", "se", "p"]], ["item"])
    assert items["flagged"].equals(items["p"] < 0.01)
    assert items["p"].between(0.01, 0.05).any()
    flagged, clean = items[items["flagged"]], items[~items["flagged"]]
    _, partners = linear_sum_assignment(np.subtract.outer(flagged["b"].to_numpy(), clean["b"].to_numpy()) ** 2)
    assert set(items["item"][items["removed_in_control"]]) == set(clean["item"].iloc[partners])
    assert numbers_after(result.terminal, "MH flags", 4) == [len(flagged), 45, 0.01, (flagged["estimate"] < 0).sum()]


def test_table1_describes_the_difficulties(exam, result):
    items, b = result.table("items"), exam.pool["b"]
    sets = {ALL: b, FREE: b[~items["flagged"]], "flagged": b[items["flagged"]]}
    sets["removed in the control"] = b[items["removed_in_control"]]
    expected = [{"items": name, "n_items": len(values), **described(values)} for name, values in sets.items()]
    assert_rows(result.table("table1"), expected, ["items"])


def test_table2_describes_the_fixed_form_abilities(result, by_hand):
    expected = [
        {"items": name, "group": group, "n": members.sum(), **described(theta[members])}
        for name, theta in by_hand.abilities.items()
        for group, members in by_hand.groups.items()
    ]
    assert_rows(result.table("table2"), expected, ["items", "group"], atol=1e-5)


def test_table3_is_each_groups_accuracy(result, by_hand):
    assert_rows(result.table("table3"), list(accuracy_rows(by_hand, True)), ["condition", "group"], atol=1e-5)


def test_table4_is_the_accuracy_in_half_logit_bands_around_the_mean(result, by_hand):
    theta = by_hand.abilities[FREE]
    assert theta.mean() == approx(0.5, abs=0.25)
    names = ["below -0.5", "-0.5 to 0", "0 to 0.5", "0.5 to 1", "1 to 1.5", "1.5 or more"]
    bands = pd.cut(theta, [-np.inf, -0.5, 0, 0.5, 1, 1.5, np.inf], right=False, labels=names)
    expected = [row | {"band": band} for band in names for row in accuracy_rows(by_hand, bands == band)]
    table = result.table("table4")
    table["band"] = table["band"].str.lstrip("'")  # which keeps a spreadsheet from taking "-0.5 to 0" for a formula
    assert_rows(table, expected, ["band", "condition", "group"], atol=1e-5)


def test_the_differences_from_the_test_with_all_items(result, by_hand):
    expected = []
    for condition, standard in PAIRS:
        for group, members in by_hand.groups.items():
            before, after = (accuracy(by_hand, name, standard, members) for name in (ALL, condition))
            for measure in before:
                row = {"condition": condition, "judged_against": standard, "group": group, "measure": measure}
                values = {"all_items": before[measure], "value": after[measure]}
                expected.append(row | values | {"difference": after[measure] - before[measure]})
    assert_rows(result.table("differences"), expected, ["condition", "judged_against", "group", "measure"], atol=1e-5)


def test_bootstrap_intervals_are_near_those_of_normal_theory(result, by_hand):
    for row in result.table("differences").query("measure != 'correlation'").itertuples():
        members, ability = by_hand.groups[row.group], by_hand.abilities[row.judged_against]

        def influence(condition, row=row, members=members, ability=ability):
            """Each examinee's part in the measure; for the RMSE, by the delta method."""
            error = (by_hand.scores[condition] - ability)[members]
            rmse_part = error**2 / (2 * np.sqrt((error**2).mean()))
            return {"bias": error, "rmse": rmse_part, "length": by_hand.lengths[condition][members]}[row.measure]

        se = pd.Series(influence(row.condition) - influence(ALL)).sem()
        assert row.upper - row.lower == approx(2 * Z * se, rel=0.12)
        assert (row.upper + row.lower) / 2 == approx(row.difference, abs=0.4 * se)


def test_the_findings_quote_the_differences(result):
    table = result.table("differences").set_index(["condition", "judged_against", "group", "measure"])
    claims = [
        ("the items that remain, takes the RMSE", (FREE, FREE, "everyone", "rmse"), 3),
        ("in the same way, takes the RMSE", (CONTROL, CONTROL, "everyone", "rmse"), 3),
        ("true abilities, removing the flagged items takes the RMSE", (FREE, TRUTH, "everyone", "rmse"), 3),
        ("true abilities, the control takes the RMSE", (CONTROL, TRUTH, "everyone", "rmse"), 3),
        ("the mean test length goes", (FREE, FREE, "everyone", "length"), 1),
    ]
    gap = table.loc[(FREE, TRUTH, "focal", "bias"), ["all_items", "value"]]
    gap -= table.loc[(FREE, TRUTH, "reference", "bias"), ["all_items", "value"]]
    for shown in (result.terminal, plain.text_of(result.page)):
        for words, key, digits in claims:
            row = table.loc[key]
            expected = [row["all_items"], row["value"], row["difference"], 95, row["lower"], row["upper"]]
            assert numbers_after(shown, words, 6) == approx(expected, abs=0.51 * 10**-digits)
        assert numbers_after(shown, "reference group's, against the true abilities", 2) == approx(list(gap), abs=5.1e-4)


def test_the_numbers_beside_the_papers_are_those_of_the_tables(result):
    for row in result.table("published").itertuples():
        table = result.table(row.table.replace("Table ", "table"))
        rows = table[table["condition" if "condition" in table else "items"] == row.row]
        [ours] = (rows if pd.isna(row.group) else rows[rows["group"] == row.group])[row.measure]
        assert row.ours == approx(ours)


@pytest.mark.parametrize("name", ["table1", "table2", "table3", "table4", "differences", "published", "items"])
def test_the_page_shows_the_tables(result, name):
    table = result.table(name)
    plain.assert_page_shows(result.page, f"posthoc_{name}", table, list(table.select_dtypes("number")))


@pytest.mark.parametrize("change", [{"seed": 2}, {"resamples": 100}], ids=str)
def test_the_seed_and_the_resamples_move_only_the_intervals(exam, result, change):
    first, second = result.table("differences"), run_posthoc(exam, *change, **SETTINGS | change).table("differences")
    assert first["difference"].equals(second["difference"])
    assert (first["lower"] != second["lower"]).mean() > 0.5


def test_generated_responses_carry_no_dif_and_ability_mean_is_the_origin(exam):
    def focal_less_reference_bias(found):
        bias = found.table("table3").set_index(["condition", "group"])["bias"]
        return bias[ALL, "focal"] - bias[ALL, "reference"]

    replayed = run_posthoc(exam, "replayed", has_pool=False, stop_se=0.45)
    generated = run_posthoc(exam, "generated", has_pool=False, stop_se=0.45, source="generate", ability_mean=0.7)
    assert generated.table("items")["b"].to_numpy() == approx(replayed.table("items")["b"].to_numpy() + 0.7)
    assert replayed.table("table2")["mean"][0] == approx(0, abs=0.1)
    assert TRUTH not in set(generated.table("table2")["items"])
    assert focal_less_reference_bias(replayed) < focal_less_reference_bias(generated) - 0.15


def test_examinees_who_answered_only_flagged_items_are_left_out_and_counted(exam, result, tmp_path):
    flagged = result.table("items").nsmallest(1, "p")["item"]
    exam.log[(exam.log["examinee"] >= 7) | exam.log["item"].isin(flagged)].to_csv(tmp_path / "log.csv", index=False)
    found = run_posthoc(SimpleNamespace(folder=tmp_path), "out", has_pool=False, stop_se=0.6, resamples=100)
    assert re.search(r"\b7 examinees are left out", found.terminal)
    assert found.table("table3").groupby("group")["n"].max().to_dict() == {
        "everyone": 593,
        "reference": 353,
        "focal": 240,
    }


def test_the_seed_decides_generated_responses(exam):
    first, second = (
        run_posthoc(exam, f"generated{seed}", source="generate", stop_se=0.6, resamples=100, seed=seed)
        for seed in (1, 2)
    )
    assert not first.table("table3").equals(second.table("table3"))


def test_alpha_is_also_the_level_of_purification(exam):
    """At a level that no item reaches, there is nothing to purify."""
    found = run_posthoc(exam, "purified", method="rdif-r-purified", alpha=1e-100, stop_se=0.6, resamples=100)
    unpurified = screen(exam.log, exam.pool, focal="F", scaling=D, methods=["rdif-r"]).query("method == 'rdif-r'")
    assert_rows(found.table("items"), unpurified[["item", "estimate"]], "item")
