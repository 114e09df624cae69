"""A study's tables and findings, recomputed in plain pandas from its stored logs and fits; and its config's keys."""

import os
import re
from contextlib import chdir
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import plain
import pytest
import statsmodels.formula.api as smf
import yaml
from matplotlib.figure import Figure
from plain import Z, assert_rows, numbers_after
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import false_discovery_control
from support import catdif, read_items, study, write_config

pytestmark = pytest.mark.xdist_group("study numbers")
LABELS = {"m6": "M6", "s1": "S1", "mml": "mml", "rdif-r-purified": "RDIF_R, purified"}
POOL, D, SEED = plain.make_pool(90, seed=1, slopes=(0.5, 1.2), reach=2.5), 1.7, 7
BLUEPRINT = {"topic": {"algebra": 0.5, "geometry": [0.4, 0.6]}}
SMALL_FIGURES = {"savefig.dpi": 20, "pdf.use14corefonts": True, "pdf.compression": 0}
# The first condition has the settings that only a config can give, and the second those that `simulate` takes too.
SHIFTED = {"dif_parameter": "b", "dif_share": 0.2, "dif_size": 0.5, "impact": 0.7, "examinees": 1200, "length": 12}
SHIFTED |= {"content_weight": 0.3, "information_weight": 2, "randomesque": [1, 4]}
SHIFTED |= {"intervals": 21, "min_intervals": 5}
STEEPER = {"dif_parameter": "a", "dif_share": 0.3, "dif_size": 0.6, "examinees": 900, "length": 14, "copies": 2}
STEEPER |= {"estimator": "eap", "final_estimator": "mle", "stop_se": 0.4, "min_length": 6, "se_kind": "information"}
STEEPER |= {"nodes": 31, "max_exposure": 0.4, "randomesque": 2, "focal_share": 0.4, "focal_sd": 1.2, "skew": 0.5}
STEEPER |= {"drift": 0.1}
POSTHOC = {"focal": "F", "method": "mh", "alpha": 0.2, "stop_se": 0.6, "se_kind": "information", "nodes": 15}
POSTHOC |= {"source": "generate", "ability_mean": 0.5, "resamples": 150}
NEAREST_ZERO = POOL["item"][POOL["b"].abs().argsort()].tolist()
OWN_DESIGN = {
    "name": "own",
    "seed": SEED,
    "replications": 5,
    "replications_per_job": 5,
    "methods": list(LABELS),
    "alpha": 0.1,
    "purification_alpha": 0.7,
    "min_usable_share": 0.6,
    "min_responses": 40,
    "audit_items": 4,
    "figure_style": SMALL_FIGURES,
    "pool": "pool.csv",
    "scaling": D,
    "blueprint": BLUEPRINT,
    "factors": [{name: [level] for name, level in design.items()} for design in (SHIFTED, STEEPER)],
    "example": {"model_item": NEAREST_ZERO[1], "curve_item": NEAREST_ZERO[2]},
    "posthoc": POSTHOC | {"responses": "exam.csv"},
}
PAPERS_DESIGN = {
    "name": "papers",
    "replications": 2,
    "replications_per_job": 2,
    "methods": ["m6", "s1"],
    "alpha": 0.05,
    "min_usable_share": 0.9,
    "figure_style": SMALL_FIGURES,
    "examinees": 5000,
    "length": 25,
    "copies": 4,
    "factors": {"max_exposure": [0.2]},
}


def write_inputs(folder):
    people = pd.DataFrame({"examinee": np.arange(300), "group": ["R", "R", "F"] * 100})
    people["theta_true"] = np.random.default_rng(2).normal(size=300)
    plain.as_log(plain.answer(POOL[:25], people, 0, seed=3), POOL, people).to_csv(folder / "exam.csv", index=False)
    POOL.to_csv(folder / "pool.csv", index=False)


class Run:
    """A finished study, read through the files that docs/files.md describes."""

    def __init__(self, folder, config):
        self.folder, self.config, self.results = folder, config, folder / "results" / config["name"]
        self.page = (self.results / "native/report.html").read_text()
        self.text = plain.text_of(self.page)
        self.conditions = self.table("administration")["condition"].tolist()
        self.stored = cache(self._stored)

    def table(self, name):
        return read_items(self.results / f"native/tables/{name}.csv")

    def _stored(self, condition):
        def read(stage, kind):
            return pd.read_parquet(self.results / stage / condition / f"1-{self.config['replications']}{kind}.parquet")

        items = read("simulated", ".items").merge(read("cleaned", ".fates"))
        fits = read("native/fits", "").merge(items, on=["replication", "item"])
        fits["usable"] = fits["status"] == "ok"
        fits["flagged"] = fits["usable"] & (fits["p"] < self.config["alpha"])
        fits["all_usable"] = fits.groupby(["replication", "item"])["usable"].transform("all")
        fits[["singular", "warned"]] = fits[["singular", "warned"]].fillna(False).astype(bool)
        return SimpleNamespace(people=read("simulated", ".examinees"), items=items, fits=fits)

    def each_condition(self):
        return [(condition, self.stored(condition)) for condition in self.conditions]

    def log(self, condition, replication, out):
        catdif("extract", self.results, condition, replication, "--out", out)
        return read_items(out / "log.csv")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Two conditions with DIF and hardly a default, the example and the post-hoc study."""
    folder = tmp_path_factory.mktemp("own")
    write_inputs(folder)
    study(folder, "fast", "--cores", "1", changes=OWN_DESIGN)
    return Run(folder, OWN_DESIGN)


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    """One of the paper's conditions without DIF. R is hidden, which spares the audit."""
    folder = tmp_path_factory.mktemp("papers")
    study(folder, "fast", "--cores", "1", changes=PAPERS_DESIGN, env=os.environ | {"R_HOME": str(folder)})
    return Run(folder, PAPERS_DESIGN)


@pytest.fixture(params=["own", "papers"])
def run(request):
    return request.getfixturevalue(request.param)


def rate_and_mcse(run, fits, hit):
    """A ratio estimator and its SE, with replications as clusters."""
    if fits.empty:
        return np.nan, np.nan
    n, rate = run.config["replications"], fits[hit].mean()
    residuals = (fits[hit] - rate).groupby(fits["replication"]).sum()
    return rate, np.sqrt(n / (n - 1) * (residuals**2).sum()) / len(fits)


def precision(people):
    error = people["theta_final"] - people["theta_true"]
    correlation = people["theta_final"].corr(people["theta_true"])
    return pd.Series(
        {"bias": error.mean(), "mse": (error**2).mean(), "correlation": correlation, "csem": people["se_final"].mean()}
    )


# The Monte Carlo study's tables


def test_table3_is_the_precision_of_the_ability_estimates(papers):
    [(condition, stored)] = papers.each_condition()
    each = stored.people.groupby("replication").apply(precision)
    expected = {"condition": condition, **each.mean(), **each.std().add_suffix("_sd"), **each.sem().add_suffix("_mcse")}
    table = papers.table("table3")
    assert_rows(table, [expected], ["condition"])
    plain.assert_page_shows(papers.page, "table3", table, [name + end for name in each for end in ("", "_sd")])


@pytest.mark.parametrize(
    ("design", "name", "biased"), [("papers", "table4", False), ("own", "table5", False), ("own", "table6", True)]
)
def test_tables_4_to_6_are_rates_over_the_items_that_enter(request, design, name, biased):
    run, expected = request.getfixturevalue(design), []
    for condition, stored in run.each_condition():
        joint = stored.fits[stored.fits["all_usable"]]
        share = joint.groupby("item")["replication"].transform("nunique") / run.config["replications"]
        counted = joint[(share >= run.config["min_usable_share"]) & (joint["biased"] == biased)]
        for method, fits in counted.groupby("method"):
            rates = fits.groupby("item")["flagged"].mean()
            row = {"condition": condition, "method": method, "mean": rates.mean(), "sd": rates.std()}
            expected.append(row | {"n_items": len(rates), "mcse": rate_and_mcse(run, fits, "flagged")[1]})
    table = run.table(name)
    assert_rows(table, expected, ["condition", "method"])
    for row, (_, rates) in zip(
        plain.table_after(run.page, f'id="{name}"'), table.groupby("condition", sort=False), strict=True
    ):
        cells = [plain.numbers(cell) for cell in row if "(" in cell]
        np.testing.assert_allclose(cells, rates[["mean", "sd"]], atol=5.01e-4)
        assert str(rates["n_items"].iloc[0]) in row


def test_unconditional_rates_and_coverage(run):
    expected = []
    for condition, stored in run.each_condition():
        for method, all_fits in stored.fits.groupby("method"):
            noted = (all_fits["note"] != "").groupby(all_fits["replication"]).any().mean()
            for least in (0, 200):
                fits = all_fits[(all_fits["uses"] >= least) & (all_fits["status"] != "polytomous")]
                row = {"condition": condition, "method": method, "min_responses": least}
                for outcome, own_fits in {"type1": fits[~fits["biased"]], "power": fits[fits["biased"]]}.items():
                    row[outcome], row[f"{outcome}_mcse"] = rate_and_mcse(run, own_fits.query("usable"), "flagged")
                    row[f"{outcome}_with_failures"] = own_fits["flagged"].mean()
                if method == "mml" and "dif-b" in condition:  # a harder item has a negative effect
                    fits = fits[fits["usable"]]
                    truth = np.where(fits["biased"], -SHIFTED["dif_size"], 0)
                    fits = fits.assign(covered=(fits["estimate"] - truth).abs() <= Z * fits["se"])
                    row["coverage"], row["coverage_mcse"] = rate_and_mcse(run, fits, "covered")
                    row["coverage_biased"] = fits["covered"][fits["biased"]].mean()
                    assert min(row["coverage"], row["coverage_biased"]) > 0.8
                expected.append(row | {"replications_with_note": noted})
    table = run.table("unconditional")
    assert_rows(table, expected, ["condition", "method", "min_responses"])


def test_rates_under_screens_rule(run):
    thresholds, expected = {"m6": 1 / 2.35, "s1": 1 / 2.35, "mml": 0.25, "rdif-r-purified": 0.05}, []
    for condition, stored in run.each_condition():
        for method, fits in stored.fits.query("usable").groupby("method"):
            adjusted = fits.groupby("replication")["p"].transform(false_discovery_control)
            effect = fits.reindex(columns=["effect"])["effect"].fillna(fits["estimate"].abs())
            fits = fits.assign(screened=(adjusted < run.config["alpha"]) & (effect >= thresholds[method]))
            for least in (0, 200):
                row = {"condition": condition, "method": method, "min_responses": least}
                for name, biased in {"screen_type1": False, "screen_power": True}.items():
                    counted = fits[(fits["uses"] >= least) & (fits["biased"] == biased)]
                    row[name], row[f"{name}_mcse"] = rate_and_mcse(run, counted, "screened")
                expected.append(row)
    assert_rows(run.table("unconditional"), expected, ["condition", "method", "min_responses"])


def test_convergence_by_the_size_of_the_item(run):
    bands = {"all": (0, np.inf), "under 50": (0, 49), "50-99": (50, 99), "100-199": (100, 199)}
    bands |= {"200-499": (200, 499), "500 or more": (500, np.inf)}
    expected = []
    for condition, stored in run.each_condition():
        for method, kept in stored.fits.query("fate == 'kept'").groupby("method"):
            for band, limits in bands.items():
                fits = kept[kept["uses"].between(*limits)]
                row = {"condition": condition, "method": method, "responses_per_item": band, "n_fits": len(fits)}
                row |= fits[["usable", "singular", "warned"]].mean().to_dict()
                row["separated"] = (fits["status"] == "separated").mean()
                expected.append(row | {"not_converged": (fits["status"] == "not converged").mean()})
    assert_rows(run.table("convergence"), expected, ["condition", "method", "responses_per_item"])


def test_items_that_enter_under_each_counting_rule(run):
    expected = []
    for condition, stored in run.each_condition():
        cases = stored.fits.groupby(["item", "replication"])[["all_usable", "biased", "singular"]].any()
        usable, clean, biased, regular = (
            (cases["all_usable"] & also).groupby("item").sum() / run.config["replications"]
            for also in (True, ~cases["biased"], cases["biased"], ~cases["singular"])
        )
        rules = {
            "usable in any replication": usable > 0,
            "usable in 90%": usable >= 0.9,
            "usable in all": usable == 1,
            "usable and clean in 90%": clean >= 0.9,
            "usable and clean in all": clean == 1,
            "usable and biased in 90%": biased >= 0.9,
            "not singular in any replication": regular > 0,
            "not singular in 50%": regular >= 0.5,
            "not singular in 90%": regular >= 0.9,
        }
        expected += [{"condition": condition, "rule": rule, "n_items": enters.sum()} for rule, enters in rules.items()]
    assert_rows(run.table("counting_rules"), expected, ["condition", "rule"])


def test_use_of_the_pool_and_the_fates_of_items(run):
    administration, cleaning, n = [], [], run.config["replications"]
    for condition, stored in run.each_condition():
        used = stored.items[stored.items["uses"] > 0]
        administration.append(
            {
                "condition": condition,
                "mean_length": used["uses"].sum() / len(stored.people),
                "items_used": len(used) / n,
                "highest_exposure": used["uses"].max() / (len(stored.people) / n),
                "biased_share_of_items_used": used["biased"].mean(),
                "biased_share_of_responses": used["uses"][used["biased"]].sum() / used["uses"].sum(),
            }
        )
        fates = stored.items["fate"].value_counts()
        cleaning += [{"condition": condition, "fate": fate, "items": count / n} for fate, count in fates.items()]
    assert_rows(run.table("administration"), administration, ["condition"])
    assert_rows(run.table("cleaning"), cleaning, ["condition", "fate"])


def test_content_shares_and_their_bounds(own):
    expected = []
    for condition, stored in own.each_condition():
        topics = stored.items["item"].str[:3].map(POOL.set_index("item")["topic"])
        shares = stored.items["uses"].groupby(topics).sum() / stored.items["uses"].sum()
        for topic, (lower, upper) in {"algebra": (0.45, 0.55), "geometry": (0.4, 0.6)}.items():
            row = {"condition": condition, "constraint": f"topic: {topic}", "share": shares[topic]}
            expected.append(row | {"lower": lower, "upper": upper})
    assert_rows(own.table("content"), expected, ["condition", "constraint"])


@pytest.mark.parametrize("name", ["table3", "table4"])
def test_the_comparison_with_the_paper(papers, name):
    ours, table = papers.table(name), papers.table(f"{name}_comparison")
    if name == "table3":
        for column, suffix in {"ours": "", "sd": "_sd", "mcse": "_mcse"}.items():
            assert table[column].tolist() == approx(ours.loc[0, table["measure"] + suffix].tolist())
        papers_se, tolerance = table["paper_sd"] / np.sqrt(100), table["tolerance"]
    else:
        assert_rows(table, ours.rename(columns={"mean": "ours"})[["method", "ours", "sd", "mcse", "n_items"]], "method")
        papers_se, tolerance = np.sqrt(table["paper"] * (1 - table["paper"]) / (100 * table["paper_n_items"])), 0.015
        spans = [table["ours"].min(), table["ours"].max(), table["n_items"][0]]
        spans += [table["paper"].min(), table["paper"].max(), table["paper_n_items"][0]]
        assert numbers_after(papers.text, "Ours run from", 6) == approx(spans, abs=5.01e-4)
    difference = table["ours"].abs() - table["paper"]  # bias is compared in size
    assert table["difference"].tolist() == approx(difference.tolist())
    agrees = difference.abs() <= 2 * np.hypot(table["mcse"], papers_se) + 0.0005
    verdicts = np.select([agrees, difference.abs() <= tolerance], ["agrees", "close"], "differs").tolist()
    assert table["verdict"].tolist() == verdicts
    counts = [verdicts.count(verdict) for verdict in ("agrees", "close", "differs")]
    title = {"table3": "(precision of the ability estimates)", "table4": "(Type I error without DIF)"}[name]
    assert numbers_after(papers.text, title, 4) == [len(table), *counts]
    assert (f"{title} reproduces:" in papers.text) == ("differs" not in verdicts)


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("unconditional", ["type1", "type1_mcse", "power", "power_mcse", "coverage", "replications_with_note"]),
        ("convergence", ["n_fits", "usable", "singular", "warned", "separated", "not_converged"]),
        ("counting_rules", ["n_items"]),
        ("cleaning", ["items"]),
        ("administration", ["mean_length", "items_used", "highest_exposure", "biased_share_of_responses"]),
        ("content", ["share", "lower", "upper"]),
        ("audit", ["n_fits", "n_agree", "share", "target"]),
        ("example_cleaning", ["items", "responses"]),
        ("example_items", ["responses", "intervals", "icc"]),
    ],
)
def test_the_page_shows_the_tables(own, name, columns):
    plain.assert_page_shows(own.page, name, own.table(name), columns)


# Its findings


def test_the_findings_quote_the_mean_rates(own, papers):
    power = own.table("table6")
    for run, words, table in [
        (papers, "the mean Type I error at alpha 0.05 is:", papers.table("table4")),
        (own, "Beside biased items it is:", own.table("table5")),
        (own, "Mean power for DIF in a is:", power[power["dif_parameter"] == "a"]),
        (own, "Mean power for DIF in b is:", power[power["dif_parameter"] == "b"]),
    ]:
        means = table.groupby("method", sort=False)["mean"].mean()
        assert f"{words} " + ", ".join(f"{LABELS[method]} {mean:.3f}" for method, mean in means.items()) in run.text


def test_the_findings_say_which_methods_hold_their_level(run):
    large = run.table("unconditional").query("min_responses == 200")
    limit = 1.3 * run.config["alpha"]
    for method, worst in large.groupby("method")["type1"].max().items():
        side = "at most" if worst <= limit else "over"
        assert f"{LABELS[method]} {worst:.1%}" in re.search(rf"flag {side} {limit:.1%} .*?</li>", run.page)[0]


def test_the_findings_quote_coverage_and_convergence(own):
    [coverage] = own.table("unconditional").query("min_responses == 200")["coverage"].dropna()
    assert numbers_after(own.text, "95% intervals cover the true shift in", 1) == approx([100 * coverage], abs=0.051)
    m6 = pd.concat(stored.fits for _, stored in own.each_condition()).query("method == 'm6' and fate == 'kept'")
    usable, singular = m6[["usable", "singular"]].mean()
    assert f"Of {len(m6):,} M6 fits, {usable:.1%} are usable and {singular:.1%} are singular" in own.text
    assert "2 conditions × 5 replications" in own.text
    assert f"Seed {SEED} " in own.text


def test_the_audit_refits_as_many_items_as_asked(own):
    audit = own.table("audit").query("n_fits > 0")
    assert audit["share"].tolist() == approx((audit["n_agree"] / audit["n_fits"]).tolist())
    expected = [2 * 4, (audit["share"] >= audit["target"]).sum(), len(audit), 100 * audit["share"].min()]
    assert numbers_after(own.text, "passed its audit on", 4) == approx(expected, abs=0.051)


# The config's keys


def test_a_condition_is_what_simulate_gives_with_the_same_settings(own, tmp_path):
    """test_settings_take_effect.py shows what each of these does in `simulate`."""
    (tmp_path / "blueprint.yaml").write_text(yaml.safe_dump(BLUEPRINT))
    files = {"pool": own.folder / "pool.csv", "blueprint": tmp_path / "blueprint.yaml", "out": tmp_path / "alone.csv"}
    catdif("simulate", *plain.options(**STEEPER, **files, scaling=D, seed=SEED))
    first, second = (own.log(own.conditions[1], number, tmp_path / str(number)) for number in (1, 2))
    pd.testing.assert_frame_equal(first, read_items(tmp_path / "alone.csv"))
    assert first["theta_true"][0] != second["theta_true"][0]


def test_the_weights_of_the_penalties_and_a_draw_for_each_band(own, tmp_path):
    """The weighted penalty as docs/simulation.md states it. Below θ = 0 the best item is given, above one of four."""
    log, length = own.log(own.conditions[0], 1, tmp_path).head(1200), SHIFTED["length"]
    ranks = []
    for _, test in log.groupby("examinee"):
        is_open = np.full(len(POOL), True)
        for row in test.itertuples():
            content, overfull = np.zeros(len(POOL)), np.full(len(POOL), False)
            for topic, half_width in {"algebra": 0.05, "geometry": 0.1}.items():
                has = POOL["topic"].to_numpy() == topic
                given = (has & ~is_open).sum()
                x = (given + has.mean() * (length - row.position + 1)) / length - 0.5
                edge = np.copysign(half_width, x)
                content[has] = x if abs(x) <= half_width else x**2 / (2 * edge) + edge / 2
                overfull[has] = (given + 1) / length > 0.5 + half_width
            content = (content - content.min()) / np.ptp(content) if np.ptp(content) > 1e-9 else 0
            information = plain.information(POOL, [round(row.theta_before, 2)], D)[0]
            penalty = SHIFTED["content_weight"] * content + 100 * overfull
            penalty = penalty - SHIFTED["information_weight"] * (information / information[is_open].max()) ** 2
            item = int(row.item[1:])
            ranks.append((penalty[is_open] < penalty[item] - 1e-6).sum())
            is_open[item] = False
    assert pd.Series(ranks).groupby(log["theta_before"] >= 0).max().tolist() == [0, 3]


def cleaned(log, intervals, min_responses, min_intervals):
    """Each administered item's size, and its fate by the steps of docs/workflow.md."""
    later = log[log["position"] > 1]
    later = later.assign(interval=np.floor((later["theta_before"] + 4) / 8 * (intervals - 1) + 0.5))
    items = later.groupby("item").agg(
        responses=("response", "size"),
        intervals=("interval", "nunique"),
        values=("response", "nunique"),
        groups=("group", "nunique"),
    )
    items = items.reindex(log["item"].unique(), fill_value=0)
    reasons = {
        "only given first": items["responses"] == 0,
        "one interval": items["intervals"] == 1,
        "one response value": items["values"] == 1,
        "one group": items["groups"] == 1,
        "too few responses": items["responses"] < min_responses,
        "too few intervals": items["intervals"] < min_intervals,
    }
    return items.assign(fate=np.select(list(reasons.values()), list(reasons), "kept"))


def test_the_cleaning_settings(own, tmp_path):
    log = own.log(own.conditions[0], 2, tmp_path)
    expected = cleaned(log, SHIFTED["intervals"], OWN_DESIGN["min_responses"], SHIFTED["min_intervals"])
    stored = own.stored(own.conditions[0]).items.query("replication == 2 and uses > 0").set_index("item")
    assert stored["fate"].to_dict() == expected["fate"].to_dict()
    assert stored["uses"].to_dict() == log["item"].value_counts().to_dict()
    assert {"too few responses", "too few intervals"} <= set(expected["fate"])


def test_purification_runs_at_its_own_level(own):
    """At .7 most items are flagged, so it must give up each time. At .05 or at `alpha` it would settle."""
    notes = own.stored(own.conditions[1]).fits.query("method == 'rdif-r-purified'")["note"]
    assert notes.str.contains("more than half of the items").all()


def test_the_figure_style_reaches_every_part(own):
    """At 20 dots an inch, a figure of page width has under 200 pixels."""
    for figure in ("native/figures/error_rates", "native/figures/figure1", "posthoc/figures/posthoc_figure1"):
        assert int.from_bytes((own.results / f"{figure}.png").read_bytes()[16:20]) < 200


def test_the_posthoc_keys_do_what_the_commands_options_do(own, tmp_path):
    with patch.object(Figure, "savefig", lambda figure, file, **options: None):  # to save time
        catdif("posthoc", own.folder / "exam.csv", *plain.options(**POSTHOC, seed=SEED, out=tmp_path / "alone"))
    for name in ("table1", "table2", "table3", "table4", "differences", "items"):
        file = f"tables/posthoc_{name}.csv"
        pd.testing.assert_frame_equal(read_items(own.results / "posthoc" / file), read_items(tmp_path / "alone" / file))


@pytest.fixture(scope="module")
def third_replications(tmp_path_factory):
    """Two conditions on recorded responses, of which only the second batch is run."""
    folder = tmp_path_factory.mktemp("recorded")
    write_inputs(folder)
    exam = pd.read_csv(folder / "exam.csv").replace({"group": {"R": "girls", "F": "boys"}})
    exam.to_csv(folder / "long.csv", index=False)
    exam.query("item <= 'Q02'").to_csv(folder / "short.csv", index=False)
    # R must start again after each timeout, so the short exam leaves cleaning one item to keep.
    short = {"responses": ["short.csv"], "length": [3], "min_intervals": [3]}
    long = {"responses": ["long.csv"], "length": [25], "stop_se": [0.7]}
    changes = {"pool": "pool.csv", "focal": "girls", "examinees": 240, "factors": [short, long]}
    changes |= {"selection": "mepv", "estimator": "eap", "randomesque": 1, "methods": ["m6"], "fit_timeout": 1e-6}
    changes |= {"replications": 3, "replications_per_job": 2}
    write_config(folder, **changes)
    with chdir(folder):
        names = catdif("conditions", "study.yaml").split()
    targets = f"results/tiny/lme4/fits/{names[0]}/3-3.parquet", f"results/tiny/simulated/{names[1]}/3-3.items.parquet"
    study(folder, *targets, "--cores", "1", changes=changes)
    for name, out in zip(names, ["short", "long"], strict=True):
        catdif("extract", folder / "results/tiny", name, 3, "--out", folder / out)
    return folder


def test_recorded_responses_their_focal_group_and_the_selection_rule(third_replications):
    log, exam = (read_items(third_replications / file) for file in ("long/log.csv", "long.csv"))
    examinees = log.drop_duplicates("examinee").set_index("examinee")["group"]
    assert len(examinees) == 240
    assert (examinees == "F").equals(exam.groupby("examinee")["group"].first()[examinees.index] == "girls")
    record = plain.as_matrix(exam, POOL)[examinees.index]
    np.testing.assert_array_equal(plain.as_matrix(log, POOL), plain.mepv_test(record, POOL, stop_se=0.7, n_nodes=81))


def test_a_fit_that_outlasts_the_timeout_is_given_up(third_replications):
    assert "timed out" in set(read_items(third_replications / "short/fits-lme4.csv")["status"])


# The numeric example


@pytest.fixture(scope="module")
def example(own):
    """The example's log is what `simulate` gives under the rules of the paper's section 4."""
    blueprint, out = own.folder / "blueprint.yaml", own.folder / "example.csv"
    blueprint.write_text(yaml.safe_dump(BLUEPRINT))
    settings = {"pool": own.folder / "pool.csv", "scaling": D, "blueprint": blueprint, "seed": SEED}
    catdif("simulate", *plain.options(**settings, length=25, max_exposure=0.33, out=out))
    log = read_items(out)
    return SimpleNamespace(log=log, items=cleaned(log, intervals=81, min_responses=20, min_intervals=2))


def test_the_examples_overview_items_and_findings(own, example):
    kept, table = example.items.query("fate == 'kept'"), own.table("example_items")
    assert_rows(table, kept.reset_index()[["item", "responses", "intervals"]], "item")
    high = (table["icc"].dropna() > 0.2).mean()
    expected = precision(example.log.drop_duplicates("examinee")).to_dict()
    expected |= {"items retained": len(kept), "share with ICC above .20": high}
    assert own.table("example_overview").set_index("measure")["ours"].to_dict() == approx(expected)
    large = kept[kept["responses"] >= 1000]
    counts = [len(kept), len(POOL), len(large), 1000, (large["intervals"] >= 50).sum(), 50]
    assert numbers_after(own.text, "Cleaning keeps", 6) == counts
    assert f"The ICC averages {table['icc'].mean():.3f}, and is above .20 for {high:.0%}" in own.text


def random_intercept_variance(right, n):
    """Of the empty two-level logistic model, by Laplace's approximation, from each interval's counts."""

    def minus_log_likelihood(parameters):
        mean, sd = parameters
        u = np.zeros(len(n))
        for _ in range(30):  # Newton's steps to each interval's mode
            p = expit(mean + sd * u)
            curvature = 1 + sd**2 * n * p * (1 - p)
            u += np.clip((sd * (right - n * p) - u) / curvature, -0.5, 0.5)
        logit = mean + sd * u
        return (n * np.logaddexp(0, logit) - right * logit + u**2 / 2 + np.log(curvature) / 2).sum()

    return minimize(minus_log_likelihood, [0.1, 0.8], method="Nelder-Mead").x[1] ** 2


def test_the_examples_icc_is_that_of_the_empty_model(own, example):
    later = example.log.query("position > 1").assign(interval=lambda log: np.floor(10 * log["theta_before"] + 0.5))
    cells = later.groupby(["item", "interval"])["response"].agg(["sum", "size"])
    for row in own.table("example_items").nlargest(4, "responses").itertuples():
        variance = random_intercept_variance(*cells.loc[row.item].to_numpy().T)
        assert row.icc == approx(variance / (variance + np.pi**2 / 3), abs=0.002)


def test_what_each_step_of_the_examples_cleaning_leaves(own, example):
    steps, left = own.table("example_cleaning").set_index("step")[["items", "responses"]], example.items
    assert steps.loc["the pool"].tolist() == [len(POOL), 5000 * 25]
    assert steps.loc["without items: not administered"].tolist() == [len(left), 5000 * 25]
    for reason in ("only given first", "one interval", "one response value", "one group", "too few responses"):
        left = left[left["fate"] != reason]
        step = "without each examinee's first item" if reason == "only given first" else f"without items: {reason}"
        assert steps.loc[step].tolist() == [len(left), left["responses"].sum()]
    for column, least in {"responses": 1000, "intervals": 50}.items():
        left = left[left[column] >= least]
        assert steps.loc[f"of those, with at least {least:,} {column}"].tolist() == [len(left), left["responses"].sum()]


def test_table1_is_three_logistic_regressions_on_the_item_named(own, example):
    rows = example.log[(example.log["item"] == OWN_DESIGN["example"]["model_item"]) & (example.log["position"] > 1)]
    rows = rows.assign(g=1 * (rows["group"] == "F"), theta_K=rows["theta_final"], theta_s=rows["theta_before"])
    shown, expected = plain.table_after(own.page, 'id="table1"'), []
    models = {"S1": "theta_K * g", "S2": "theta_K * g + theta_s", "S3": "theta_s * g"}
    for column, (model, terms) in enumerate(models.items(), start=1):
        fit = smf.logit(f"response ~ {terms}", rows).fit(disp=0)
        for term in fit.params.index:
            row = {"model": model, "term": term.replace("Intercept", "(Intercept)"), "estimate": fit.params[term]}
            expected.append(row | {"se": fit.bse[term], "p": fit.pvalues[term]})
        measures = {"AIC": fit.aic, "BIC": fit.bic, "Deviance": -2 * fit.llf, "Responses": len(rows)}
        expected += [{"model": model, "term": term, "estimate": value} for term, value in measures.items()]
        names = {"Intercept": "(Intercept)", "g": "g", "theta_K": "θK", "theta_s": "θs"}
        for term in fit.params.index:
            place = [row[0] for row in shown].index("·".join(names[name] for name in term.split(":")))
            stars = np.select(fit.pvalues[term] < np.array([0.001, 0.01, 0.05, 0.1]), ["***", "**", "*", "."], "")
            assert shown[place][column] == f"{fit.params[term]:.3f}{stars}"
            assert shown[place + 1][column] == f"({fit.bse[term]:.3f})"
    assert_rows(own.table("table1"), expected, ["model", "term"], atol=1e-4)


def test_table2_and_the_models_that_flag_the_item(own, example):
    """test_engines.py holds the fits against lme4's; here the rest of the table must follow from them."""
    item, table = OWN_DESIGN["example"]["model_item"], own.table("table2")
    values, size = table.pivot(index="model", columns="term", values="estimate"), example.items.loc[item]
    assert (values[["Responses", "Intervals"]] == [size["responses"], size["intervals"]]).all(axis=None)
    n_parameters = np.array([2, 3, 4, 5] * 2) + np.repeat([1, 3], 4)  # fixed terms, and variances
    np.testing.assert_allclose(values["AIC"], values["Deviance"] + 2 * n_parameters)
    np.testing.assert_allclose(values["BIC"], values["Deviance"] + np.log(size["responses"]) * n_parameters)
    intercept_only = values.loc["M1":"M4"]
    np.testing.assert_allclose(intercept_only["ICC"], intercept_only["τ0²"] / (intercept_only["τ0²"] + np.pi**2 / 3))
    tests = pd.concat([own.table("table1"), table]).query("term == 'g' and status == 'ok'")
    flagging = ", ".join(tests["model"][tests["p"] < 0.05]) or "none"
    assert f"{item} has no DIF. Of {len(tests)} usable models, those that flag it at .05 are: {flagging}." in own.text


def test_the_examples_curves_are_of_the_item_named(own):
    """Under the figure style above, a PDF holds its words as plain text in brackets."""
    words = re.findall(rb"\((.*?)\)", (own.results / "native/figures/figure5.pdf").read_bytes())
    assert OWN_DESIGN["example"]["curve_item"].encode() in b"".join(words)
