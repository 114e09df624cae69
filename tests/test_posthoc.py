from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import catdif

from catdif.dif.settings import Fitting
from catdif.papers import exam_standin
from catdif.posthoc import tables as posthoc_tables
from catdif.posthoc.analysis import ALL, CONTROL, DIF_FREE, TRUTH, matched_clean_items, run_posthoc
from catdif.posthoc.settings import PosthocSettings

SETTINGS = PosthocSettings(focal="female", ability_mean=exam_standin.MEAN_ABILITY)


@pytest.fixture(scope="module")
def exam():
    return exam_standin.standin_exam(seed=4)


@pytest.fixture(scope="module")
def study(exam):
    return run_posthoc(exam, None, SETTINGS, Fitting())


def test_the_control_matches_the_flagged_items(study):
    flagged, control = study.items["flagged"], study.items["removed_in_control"]
    assert 70 < flagged.sum() == control.sum() < 120
    assert not (flagged & control).any()
    assert np.abs(np.sort(study.items["b"][flagged]) - np.sort(study.items["b"][control])).mean() < 0.3
    mask = np.array([True, True, False, False, False])
    assert matched_clean_items(np.array([0, 1, 0.6, -0.7, 5]), mask, ~mask).tolist() == [
        False,
        False,
        True,
        True,
        False,
    ]


def test_table3_is_what_its_definitions_say(study):
    row = posthoc_tables.accuracy_by_group(study).set_index(["condition", "group"]).loc[ALL, "focal"]
    test, reference = study.adaptive[ALL][study.is_focal], study.fixed_form[DIF_FREE][study.is_focal]
    error = test["theta_final"] - reference
    expected = [
        1188,
        error.mean(),
        np.sqrt((error**2).mean()),
        np.corrcoef(test["theta_final"], reference)[0, 1],
        test["length"].mean(),
    ]
    np.testing.assert_allclose(row[:5], expected)
    assert posthoc_tables.accuracy_by_band(study).groupby(["condition", "group"])["n"].sum()[ALL, "focal"] == 1188


def test_bootstrap_intervals_and_the_flattering_reference(study):
    table = posthoc_tables.differences(study, 2000, seed=1).set_index(
        ["condition", "judged_against", "group", "measure"]
    )
    paired = study.adaptive[DIF_FREE]["theta_final"] - study.adaptive[ALL]["theta_final"]
    interval = table.loc[(DIF_FREE, DIF_FREE, "everyone", "bias"), ["lower", "upper"]]
    np.testing.assert_allclose(
        interval, paired.mean() + np.array([-1.96, 1.96]) * paired.sem(), atol=0.15 * 1.96 * paired.sem()
    )
    # Removing clean items looks like a gain against the paper's kind of reference, and is none against the truth.
    assert table.loc[(CONTROL, CONTROL, "everyone", "rmse"), "upper"] < -0.02
    assert abs(table.loc[(CONTROL, TRUTH, "everyone", "rmse"), "difference"]) < 0.015


def test_another_method_another_se_and_generated_responses(exam, study):
    few = replace(exam, log=exam.log.of_examinees(np.arange(3259) < 600))
    other = run_posthoc(few, None, replace(SETTINGS, method="mml", se_kind="information", source="generate"), Fitting())
    assert other.items["flagged"].sum() > 20
    assert other.adaptive[ALL]["length"].mean() > study.adaptive[ALL]["length"].mean() + 2
    assert TRUTH not in other.fixed_form


def test_the_command_on_a_file_with_no_header(exam, here):
    matrix = exam.log.responses.response.reshape(3259, 360)[:400, :120].copy()
    np.savetxt("exam.txt", matrix, "%d", "\t")
    exam.log.examinees["group"].head(400).to_csv("groups.txt", index=False, header=False)
    arguments = ["posthoc", "exam.txt", "--no-header", "--groups", "groups.txt", "--focal", "female", "--out", "out"]
    assert "of 120 items" in catdif(*arguments)
    assert pd.read_csv("out/tables/posthoc_table3.csv")["n"].max() == 400
    assert (here / "out/report.html").read_text().count("<img") == 5 == len(list(here.glob("out/figures/*.pdf")))
    matrix[6, 2] = 9
    np.savetxt("exam.txt", matrix, "%d", "\t")
    assert "exam.txt, row 7: the response to item 3 is '9'" in catdif(*arguments, fails=True)
