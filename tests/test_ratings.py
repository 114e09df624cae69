"""Scores above 1 on items with no parameters, and covariates. What only looks like a score is refused."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from support import saved

from catdif import InputError, posthoc_analysis
from catdif.io.pools.reading import read_pool
from catdif.io.responses.reading import read_responses
from catdif.io.settings import ResponseFormat

N = 300


def generated(top_scores, seed=0):
    """A matrix of graded responses that count from 0."""
    rng = np.random.default_rng(seed)
    theta = rng.normal(size=(N, 1))
    columns = {
        f"q{number}": (rng.random((N, 1)) < expit(1.5 * (theta - np.linspace(-2, 2, top + 2)[1:-1]))).sum(axis=1)
        for number, top in enumerate(top_scores)
    }
    return pd.DataFrame(columns, pd.Index([f"p{number}" for number in range(N)], name="examinee"))


def options_chosen(right):
    rng = np.random.default_rng(1)
    return (np.arange(right.shape[1]) + (1 - right) * rng.integers(1, 4, right.shape)) % 4 + 1


def with_cell(matrix, value):
    return matrix.assign(q1=[value, *matrix["q1"][1:]])


def read(source, pool=None, covariates=(), **settings):
    return read_responses(source, pool, ResponseFormat(**settings), covariates)


RIGHT, LIKERT = generated([1] * 12), generated([4] * 8) + 1
FROM_1 = {"lowest_score": 1}


@pytest.mark.parametrize(
    ("matrix", "settings", "remark"),
    [
        (LIKERT, FROM_1, "Scores run from 1 to 5 on 8 items."),
        (LIKERT.assign(q0=LIKERT["q0"].replace({2: 1, 3: 4})), FROM_1, "1 to 5 on 8 items"),
        (LIKERT.assign(q0=LIKERT["q0"].clip(2)), FROM_1, "1 to 5 on 8 items"),
        (LIKERT.replace(3, 4), FROM_1, "1 to 5 on 8 items"),
        (pd.concat([LIKERT.iloc[:, :4], 6 - LIKERT.iloc[:, 4:]], axis=1), FROM_1, "1 to 5 on 8 items"),
        (generated([1] * 6 + [3, 3]), {}, "0 to 1 on 6 items; 0 to 3 on q6, q7."),
        (generated([10] * 6), {}, "0 to 10 on 6 items"),
        (with_cell(RIGHT, 9), {"highest_score": 9}, "0 to 9 on q1"),
    ],
)
def test_scores_above_1_need_no_pool(matrix, settings, remark):
    record = read(matrix, **settings)
    assert remark in record.description()
    assert (record.log.responses.response + settings.get("lowest_score", 0) == matrix.to_numpy().ravel()).all()


@pytest.mark.parametrize(
    ("matrix", "settings", "message"),
    [
        (with_cell(RIGHT, 2), {}, "is '2', outside 0 to 1"),
        (with_cell(LIKERT, 7), FROM_1, r"is '7', outside 1 to 5(?s:.*)missing=\['7'\]"),
        (with_cell(generated([1] * 6 + [10]), 9), {}, "q1 is '9', outside 0 to 1"),
        (with_cell(LIKERT, 6), {**FROM_1, "highest_score": 5}, "is '6', outside 1 to 5"),
        (LIKERT, {}, "no score is below 1. If they count from there, say lowest_score=1"),
        (RIGHT + 1, {}, "lowest_score=1"),
        (RIGHT.head(3) + 1, {}, "lowest_score=1"),
        (with_cell(RIGHT + 1, 9), {"wrong": 9}, "lowest_score=1"),
        (LIKERT.assign(woman=np.arange(N) % 2), {}, "no score is below 1 in q0, q1.*lowest_score=1"),
        (LIKERT.assign(woman=np.arange(N) % 2), FROM_1, r"ignore=\['woman'\]"),
        (options_chosen(RIGHT), {}, "numbers of the options chosen"),
        (options_chosen(RIGHT), FROM_1, "hardly correlate.*numbers of the options chosen"),
        (RIGHT.assign(age=17 + np.arange(N) % 40), {}, "age run from 17 to 56.*argument ignore"),
        (LIKERT.assign(grade=6 + np.arange(N) % 3), FROM_1, "grade run from 6 to 8.*argument ignore"),
        (RIGHT.assign(sex=1 + np.arange(N) % 2), {}, "no score is below 1 in sex.*argument ignore"),
        (RIGHT.assign(years=np.arange(N) % 30), {}, "years run from 0 to 29"),
        (RIGHT.iloc[:, :6].assign(total=lambda own: own.sum(axis=1)), {}, "total is the sum of the other items"),
        (LIKERT, {**FROM_1, "highest_score": 1}, "highest_score must be 1 to 100 above"),
    ],
)
def test_what_only_looks_like_a_score_is_refused(matrix, settings, message):
    with pytest.raises(InputError, match=message):
        read(matrix, **settings)


@given(st.lists(st.integers(1, 4), min_size=2, max_size=6), st.sampled_from([8, 9, 99]), st.integers(1, 100))
def test_a_missing_code_is_never_a_category(top_scores, code, count):
    log = generated(top_scores, count).reset_index().melt("examinee", var_name="item", value_name="response")
    log.loc[log.sample(count, random_state=0).index, "response"] = code
    with pytest.raises(InputError, match=rf"missing=\['{code}'\]"):
        read(log)
    assert len(read(log, missing=code).log.responses.item) == len(log) - count


def test_a_pretest_items_top_score_comes_from_its_responses_unless_its_model_has_one():
    matrix = generated([1, 3])
    pool = read_pool(pd.DataFrame({"item": ["q0", "q1"], "b": [0, None]}))
    assert pool.sized_for(read(matrix, pool).log.responses).items.top_score.tolist() == [1, 3]
    assert read(matrix.head(2).assign(q1=[1, 2]), pool).log.responses.response.max() == 2
    with pytest.raises(InputError, match="q1 is '9', outside 0 to 3"):
        read(with_cell(matrix, 9), pool)
    with pytest.raises(InputError, match="outside 0 to 1"):
        read(matrix, read_pool(pool.table.assign(model="Rasch")))


def test_the_posthoc_analysis_needs_a_pool_for_them():
    with pytest.raises(InputError, match=r"have more than two scores\. Without the argument pool"):
        posthoc_analysis(LIKERT.assign(group=["F", "M"] * (N // 2)), focal="F", **FROM_1)


def test_public_ratings_and_omissions(shared):
    anxiety, pirls = (shared / "public-data" / name / "responses.csv" for name in ("anxiety", "pirls"))
    record = read(anxiety, covariates=["age", "gender", "education"], **FROM_1)
    assert "1 to 5 on 29 items" in record.description()
    with pytest.raises(InputError, match=r"missing=\['9'\]"):
        read(pirls)


PEOPLE = pd.DataFrame(
    {
        "examinee": ["c", "a", "b"],
        "group": ["F", "M", "F"],
        "Grade 7": [0.5, None, 1],
        "school": ["North", "NA", "north"],
    }
)
ANSWERS = PEOPLE[["examinee"]].assign(q1=[1, 0, 1], q2=0)
LOG = ANSWERS.melt("examinee", var_name="item", value_name="response").merge(PEOPLE)


@pytest.mark.parametrize(
    ("responses", "settings"),
    [
        (ANSWERS.merge(PEOPLE), {}),
        (ANSWERS.merge(PEOPLE), {"ignore": "s*"}),
        (LOG, {}),
        (LOG.assign(school=LOG["school"].where(LOG["item"] == "q2")), {}),
        (ANSWERS, {"groups": PEOPLE[::-1].reset_index(drop=True)}),
        (ANSWERS, {"groups": PEOPLE.drop(columns="examinee")}),
        (ANSWERS.assign(school=PEOPLE["school"]), {"groups": PEOPLE.drop(columns="school")}),
    ],
)
def test_covariates_follow_their_examinees_and_are_no_items(responses, settings):
    record = read(responses, covariates=["grade_7", "school"], **settings)
    expected = pd.DataFrame({"grade_7": [np.nan, 1, 0.5], "school": pd.Categorical([None, "North", "North"])})
    pd.testing.assert_frame_equal(record.log.covariates, expected)
    assert record.item_names.tolist() == ["q1", "q2"]
    assert record.log.of_examinees(np.array([False, False, True])).covariates["grade_7"].tolist() == [0.5]


def test_a_log_with_no_covariates_still_has_a_row_an_examinee():
    assert read(ANSWERS).log.of_examinees(np.array([True, False, True])).covariates.shape == (2, 0)


@pytest.mark.parametrize(
    ("responses", "covariate", "settings", "message"),
    [
        (LOG.assign(seconds=range(6)), "seconds", {}, "examinee c has seconds 3 here, and another on an earlier row"),
        (LOG, "age", {}, "has no column 'age', from the argument covariates. It has examinee, item"),
        (ANSWERS, "age", {"groups": PEOPLE}, "nor has the groups file"),
        (LOG, "group", {}, "'group' is the group column"),
        (ANSWERS, "group", {"groups": PEOPLE}, "'group' is the group column"),
        (LOG, "school", {"columns": {"group": "school"}}, "'school' is the group column"),
        (ANSWERS.assign(gpa=["3.5", "absent", "2"]), "gpa", {}, "gpa is 'absent' among numbers"),
        (ANSWERS.assign(sat=["1,200", "980", "1,050"]), "sat", {}, "may mark thousands or decimals"),
        (ANSWERS.assign(gpa=None), "gpa", {}, "gpa is blank for everyone"),
    ],
)
def test_a_covariate_that_cannot_be_one(responses, covariate, settings, message):
    with pytest.raises(InputError, match=message):
        read(responses, covariates=[covariate], **settings)


def test_a_pools_item_is_no_covariate(tmp_path):
    with pytest.raises(InputError, match="'q2' is in the pool"):
        read(ANSWERS, read_pool(saved(tmp_path, "pool.csv", "item,b\nq1,0\nq2,1\n")), ["q2"])
