"""The workflow as users run it, on a tiny study."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest
from support import DATA, ROOT, STUDY, TABLES, catdif, planned, study, tables, write_config

from catdif import load_study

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
            "io/tables/delimited.py": [0, 0, 0, 0],
            "dif/classical/mh.py": [0, 0, 0, 0],
            "dif/logistic/engines/lme4.R": [0, 0, 2, 2],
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
        assert "from another config" in catdif("extract", copy / "results/tiny", "share0", 1, "--out", copy, fails=True)

    def test_the_results_load_with_their_factors_and_truth(self, finished, tmp_path):
        results = load_study(finished / "results/tiny")
        assert results.conditions.to_numpy().tolist() == [["share0", 0], ["share0.2", 0.2]]
        assert results.items.groupby("dif_share")["biased"].mean().tolist() == [0, 0.2]
        assert len(results.examinees) == 2 * 2 * 300
        tested = results.fits.query("status == 'ok' and biased")
        power = (tested["p"] < 0.05).groupby(tested["method"]).mean()
        assert results.rates.query("min_responses == 0 and dif_share > 0")["power"].tolist() == power.tolist()
        assert "Mean power is" in repr(results)
        results.write_report(tmp_path / "study.html")
        assert (tmp_path / "study.html").read_text().count("<img") == 1

    def test_what_the_config_no_longer_gives_is_moved_out(self, copy):
        folder, aside = copy / "results/tiny", copy / "results/_superseded/tiny"
        (folder / "native/tables/mine.csv").write_text("my own table")
        before = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        study(copy, TABLES, changes={"factors": {"dif_share": [0.2]}})
        left = [str(path.relative_to(folder)) for path in folder.rglob("*")]
        assert not [path for path in left if re.search(r"share0(/|$|\.[pl])|figures/|report.html|audit.csv", path)]
        assert {"native/tables/mine.csv", "native/fits/share0.2/1-2.parquet"} <= set(left)
        for path in map(Path, ["native/report.html", "native/figures/figure6.png", "native/fits/share0/1-2.parquet"]):
            assert (aside / path).read_bytes() == before[path]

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


@pytest.mark.deployment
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


@pytest.mark.deployment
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
    assert pd.read_csv(folder / "posthoc/tables/posthoc_table2.csv")["mean"][0] == pytest.approx(0.93, abs=0.05)

    del changes["example"]
    study(tmp_path, "results/tiny/simulated/share0.2/1-1.items.parquet", changes=changes | {"seed": 2})
    assert sorted(path.name for path in folder.iterdir()) == ["logs", "simulated", "study.json"]


@pytest.mark.deployment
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
    ("changes", "message"),
    [
        ({"lenght": 9}, "Did you mean length?"),
        ({"max_exposure": 0.02}, "cannot fill the test"),
        ({"replications": 10_000_000}, "from 1 to 100,000"),
    ],
)
def test_a_bad_config_stops_before_any_job(tmp_path, changes, message):
    output = study(tmp_path, "fast", changes=changes, fails=True)
    assert message in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


COUNTING = """
import time
def test(log, pool):
    with open(__file__ + ".calls", "a") as calls:
        first = calls.tell() == 0
        calls.write("x")
    if first and HANGS:
        time.sleep(600)
    return pool[["item"]].assign(p=0.5)
"""


@pytest.mark.deployment
def test_own_methods_are_refitted_one_by_one_and_their_failures_counted(tmp_path):
    changes = {"factors": {"min_responses": [20]}, "methods": ["s1", "first.py"], "fit_timeout": 2}
    fits = "results/tiny/native/fits/min-responses20/1-2.parquet"

    def calls():
        return [len((tmp_path / f"{name}.py.calls").read_text()) for name in ("first", "second")]

    (tmp_path / "first.py").write_text(COUNTING.replace("HANGS", "True"))
    (tmp_path / "second.py").write_text(COUNTING.replace("HANGS", "False"))
    study(tmp_path, fits, changes=changes)
    before = pd.read_parquet(tmp_path / fits)
    changes["methods"].append("second.py")
    study(tmp_path, fits, changes=changes)
    assert calls() == [2, 2]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / fits).head(len(before)), before)

    (tmp_path / "second.py").write_text(COUNTING.replace("HANGS", "0"))
    study(tmp_path, TABLES, "results/tiny/native/figures/method_map.png", changes=changes)
    assert calls() == [2, 4]
    failures = pd.read_csv(tmp_path / "results/tiny/native/tables/failures.csv")
    assert failures[["method", "status", "n_replications"]].to_numpy().tolist() == [["first", "timed out", 1]]
    study(tmp_path, fits, "--forcerun", "fit", changes=changes)
    assert calls() == [4, 6]


@pytest.mark.deployment
def test_a_pool_edited_in_mid_run_is_never_mixed_in(tmp_path):
    """The edit is made by a method, so it falls between two jobs."""
    pool = pd.read_csv(DATA / "reading/pool20.csv")
    pool.to_csv(tmp_path / "pool.csv", index=False)
    edit = "def test(log, pool):\n    pool[['item', 'b']].assign(a=pool['a'] / 2).to_csv('pool.csv', index=False)"
    (tmp_path / "editor.py").write_text(edit)
    changes = {"pool": "pool.csv", "methods": ["editor.py"], "factors": {}, "replications_per_job": 1}
    output = study(tmp_path, TABLES, "--cores", "1", changes=changes, fails=True)
    assert "pool.csv: has changed since the run started" in output
    assert len(list(tmp_path.glob("results/tiny/native/fits/*/*.parquet"))) == 1


def test_a_command_line_as_snakemake_users_write_it(tmp_path):
    (tmp_path / "default").mkdir()
    overrides = ["--config", "name=2024", "alpha=1e-3", "factors={length: [20, 30], stop_se: [null]}", "replications=1"]
    done = subprocess.run([*STUDY, "--dry-run", *overrides, "--", "fast"], cwd=tmp_path, capture_output=True, text=True)
    assert "Simulating length30_stop-se-none, replications 1-1" in done.stdout + done.stderr
    assert done.returncode == 0
    done = subprocess.run([*STUDY, "--configfile", "absent.yaml"], cwd=tmp_path, capture_output=True, text=True)
    assert "absent.yaml: no such config file" in done.stderr


def test_ctrl_c_gives_a_message_and_no_traceback(tmp_path):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    command = [*STUDY, TABLES, *write_config(tmp_path)]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True, "preexec_fn": as_in_a_terminal}
    with subprocess.Popen(command, cwd=tmp_path, **options) as run:
        while not list(tmp_path.glob(".snakemake/scripts/*.py")):
            time.sleep(0.01)
        time.sleep(0.3)  # the job is now importing
        os.killpg(run.pid, signal.SIGINT)
        output = run.stderr.read()
    assert "Finished jobs are kept" in output
    assert "Traceback" not in output
