import os
import signal
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import simulated

from catdif.dif.cleaning import clean, interval_of
from catdif.dif.logistic.engines.lme4 import lme4_worker
from catdif.dif.logistic.models import MODELS, Model
from catdif.dif.logistic.regression import Rows, fit_model, fit_rows
from catdif.dif.logistic.wald import wald_test
from catdif.dif.settings import Cleaning, Fitting
from catdif.irt.responses import Responses
from catdif.montecarlo.audit import agreement, refit_sample
from catdif.papers.example.analysis import model_table

pytestmark = pytest.mark.xdist_group("r")


@pytest.fixture(scope="module")
def data():
    return simulated(examinees=3000, max_exposure=0.33, dif_share=0.2)[0]


def largest(data, count):
    sizes = data.cleaned.counts.sum(axis=(1, 2, 3))
    return np.isin(np.arange(len(sizes)), np.argsort(-sizes, kind="stable")[:count])


def item_rows(data, chosen):
    log = data.log.to_frame(data.pool.names)
    rows = log[log["item"].isin(data.pool.names[chosen]) & (log["position"] > 1)].astype(
        {"item": str, "theta_before": float}
    )
    rows = rows.assign(g=(rows["group"] == "F").astype(int), interval=(rows["theta_before"] * 10).round())
    return rows.assign(n_j=rows.groupby(["item", "interval"])["g"].transform("size"))


def in_r(code, rows, folder):
    rows.to_csv(folder / "rows.csv")
    script = (
        f"suppressMessages(library(lme4)); rows <- read.csv('rows.csv'); write.csv({{ {code} }}, "
        "'out.csv', row.names = FALSE)"
    )
    subprocess.run(["Rscript", "-e", script], cwd=folder, check=True, capture_output=True)
    return pd.read_csv(folder / "out.csv")


def test_each_dropped_item_has_its_reason():
    # Item 0 is always first. Rows: focal, then (item, response, provisional estimate) for the rest.
    tests = [
        (False, [(1, 1, 0.0), (2, 1, 0.0), (3, 1, 0.0), (4, 0, 0.0), (5, 0, 0.0), (6, 0, 0.04)]),
        (False, [(4, 1, 1.0), (6, 1, 0.06)]),
        (True, [(1, 2, 1.0), (2, 0, 0.01), (3, 1, 1.0), (5, 1, 1.0), (6, 1, 9.0)]),
    ]
    tests *= 2
    item, response, theta = np.array([entry for _, test in tests for entry in [(0, 1, 0.0), *test]]).T
    responses = Responses.of(np.array([len(test) + 1 for _, test in tests]), item, response)
    top = np.array([1, 2, 1, 1, 1, 1, 1, 1])
    cleaned = clean(responses, np.array([focal for focal, _ in tests]), theta, top, Cleaning(min_responses=6))
    reasons = ["only given first", "polytomous", "one interval", "one response value", "one group", "too few responses"]
    assert cleaned.fate.tolist() == [*reasons, "kept", "not administered"]
    assert np.argwhere(cleaned.counts).tolist() == [[6, 40, 0, 0], [6, 41, 0, 1], [6, 80, 1, 1]]
    assert interval_of(np.array([-5, -1.1, 0.9, 4]), 5).tolist() == [0, 1, 2, 4]


@pytest.mark.parametrize("engine", ["native", "lme4"])
@pytest.mark.parametrize(
    ("name", "formula"),
    [("s1", "g * theta_final"), ("s2", "g * theta_final + theta_before"), ("s3", "g * theta_before")],
)
def test_single_level_models_match_statsmodels(data, engine, name, formula):
    chosen = largest(data, 4)
    result = wald_test(name, replace(data, fitting=Fitting(engine)), chosen)
    for item, rows in zip(np.flatnonzero(chosen), item_rows(data, chosen).groupby("item"), strict=True):
        fit = smf.logit(f"response ~ {formula}", rows[1]).fit(disp=False, tol=1e-12)
        found = result.estimate[item], result.se[item], result.p[item], result.extra["deviance"][item]
        assert found == pytest.approx((fit.params["g"], fit.bse["g"], fit.pvalues["g"], -2 * fit.llf), abs=1e-6)


def test_both_engines_match_a_plain_glmer_call_on_single_responses(data, tmp_path):
    chosen = largest(data, 10)
    plain = in_r(
        "t(sapply(split(rows, rows$item), function(d) { m <- glmer(response ~ g + I(n_j / 50) + (1 "
        "+ g | interval), d, binomial);"
        "c(-2 * logLik(m), fixef(m), sqrt(diag(vcov(m)))) }))",
        item_rows(data, chosen),
        tmp_path,
    ).to_numpy()
    for engine in ("native", "lme4"):
        fits = fit_model(replace(data, fitting=Fitting(engine)), MODELS["m6"], chosen)
        assert (fits.deviance <= plain[:, 0] + 0.01).all()
        same = np.abs(fits.deviance - plain[:, 0]) < 0.002
        assert same.sum() >= 6
        np.testing.assert_allclose((fits.estimate * [1, 1, 50])[same], plain[same, 1:4], atol=0.005)
        np.testing.assert_allclose(np.median(fits.se[same] * [1, 1, 50] / plain[same, 4:], axis=0), 1, atol=0.005)


def test_table2_matches_lme4_and_performance(data, tmp_path):
    fits = fit_model(data, MODELS["m6"], data.cleaned.kept)
    chosen = np.zeros(len(data.pool), bool)
    chosen[np.flatnonzero(data.cleaned.kept)[np.argmax(~fits.singular * data.n.sum(axis=1)[data.cleaned.kept])]] = True
    expected = in_r(
        "t(sapply(c(response ~ g + scale(n_j) + (1 | interval), response ~ g + scale(n_j) + (1 + g "
        "| interval)), function(f) {"
        "m <- glmer(f, rows, binomial); r2 <- performance::r2_nakagawa(m, approximation = 'lognormal');"
        "c(AIC(m), BIC(m), performance::icc(m)$ICC_adjusted, r2$R2_marginal, r2$R2_conditional) }))",
        item_rows(data, chosen),
        tmp_path,
    )
    table = model_table(data, data.pool.names[chosen][0], ["m2", "m6"], "lme4").pivot(
        index="model", columns="term", values="estimate"
    )
    np.testing.assert_allclose(
        table[["AIC", "BIC", "ICC", "Marginal R²", "Conditional R²"]], expected, atol=2e-3, rtol=0
    )


def test_the_audit_passes_the_native_engine_and_fails_a_wrong_one(data):
    methods = ["m6", "s2"]
    native = pd.concat(
        pd.DataFrame({"item": data.pool.names, "method": name, **wald_test(name, data).columns()}) for name in methods
    )
    refits = refit_sample(replace(data, fitting=Fitting("lme4")), native, methods, 60, (1, 1))
    assert set(agreement(refits, 0.05)["verdict"]) == {"met"}
    for column, error in {"deviance": 0.05, "estimate": 0.01, "se": 0.02, "p": -0.3}.items():
        wrong = refits.assign(**{f"{column}_native": refits[f"{column}_native"] + error})
        assert "failed" in set(agreement(wrong, 0.05)["verdict"])


@pytest.mark.parametrize("engine", ["native", "lme4"])
def test_a_fit_that_fails_has_a_status(engine):
    g, x = np.tile([0.0, 1.0], 20), np.linspace(-1, 1, 40)
    mixed = (np.arange(40) % 3 == 0).astype(float)
    rows = Rows(
        np.full(3, 40), {"g": np.tile(g, 3), "x": np.concatenate([x, x, g])}, np.concatenate([mixed, mixed * g, mixed])
    )
    assert fit_rows(rows, Model(("g", "x")), Fitting(engine)).status.tolist() == ["ok", "separated", "collinear"]


@pytest.mark.parametrize(("fault", "status"), [(signal.SIGSTOP, "timed out"), (signal.SIGKILL, "R crashed")])
def test_a_hung_or_crashed_r_costs_one_fit(data, fault, status):
    lme4_worker().start()
    os.kill(lme4_worker().process.pid, fault)
    fits = fit_model(replace(data, fitting=Fitting("lme4", fit_timeout=2)), MODELS["s1"], largest(data, 3))
    assert fits.status.tolist() == [status, "ok", "ok"]


def test_an_r_error_costs_one_fit():
    rows = Rows(np.full(2, 8), {"g": np.tile([0.0, 1.0], 8)}, np.array([7.0, 0, 1, 1, 0, 0, 1, 1] + [1, 0, 0, 1] * 2))
    fits = fit_rows(rows, Model(("g",)), Fitting("lme4"))
    assert fits.status.tolist() == ["R error", "ok"]
    assert "y values must be" in fits.message[0]
