"""A review of several demographics: its groups, verdicts, consequences, worksheet and settings file."""

import re
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import plain
import pytest
from plain import numbers, table_after, text_of
from pytest import approx
from scipy.stats import false_discovery_control, norm
from support import catdif, read_items

from catdif import InputError, posthoc_analysis, review

pytestmark = pytest.mark.xdist_group("review")
SETTINGS = {
    "variables": ["sex", "Home language", "age"],
    "reference": ["sex=M", "home language=1", "age=20"],
    "leave_out": ["No"],
    "merge": ["Home language=3|4->Other"],
    "bands": ["age=30,50"],
    "cut": [0.0, 1.0],
}
OPTIONS = [
    word
    for name, values in SETTINGS.items()
    for value in values
    for word in ("--group-column" if name == "variables" else f"--{name.replace('_', '-')}", value)
]


@pytest.fixture(scope="module")
def exam():
    """Of 24 items, Q00 to Q02 are harder for women and Q03 for the old. Two languages have 30 speakers each."""
    rng, pool = np.random.default_rng(1), plain.make_pool(24, seed=2, slopes=(1.0, 1.6), reach=1.0)
    pool["stem"] = [f"What is {item} + 1?" for item in range(24)]
    people = pd.DataFrame({"examinee": np.arange(3000), "sex": rng.choice(["F", "M", "No"], 3000, p=[0.45, 0.5, 0.05])})
    people["Home language"] = rng.permutation(np.repeat(["1", "2", "3", "4", ""], [2000, 900, 30, 30, 40]))
    people["age"] = rng.integers(18, 70, 3000)
    theta = rng.normal(-0.4 * (people["sex"] == "F"))
    harder = np.zeros((3000, 24))
    harder[people["sex"] == "F", :3], harder[people["age"] >= 50, 3] = 0.8, 0.8
    scores = (
        rng.logistic(size=harder.shape) < pool["a"].to_numpy() * (theta[:, None] - pool["b"].to_numpy() - harder)
    ) * 1
    frame = people.join(pd.DataFrame(scores, columns=pool["item"]))
    return SimpleNamespace(pool=pool, people=people, scores=scores * 1.0, frame=frame)


@pytest.fixture(scope="module")
def run(exam, tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    exam.frame.to_csv(folder / "exam.csv", index=False)
    exam.pool.to_csv(folder / "pool.csv", index=False)
    arguments = ["screen", folder / "exam.csv", "--pool", folder / "pool.csv", *OPTIONS, "--title", "Spring & fall"]
    terminal = catdif(*arguments, "--date", "1 May", "--out", folder / "out")
    page = (folder / "out/report.html").read_text(encoding="utf-8")
    table = read_items(folder / "out/items.csv").astype({"focal": str, "reference": str})
    return SimpleNamespace(folder=folder, terminal=terminal, page=page, text=text_of(page), table=table)


def test_each_variable_has_its_own_groups(exam, run):
    sizes = run.table.groupby(["variable", "reference", "focal"], sort=False)[["n_reference", "n_focal"]].max()
    sex, age = exam.people["sex"].value_counts(), exam.people["age"]
    assert dict(zip(sizes.index, sizes.to_numpy().tolist(), strict=True)) == {
        ("sex", "M", "F"): [sex["M"], sex["F"]],
        ("Home language", "1", "2"): [2000, 900],
        ("Home language", "1", "Other"): [2000, 60],
        ("age", "under 30", "30 to under 50"): [(age < 30).sum(), age.between(30, 49).sum()],
        ("age", "under 30", "50 or over"): [(age < 30).sum(), (age >= 50).sum()],
    }
    assert run.table.query("flagged").groupby("focal")["item"].agg(list).to_dict() == {
        "F": ["Q00", "Q01", "Q02"],
        "50 or over": ["Q03"],
    }
    assert f"Left out of sex: {sex['No']} examinees in No." in run.terminal
    assert "Left out of Home language: 40 examinees with no group" in run.text
    for _, rows in run.table.groupby("focal"):
        assert rows["p_adjusted"].tolist() == approx(false_discovery_control(rows["p"]))


def test_a_variable_gives_what_it_gives_alone_and_may_come_from_the_groups_file(exam, run):
    responses = exam.frame.drop(columns=["sex", "Home language", "age"])
    alone = review(responses, exam.pool, groups=exam.people, variables="age", bands="30,50", reference="under 30")
    assert alone.table["statistic"].tolist() == approx(run.table.query("variable == 'age'")["statistic"])
    together = review(responses, exam.pool, groups=exam.people.sample(frac=1, random_state=1), **SETTINGS)
    assert together.table["statistic"].tolist() == approx(run.table["statistic"])


def test_verdicts_classes_and_the_smallest_detectable_effect(run):
    table = run.table
    is_small = table["lower"].gt(-0.25) & table["upper"].lt(0.25)
    verdicts = np.select([table["flagged"], is_small], ["flagged", "shown to be small"], "too few responses to tell")
    assert table["verdict"].tolist() == verdicts.tolist()
    assert set(table.query("focal == 'Other'")["verdict"]) == {"too few responses to tell"}
    assert table["ets_delta"].tolist() == approx(2.35 * table["log_odds"])
    assert set(table.query("flagged")["ets_class"]) == {"C"}
    assert set(table.query("verdict == 'shown to be small'")["ets_class"]) == {"A"}
    least_flagged = np.maximum(norm.isf(0.025 / 24) * table["se"], 0.25)
    assert norm.sf(least_flagged, table["detectable"], table["se"]) == approx(0.8)

    rows = table_after(run.page, "What the review could and could not find")
    for row, (_, own) in zip(rows, table.groupby("focal", sort=False), strict=True):
        counts = own["verdict"].value_counts().reindex(["flagged", "shown to be small", "too few responses to tell"])
        assert numbers(" ".join(row[3:])) == [*counts.fillna(0), round(own["detectable_points"].median())]
    assert numbers(rows[2][-1])[0] > 2 * numbers(rows[0][-1])[0]


def test_the_first_page_and_the_table_of_items(exam, run):
    first_page = text_of(run.page.partition("<body>")[2].partition('class="new-page"')[0])
    assert first_page.startswith("Spring & fall 1 May")
    assert "4 of 24 items need review. For 20 more, there were too few responses to tell" in first_page
    assert re.search(r"logit.{0,20}", first_page)[0].replace(" ,", ",").startswith("logits, the unit")
    assert re.search(r"mml.{0,20}", first_page)[0].replace(" ,", ",").startswith("mml, for marginal")
    rows = table_after(run.page, '<h2 id="items">')
    assert {row[0] for row in rows[:4]} == {"Q00", "Q01", "Q02", "Q03"}
    bank = exam.pool.set_index("item")
    for name, *cells, topic, stem in rows:
        own = run.table[run.table["item"] == name]
        assert [numbers(cell)[0] for cell in cells] == approx(own["points"], abs=0.51)
        assert [cell.split()[1] for cell in cells] == own["ets_class"].tolist()
        assert ["!" in cell for cell in cells] == own["flagged"].tolist()
        assert [topic, stem] == bank.loc[name, ["topic", "stem"]].tolist()

    areas = bank.assign(flagged=np.arange(24) < 4).groupby("topic")["flagged"].agg(["size", "sum"])
    shown = table_after(run.page, "Flagged items by content area")
    assert [[row[0], *numbers(" ".join(row[1:3]))] for row in shown] == areas.reset_index().to_numpy().tolist()
    assert "<th>stem</th>" not in run.page


def test_decisions_at_the_cuts(exam, run):
    theta, without = plain.mle(exam.scores, exam.pool, 1), plain.mle(exam.scores[:, 4:], exam.pool[4:], 1)
    people = pd.read_csv(run.folder / "out/examinees.csv")
    assert list(people)[:3] == ["examinee", "theta", "theta_without_flagged"]
    assert people["examinee"].tolist() == exam.people["examinee"].tolist()
    np.testing.assert_allclose(people[["theta", "theta_without_flagged"]], np.column_stack([theta, without]), atol=2e-3)
    assert people["sex"].isna().equals(exam.people["sex"] == "No")

    theta, without = people["theta"], people["theta_without_flagged"]
    assert people["cuts_passed"].equals((theta >= 0).astype(int) + (theta >= 1))
    for cut in (0, 1):
        shown = {name: numbers(" ".join(cells)) for name, *cells in table_after(run.page, f"at the cut of {cut}<")}
        for name, members in {"everyone": theta.notna(), "sex: F": people["sex"] == "F"}.items():
            before, after = theta[members] >= cut, without[members] >= cut
            assert shown[name][:4] == [members.sum(), before.sum(), (~before & after).sum(), (before & ~after).sum()]
    women = numbers(" ".join(table_after(run.page, "at the cut of 0<")[2][3:]))
    assert women[0] - women[1] > 30 > women[2] - women[3]  # only the flagged items held women back
    assert min(women[2:]) > 0


def test_the_committees_worksheet_comes_back_as_the_items_to_drop(exam, run, tmp_path):
    book = openpyxl.load_workbook(run.folder / "out/items.xlsx")
    assert book.sheetnames == ["items", "worksheet"]
    sheet = book.active
    header, *rows = sheet.values
    assert header[:7] == ("item", "verdict", "why", "decision", "comments", "topic", "stem")
    assert [row[1] for row in rows[:5]] == ["flagged"] * 4 + ["too few responses to tell"]
    assert {row[0]: row[2] for row in rows}["Q03"] == "harder for age: 50 or over"
    assert str(sheet.data_validations.dataValidation[0].sqref) == "D2:D25"
    sheet["D2"], sheet["D3"], sheet["D9"] = "drop", "keep", "Drop "
    book.save(tmp_path / "decided.xlsx")
    dropped = sorted([rows[0][0], rows[7][0]])

    settings = {"variables": "sex", "reference": "M", "leave_out": "No", "ignore": ["age", "Home language"]}
    found = review(exam.frame, exam.pool, cut=0, drop=str(tmp_path / "decided.xlsx"), **settings)
    kept = ~exam.pool["item"].isin(dropped).to_numpy()
    expected = plain.mle(exam.scores[:, kept], exam.pool[kept], 1)
    np.testing.assert_allclose(found.examinees["theta_without_flagged"], expected, atol=2e-3)
    assert found.decisions.equals(review(exam.frame, exam.pool, cut=0, drop=dropped, **settings).decisions)

    options = {"columns": {"group": "sex"}, "focal": "F", "reference": "M", "ignore": ["age", "Home language"]}
    study = posthoc_analysis(exam.frame[:200], exam.pool, drop=str(tmp_path / "decided.xlsx"), resamples=100, **options)
    assert study.items.query("flagged")["item"].tolist() == dropped
    assert "The list given drops 2 of 24 items" in study.summary()

    sheet["D4"] = "remove"
    book.save(tmp_path / "decided.xlsx")
    with pytest.raises(InputError, match="row 4: the decision is 'remove'"):
        review(exam.frame, exam.pool, drop=str(tmp_path / "decided.xlsx"), **settings)


def test_a_settings_file_gives_the_same_review_and_options_go_first(run, here):
    (run.folder / "review.yaml").write_text(
        "pool: pool.csv\nvariables: [sex, Home language, age]\nreference: {sex: M, Home language: 1, age: 20}\n"
        "leave_out: No\nmerge: {Home language: 3|4->Other}\nbands: {age: [30, 50]}\nmin_effect: 5\n",
        encoding="utf-8",
    )
    found = review(run.folder / "exam.csv", settings_file=run.folder / "review.yaml", min_effect=0.25, cut=0)
    assert found.table["statistic"].tolist() == approx(run.table["statistic"])
    assert found.table["flagged"].tolist() == run.table["flagged"].tolist()

    found.write("out")
    catdif("screen", run.folder / "exam.csv", "--settings", run.folder / "review.yaml", "--out", "out")
    assert not read_items("out/items.csv")["flagged"].any()
    assert not (here / "out/examinees.csv").exists()  # it was of the earlier run

    (here / "bad.yaml").write_text("alpah: 0.1\ncut: high\n", encoding="utf-8")
    message = catdif("screen", run.folder / "exam.csv", "--settings", "bad.yaml", "--out", "out", fails=True)
    assert "bad.yaml, alpah: unknown key. Did you mean alpha?" in message
    assert "bad.yaml, cut: 'high' is not a number" in message


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"reference": ["M"]}, "does not say which column it is for"),
        ({"reference": ["sex=M", "age=20"]}, "column Home language: needs the argument focal"),
        ({"reference": ["sex=M", "sex=F"]}, "column sex: has more than one reference group"),
        ({"bands": []}, "column age: has 52 groups, over the limit of 50. If it is a number, cut it into bands"),
        ({"bands": ["age=50,30"]}, "must be rising numbers"),
        ({"bands": ["sex=1"]}, "column sex: 'F', 'M' cannot be put in a band"),
        ({"merge": ["Home language=3|5"]}, "nobody is in '5'"),
        ({"merge": ["Home language=3|4", "Home language=2|4"]}, "4 is in more than one"),
        ({"leave_out": ["No", "Refused"]}, "nobody has 'Refused'"),
        ({"variables": ["sex", "Home language", "age", "town"]}, "has no column 'town', to read as a group column"),
        ({"variables": ["sex", "SEX"]}, "names a column twice"),
        ({"covariates": ["age"]}, "'age' is named for something else too"),
        ({"drop": ["Q99"]}, "items to drop are not among the items: Q99"),
    ],
)
def test_settings_that_cannot_be_followed_are_refused(exam, change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        review(exam.frame[:900], exam.pool, **SETTINGS | change)
