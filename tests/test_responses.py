"""Responses and groups as programmes export them. Nobody is dropped uncounted, and nothing is matched by guess."""

import re

import pandas as pd
import pytest
from support import DATA, catdif, saved

from catdif import InputError, posthoc_analysis, review, score, screen
from catdif.io.responses.reading import read_responses
from catdif.io.settings import ResponseFormat

CASES = DATA / "reading"
MATRIX = pd.read_csv(CASES / "matrix.csv")
POOL = pd.read_csv(CASES / "pool.csv")
ITEMS = list(POOL["item"])
LOG = MATRIX.melt(["examinee", "group"], var_name="item", value_name="response")
STRINGS = MATRIX[ITEMS].astype(str).agg("".join, axis=1)


@pytest.fixture(scope="module")
def clean():
    return screen(MATRIX, POOL, focal="F")["p"].tolist()


def read(source, **settings):
    return read_responses(source, None, ResponseFormat(**settings))


def recoded(scores):
    return MATRIX.replace(dict.fromkeys(ITEMS, scores))


@pytest.mark.parametrize("file", ["pool_ok.csv", "pool_guess.csv", "pool_discrimination.csv", "pool_ItemID.csv"])
def test_one_examinee_under_four_headers(file):
    assert score(CASES / "one.csv", CASES / file).table["theta"][0] == pytest.approx(0.28, abs=0.005)


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("nogroup.csv", {"groups": CASES / "groups_ID.csv"}),
        ("group_1.0.csv", {"focal": 1, "reference": 0}),
        ("mixed_case.csv", {}),
        ("matrix.csv.gz", {}),
        ("aligned.txt", {}),
        ("header_newline.csv", {}),
        ("utf16.txt", {"encoding": "utf-16"}),
        ("stray_cell.xlsx", {}),
    ],
)
@pytest.mark.parametrize("pool", [None, CASES / "pool.csv"])
def test_files_that_give_what_the_clean_one_gives(file, settings, pool):
    found = review(CASES / file, pool, **{"focal": "F"} | settings)
    assert "300 examinees, 2,400 responses to 8 items" in found.read[0]
    assert found.table["p"].tolist() == pytest.approx(screen(MATRIX, pool, focal="F")["p"].tolist())


@pytest.mark.parametrize(
    ("responses", "settings"),
    [
        (recoded({0: 1, 1: 2}), {"lowest_score": 1}),
        (recoded({0: "Wrong", 1: "right"}), {}),
        (recoded({0: "incorrect", 1: "CORRECT"}), {}),
        (recoded({0: "N", 1: "Y"}), {"right": "y", "wrong": "n"}),
        (recoded({0: 9}), {"wrong": 9}),
        (recoded({0: None}).assign(Q02=MATRIX["Q02"]), {"blank_as_wrong": True}),
        (MATRIX.assign(age=17, ell=1), {"items": "q*"}),
        (MATRIX.assign(cov_age=17, cov_ell=1), {"ignore": "cov_*"}),
        (MATRIX.assign(name="A. Name"), {}),
        (
            LOG.rename(columns={"examinee": "id", "response": "resp", "group": "cov_sex"}),
            {"columns": {"group": "cov_sex"}},
        ),
        (LOG.assign(examinee=LOG["examinee"].mask(LOG["item"] == "Q03", LOG["examinee"].str.lower())), {}),
        (LOG.assign(group=LOG["group"].mask(LOG["item"] != "Q03", "NA")), {}),
        (MATRIX[["examinee", "group"]].assign(responses=STRINGS), {}),
        (
            pd.concat(
                [MATRIX.assign(attempt=1), MATRIX.head(9).assign(attempt=2, examinee=MATRIX["examinee"].str.lower())]
            ),
            {"attempt": "first"},
        ),
        (pd.concat([recoded({1: 0}).head(40).assign(attempt=9), MATRIX.assign(attempt=10)]), {"attempt": "last"}),
        (
            pd.concat([LOG.head(70).assign(response=1, day="2026-11-02"), LOG.assign(day="2026-03-30")]),
            {"attempt": "first", "columns": {"attempt": "day"}},
        ),
    ],
)
def test_ordinary_exports(clean, responses, settings):
    assert review(responses, POOL, focal="F", **settings).table["p"].tolist() == pytest.approx(clean)


def test_fixed_width_response_strings(clean, here):
    saved(here, "exam.dat", "\n".join(MATRIX["examinee"] + MATRIX["group"] + " " + STRINGS))
    fields = ["--fixed-width", "examinee=1-5,group=6,responses=8-15"]
    catdif("screen", "exam.dat", "--pool", CASES / "pool.csv", *fields, "--focal", "F", "--out", "review")
    assert pd.read_csv("review/items.csv")["p"].tolist() == pytest.approx(clean)
    saved(here, "gaps.dat", "a  1.0\nb 01\n")
    log = read("gaps.dat", fixed_width={"examinee": "1", "responses": "3-6"}).log
    assert (log.responses.item.tolist(), log.responses.response.tolist()) == ([1, 3, 0, 1], [1, 0, 0, 1])
    with pytest.raises(InputError, match="row 1: goes on past character 5"):
        read("gaps.dat", fixed_width={"examinee": "1", "responses": "3-5"})


@pytest.mark.parametrize(
    ("responses", "settings", "first_line"),
    [
        (recoded({0: 1, 1: 2}), {}, "No score is below 1. If they count from there, say lowest_score=1"),
        (recoded({0: 9}).assign(Q02=MATRIX["Q02"]), {}, r"'9' are not scores.*missing=\['9'\].*wrong=\['9'\]"),
        (recoded({0: "A", 1: "B"}), {}, "Responses must be scored"),
        (LOG.assign(item="item_" + LOG["item"]), {}, "the pool lacks 8 of the 8 items.*The pool's items are Q01"),
        (pd.concat([LOG, LOG]), {}, "the same item twice.*attempt='first'"),
        (pd.concat([MATRIX.assign(attempt=1), MATRIX.assign(attempt=2)]), {}, "more than one attempt for 300"),
        (MATRIX[["examinee", "group"]].assign(responses=STRINGS.astype(int)), {}, "leading zeros"),
        (MATRIX, {"ignore": "nosuchcolumn"}, "no column matches 'nosuchcolumn', from the argument ignore"),
        (LOG, {"ignore": "nosuchcolumn"}, "no column matches 'nosuchcolumn'"),
        (MATRIX, {"items": "item*"}, r"no column matches 'item\*'"),
        (MATRIX, {"attempt": "last"}, "has no attempt column"),
        (MATRIX.assign(q01=1), {}, "more than one column stands for one item: Q01, q01"),
        (MATRIX.rename(columns={"examinee": "Kandidat"}), {}, "'Kandidat' may be it"),
        (LOG.rename(columns={"examinee": "student"}).assign(id=range(2400)), {}, "may be the examinee: student, id"),
        (recoded({0: 1, 1: 2}), {"right": 2}, "mean wrong with the argument wrong"),
        (recoded({0: None}), {}, "every response is right.*blank_as_wrong=True"),
        (LOG.rename(columns={"examinee": "user"}).assign(id=range(2400)), {}, "id differs on every row"),
        (
            pd.concat([MATRIX.assign(attempt=31012025), MATRIX.assign(attempt=1032025)]),
            {"attempt": "last"},
            "or a date",
        ),
        (MATRIX.assign(attempt=1), {"attempt": "last", "groups": MATRIX[["group"]]}, "leave the row order in doubt"),
        (MATRIX.drop(columns="group"), {}, r"columns=\{'group': 'NAME'\}"),
    ],
)
def test_the_cause_comes_first_and_names_the_argument(responses, settings, first_line):
    with pytest.raises(InputError) as error:
        screen(responses, POOL, focal="F", **settings)
    assert re.search(first_line, str(error.value).splitlines()[0])
    assert "--" not in str(error.value)
    assert len(str(error.value).splitlines()) < 12


def test_the_command_line_names_the_flag(here):
    recoded({0: 1, 1: 2}).to_csv("exam.csv", index=False)
    assert "--lowest-score 1" in catdif("screen", "exam.csv", "--focal", "F", "--out", "review", fails=True)


@pytest.mark.parametrize(
    ("file", "message"), [("open_quote.csv", "row 102: a quote runs on"), ("two_sheets.xlsx", "sheets Data, Data2")]
)
def test_rows_that_would_be_lost_are_named(file, message):
    with pytest.raises(InputError, match=message):
        screen(CASES / file, focal="F")


@pytest.mark.parametrize(
    ("file", "reference", "line"),
    [
        (
            "blank_group.csv",
            "M",
            "299 examinees, 2,392 responses to 8 items. Left out: 1 examinee with no group (blank).",
        ),
        ("group_na.csv", "R", "760 examinees, 9,120 responses to 12 items. Left out: 40 examinees with no group (NA)."),
    ],
)
def test_examinees_with_no_group_are_left_out_and_counted(here, file, reference, line):
    assert line in catdif("screen", CASES / file, "--reference", reference, "--out", "review")
    assert line in (here / "review/report.html").read_text()
    without = screen(pd.read_csv(CASES / file).dropna(subset="group"), reference=reference)
    assert pd.read_csv("review/items.csv")["p"].tolist() == pytest.approx(without["p"].tolist())
    with pytest.warns(UserWarning, match="with no group"):
        screen(CASES / file, reference=reference)


def test_na_is_a_group_when_it_is_named_and_none_always_is():
    assert review(CASES / "group_na.csv", focal="NA", reference="R").groups["n"].tolist() == [380, 40]
    assert review(MATRIX.replace({"group": {"M": "None"}}), focal="F").groups["group"].tolist() == ["None", "F"]


def test_everything_left_out_is_counted(here):
    log = LOG.astype({"response": object}).assign(attempt=1, seconds=30)
    log.loc[log["examinee"] == "P0001", "response"] = None
    log.loc[(log["examinee"] == "P0002") & (log["item"] == "Q01"), "response"] = 9
    log.loc[log["examinee"].isin(["P0003", "P0004"]), "group"] = "X"
    text = pd.concat([log, log[log["examinee"] == "P0005"].assign(attempt=2)]).to_csv(index=False)
    saved(here, "log.csv", "Spring export\n\n" + text)
    found = review("log.csv", POOL, focal="F", reference="M", missing=9, attempt="first", scaling=1.1)
    assert found.read == [
        "Read log.csv: 297 examinees, 2,375 responses to 8 items. Columns not used: seconds. Took the sitting from "
        "attempt. Left out: 1 line above the header; all but the first attempt of 1 examinee (8 rows); "
        "1 response coded as not answered (9); 8 rows "
        "with a blank response; 1 examinee with no responses; 2 examinees in other groups (X).",
        "Pool: the data frame, 8 items (8 2PL), D = 1.1.",
    ]


def test_someone_who_answered_nothing_is_absent_and_not_wrong():
    record = read(pd.DataFrame({"examinee": ["a", "b"], "q1": [1, None], "q2": None}), blank_as_wrong=True)
    assert (record.log.responses.response.tolist(), record.left_out) == ([1, 0], ("1 examinee with no responses",))


def test_ids_that_differ_only_in_case_stay_apart_if_both_have_an_item():
    log = pd.DataFrame({"examinee": ["aB", "Ab"], "item": "q1", "response": [1, 0]})
    assert "2 examinees" in read(log).description()


def test_long_numbers_as_ids_keep_their_digits():
    record = read(CASES / "float_ids.parquet", groups=CASES / "float_ids_groups.csv")
    assert record.log.examinees.iloc[0].tolist() == ["20240000001", "R"]


@pytest.mark.parametrize(
    "groups",
    [
        "ID,group\nc,f\na,m\nb,\n",
        "group,Kandidat,school\nf,C,1\nm,A,1\n,B,2\n",
        ",group\nc,f\na,m\nb,\n",
        ",group\n1,m\n2,\n3,f\n",
        "group\nm\n\nf\n",
    ],
)
def test_a_groups_file_is_matched_by_its_ids_if_it_has_any(tmp_path, groups):
    responses = pd.DataFrame({"examinee": ["a", "b", "c"], "q1": 1})
    assert read(responses, groups=saved(tmp_path, "groups.csv", groups)).log.examinees["group"].tolist() == [
        "m",
        "",
        "f",
    ]


@pytest.mark.parametrize(
    ("examinees", "groups", "message"),
    [
        (["a", "b"], "Kandidat,group\nx,f\ny,m\n", "the column Kandidat may be the IDs"),
        (["a", "b", "c"], "UIN,group\nc,f\n,m\na,m\n", "the column UIN may be the IDs"),
        (["007", "008"], "ID,group\n8,f\n7,m\n", "has no group for the examinees 007, 008"),
        (["2", "1"], ",group\n1,f\n2,m\n", "its unnamed first column may be the IDs"),
        (["a", "b"], "group\nf\nm\nf\n", "has 3 groups and no examinee column"),
    ],
)
def test_a_groups_file_in_doubt_is_refused(tmp_path, examinees, groups, message):
    with pytest.raises(InputError, match=message):
        read(pd.DataFrame({"examinee": examinees, "q1": 1}), groups=saved(tmp_path, "groups.csv", groups))


@pytest.mark.parametrize("with_pool", [True, False])
@pytest.mark.parametrize(
    ("column", "origin", "unit"),
    [("theta_final", 13, 4), ("theta_final", 0, 4), ("theta_final", 5, 2), ("se_final", 0, 4)],
)
def test_scores_on_a_reporting_scale_are_refused(with_pool, column, origin, unit):
    matrix, pool = pd.read_csv(CASES / "m20.csv"), CASES / "pool20.csv"
    for estimator in ("eap", "mle"):
        scores = score(matrix, pool, estimator=estimator).table
        scored = matrix.assign(theta_final=scores["theta"], se_final=scores["se"])
        assert not screen(scored, pool if with_pool else None, focal="F")["flagged"].any()
    with pytest.raises(InputError, match=f"{column} seems to be on a reporting scale"):
        screen(scored.assign(**{column: origin + unit * scored[column]}), pool if with_pool else None, focal="F")


@pytest.mark.parametrize(("origin", "unit"), [(2, 1), (0, 2)])
def test_a_pool_shows_smaller_departures_from_its_scale(origin, unit):
    theta = score(CASES / "m20.csv", CASES / "pool20.csv").table["theta"]
    with pytest.raises(InputError, match="reporting scale"):
        screen(
            pd.read_csv(CASES / "m20.csv").assign(theta_final=origin + unit * theta), CASES / "pool20.csv", focal="F"
        )


def test_too_many_items_are_refused_before_any_row_is_read(tmp_path):
    header = "examinee," + ",".join(f"q{number}" for number in range(20_001))
    with pytest.raises(InputError, match="20,001 items, over the limit"):
        read(saved(tmp_path, "wide.csv", header + "\nnot a row that could be read\n"))


def test_groups_follow_the_files_order_and_not_the_ids(tmp_path):
    responses = pd.DataFrame({"examinee": ["c", "a", "b"], "q1": 1})
    record = read(responses, groups=saved(tmp_path, "groups.csv", "group\nfirst\nsecond\nthird\n"))
    assert record.log.examinees.to_numpy().tolist() == [["a", "second"], ["b", "third"], ["c", "first"]]


def test_a_groups_files_other_examinees_are_counted_and_its_conflicts_named(tmp_path):
    responses = pd.DataFrame({"examinee": ["a"], "q1": 1})
    record = read(responses, groups=saved(tmp_path, "groups.csv", "id,group\na,f\nb,m\na,f\n"))
    assert record.left_out == ("from groups.csv, 1 examinee with no responses",)
    with pytest.raises(InputError, match="row 3: examinee a is in two groups"):
        read(responses, groups=saved(tmp_path, "groups.csv", "id,group\na,f\na,m\n"))


def test_the_word_right_is_no_score_of_an_item_with_partial_credit():
    pool = pd.DataFrame({"item": ["q1"], "model": "GPCM", "b1": -1, "b2": 1})
    with pytest.raises(InputError, match="is 'correct', outside 0 to 2"):
        score(pd.DataFrame({"examinee": ["a"], "q1": "correct"}), pool)


def test_provisional_and_true_abilities_on_a_reporting_scale_are_refused():
    with pytest.raises(InputError, match="theta_before seems to be on a reporting scale"):
        screen(LOG.assign(theta_before=13), POOL, focal="F")
    with pytest.raises(InputError, match="theta_true seems to be on a reporting scale"):
        posthoc_analysis(MATRIX.assign(theta_true=13), POOL, focal="F")
