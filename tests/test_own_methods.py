"""Users' own methods, in Python and in R."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import DATA, ROOT, catdif, saved

from catdif import InputError, posthoc_analysis, review

MATRIX, POOL, EXAMPLES = DATA / "reading/matrix.csv", DATA / "reading/pool.csv", ROOT / "docs/examples"


def own_rows(method, **settings):
    found = review(MATRIX, POOL, focal="F", methods=[method], **settings)
    return found.table[found.table["method"] != "mml"], found


def test_the_examples_find_the_biased_item_and_agree_with_statsmodels(here):
    methods = f"{EXAMPLES / 'standardized.py'},{EXAMPLES / 'probit.R'}"
    catdif("screen", MATRIX, "--pool", POOL, "--focal", "F", "--methods", methods, "--out", "review")
    table = pd.read_csv("review/items.csv").query("item == 'Q03'").set_index("method")
    assert table["favours"].to_dict() == {"mml": "M", "standardized": "M", "probit": "M"}
    catdif("score", MATRIX, "--pool", POOL, "--out", "scores.csv")
    fit = smf.probit("Q03 ~ theta + group", pd.read_csv(MATRIX).merge(pd.read_csv("scores.csv"))).fit(disp=False)
    assert table["estimate"]["probit"] == pytest.approx(-fit.params["group[T.M]"], abs=1e-3)


def test_what_a_method_is_given(here, biased_log):
    data, _ = biased_log
    log = data.log.to_frame(data.pool.names)
    code = """def test(log, pool):
        log.to_pickle("log"), pool.to_pickle("pool")
        return pool[["item"]].head(2).assign(p=[0, 1])"""
    found = review(
        log, data.pool.table.assign(biased=False), focal="R", scaling=1.1, methods=saved(here, "Mine.py", code)
    )
    given, pool = pd.read_pickle("log"), pd.read_pickle("pool")
    assert " ".join(given) == "examinee group position item response theta_before focal theta_final se_final"
    assert (given["focal"] == (given["group"] == "F")).all()
    assert (given["focal"] == (log["group"] == "R")).all()
    assert (
        given[["item", "response", "theta_final"]].to_numpy().tolist()
        == log[["item", "response", "theta_final"]].to_numpy().tolist()
    )
    assert (len(pool), set(pool["scaling"]), "biased" in pool) == (200, {1.1}, False)
    rows = found.table[found.table["method"] == "Mine"]
    assert rows["flagged"].tolist()[:3] == [True, False, False]
    assert set(rows["status"][2:]) <= {"no result", "not administered"}
    found.write("review")
    assert ">+nan" not in (here / "review/report.html").read_text().split("Mine: ")[1]


@pytest.mark.parametrize(
    ("name", "body", "status", "note"),
    [
        ("mine.py", "1 / 0", "error", "ZeroDivisionError: division by zero (line 3)"),
        ("mine.py", "time.sleep(600)", "timed out", "it timed out"),
        ("mine.py", "os._exit(3)", "crashed", "it crashed"),
        ("mine.py", "return pool", "error", "needs the columns item and p"),
        ("mine.py", "return pool.assign(p=1.5)", "error", "a p outside 0 to 1"),
        ("mine.py", "return pool.assign(item='x', p=0.5)", "error", "items that the pool lacks: x"),
        ("theirs.R", "stop('no such luck')", "error", "no such luck"),
        ("theirs.R", "repeat {}", "timed out", "it timed out"),
    ],
)
def test_a_failure_costs_that_fit_alone(tmp_path, name, body, status, note):
    code = (
        f"import os, time\ndef test(log, pool):\n    {body}"
        if name == "mine.py"
        else f"test <- function(log, pool) {body}"
    )
    rows, found = own_rows(saved(tmp_path, name, code), fit_timeout=1)
    assert set(rows["status"]) == {status}
    assert note in found.summary()
    assert found.flagged["item"].iloc[0] == "Q03"


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("mine.py", "def tset(log, pool): pass", "defines no function test"),
        ("mine.py", "import no_such_package", "No module named 'no_such_package'"),
        ("theirs.R", "test <- function(", "could not be loaded"),
        ("mml.py", "", "Rename the file"),
    ],
)
def test_a_file_that_is_no_method_is_refused(tmp_path, name, code, message):
    with pytest.raises(InputError, match=message):
        own_rows(saved(tmp_path, name, code))


def test_random_numbers_follow_the_log_and_an_edit_is_seen(tmp_path):
    code = """import numpy as np\ndef test(log, pool):
        print("a trace, which must not get among the answers")
        return pool[["item"]].assign(p=np.random.rand(8))"""
    first, second = (own_rows(saved(tmp_path, "mine.py", code))[0]["p"] for _ in range(2))
    np.testing.assert_array_equal(first, second)
    np.testing.assert_allclose(own_rows(saved(tmp_path, "mine.py", code.replace("(8)", "(8) / 2")))[0]["p"], first / 2)


def test_labels_reach_r_as_text(tmp_path):
    names = {"Q01": "007", "Q02": "NA", "Q03": '"); stop("Größe'}
    matrix, pool = pd.read_csv(MATRIX).rename(columns=names), pd.read_csv(POOL).replace(names)
    code = "test <- function(log, pool) data.frame(item = pool$item, p = nchar(pool$item) / 100)"
    table = review(matrix, pool, focal="F", methods=saved(tmp_path, "theirs.R", code)).table
    assert table[table["method"] == "theirs"]["p"].tolist()[:3] == [0.03, 0.02, 0.15]


def test_the_posthoc_analysis_removes_what_a_users_method_flags(tmp_path):
    code = "def test(log, pool): return pool[['item']].assign(p=(pool['item'] != 'Q05') * 1.0)"
    found = posthoc_analysis(MATRIX, POOL, focal="F", method=saved(tmp_path, "mine.py", code), resamples=100)
    assert found.items.query("flagged")["item"].tolist() == ["Q05"]
    assert "mine flags 1 of 8 items at 0.05." in found.summary()
    with pytest.raises(InputError, match=r"could test no item.*ZeroDivisionError"):
        posthoc_analysis(MATRIX, POOL, focal="F", method=saved(tmp_path, "mine.py", "def test(log, pool): 1 / 0"))
