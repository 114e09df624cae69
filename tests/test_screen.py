import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import false_discovery_control
from support import catdif, read_items, simulated

from catdif import InputError, review, screen
from catdif.dif.registry import METHODS

pytestmark = pytest.mark.filterwarnings("ignore:m6", "ignore:With no position", "ignore:Read ")
SCREEN = ["screen", "log.csv", "--pool", "pool.csv", "--focal", "F", "--out", "review"]


@pytest.fixture(scope="module")
def frames(biased_log):
    data, _ = biased_log
    return data.log.to_frame(data.pool.names).astype({"item": str, "group": str}), data.pool.table


@pytest.fixture
def files(frames, here):
    for frame, name in zip(frames, ["log.csv", "pool.csv"], strict=True):
        frame.to_csv(name, index=False)
    return here


def test_the_command_finds_the_biased_items(files, frames, biased_log):
    output = catdif(*SCREEN, "--methods", ",".join(METHODS))
    table = read_items("review/items.csv")
    assert list(table)[:11] == [
        "item",
        "method",
        "status",
        "n_reference",
        "n_focal",
        "estimate",
        "se",
        "statistic",
        "p",
        "p_adjusted",
        "flagged",
    ]
    assert table["method"].value_counts().to_dict() == dict.fromkeys(METHODS, 200)
    mml, biased = table[table["method"] == "mml"], biased_log[1]
    assert mml["flagged"][biased & (mml["se"] < 0.15)].all()
    assert mml["flagged"][~biased].sum() <= 2
    assert set(mml["favours"][mml["flagged"] & biased]) == {"R"}
    tested = mml[mml["status"] == "ok"]
    np.testing.assert_allclose(tested["p_adjusted"], false_discovery_control(tested["p"]))
    assert "mislead M6" in output
    assert "mislead M6" in (files / "review/report.html").read_text()
    np.testing.assert_allclose(screen(*frames, focal="F")["p"], mml["p"], rtol=1e-6)


def test_a_flag_needs_an_effect_that_matters(frames):
    table = screen(*frames, focal="F", min_effect=0.8)
    significant = table[table["p_adjusted"] < 0.05]
    assert 0 < significant["flagged"].sum() < len(significant)
    assert (significant["flagged"] == (significant["estimate"].abs() >= 0.8)).all()


def test_row_order_and_spelling_change_nothing(frames):
    log, pool = frames
    log = log.drop(columns=["theta_before", "theta_final", "se_final"])
    other = log.sample(frac=1, random_state=1).replace({"group": {"F": "zz top", "R": "0"}})
    other["group"] = other["group"].mask(other.index % 2 == 0, other["group"].str.upper())
    first, second = (
        screen(frame, pool, focal=focal, methods=["m6", "rdif-r"]) for frame, focal in [(log, "F"), (other, "Zz Top")]
    )
    pd.testing.assert_frame_equal(first.loc[:, :"effect"], second.loc[:, :"effect"], check_exact=True)


def test_abilities_are_used_when_given_and_recomputed_when_not(frames):
    log, pool = frames

    def p_values(frame):
        return screen(frame, pool, focal="F", methods=["s2"]).query("method == 's2'")["p"]

    np.testing.assert_allclose(
        p_values(log.drop(columns=["position", "theta_before", "theta_final", "se_final"])), p_values(log), atol=1e-3
    )
    assert (p_values(log.assign(theta_final=log["theta_true"])) - p_values(log)).abs().max() > 0.2


@pytest.mark.parametrize(
    ("true", "given", "note", "used"),
    [
        (1.7, {}, "wrong scale.*scaling=1.7", 1.7),
        (1.7, {"scaling": 1}, "which these results keep.*calibrated with D = 1.7", 1),
        (1.0, {"scaling": 1.7}, "which these results keep.*calibrated with D = 1,", 1.7),
    ],
)
def test_a_wrong_scale_is_noticed_and_mended_unless_it_was_given(true, given, note, used):
    data, _ = simulated(scaling=true, max_exposure=0.2, impact=1)
    log = data.log.to_frame(data.pool.names)[["examinee", "group", "item", "response"]]
    found = review(log, data.pool.table, focal="F", **given)
    assert re.search(note, found.notes[0])
    assert found._screening.comparisons[0].data.pool.scaling == used
    assert found.table["flagged"].sum() <= 1


def test_easiness_given_as_difficulty_is_refused(frames):
    log, pool = frames
    with pytest.raises(InputError, match="do not fit the pool"):
        screen(log, pool.assign(b=-pool["b"], b1=-pool["b1"], b2=-pool["b2"]), focal="F")


def test_no_item_flagged_is_a_normal_result(here):
    catdif("simulate", "--examinees", 1500, "--out", "log.csv", "--pool-out", "pool.csv")
    output = catdif(*SCREEN)
    assert "mml: 0 of" in output
    assert "Note" not in output
    assert "No item is flagged, but this review cannot clear" in (here / "review/report.html").read_text()


def test_more_than_two_groups(frames):
    log, pool = frames
    log = log.assign(group=log["group"].mask((log["group"] == "R") & (log["examinee"].astype(int) % 3 == 0), "X"))
    with pytest.raises(InputError, match=r"needs the argument reference.*F \(1,500\), R .*, X "):
        screen(log, pool, focal="F")
    table = screen(log, pool, reference="R")
    assert table.groupby("focal")["flagged"].sum().gt(4).to_dict() == {"F": True, "X": False}
    together, alone = table[table["focal"] == "F"], screen(log[log["group"] != "X"], pool, focal="F")
    assert together["statistic"].corr(alone["statistic"]) > 0.99
    assert (together.query("flagged")["p_all_groups"] < 0.01).all()
    assert together["p_all_groups"][together["p"] > 0.05].lt(0.05).mean() < 0.1


@pytest.mark.parametrize("model", ["rasch", "2pl"])
@pytest.mark.parametrize(
    ("name", "focal", "known"), [("msatb", "female", ["Item49"]), ("gmat-simulated", "focal", ["Item1", "Item2"])]
)
def test_known_findings_in_public_data(shared, here, name, focal, known, model):
    catdif(
        "screen",
        shared / "public-data" / name / "responses.csv",
        "--focal",
        focal,
        "--calibrate",
        model,
        "--out",
        "review",
    )
    assert read_items("review/items.csv").query("flagged")["item"].tolist() == known


def test_names_stay_text(biased_log, here):
    data, biased = biased_log
    hostile = ["=1+1", "<script>alert(1)</script>", "007", "NA", "{{ 7 * 7 }}"]
    names = data.pool.names.copy()
    names[np.argsort(-data.n.sum(axis=1) * biased)[:5]] = hostile
    groups = np.where(data.is_focal, "<b>F</b>", "@R")
    replace(data.log.with_columns(group=groups), theta_before=None).to_frame(names).to_csv("log.csv", index=False)
    data.pool.table.assign(item=names).to_csv("pool.csv", index=False)
    catdif(*SCREEN[:5], "<b>F</b>", "--out", "review")

    tags, text, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, attributes: tags.append(tag), text.append
    parser.feed((here / "review/report.html").read_text())
    assert tags.count("script") == 1  # the page's own
    assert {*hostile, "<b>F</b>"} <= set(map(str.strip, text))
    table = read_items("review/items.csv")
    assert {"'=1+1", "007", "NA"} <= set(table["item"])
    assert set(table["reference"]) == {"'@R"}
    for sheet in openpyxl.load_workbook("review/items.xlsx"):
        assert {cell.data_type for cell in sheet["A"]} == {"s"}
        assert set(hostile) <= {cell.value for cell in sheet["A"]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["--focal", "Q"], "nobody is in the focal group 'Q'. The groups are F (1,500), R (1,500)"),
        (["--methods", "magic"], "no method 'magic'"),
        (["--methods", "mml-purified"], "needs no purification"),
        (["--anchors", "ghost"], "not among the items: ghost"),
        (["--group-column", "sex"], "no column 'sex'"),
        (["--pool", "absent.csv"], "absent.csv: no such"),
    ],
)
def test_bad_input_leaves_earlier_outputs_whole(files, change, message):
    (files / "review").mkdir()
    (files / "review/items.csv").write_text("earlier")
    assert message in catdif(*SCREEN, *change, "--overwrite", fails=True)
    assert [path.read_text() for path in (files / "review").iterdir()] == ["earlier"]


def test_the_demo_screens_and_its_pool_is_never_overwritten(here):
    said = catdif("demo")
    planted = said.rpartition(": ")[2]
    assert "exists already" in catdif("demo", fails=True)
    arguments = ["screen", "log.csv", "--pool", "items.csv", "--focal", "F", "--out"]
    assert "would be overwritten" in catdif(*arguments, ".", fails=True)
    catdif(*arguments, "review")
    flagged = read_items("review/items.csv").query("flagged")["item"]
    assert sum(item in planted for item in flagged) >= max(3, len(flagged) - 1)
    catdif("screen", "log.csv", "--settings", "review.yaml", "--out", "whole")
    [spoiled] = read_items("whole/items.csv").query("flagged and focal == 'Spanish'")["item"]
    assert f"pretest item {spoiled} was made harder" in said
