"""Pools under every usual name and convention. Nothing that may be a parameter or the ID is passed over."""

import numpy as np
import pandas as pd
import pytest
from support import DATA, catdif, saved

from catdif import InputError, replay, score
from catdif.io.output import write_table
from catdif.io.pools.reading import read_pool
from catdif.io.settings import PoolFormat
from catdif.irt.curves import curves

EXPECTED = pd.read_csv(DATA / "pools/expected_probabilities.csv", dtype={"item": str})
ROWS = "\n3,2,1,0.25\n1,0.5,-1,0.2\n2,1.5,0.4,0.1\n"
WINSTEPS = """; ITEM  A generated exam  Jan 04 2027 10:00
;ENTRY MEASURE ST   COUNT    SCORE MODLSE IN.MSQ DISCRM LOWER UPPER NAME
     1   -1.25  1    70.0     57.0    .31   1.02    .85   .10   .98 Sum of two
     2     .40  2    70.0     30.0    .28   1.00   1.20   .00  1.00 007
;    3    5.10 -1    70.0       .0   1.83   1.00   1.00   .00  1.00 Hardest
;    4 9999.00 -3      .0       .0    .00   1.00   1.00   .00  1.00 Deleted
"""


@pytest.fixture
def read(tmp_path):
    return lambda text, **settings: read_pool(saved(tmp_path, "pool.csv", text), PoolFormat(**settings))


@pytest.mark.parametrize("file", EXPECTED["file"].unique())
def test_each_programs_own_file_gives_its_own_probabilities(file):
    unstated_model = {"mirt_gpcm_irtpars.csv": "gpcm", "mirt_graded_irtpars.csv": "grm"}.get(file)
    pool = read_pool(DATA / "pools" / file, PoolFormat(item_model=unstated_model))
    expected = EXPECTED[EXPECTED["file"] == file]
    node, thetas = pd.factorize(expected["theta"])
    assert pool.names.tolist() == expected["item"].unique().tolist()
    found = curves(pool.items, thetas).probability[pd.factorize(expected["item"])[0], expected["category"], node]
    np.testing.assert_allclose(found, expected["p"], atol=1e-6)


@pytest.mark.parametrize(
    "header",
    [
        "ItemID,slope,difficulty,guess",
        "Item Name,Discrimination,Location,Guessing",
        "id,alpha,beta,g",
        "item_code,a_param,b_param,c_param",
        "Item No.,IRT a,IRT b,Lower asymptote",
        "Name,Slope (a),Difficulty (b),Guessing (c)",
        "item,a_3pl,b_3pl,c_3pl",
        ",Dscrmn,Dffclt,Gussng",
        "Question,a1,threshold,pseudo-guessing",
    ],
)
def test_usual_names(read, header):
    pd.testing.assert_frame_equal(read(header + ROWS).table, read("item,a,b,c" + ROWS).table)


@pytest.mark.parametrize(
    ("header", "doubt", "remedy"),
    [
        ("item,Steilheit,b,c", "'Steilheit' may be an item parameter", {"a": "Steilheit"}),
        ("item,a,b,floor", "'floor' may be an item parameter", {"c": "floor"}),
        ("item,a,b,guess_2024", "'guess_2024' may be an item parameter", {"c": "guess_2024"}),
        ("item,a,b,GuessingRate", "'GuessingRate' may be an item parameter", {"c": "GuessingRate"}),
        ("item,mean_a,b,c", "'mean_a' may be an item parameter", {"a": "mean_a"}),
        ("Aufgabe,a,b,c", "'Aufgabe' may be the item ID", {"item": "Aufgabe"}),
        ("item,a,Lage,c", "found no header row with the difficulties", {"b": "Lage"}),
        ("item,a,d,c", "cannot tell what the column 'd' is", {"b": "d"}),
    ],
)
def test_a_column_in_doubt_is_named_and_can_be_mapped(read, header, doubt, remedy):
    with pytest.raises(InputError, match=doubt):
        read(header + ROWS)
    pd.testing.assert_frame_equal(read(header + ROWS, pool_columns=remedy).table, read("item,a,b,c" + ROWS).table)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,a,slope,b\nx,1.2,0.7,0\n", "more than one column may be a: 'a', 'slope'"),
        ("ItemID,item,b\n2,1,0\n1,2,1\n", "both 'ItemID' and 'item' may be the item ID"),
        ("item,a1,a2,d\nx,1.2,0.7,0\n", "'a2' may be an item parameter"),
        ("item,a,b,slip\nx,1.2,0,0.05\n", "'slip' may be an item parameter"),
        ("item,a,b,u\nx,1.2,0,0.05\n", "too low for an upper asymptote"),
        ("item,a,b,c,d\nx,1.2,-1,0.1,1.2\n", "must be above c and at most 1"),
        ("item,a,b,c,u\nx,1.2,0,0.7,0.6\n", "must be above c and at most 1"),
        ("item,model,a,b,c,u\nx,3PL,1.2,0,0.1,0.9\n", "is 3PL but has d or u = 0.9"),
        ("item,model,a,b,c\nx,4PL,1.2,0,0.1\n", "is 4PL but has no upper asymptote"),
        ("item,a1,b1,b2,c\nx,1,1,-1,0\ny,1,1,-1,0.5\n", "may be those of the graded response model"),
        ("item,a,b\nx,1,0\ny,1.2,\n", "item y has no b"),
        ("item,a,b,c\nx,1,0,0\ny,,,0.2\n", "item y has no a"),
        ("item,a1,d\nx,1,0\ny,,0.3\n", "item y has no a"),
        ("item,a,b,D\nx,1.2,0,1.7\n", "'D' is 1.7, but D is 1. Say scaling=1.7"),
        ("item,a,b,metric\nx,1.2,0,normal\n", "'metric' is normal"),
        ("item,a,b,c_pct\nx,1.2,0,20%\n", "'c_pct' may be an item parameter"),
        ("item,Difficulty,b_new\nx,1,0.4\n", "'b_new' may be an item parameter"),
        ("Ref,b\n2,0\n1,0\n,1\n", "'Ref' may be the item ID"),
        ("Ref,a,b\n1.1,1,0\n1.2,1,0\n", "'Ref' may be the item ID"),
        (",b\n1,0\n0,1\n", "pandas's numbers of sorted rows"),
        ("item,model,b,d1,d2\nx,GPCM,0.5,0,0\n", "may only fill the cell"),
        ("item,a,b1,b2\nx,1,-1,1\n", "graded response model or of the generalized partial credit"),
        ("item,model,a,b1,b2\nx,GRM,1,1,-1\n", "is graded, so its steps must rise"),
        ("item,model,a,b1,b2\nx,nominal,1,1,-1\n", "the model is 'nominal'"),
        ("item,model,b,b1,b2\nx,GPCM,2,-0.5,0.5\n", "b is 2 beside steps whose mean is 0"),
        ("id,par1,par2,par3\nx,1,0,0.2\n", "may be c or a step"),
        ("id,model,par1,par2,par3,par4\nx,3PL,1,0,0.2,0.9\n", "more parameters than a, b and c"),
        ("id,cats,model,par.1,par.2,par.3\nx,5,GPCM,1,0,0.2\n", "has 5 categories"),
        ("item,a,b\nx,1,0\ny,1,1\nTotal,2,1\n", "row 4: item Total looks like a summary"),
        ("ENTRY,MEASURE,COUNT,SCORE,NAME\n1,0.5,70,150,x\n", "more than two categories"),
        ("1\tv1\t2\t1\t2\t2\t0.3\t1.1\n", "one group and one factor"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Entry,Item,Measure,a,c\n1,x,0.5,1.5,0.2\n",
        "item,model,a,b1,b2,c\nx,3PL,1.5,0.5,,0.2\n",
        "item,a,b,c,difficulty_level,guessable,n_steps,upper,b_old\nx,1.5,0.5,0.2,2,1,1,yes,0.4\n",
    ],
)
def test_columns_that_only_look_like_others(read, text):
    assert read(text).table.iloc[0, :5].tolist() == ["x", "3PL", 1.5, 0.5, 0.2]


@pytest.mark.parametrize(("origin", "unit"), [(5, 2), (0, 4)])
def test_a_reporting_scale_that_only_the_responses_show(origin, unit):
    pool = pd.read_csv(DATA / "reading/pool20.csv")
    with pytest.raises(InputError, match="reporting scale"):
        score(DATA / "reading/m20.csv", pool.assign(a=pool["a"] / unit, b=origin + unit * pool["b"]))
    assert len(score(DATA / "reading/m20.csv", pool.assign(b=pool["b"] + 4)).table) == 2000


def test_attributes_and_statistics_are_kept_and_named(read):
    text = "item,b,Difficulty,b_se,p,Content Area,share2\nx,0.5,easy,0.11,0.45,Algebra,0.2\n"
    assert "Attributes: difficulty, b_se, p, content_area, share2." in read(text).description()
    declared = read("item,b,rating\nx,0.5,2.5\n", pool_attributes="rating")
    assert declared.table[["a", "rating"]].to_numpy().tolist() == [[1, "2.5"]]
    with pytest.raises(InputError, match="has no column 'ratng'"):
        read("item,b,rating\nx,0.5,2.5\n", pool_attributes="ratng")


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("item,b1,b2\nx,1.5,2.5\n", {"item_model": "gpcm"}),
        ("item,model,b,b1,b2\nx,GPCM,2,1.5,2.5\n", {}),
        ("item,model,b,tau1,tau2\nx,RSM,2,-0.5,0.5\n", {}),
        ("item,model,b,d1,d2\nx,GPCM,2,0.5,-0.5\n", {}),
        ("item,b,b1,b2\nx,2,-0.5,0.5\n", {"item_model": "gpcm", "pool_columns": {"tau1": "b1", "tau2": "b2"}}),
    ],
)
def test_steps_alone_or_from_a_location(read, text, settings):
    assert read(text, **settings).items.steps.tolist() == [[1.5, 2.5]]


def test_an_item_model_that_the_pool_contradicts_is_refused(read):
    with pytest.raises(InputError, match="another model than item_model='gpcm'"):
        read("item,a1,d1,d2\nx,1,1,-1\n", item_model="gpcm")


@pytest.mark.parametrize("file", ["mirt_gpcm_intercepts.csv", "mirt_graded_intercepts.csv"])
@pytest.mark.parametrize("estimator", ["mle", "eap"])
def test_scores_on_mirts_pools_are_mirts(file, estimator):
    expected = pd.read_csv(DATA / "pools/expected_scores.csv").query("file == @file").reset_index(drop=True)
    found = score(expected.filter(like="Item_"), DATA / "pools" / file, estimator=estimator).table
    np.testing.assert_allclose(found[["theta", "se"]], expected[[estimator, f"{estimator}_se"]], atol=1e-4)


def test_winsteps_item_files(read):
    as_csv = (
        '"ITEM exam"\n";","ENTRY","MEASURE","ST","DISCRM","NAME"\n,1,-1.25,1,.85,"Sum of two"\n,2,.40,2,1.2,"007"\n'
    )
    as_csv += '";",3,5.10,-1,1,"Hardest"\n";",4,9999,-3,1,"Deleted"\n'
    for pool in map(read, [WINSTEPS, as_csv]):
        assert pool.table.to_numpy().tolist() == [
            ["Sum of two", "Rasch", 1, -1.25, 0],
            ["007", "Rasch", 1, 0.4, 0],
            ["Hardest", "Rasch", 1, 5.1, 0],
        ]
        assert "1 item that Winsteps did not measure" in pool.description()


@pytest.mark.parametrize("name", [None, "ItemID"])
def test_ids_in_a_data_frames_index(name, tmp_path):
    pool = pd.read_csv(DATA / "reading/pool_ok.csv", index_col=0).rename_axis(name)
    responses = pd.read_csv(DATA / "reading/one.csv", index_col=0).rename_axis(None)
    pool.to_parquet(tmp_path / "pool.parquet")
    for source in (pool, tmp_path / "pool.parquet"):
        assert score(responses, source).table.iloc[0, :2].tolist() == ["A", pytest.approx(0.28, abs=0.005)]


@pytest.mark.parametrize(("origin", "unit"), [(13, 4), (10, 3), (50, 10), (500, 100), (0, 10)])
@pytest.mark.parametrize("columns", [["item", "a", "b"], ["item", "b"]])
def test_a_pool_on_a_reporting_scale_is_refused(origin, unit, columns):
    pool = pd.read_csv(DATA / "reading/pool20.csv")
    with pytest.raises(InputError, match="reporting scale"):
        read_pool(pool.assign(a=pool["a"] / unit, b=origin + unit * pool["b"])[columns])
    assert len(read_pool(pool.assign(b=pool["b"] + 4)[columns])) == 20  # a vertical scale is in logits still


@pytest.mark.parametrize("command", ["score", "replay", "screen", "posthoc", "simulate"])
def test_every_command_refuses_such_a_pool(here, command):
    responses = [] if command == "simulate" else [DATA / "reading/m20.csv"]
    focal = ["--focal", "F"] if command in ("screen", "posthoc") else []
    pool = ["--pool", DATA / "reading/pool20_13_4.csv"]
    assert "reporting scale" in catdif(command, *responses, *pool, *focal, "--out", "out.csv", fails=True)


MIXED = """item,model,a,b,c,upper,b1,b2
r,Rasch,,0.2,,,,
f,4PL,1.4,-0.3,0.15,0.9,,
p,PCM,,,,,0.4,-0.2
s,RSM,,,,,-0.5,0.5
g,GRM,1.7,,,,-1,1
new,,,,,,,
likert,GRM,,,,,,
"""


def test_a_pool_of_every_kind_reads_back_from_its_own_table(read):
    pool = read(MIXED)
    assert pool.table["model"].tolist() == ["Rasch", "4PL", "PCM", "RSM", "GRM", "", "GRM"]
    assert pool.is_pretest.tolist() == [False] * 5 + [True] * 2
    assert pool.items.ceiling.tolist() == [1, 0.9, 1, 1, 1, 1, 1]
    assert "(2 pretest, 1 Rasch, 1 4PL, 1 PCM, 1 RSM, 1 GRM)" in pool.description()
    pd.testing.assert_frame_equal(read_pool(pool.table).table, pool.table)


@pytest.mark.parametrize(
    ("text", "models"),
    [
        ("item,model,a,b1,b2\nx,PCM,1.2,0,1\ny,PCM,0.7,0,1\n", ["GPCM", "GPCM"]),
        ("item,a1,ak0,ak1,ak2,d0,d1,d2\nx,1,0,1,2,0,0.3,-1\nnew,,,,,,,\n", ["PCM", ""]),
        ("id,model,par1,par2,par3,par4\nx,4PL,1,0,0.2,0.9\nnew,3PL,,,,\n", ["4PL", "3PL"]),
        ("item,lambdaj,delta1,delta2\nx,0.2,-1,1\nnew,,,\n", ["RSM", ""]),
    ],
)
def test_models_go_by_their_own_names(read, text, models):
    assert read(text).table["model"].tolist() == models


@pytest.mark.parametrize("name", ["pool.csv", "pool.parquet"])
def test_a_calibrations_statistics_are_no_attributes(tmp_path, name):
    table = pd.DataFrame({"item": ["x", "y"], "model": ["2PL", "GRM"], "a": [1.2, 0.9], "b": [0.3, 0.0], "c": 0.0})
    table = table.assign(b1=[None, -1], b2=[None, 1], se_a=0.1, se_b=[0.2, None], se_b1=[None, 0.3], n=[512, 498])
    table = table.assign(status="ok", fit_chi2=[3.5, 7.1], fit_slope=[0.9, 1.1], content=["Algebra", "Number"])
    write_table(table, tmp_path / name)
    assert list(read_pool(tmp_path / name).attributes) == ["content"]
    assert list(read_pool(table[["item", "b", "status"]]).attributes) == ["status"]


def test_pretest_items_take_parameters_and_stay_pretest_items(read):
    pool = read(MIXED)
    calibrated = pd.DataFrame({"item": ["likert", "r"], "model": "GRM", "a": 2.0, "b": 0.0, "c": 0.0})
    filled = pool.with_parameters(calibrated.assign(b1=-1.0, b2=0.0, b3=1.0))
    assert filled.is_pretest.tolist() == pool.is_pretest.tolist()
    assert filled.has_parameters.tolist() == [True] * 5 + [False, True]
    assert (filled.items.steps[-1].tolist(), filled.items.slope[[0, -1]].tolist()) == ([-1, 0, 1], [1, 2])
    pd.testing.assert_frame_equal(filled.scored.table.drop(columns="b3"), pool.scored.table)
    assert filled.attributes.columns.empty


@pytest.mark.parametrize("function", [score, replay])
def test_pretest_items_never_enter_a_score(function):
    matrix, pool = pd.read_csv(DATA / "reading/m20.csv").head(200), pd.read_csv(DATA / "reading/pool20.csv")
    settings = {"length": 10, "selection": "max-information"} if function is replay else {}
    with_pretest = pd.concat(
        [matrix.assign(new=np.arange(200) % 4), pd.DataFrame({"examinee": ["late"], "group": "F", "new": 1})]
    )
    found = function(with_pretest, pd.concat([pd.DataFrame({"item": ["new"]}), pool], ignore_index=True), **settings)
    pd.testing.assert_frame_equal(found._main_table(), function(matrix, pool, **settings)._main_table())
    assert "201 responses to pretest items; 1 examinee with only pretest items" in found.read[0]
    assert "1 pretest item (new)" in found.read[1]


def test_a_pool_of_only_pretest_items_cannot_score():
    with pytest.raises(InputError, match="no item has parameters"):
        score(pd.DataFrame({"examinee": ["a"], "x": 1}), pd.DataFrame({"item": ["x"], "b": None}))
