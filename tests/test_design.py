import ast
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control
from support import DATA, ROOT, catdif

from catdif import simulate
from catdif._runtime.sources import digest, sources_of
from catdif.dif.flagging import adjusted_p
from catdif.dif.registry import METHODS
from catdif.errors import InputError
from catdif.montecarlo.config import expand
from catdif.montecarlo.report.figures import condition_labels
from catdif.montecarlo.report.results import Design
from catdif.montecarlo.report.tables import readable
from catdif.montecarlo.settings import stream_key
from catdif.montecarlo.summaries import Criteria, Stored, summarize
from catdif.papers.published import compare_rates, papers_conditions, published
from catdif.papers.settings import SECTIONS
from catdif.settings.yaml_file import read_yaml


def test_the_papers_design_has_40_readable_conditions():
    names = catdif("conditions").split()
    assert len(set(names)) == 40
    assert {"mle_length25_exposure0.2", "eap_length35_exposure0.33_dif-a_share0.4"} <= set(names)
    assert len(catdif("conditions", "config/robustness.yaml").split()) == 21


def test_every_fault_of_a_config_is_in_one_message():
    config = {
        "replicatons": 3,
        "alpha": 5,
        "impact": float("nan"),
        "factors": [{"length": [25, "long"], "colour": [1]}],
        "example": {"x": 1},
    }
    with pytest.raises(InputError) as error:
        expand(config, "my.yaml", SECTIONS)
    for fault in [
        "replicatons: unknown key. Did you mean replications?",
        "alpha: 5",
        "impact: nan is not a number",
        "factors[0].length[1]: 'long'",
        "factors[0].colour: unknown",
        "example.x: unknown",
    ]:
        assert f"my.yaml, {fault}" in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("factors: {impact: [0]}\nseed: 2\nfactors: {skew: [1]}", "line 3: the key factors is repeated from line 1"),
        ("factors: {impact: [0], impact: [1]}", "the key impact is repeated"),
        ("{dif_share: 0.2, dif_parameter: a, dif_size: -0.6}", "no positive slope"),
        ("{min_length: 5, factors: {impact: [0, 1]}}", "the key min_length does nothing without the key stop_se"),
        ("{selection: mepv, blueprint: {content: {Number: 0.7}}}", "the key blueprint does nothing unless"),
        ("{replications: 100000, replications_per_job: 1}", "100,000 batches, over the limit"),
        ("figure_style: {font.sise: 9}", "figure_style: 'font.sise' is not a valid"),
        ((DATA / "reading/pool80.yaml").read_text(encoding="utf-8"), "the example: The pool ran out of eligible items"),
        ("example: {model_item: ghost}", "ghost is not in the pool"),
        ("posthoc: {missing: [9]}", "the key missing does nothing without the key responses"),
        ("{bundles: {test: {short: {lenght: 5}}}, factors: {test: [short]}}", "bundles.test.short.lenght: unknown key"),
        ("{bundles: {test: {short: {length: 5}}}, factors: {test: [long]}}", "'long' is not a level of bundles.test"),
        ("{bundles: {test: {short: {length: 5}}}, factors: {test: [short], length: [9]}}", "so does the factor test"),
        ("{bundles: {test: {short: {length: 5}}}}", "bundles.test: does nothing"),
        ("{bundles: {length: {short: {length: 5}}}}", "bundles.length: needs a name"),
        ("factors: {replications: [5, 10]}", "factors.replications: [5, 10] is not a whole number"),
        ("methods: [absent.py]", "absent.py: No such file"),
    ],
)
def test_a_config_that_cannot_run_is_refused_before_the_run(here, text, message):
    (here / "my.yaml").write_text(text, encoding="utf-8")
    shutil.copy(DATA / "reading/pool80.csv", here)
    assert message in catdif("conditions", "my.yaml", fails=True)


def test_numbers_that_yaml_leaves_as_text_and_settings_that_some_conditions_use(here):
    (here / "my.yaml").write_text("{alpha: 1e-3, name: 2024, dif_size: 6e-1, factors: {dif_share: [0, 2e-1]}}")
    study = expand(read_yaml(here / "my.yaml"), "my.yaml")
    assert (study.name, study.config["alpha"], list(study.conditions)) == ("2024", 0.001, ["share0", "share0.2"])


def test_bundles_name_their_conditions_and_a_design_has_its_own_replications():
    bundles = {"test": {"Short form": {"length": 5, "selection": "fixed-form"}, "CAT": {}}}
    designs = [{"test": ["Short form", "CAT"], "replications": 7}, {"start_correlation": [0.5], "pool_known": [False]}]
    study = expand({"bundles": bundles, "factors": designs, "replications_per_job": 4, "replications": 3}, "a.yaml")
    assert [(name, study.batches(name)) for name in study.conditions] == [
        ("test-short-form", ["1-4", "5-7"]),
        ("test-cat", ["1-4", "5-7"]),
        ("pool-known-false_start-correlation0.5", ["1-3"]),
    ]
    [plain] = expand(bundles["test"]["Short form"], "a.yaml").conditions.values()
    assert study.conditions["test-short-form"] == plain
    design = Design(study.conditions, study.factors, [], 0.05, [], study.bundled)
    assert list(condition_labels(design).values()) == ["Short form", "CAT", "start correlation 0.5, no pool"]
    assert readable(design.levels(study.factors), design).to_numpy().tolist() == [
        ["Short form", "", "yes"],
        ["CAT", "", "yes"],
        ["", "0.5", "no"],
    ]


def test_the_misfit_study_can_be_run():
    assert "misfit-all-misfits_test-rasch-cat_share0.2" in catdif("conditions", ROOT / "config/misfit.yaml").split()


def test_a_released_config_keeps_its_log():
    """The digest is that of the log from commit 51b6db1. A new setting must leave every older draw as it was."""
    settings = {"dif_share": 0.2, "impact": 0.5, "focal_share": 0.3, "drift": 0.2, "skew": 0.5, "max_exposure": 0.3}
    test = simulate(examinees=100, length=10, **settings)
    drawn = test.log[["group", "item", "response"]].assign(theta=test.log["theta_true"].round(6))
    assert digest([drawn.to_numpy().tolist(), test.pool["biased"].tolist()]) == "ceecefdd54b99038"


def test_released_configs_keep_their_random_streams():
    """The keys are those of release 0.1.0. How a file is read must never enter them."""
    config = {"copies": 4, "scaling": 1.7, "randomesque": [2, 6], "blueprint": {"content": {"Number": [0.4, 1]}}}
    config |= {"stop_se": 1, "length": 10, "pool": "bank.csv"}
    for reading in [{}, {"item_model": "gpcm", "encoding": "cp1252"}]:
        [settings] = expand(config | reading, "a.yaml").conditions.values()
        assert stream_key(settings) == 12547683442451672912


def test_a_stages_sources_are_found_however_they_are_imported(tmp_path):
    script = tmp_path / "stage.py"
    script.write_text(
        "from catdif.irt import (\n    frozen,  # in parentheses\n)\n"
        "def later():\n    import catdif.errors as errors\n"
        "if TYPE_CHECKING:\n    from catdif.cat import settings\n"
        "# catdif.report.style is only mentioned\n"
    )
    assert {path.name for path in sources_of(script)} == {"stage.py", "__init__.py", "frozen.py", "errors.py"}


def test_no_stage_depends_on_how_users_files_are_read():
    for stage in ("simulate", "clean", "fit", "summarize"):
        sources = sources_of(ROOT / f"scripts/{stage}.py", leaving_out=("catdif.montecarlo.inputs",))
        assert {path.name for path in sources if "io" in path.parts} <= {"atomic.py", "parquet.py", "settings.py"}


def test_only_the_registry_knows_a_method_by_name():
    """Defaults name methods, and the papers' tables name their models. No other code may."""
    for file in [*(ROOT / "src/catdif").rglob("*.py"), *(ROOT / "scripts").glob("*.py")]:
        tests = [node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.Compare)]
        named = {part.value for test in tests for part in ast.walk(test) if isinstance(part, ast.Constant)}
        assert not named & set(METHODS), file


def test_seeds_follow_the_settings_and_nothing_else():
    def keys(config):
        return [stream_key(settings) for settings in expand(config, "a.yaml").conditions.values()]

    [alone] = keys({"impact": 1, "length": 30})
    among = keys(
        {"name": "other", "factors": {"length": [20, 30], "impact": [0, 1.0], "estimator": ["mle"], "intervals": [41]}}
    )
    assert among[-1] == alone
    assert len(set(among)) == 4


def test_summaries_by_hand():
    """Item A is biased in replication 4; S1 fails on B in replication 1, and on C in 1 and 2."""
    grid = pd.MultiIndex.from_product([[1, 2, 3, 4], list("ABC")], names=["replication", "item"]).to_frame(index=False)
    m6 = grid.assign(method="m6", status="ok", p=[0.01, 0.01, 0.5, 0.5, 0.01, 0.5, 0.5, 0.5, 0.5, 0.01, 0.5, 0.01])
    s1 = grid.assign(method="s1", p=0.5, status=np.where(np.isin(np.arange(12), [1, 2, 5]), "separated", "ok"))
    people = pd.DataFrame(
        {"replication": np.repeat([1, 2, 3, 4], 2), "theta_true": [0.0, 1] * 4, "se_final": 0.3, "length": 3}
    )
    stored = Stored(
        people.assign(theta_final=people["theta_true"] + 0.1 * people["replication"]),
        grid.assign(biased=np.arange(12) == 9, uses=2),
        grid.assign(fate="kept"),
        pd.concat([m6, s1]).assign(estimate=0.0, se=1.0, note=""),
        {},
    )
    summary = summarize(stored, Criteria(alpha=0.05, min_usable_share=0.75, true_shift=-0.4))
    first = summary.drop_duplicates("table").set_index("table")
    assert first.loc["precision", ["bias", "mse", "bias_mcse"]].tolist() == pytest.approx(
        [0.25, 0.075, np.std([1, 2, 3, 4], ddof=1) / 20]
    )
    assert first.loc["type1", ["mean", "sd", "n_items"]].tolist() == pytest.approx([1 / 3, 0, 2])
    assert first.loc["type1", "mcse"] == pytest.approx(np.std([2 / 3, 1 / 3, -2 / 3, -1 / 3], ddof=1) / 1.5 / 2)
    assert first.loc["power", ["mean", "n_items"]].tolist() == [1, 1]
    assert first.loc["unconditional", "type1"] == pytest.approx(4 / 11)
    with pytest.raises(RuntimeError, match="do not cover"):
        summarize(stored._replace(fits=stored.fits.iloc[1:]), Criteria(0.05, 0.75, None))


def test_screens_rule_by_hand_with_miskeyed_and_pretest_items_apart():
    """Of the six items that R and F took, five are tested: a p of .045 in fourth place is adjusted to .056."""
    items = pd.DataFrame(
        [
            ("clean", 0.001, 0.5, 300),
            ("clean but small", 0.001, 0.2, 300),
            ("clean but for chance", 0.045, 0.5, 199),
            ("miskeyed", 0.001, -0.5, 300),
            ("pretest", 0.5, 0.5, 300),
            ("untested", np.nan, np.nan, 300),
            ("of a third group", np.nan, np.nan, 0),
        ],
        columns=["item", "p", "estimate", "uses_compared"],
    ).assign(replication=1, biased=False, uses=400, fate="kept", method="mml", se=0.1, note="")
    items = items.assign(miskeyed=items["item"] == "miskeyed", pretest=items["item"] == "pretest")
    fits = items[:-1].assign(status=lambda rows: np.where(rows["p"].isna(), "one group", "ok"))
    people = pd.DataFrame({"replication": 1, "theta_true": [0, 1], "theta_final": [0, 1], "se_final": 1, "length": 3})
    summary = summarize(Stored(people, items, items, fits, {}), Criteria(0.05, 0.9, -0.4))
    rates = summary.set_index(["table", "min_responses"]).sort_index()[["type1", "screen_type1", "screen_miskeyed"]]
    assert rates.loc["unconditional"].to_numpy().tolist() == [[1, 1 / 3, 1], [1, 1 / 2, 1]]
    np.testing.assert_array_equal(rates.loc["pretest"], [[0, 0, np.nan]] * 2)
    assert summary.query("table == 'type1'")["n_items"].tolist() == [3]


@given(st.lists(st.floats(0, 1) | st.just(np.nan)))
def test_adjusted_p_values_are_scipys_over_the_items_tested(values):
    p = np.array(values)
    adjusted, is_tested = adjusted_p(p), ~np.isnan(p)
    assert np.isnan(adjusted[~is_tested]).all()
    np.testing.assert_allclose(adjusted[is_tested], false_discovery_control(p[is_tested]))


def test_verdicts_are_computed_and_only_for_the_papers_design():
    def comparable(**changes):
        study = expand(read_yaml(ROOT / "config/config.yaml") | changes, "config.yaml", SECTIONS)
        return papers_conditions(Design(study.conditions, study.factors, [], 0.05, []))

    assert (len(comparable()), len(comparable(examinees=1000)), len(comparable(dif_size=0.8))) == (40, 0, 8)
    paper = published("tables4to6").head(3)["paper"]
    rates = pd.DataFrame({"method": ["m6", "s1", "s2"], "mean": paper + np.array([0.001, 0.01, 0.03])})
    rates = rates.assign(condition="mle_length25_exposure0.2", sd=0, n_items=9, mcse=0.001)
    assert compare_rates("table4", rates, comparable())["verdict"].tolist() == ["agrees", "close", "differs"]


LAYERS = [  # a package may import those on earlier lines
    {"errors"},
    {"_runtime", "settings"},
    {"irt"},
    {"data"},
    {"calibration", "cat", "dif", "io"},
    {"report"},
    {"screening", "posthoc", "montecarlo"},
    {"papers"},
    {"api"},
    {"cli"},
]


def test_imports_run_one_way():
    height = {package: index for index, layer in enumerate(LAYERS) for package in layer}
    source = ROOT / "src/catdif"
    for file in set(source.rglob("*.py")) - {source / "__init__.py"}:
        own = file.relative_to(source).parts[0].removesuffix(".py")
        modules = [node.module for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.ImportFrom)]
        used = {module.split(".")[1] for module in modules if module.startswith("catdif.")} - {own}
        assert [package for package in used if height[package] >= height[own]] == [], file
