"""`catdif drift`, and pretest items in `screen`."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control
from support import catdif, read_items, simulated_with_truth

from catdif import InputError, drift, review


def administered(replication=1, **settings):
    """A log with no groups, its pool, and how far each item has really moved."""
    design = {"pool": "generated-2pl-120", "examinees": 3000, "length": 20, "max_exposure": 0.3, "impact": 1}
    data, truth = simulated_with_truth(replication=replication, **design | settings)
    return (
        data.log.to_frame(data.pool.names)[["examinee", "position", "item", "response"]],
        data.pool.table,
        truth.drift,
    )


@pytest.fixture(scope="module")
def leaked():
    return administered(drift_share=0.2, drift_size=-0.6)


def test_unmoved_items_keep_their_level_while_a_fifth_have_moved_one_way():
    runs = [administered(replication, drift_share=0.2, drift_size=0.5) for replication in range(6)]
    table = pd.concat([drift(log, pool).table.assign(truth=truth) for log, pool, truth in runs]).query("n >= 200")
    moved, unmoved = table[table["truth"] != 0], table[table["truth"] == 0]
    assert 0.02 < (unmoved["p"] < 0.05).mean() < 0.085
    assert unmoved["estimate"].mean() == pytest.approx(0, abs=0.02)
    assert moved["estimate"].mean() == pytest.approx(0.5, abs=0.04)
    assert moved["flagged"].mean() > 0.9
    assert 0.91 < table["truth"].between(table["lower"], table["upper"]).mean() < 0.98


def test_the_command_writes_the_table_and_the_report(here, leaked):
    log, pool, truth = leaked
    names = pool["item"].mask(truth != 0, "<i>" + pool["item"])
    log.assign(item=log["item"].map(dict(zip(pool["item"], names, strict=True)))).to_csv("log.csv", index=False)
    pool.assign(item=names).to_csv("pool.csv", index=False)
    output = catdif("drift", "log.csv", "--pool", "pool.csv", "--out", "out", "--alpha", 0.2, "--min-effect", 0.6)
    table = read_items("out/items.csv")
    assert list(table)[:7] == ["item", "status", "estimate", "se", "p", "p_adjusted", "flagged"]
    tested = table.query("status == 'ok'")
    assert tested["p_adjusted"].tolist() == pytest.approx(false_discovery_control(tested["p"]))
    assert tested["flagged"].equals((tested["p_adjusted"] < 0.2) & (tested["estimate"].abs() >= 0.6))
    assert 0 < tested["flagged"].sum() < (tested["p_adjusted"] < 0.2).sum()
    assert table["n"].tolist() == log["item"].value_counts()[pool["item"]].tolist()
    assert (table["status"] == "too few responses").equals(table["n"].between(1, 19))

    largest = tested.loc[tested["estimate"].where(tested["flagged"]).idxmin()]
    assert f"{largest['item']}  {largest['estimate']:+.2f} logits" in output
    page = (here / "out/report.html").read_text(encoding="utf-8")
    assert f"{tested['flagged'].sum()} of {len(tested)} tested items flagged" in page
    assert f"<td>{largest['estimate']:.3f}</td>" in page
    assert "&lt;i&gt;" in page
    assert "<i>" not in page


def test_an_item_that_everyone_now_gets_right_is_flagged_and_a_reversed_one_named(leaked):
    log, pool, truth = leaked
    known, reversed_item = log["item"].value_counts().drop(pool["item"][truth != 0]).index[:2]
    response = log["response"].mask(log["item"] == known, 1).mask(log["item"] == reversed_item, 1 - log["response"])
    found = drift(log.assign(response=response), pool)
    assert found.flagged["item"].iloc[0] == known
    assert found.flagged["estimate"].iloc[0] < -2
    assert found.table.set_index("item")["status"][reversed_item] == "runs against the test"
    assert reversed_item in found.notes[0]


@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
def test_items_that_the_same_examinees_all_know_are_flagged(share):
    rng = np.random.default_rng(3)
    pool = pd.DataFrame({"item": [f"i{item}" for item in range(30)], "a": rng.uniform(0.8, 1.8, 30)})
    pool["b"] = np.linspace(2, -2, 30)
    right = rng.logistic(size=(2000, 30)) < pool["a"].to_numpy() * (rng.normal(size=(2000, 1)) - pool["b"].to_numpy())
    right[: int(share * 2000), :6] = True
    found = drift(pd.DataFrame(right.astype(int), columns=pool["item"]).reset_index(names="examinee"), pool)
    assert sorted(found.flagged["item"]) == list(pool["item"][:6])


def test_anchors_decide_when_most_items_have_moved():
    log, pool, truth = administered(drift_share=0.7, drift_size=-0.6)
    is_large = log["item"].value_counts()[pool["item"]].to_numpy() >= 200
    assert drift(log, pool).table["estimate"][is_large & (truth != 0)].mean() == pytest.approx(0, abs=0.1)
    table = drift(log, pool, anchors=list(pool["item"][is_large & (truth == 0)])).table
    assert table["estimate"][is_large & (truth != 0)].mean() == pytest.approx(-0.6, abs=0.1)
    assert set(table["status"][is_large & (truth == 0)]) == {"anchor"}
    with pytest.raises(InputError, match="not among the items: ghost"):
        drift(log, pool, anchors=["ghost"])


def test_too_few_items_give_a_report_that_says_so(here, leaked):
    log, pool, _ = leaked
    found = drift(log[log["item"].isin(log["item"].value_counts().index[:3])], pool)
    found.write("out")
    assert "too few items to compare (3)" in (here / "out/report.html").read_text(encoding="utf-8")


def test_pretest_items_are_screened_listed_apart_and_enter_no_score(here):
    settings = {"pretest_share": 0.2, "dif_share": 0.2, "dif_size": 0.9, "impact": 0.5, "max_exposure": 0.4}
    data, truth = simulated_with_truth("generated-2pl-100", examinees=3000, length=15, **settings)
    log = data.log.to_frame(data.pool.names)[["examinee", "group", "position", "item", "response"]]
    is_pretest, pool = data.pool.is_pretest, data.pool.table[["item", "a", "b"]]
    pool.loc[is_pretest, ["a", "b"]] = np.nan
    found = review(log, pool, focal="F", methods=["rdif-r"])
    table = found.table.query("method == 'mml'")
    assert table["pretest"].tolist() == is_pretest.tolist()
    assert table["flagged"][is_pretest].tolist() == truth.biased[is_pretest].tolist()
    assert table["estimate"][is_pretest & truth.biased].mean() == pytest.approx(-0.9, abs=0.2)

    scored_alone = review(
        log[log["item"].isin(pool["item"][~is_pretest])], pool.dropna(), focal="F", methods=["rdif-r"]
    )
    rdif = [one.table.query("method == 'rdif-r' and not pretest")["statistic"] for one in (found, scored_alone)]
    np.testing.assert_allclose(*rdif)

    found.write("out")
    tables = (here / "out/report.html").read_text(encoding="utf-8").partition('<h2 id="items">')[2].partition("<h2")[0]
    scored_part, _, pretest_part = tables.partition("<h3>Pretest items</h3>")
    assert [f"<td>{name}</td>" in pretest_part for name in pool["item"]] == is_pretest.tolist()
    assert not any(f"<td>{name}</td>" in scored_part for name in pool["item"][is_pretest])
