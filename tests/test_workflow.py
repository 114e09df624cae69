"""The workflow as users run it, on a tiny study."""

import os
import re
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest
from support import DATA, ROOT, STUDY, TABLES, catdif, planned, study, tables, write_config

STAGES = ["simulate", "clean", "fit", "summarize"]


def stages(counts):
    return [counts[stage] for stage in STAGES]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "a folder with spaces"
    output = study(folder, "fast", "--cores", "2")
    assert f"Report: {folder}/results/tiny/native/report.html" in output
    assert "(100%) done" in output
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


@pytest.mark.xdist_group("finished")
class TestFinishedRun:
    def test_tables_and_report(self, finished):
        folder = finished / "results/tiny/native"
        assert {"estimator", "length", "max_exposure", "bias", "mse", "correlation", "csem", "csem_sd"} <= set(
            pd.read_csv(folder / "tables/table3.csv")
        )
        power = pd.read_csv(folder / "tables/table6.csv")
        assert list(power)[:6] == ["dif_share", "method", "mean", "sd", "n_items", "mcse"]
        page = (folder / "report.html").read_text()
        assert f"M6 {power['mean'][0]:.3f}" in page
        assert "passed its audit" in page
        assert not re.search(r'(src|href)="(?!data:|#)', page)
        assert r"\toprule" in (folder / "tables/table6.tex").read_text()

    @pytest.mark.parametrize(
        ("changes", "expected", "refits"),
        [
            ({"replications": 4}, [2, 2, 2, 2], 0),
            ({"factors": {"dif_share": [0, 0.2, 0.4]}}, [1, 1, 1, 1], 1),
            ({"alpha": 0.01}, [0, 0, 0, 2], 0),
            ({"figure_style": {"font.size": 9}}, [0, 0, 0, 0], 0),
            ({"methods": ["m6", "s1", "mml"]}, [0, 0, 2, 2], 1),
            ({"intervals": 41}, [0, 2, 2, 2], 1),
            ({"seed": 2}, [2, 2, 2, 2], 1),
        ],
    )
    def test_a_change_reruns_just_what_depends_on_it(self, finished, changes, expected, refits):
        jobs = planned(finished, changes=changes)
        assert (stages(jobs), jobs["refit_sample"], jobs["figures"]) == (expected, refits, 1)

    def test_nothing_reruns_unasked_and_one_condition_reruns_alone(self, finished):
        assert not planned(finished)
        assert planned(finished, "results/tiny/native/summaries/share0.2.parquet", "--forceall") == dict.fromkeys(
            STAGES, 1
        ) | {"total": 4}

    def test_edited_source_reruns_its_stage(self, finished, tmp_path):
        shutil.copytree(ROOT, tmp_path / "clone", ignore=shutil.ignore_patterns(".*", "results", "tests"))
        env = os.environ | {"PYTHONPATH": str(tmp_path / "clone/src")}
        edits = {
            "report/style.py": [0, 0, 0, 0],
            "dif/logistic/engines/r_worker.R": [0, 0, 2, 2],
            "cat/selection/weighted_penalty.py": [2, 2, 2, 2],
        }
        for file, expected in edits.items():
            with (tmp_path / "clone/src/catdif" / file).open("a") as source:
                source.write("# edited\n")
            jobs = planned(finished, env=env)
            assert (stages(jobs), jobs["figures"]) == (expected, 1)

    def test_cores_batches_and_other_conditions_change_no_number(self, finished, tmp_path):
        study(tmp_path, TABLES, "--cores", "1", changes={"replications_per_job": 1, "factors": {"dif_share": [0.2, 0]}})
        for name, text in tables(finished).items():
            assert sorted(tables(tmp_path)[name].splitlines()) == sorted(text.splitlines())

    def test_results_of_other_settings_are_never_mixed_in(self, copy):
        shutil.rmtree(copy / ".snakemake")  # so that Snakemake cannot know
        assert not planned(copy)
        assert "share0/1-2.examinees.parquet: was made with other settings" in study(
            copy,
            "results/tiny/native/summaries/share0.parquet",
            "--forcerun",
            "summarize",
            changes={"seed": 9},
            fails=True,
        )
        assert "was made with other settings" in study(copy, TABLES, changes={"replications": 4, "seed": 9}, fails=True)

    def test_a_truncated_file_is_named(self, copy):
        file = "results/tiny/native/fits/share0/1-2.parquet"
        os.truncate(copy / file, 900)
        output = study(copy, TABLES, changes={"alpha": 0.1}, fails=True)
        assert f"{file}: is cut short" in output
        assert "Traceback" not in output

    def test_a_failed_audit_fails_the_run(self, copy):
        file = copy / "results/tiny/native/audit/refits.parquet"
        pd.read_parquet(file).assign(estimate_native=9.0).to_parquet(file)
        assert "failed its audit" in study(copy, "fast", fails=True)

    def test_one_replication_can_be_taken_out_and_screened(self, finished, here):
        catdif("extract", finished / "results/tiny", "share0.2", 2, "--out", "one")
        catdif("screen", "one/log.csv", "--pool", "stand-in", "--focal", "F", "--methods", "s1", "--out", "review")
        stored, again = (
            pd.read_csv(file).query("method == 's1' and status == 'ok'")
            for file in ("one/fits-native.csv", "review/items.csv")
        )
        assert len(stored) > 10
        assert stored["estimate"].tolist() == pytest.approx(again["estimate"].tolist())

    def test_snakemake_report_and_lint(self, finished):
        study(finished, "fast", "--report", "snakemake.html")
        assert "Usable and singular fits by item sample size" in (finished / "snakemake.html").read_text()
        assert "Congratulations" in study(finished, "--lint")


@pytest.mark.xdist_group("killed")
def test_ten_kills_then_the_tables_of_an_undisturbed_run(tmp_path):
    changes = {"replications": 4, "examinees": 1500}
    study(tmp_path / "calm", TABLES, changes=changes)
    folder = tmp_path / "killed"
    command = [*STUDY, TABLES, "--cores", "1", *write_config(folder, **changes)]
    # Kills land on a job as it starts, while it writes, and as Snakemake records its end.
    for moment in range(10):
        cue, delay = [("^Job ", 0.1 * moment), ("writing", 0), ("^Finished jobid", 0)][moment % 3]
        for left in folder.glob("results/**/.partial-*") if cue == "writing" else []:
            left.unlink()
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
            next(line for line in run.stderr if re.search("^Job " if cue == "writing" else cue, line))
            while cue == "writing" and run.poll() is None and not list(folder.glob("results/**/.partial-*")):
                time.sleep(0.002)
            time.sleep(delay)
            os.killpg(run.pid, signal.SIGKILL)
        assert run.returncode == -signal.SIGKILL
        study(folder, "--unlock", changes=changes)
    study(folder, TABLES, changes=changes)
    assert tables(folder) == tables(tmp_path / "calm")
    assert not list(folder.glob("results/**/.partial-*"))


def test_the_default_target_with_the_example_and_the_second_paper(tmp_path):
    changes = {"example": {}, "posthoc": {}, "replications": 1, "factors": {"dif_share": [0.2]}}
    study(tmp_path, changes=changes)
    folder = tmp_path / "results/tiny"
    page = (folder / "lme4/report.html").read_text()
    for title in [
        *(f"Table {n}." for n in (1, 2, 5, 6)),
        *(f"Figure {n}." for n in range(1, 7)),
        "Post-hoc Figure 5.",
        "lme4",
    ]:
        assert title in page
    assert set(pd.read_csv(folder / "lme4/tables/table2.csv")["model"]) == {f"M{n}" for n in range(1, 9)}
    assert all("stand-in" in path.read_text() for path in (folder / "posthoc/tables").iterdir())


def test_recorded_responses_and_a_pool_file_in_a_study(tmp_path):
    shutil.copy(DATA / "rdif-catsib/items.csv", tmp_path)
    pd.read_csv(DATA / "rdif-catsib/responses.csv").merge(pd.read_csv(DATA / "rdif-catsib/examinees.csv")).to_csv(
        tmp_path / "exam.csv"
    )
    changes = {
        "pool": "items.csv",
        "scaling": 1.7,
        "responses": "exam.csv",
        "focal": "focal",
        "length": 15,
        "estimator": "eap",
    }
    changes |= {"selection": "mepv", "factors": {"stop_se": [0.5]}}
    study(tmp_path, TABLES, changes=changes)
    assert 2 < pd.read_csv(tmp_path / "results/tiny/native/tables/administration.csv")["mean_length"][0] < 14
    pd.read_csv(tmp_path / "items.csv").eval("b = b + 0.1").to_csv(tmp_path / "items.csv", index=False)
    assert stages(planned(tmp_path, TABLES, changes=changes)) == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("changes", "message"), [({"lenght": 9}, "Did you mean length?"), ({"max_exposure": 0.02}, "cannot fill the test")]
)
def test_a_bad_config_stops_before_any_job(tmp_path, changes, message):
    output = study(tmp_path, "fast", changes=changes, fails=True)
    assert message in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()
