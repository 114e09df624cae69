"""The Python interface, and the settings that it shares with the commands and the config."""

import inspect
import os
import re
import runpy
import subprocess
import sys
from dataclasses import FrozenInstanceError, replace

import jsonschema
import matplotlib
import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, ROOT, catdif, run_method

import catdif as api
from catdif.api import settings as declared
from catdif.cli.main import main
from catdif.errors import InputError
from catdif.montecarlo.keys import CONDITION, STUDY
from catdif.settings.kinds import Number, UnfitError, Whole

MATRIX, POOL = DATA / "reading/m20.csv", DATA / "reading/pool20.csv"
CALLS = {
    "simulate": (lambda: api.simulate(POOL, examinees=50, length=5), ["--examinees", 50, "--length", 5], "log"),
    "replay": (lambda: api.replay(MATRIX, pd.read_csv(POOL), stop_se=0.5), [MATRIX, "--stop-se", 0.5], "log"),
    "score": (
        lambda: api.score(pd.read_csv(MATRIX), str(POOL), estimator="eap"),
        [MATRIX, "--estimator", "eap"],
        "table",
    ),
}


@pytest.mark.parametrize("command", CALLS)
def test_a_function_gives_what_its_command_writes(here, command):
    call, arguments, table = CALLS[command]
    result = call()
    output = catdif(command, *arguments, "--pool", POOL, "--out", "out.parquet")
    pd.testing.assert_frame_equal(getattr(result, table).astype(str), pd.read_parquet("out.parquet").astype(str))
    assert result.summary().splitlines()[-1] in output


@pytest.mark.parametrize(
    "call",
    [
        *(call for call, _, _ in CALLS.values()),
        lambda: api.review(MATRIX, POOL, focal="F"),
        lambda: api.posthoc_analysis(pd.read_csv(MATRIX).head(300), POOL, focal="F", resamples=100),
    ],
)
def test_every_result_shows_itself_plots_and_writes_its_report(here, call):
    style, result = dict(matplotlib.rcParams), call()
    assert "20 items (19 2PL, 1 Rasch), D = 1" in repr(result)
    assert "<table" in result._repr_html_()
    assert result.plot()._repr_png_().startswith(b"\x89PNG")
    result.write_report("report.html")
    assert all(line in (here / "report.html").read_text() for line in result.read)
    assert {**matplotlib.rcParams, "backend": ""} == {**style, "backend": ""}


def test_the_fields_of_a_simulation_and_a_review():
    test = api.simulate(examinees=2000, length=20, max_exposure=0.25, impact=1, dif_share=0.1, dif_size=1)
    assert test.exposure.sum() == pytest.approx(20)
    assert test.exposure["SI058"] == (test.log["item"] == "SI058").sum() / 2000
    assert test.examinees["length"].eq(20).all()
    review = api.review(test.log, test.pool, focal="F")
    assert review.groups[["group", "n"]].to_numpy().tolist() == [["R", 1000], ["F", 1000]]
    assert review.groups["mean"].tolist() == pytest.approx([0, -1], abs=0.12)
    assert review.flagged["effect"].is_monotonic_decreasing
    assert review.flagged.merge(test.pool)["biased"].mean() > 0.8
    plotted = review.plot().axes[0].lines[1].get_xdata()
    assert sorted(plotted) == sorted(review.flagged["estimate"])


def test_data_cannot_be_changed_and_a_changed_copy_is_fitted_afresh(biased_log):
    data, biased = biased_log
    estimate = run_method("mml", data).estimate
    swapped = run_method("mml", replace(data, is_focal=~data.is_focal)).estimate
    assert np.nanmedian(estimate[biased]) < -0.5 < 0.5 < np.nanmedian(swapped[biased])
    for array in (data.is_focal, data.responses.response, data.log.theta_before, data.pool.items.slope, data.counts):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(FrozenInstanceError):
        data.is_focal = None
    table, people = data.pool.table, data.log.examinees
    table.loc[0, "b"] = people.loc[0, "theta_final"] = 99
    assert 99 not in (data.pool.table["b"][0], data.log.examinees["theta_final"][0])


@pytest.mark.parametrize(
    ("command", "function"),
    [
        ("simulate", "simulate"),
        ("replay", "replay"),
        ("score", "score"),
        ("screen", "review"),
        ("drift", "drift"),
        ("posthoc", "posthoc_analysis"),
    ],
)
def test_a_command_and_its_function_take_the_same_settings(command, function):
    options = {re.sub(r".*_column$", "columns", option.name) for option in main.commands[command].params}
    arguments = set(inspect.signature(getattr(api, function)).parameters)
    assert options - {"out", "pool_out", "overwrite"} == arguments - {"progress"}


def test_whatever_simulate_takes_is_a_key_of_a_study():
    assert all({**STUDY, **CONDITION}[name] == setting for name, setting in declared.SIMULATE.items())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate --min-length 5", "--min-length does nothing without --stop-se"),
        ("simulate --dif-size 0.8", "--dif-size does nothing without --dif-share"),
        (
            "simulate --select mepv --content-weight 2",
            "--content-weight does nothing unless --selection is weighted-penalty",
        ),
        ("simulate --missing 9", "--missing does nothing without --responses"),
        ("simulate --responses MATRIX --pool POOL --impact 1", "--impact does nothing with recorded --responses"),
        ("screen MATRIX --focal F --scaling 1.7", "--scaling does nothing without --pool"),
        ("screen MATRIX --focal F --pool POOL --calibrate rasch", "--calibrate does nothing with --pool"),
        ("screen MATRIX --focal F --engine lme4 --methods mh", "--engine does nothing unless"),
        ("simulate --randomesque 1000000000000000000000", "is not a whole number from 1 to 20,000"),
        ("simulate --examinees 5000000 --length 201 --copies 2", "over the limit of 1,000,000,000 responses"),
        ("posthoc MATRIX --focal F --resamples 1000000000", "is not a whole number from 100 to 100,000"),
        ("simulate --dif-share 0.2 --dif-parameter a --dif-size -0.6", "no positive slope"),
        ("score MATRIX --pool POOL --scaling nan", "'nan' is not a number above 0"),
    ],
)
def test_what_would_do_nothing_or_is_past_a_limit_is_refused(here, arguments, message):
    words = [{"MATRIX": MATRIX, "POOL": POOL}.get(word, word) for word in arguments.split()]
    assert message in catdif(*words, "--out", "out.csv", fails=True)
    assert not list(here.iterdir())


def test_a_python_caller_gets_every_fault_under_its_argument():
    with pytest.raises(InputError, match=r"alpah: unknown key. Did you mean alpha\?\nmin_effect: -1 is not a number"):
        api.screen(MATRIX, focal="F", alpah=0.1, min_effect=-1)


@pytest.fixture(scope="module")
def generated():
    return runpy.run_path(str(ROOT / "docs/generate.py"))["generated"]()


def test_the_schema_and_the_reference_pages_are_current(generated):
    stale = [path.name for path, text in generated.items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run docs/generate.py"


@pytest.fixture(scope="module")
def schema():
    return jsonschema.Draft202012Validator(yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_text()))


def test_the_packaged_configs_fit_the_schema(schema):
    for config in (ROOT / "config").glob("*.yaml"):
        schema.validate(yaml.safe_load(config.read_text()))


@given(st.one_of(st.integers(-5, 3000), st.floats(-5, 12), st.sampled_from([0, 1, 2, 4, 1e6])))
def test_the_schema_and_catdif_take_the_same_numbers(schema, value):
    for name, setting in {**STUDY, **CONDITION}.items():
        if isinstance(setting.kind, Number | Whole):
            try:
                fits = setting.convert(value) == value
            except UnfitError:
                fits = False
            assert schema.is_valid({name: value}) == fits, name


def test_the_guides_first_example_runs(here, capsys):
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1], {})
    assert "tested items flagged" in capsys.readouterr().out
    assert (here / "review.html").exists()


@pytest.mark.deployment
def test_calling_catdif_from_r(here):
    environment = os.environ | {"RETICULATE_PYTHON": sys.executable}
    done = subprocess.run(["Rscript", ROOT / "docs/examples/from_r.R"], env=environment, capture_output=True, text=True)
    assert re.findall(r"^\d+ +(Q\d+) +(\S+)", done.stdout, re.MULTILINE) == [
        ("Q1", "mml"),
        ("Q1", "mh"),
        ("Q1", "rdif-r"),
    ], done.stdout + done.stderr


def test_plain_python_gives_the_compiled_results(here):
    """NUMBA_DISABLE_JIT=1 is how a kernel is stepped through in a debugger."""
    script = """
import catdif, pandas as pd
pool = catdif.simulate(examinees=1, length=2).pool.groupby("model").head(4)
rules = {"mepv": 5, "weighted-penalty": 60}
logs = [catdif.simulate(pool, examinees=n, length=6, selection=rule, nodes=21).log for rule, n in rules.items()]
items = catdif.screen(logs[1].drop(columns="theta_before"), pool, focal="F", methods=["m6", "s1", "rdif-r", "catsib"])
pd.to_pickle([*logs, items.loc[:, :"p"]], NAME)
"""
    exec(script, {"NAME": "compiled.pickle"})
    plain = [sys.executable, "-c", f"NAME = 'plain.pickle'\n{script}"]
    subprocess.run(plain, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True)
    for ours, theirs in zip(pd.read_pickle("compiled.pickle"), pd.read_pickle("plain.pickle"), strict=True):
        pd.testing.assert_frame_equal(ours, theirs, atol=1e-4)
    assert set(ours["method"][ours["status"] == "ok"]) >= {"mml", "m6", "s1", "rdif-r"}
