"""Forms assigned by ability, tests that only look like forms, and what a calibration is told about its files."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import catdif
from catdif.calibration.design import fit_design
from catdif.calibration.fitting import blank_pool
from catdif.calibration.for_analysis import with_all_parameters
from catdif.data.booklets import booklets_of
from catdif.data.log import Log
from catdif.irt.calibration.errors import standard_errors
from catdif.irt.responses import Responses

A, B = np.tile([1.0, 1.5, 2.0], 10), np.linspace(-2, 2, 30)
NAMES = np.array([f"q{item:02d}" for item in range(30)], object)
POOL = pd.DataFrame({"item": NAMES, "a": A, "b": B})
OVERLAPPING, APART = [range(14), range(8, 22), range(16, 30)], [range(10), range(10, 20), range(20, 30)]
NONE_KNOWN = np.zeros(30, bool)


def answers(rng, theta):
    return (rng.random((len(theta), 30)) < expit(A * (theta[:, None] - B))).astype(int)


def given(scores, forms, taken):
    return np.where(np.array([np.isin(range(30), form) for form in forms])[taken], scores, -1)


def grades(forms, gap=1.0, omitted=0.0, n=3000):
    """Scores, grades and abilities, which have mean 0 and SD 1. Higher grades vary more."""
    rng, grade = np.random.default_rng(1), np.arange(n) % 3
    theta = gap * (grade + rng.normal(size=n) * 0.15 * grade) + rng.normal(size=n)
    theta = (theta - theta.mean()) / theta.std()
    return np.where(rng.random((n, 30)) < omitted, -1, given(answers(rng, theta), forms, grade)), grade, theta


def log_of(scores):
    return Log(Responses.from_matrix(scores), pd.DataFrame(index=range(len(scores))))


def frame(scores):
    return pd.DataFrame(scores, columns=NAMES).where(scores >= 0).reset_index(names="examinee")


def test_forms_are_found_among_omissions_and_differ_only_if_their_takers_do():
    scores, grade, _ = grades(OVERLAPPING, omitted=0.1)
    found = booklets_of(log_of(scores), NONE_KNOWN)
    assert found.differ and pd.crosstab(found.taken, grade).max().sum() > 0.995 * len(grade)
    assert not booklets_of(log_of(grades(OVERLAPPING, gap=0)[0]), NONE_KNOWN).differ


def test_routed_tests_and_unfinished_forms_are_not_taken_for_forms():
    rng = np.random.default_rng(2)
    scores = answers(rng, rng.normal(size=2000))
    routing = scores[:, 10:20] @ A[10:20]
    routed = given(scores, [range(20), range(10, 30)], (routing > np.median(routing)).astype(int))
    unfinished = np.where(np.arange(30) < rng.choice([15, 24, 30], (2000, 1)), scores, -1)
    scattered = np.where(rng.random(scores.shape) < 0.5, scores, -1)
    assert [booklets_of(log_of(one), NONE_KNOWN) for one in (routed, unfinished, scattered)] == [None] * 3


def test_forms_assigned_by_grade_keep_the_scale_and_have_the_posteriors_curvature_as_errors():
    scores, grade, theta = grades(OVERLAPPING, gap=1.5)
    found = fit_design(log_of(scores), blank_pool(NAMES), None, has_order=False).estimates
    point, se = found.point, standard_errors(found.point).values
    assert np.abs([(found.values.slope - A) / se.slope, (found.values.steps[:, 0] - B) / se.steps[:, 0]]).max() < 3.5
    by_grade = pd.Series(theta).groupby(grade)
    assert point.population.means == pytest.approx(by_grade.mean().to_numpy(), abs=0.06)
    assert point.population.sds == pytest.approx(by_grade.std().to_numpy(), abs=0.1)  # 3 standard errors

    is_free = np.append(np.ones(60, bool), point.problem.is_estimated)
    nudged = [point.objective(point.vector + nudge) for nudge in 1e-5 * np.eye(len(is_free))[is_free]]
    assert max(abs(one.value - point.value) for one in nudged) < 1e-5
    curvature = np.array([(point.gradient - one.gradient)[is_free] for one in nudged]) / 1e-5
    np.testing.assert_allclose(se.slope, np.sqrt(np.diag(np.linalg.inv(curvature)))[:60:2], rtol=0.01)


def test_forms_with_nothing_in_common_are_linked_by_fixed_items_or_said_not_to_be():
    responses = frame(grades(APART)[0])
    assert "no common or fixed items join these 3 sets" in catdif.calibrate(responses).summary()
    pool = POOL.copy()
    pool.loc[1::2, ["a", "b"]] = np.nan
    found = catdif.calibrate(responses, pool)
    assert "cannot be linked" not in found.summary()
    assert ((found.table["b"] - B) / found.table["se_b"]).abs().max() < 3.5


def test_drift_allows_for_the_form():
    table = catdif.drift(frame(grades(OVERLAPPING, gap=2)[0]), POOL).table
    assert (table["p"] < 0.05).sum() <= 4 and not table["flagged"].any()


def test_an_analysis_is_warned_of_a_start_that_too_few_examinees_hide():
    rng = np.random.default_rng(3)
    item = rng.random((200, 30)).argsort(axis=1)[:, :10]
    scores = np.take_along_axis(answers(rng, rng.normal(size=200)), item, axis=1)
    log = Log(Responses.of(np.full(200, 10), item.ravel(), scores.ravel()), pd.DataFrame(index=range(200)))
    assert "If an earlier score chose them" in with_all_parameters(log, NAMES, None).notes[-1]


@pytest.mark.parametrize("model", ["2pl", "rasch"])
def test_scaling_needs_no_pool(model):
    responses = frame(grades([range(30)] * 3, n=300)[0])
    plain, scaled = (catdif.calibrate(responses, model=model, scaling=scaling).table for scaling in (1, 1.7))
    expected = plain[["a", "b"]] / ([1.7, 1] if model == "2pl" else [1, 1.7])
    np.testing.assert_allclose(scaled[["a", "b"]], expected, atol=0.01)


def test_a_second_file_may_hold_covariates_alone():
    scores, grade, theta = grades([range(30)] * 3, n=300)
    responses = frame(scores).assign(group=np.where(grade, "R", "F"))
    second = pd.DataFrame({"examinee": range(300), "prior": theta.round()})
    whole = catdif.screen(responses.assign(prior=second["prior"]), POOL, focal="F", covariates=["prior"])
    split = catdif.screen(responses, POOL, focal="F", covariates=["prior"], groups=second[::-1])
    pd.testing.assert_frame_equal(split, whole)
    ungrouped = responses.drop(columns="group")
    assert "Took the prior from" in catdif.drift(ungrouped, POOL, covariates=["prior"], groups=second).summary()
    with pytest.raises(catdif.InputError, match="has no value for the examinees 0"):
        catdif.drift(ungrouped, POOL, covariates=["prior"], groups=second[1:])
    with pytest.raises(catdif.InputError, match="has no column 'sex' to read as group"):
        catdif.drift(ungrouped, POOL, covariates=["prior"], groups=second, columns={"group": "sex"})
