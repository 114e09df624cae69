"""Every number that `screen` shows, against the truth of generated data or a plain calculation."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import plain
import pytest
import statsmodels.formula.api as smf
from plain import Z, numbers, numbers_after, table_after, text_of
from pytest import approx
from scipy.stats import false_discovery_control, norm
from support import catdif, read_items

import catdif as api
from catdif import screen
from catdif.dif.marginal.mml import joint_fit
from catdif.screening.figures import CurvePlot, effects_figure
from catdif.screening.item_review import item_curves

pytestmark = [pytest.mark.xdist_group("screening numbers"), pytest.mark.filterwarnings("ignore::UserWarning")]
D, ALPHA, MIN_EFFECT = 1.7, 0.002, 0.4
THRESHOLDS = {"mml": MIN_EFFECT, "mml-slope": 0.25, "m6": 1 / 2.35, "mh": 1 / 2.35, "rdif-r": 0.05}


@pytest.fixture(scope="module")
def exam():
    """The groups differ in size, mean and SD. Of 60 items, 12 have large DIF, 3 small DIF and 3 cannot be tested."""
    rng = np.random.default_rng(1)
    pool = plain.make_pool(60, seed=2, slopes=(0.5, 1.0), reach=1.0)
    is_focal = np.arange(4000) >= 2400
    people = pd.DataFrame({"examinee": np.arange(4000), "group": np.where(is_focal, "F", "R")})
    people["theta_true"] = np.where(is_focal, rng.normal(-0.5, 0.9, 4000), rng.normal(0.3, 1.3, 4000))
    harder = np.zeros(60)
    harder[:15] = [0.8] * 8 + [-0.8] * 4 + [0.3, 0.3, -0.3]
    matrix = plain.answer(pool, people, harder, seed=3, scaling=D)
    matrix[rng.random(matrix.shape) < 0.4] = np.nan
    matrix[:, 57] = matrix[is_focal, 58] = matrix[:2392, 59] = matrix[2408:, 59] = np.nan
    matrix[200:2200, 11] = matrix[2520:, 11] = np.nan  # so that one large effect has a modest p
    log = plain.as_log(matrix, pool, people.drop(columns="theta_true"))
    return SimpleNamespace(pool=pool, people=people, is_focal=is_focal, harder=harder, matrix=matrix, log=log)


def run_screen(folder, log, pool, **settings):
    folder.mkdir(exist_ok=True)
    log.to_csv(folder / "log.csv", index=False)
    if pool is not None:
        pool.to_csv(folder / "pool.csv", index=False)
        settings = {"pool": folder / "pool.csv", "scaling": D} | settings
    terminal = catdif("screen", folder / "log.csv", *plain.options(**settings, out=folder / "review"))
    page, table = (folder / "review/report.html").read_text(), read_items(folder / "review/items.csv")
    mml = table[table["method"] == "mml"]
    return SimpleNamespace(folder=folder, terminal=terminal, page=page, text=text_of(page), table=table, mml=mml)


@pytest.fixture(scope="module")
def review(exam, tmp_path_factory):
    settings = {"focal": "F", "alpha": ALPHA, "min_effect": MIN_EFFECT, "methods": ",".join(list(THRESHOLDS)[1:])}
    return run_screen(tmp_path_factory.mktemp("screening"), exam.log, exam.pool, **settings)


@pytest.fixture(scope="module")
def small_log(exam):
    """A quarter of the examinees, on three biased items and 15 clean ones."""
    items = exam.pool["item"][[0, 1, 2, *range(20, 35)]]
    log = exam.log[(exam.log["examinee"] % 4 == 0) & exam.log["item"].isin(items)]
    return log.assign(position=log.groupby("examinee").cumcount() + 1)


@pytest.fixture(params=["command", "python"])
def screened(request, tmp_path_factory):
    """The table of items, by either way in."""

    def table(log, pool, **settings):
        if request.param == "python":
            return screen(log, pool, **({} if pool is None else {"scaling": D}), **settings)
        settings = {name: ",".join(value) if isinstance(value, list) else value for name, value in settings.items()}
        return run_screen(tmp_path_factory.mktemp("screened"), log, pool, **settings).table

    return table


def test_the_groups_abilities_and_the_gap_between_them(exam, review):
    truth = exam.people.groupby("group")["theta_true"].agg(["size", "mean", "std"])
    rows = table_after(review.page, "The groups</h3>")
    assert [row[:2] for row in rows] == [["R", "reference"], ["F", "focal"]]
    for group, *cells in rows:
        assert numbers(" ".join(cells)) == approx(truth.loc[group].tolist(), abs=0.06)

    gap = (truth["mean"]["F"] - truth["mean"]["R"]) / truth["std"]["R"]
    assert "F (1,600 examinees) against R (2,400)" in review.terminal
    assert numbers_after(review.terminal, "mean ability differs by", 1) == approx([gap], abs=0.04)
    assert numbers_after(review.terminal, "differ in ability by", 1) == approx([-gap], abs=0.04)
    size, side = re.search(r"The mean of F is (\S+) SD (\w+) that of R", review.text).groups()
    assert (float(size), side) == (approx(-gap, abs=0.04), "below")


def test_estimates_and_their_standard_errors_fit_the_planted_dif(exam, review):
    errors = ((review.mml["estimate"] + exam.harder) / review.mml["se"]).dropna()
    assert len(errors) == 57
    assert errors.abs().max() < 3.5
    assert errors.std() == approx(1, abs=0.25)
    answered = ~np.isnan(exam.matrix)
    assert review.mml["n_reference"].tolist() == answered[~exam.is_focal].sum(axis=0).tolist()
    assert review.mml["n_focal"].tolist() == answered[exam.is_focal].sum(axis=0).tolist()


@pytest.mark.parametrize("method", THRESHOLDS)
def test_intervals_and_flags_follow_from_the_estimates(review, method):
    rows = review.table.query("method == @method and status == 'ok'")
    np.testing.assert_allclose(rows["lower"], rows["estimate"] - Z * rows["se"], atol=1e-9)
    np.testing.assert_allclose(rows["upper"], rows["estimate"] + Z * rows["se"], atol=1e-9)
    np.testing.assert_allclose(rows["effect"], rows["estimate"].abs())
    np.testing.assert_allclose(rows["p_adjusted"], false_discovery_control(rows["p"]))
    if method != "mh":  # whose test is a χ²
        np.testing.assert_allclose(rows["statistic"], rows["estimate"] / rows["se"])
        np.testing.assert_allclose(rows["p"], 2 * norm.sf(rows["statistic"].abs()), atol=1e-12)
    assert rows["flagged"].equals((rows["p_adjusted"] < ALPHA) & (rows["effect"] >= THRESHOLDS[method]))
    flagged = rows[rows["flagged"]]
    if method != "mml-slope":
        assert flagged["favours"].tolist() == np.where(flagged["estimate"] > 0, "F", "R").tolist()
    rule = numbers_after(review.text, f"Flag rule, {method} ", 2)
    assert rule == approx([ALPHA, THRESHOLDS[method]], abs=5e-4)


def test_the_workbook_has_the_same_numbers(review):
    columns = ["n_reference", "n_focal", "estimate", "se", "p", "p_adjusted", "lower", "upper"]
    np.testing.assert_allclose(pd.read_excel(review.folder / "review/items.xlsx")[columns], review.table[columns])


@pytest.mark.parametrize(
    ("heading", "chosen"),
    [
        ("Flagged items</h3>", "method == 'mml' and flagged"),
        ("<summary>MH:", "method == 'mh' and flagged"),
    ],
)
def test_the_pages_tables_of_items(review, heading, chosen):
    expected = review.table.query(chosen).sort_values(["flagged", "effect"], ascending=False).fillna({"favours": ""})
    rows = table_after(review.page, heading)
    assert [row[:2] for row in rows] == expected[["item", "favours"]].to_numpy().tolist()
    for row, item in zip(rows, expected.itertuples(), strict=True):
        estimate, lower, upper, p, *counts = numbers(" ".join(row[2:]))
        assert [estimate, lower, upper] == approx([item.estimate, item.lower, item.upper], abs=0.0051)
        assert p == approx(max(item.p_adjusted, 0.001), abs=0.00051)
        assert counts == [item.n_reference, item.n_focal]


def test_the_counts_of_flagged_and_untested_items(exam, review):
    flagged = review.mml[review.mml["flagged"]]
    assert f"{len(flagged)} of 59 items need review" in review.text
    assert f"Against F: 8. Against R: {len(flagged) - 8}." in review.text
    assert numbers_after(review.text, "A flag needs", 2) == [ALPHA, MIN_EFFECT]
    for method, label in {"mml": None, "m6": "M6", "mh": "MH", "rdif-r": "RDIF_R"}.items():
        rows = review.table[review.table["method"] == method]
        tested = (rows["status"] == "ok").sum()
        counts = f"{rows['flagged'].sum()} of {tested} tested items flagged"
        assert f"{method}: {counts}; {60 - tested} not tested" in review.terminal
        assert label is None or f"{label}: {counts}" in review.text
    for reason, item in {"Not administered": "Q57", "One group": "Q58", "Too few responses": "Q59"}.items():
        assert re.search(r"Q\d\d", review.text.split(f"{reason} (1)")[1])[0] == item
        assert f"{reason.lower()} 1" in review.text.split("RDIF_R:")[1]
    assert f"4,000 examinees, {len(exam.log):,} responses" in review.text
    assert "D = 1.7" in review.text


def test_the_terminal_lists_the_largest_effects(review):
    flagged = review.mml[review.mml["flagged"]].sort_values("effect", ascending=False)
    lines = re.findall(r"^ +(Q\d\d) (.*), favours (\w)$", review.terminal, re.MULTILINE)
    assert f"and {len(flagged) - len(lines)} more" in review.terminal
    for (name, values, favours), item in zip(lines, flagged.head(10).itertuples(), strict=True):
        assert (name, favours) == (item.item, item.favours)
        assert numbers(values) == approx([item.estimate, item.lower, item.upper], abs=0.0051)


def test_what_the_flagged_items_do_to_scores(exam, review):
    flagged = review.mml["flagged"].to_numpy()
    without = np.where(flagged, np.nan, exam.matrix)
    people = exam.people.assign(
        met=(~np.isnan(exam.matrix[:, flagged])).sum(axis=1),
        change=plain.mle(exam.matrix, exam.pool, D) - plain.mle(without, exam.pool, D),
    ).groupby("group")
    met, change, margin = people["met"].mean(), people["change"].mean(), Z * people["change"].sem()
    assert change["F"] < change["R"] - 0.03  # most of the DIF is against F
    rows = table_after(review.page, "What the flagged items do to scores")
    assert [row[0] for row in rows] == ["R", "F"]
    for group, shown_met, *shown_change in rows:
        shown_change.pop()
        assert float(shown_met) == approx(met[group], abs=0.051)
        assert numbers(" ".join(shown_change)) == approx(change[group] + margin[group] * np.array([0, -1, 1]), abs=6e-4)
    assert float(rows[1][-1]) == approx(change["F"] - change["R"], abs=6e-4)

    shifted = exam.pool.assign(b=exam.pool["b"] + exam.harder)
    truth = np.mean((plain.mle(exam.matrix, exam.pool, D) - plain.mle(exam.matrix, shifted, D))[exam.is_focal])
    [[_, *cells]] = table_after(review.page, "What all differences together do to scores")
    estimate, lower, upper = numbers(" ".join(cells))
    assert lower < truth < upper < lower + 0.06
    assert estimate == approx((lower + upper) / 2, abs=0.0011)


def test_the_plot_of_all_effects(exam, review):
    [ax] = effects_figure(review.mml, MIN_EFFECT).axes
    for line, chosen in zip(ax.lines, ["not flagged", "flagged"], strict=True):
        np.testing.assert_array_equal(line.get_xydata(), review.mml.query(chosen)[["estimate", "se"]])
    assert ax.patches[0].get_bbox().intervalx == approx([-MIN_EFFECT, MIN_EFFECT])


def test_a_flagged_items_curves_and_points_are_each_groups_true_ones(exam, review):
    screening = api.review(exam.log, exam.pool, focal="F", scaling=D)._screening
    joint = joint_fit(screening.comparisons[0].data)
    plot, focal_theta = CurvePlot((-3, 3)), exam.people["theta_true"][exam.is_focal].to_numpy()
    for item in (0, 8):
        plot.draw(item_curves(joint, joint.fit.final, item), stressed=[0, 1])
        shifts = [0, 0, exam.harder[item], exam.harder[item]]  # each group's curve, then its marks
        for line, shift in zip(plot.figure.axes[0].lines, shifts, strict=True):
            theta, percent = line.get_xydata().T
            assert np.abs(percent - 100 * plain.chance(exam.pool, theta - shift, D)[:, item]).mean() < 4
        with_dif, without = (plain.chance(exam.pool, focal_theta - by, D)[:, item].mean() for by in shifts[2::-2])
        row = review.mml.iloc[item]
        assert row["points"] == approx(100 * (with_dif - without), abs=4)
        card = text_of(review.page.split(f"<h3>Q{item:02}</h3>")[1].split("</div>")[0])
        assert numbers(card)[:4] == approx(
            [round(abs(row["points"])), *row[["estimate", "lower", "upper"]]], abs=0.0051
        )
        assert ("harder" if item == 0 else "easier") + " for F" in card
        assert exam.pool["topic"][item] in card


def test_the_notes_measure_a_wrong_scale_and_drift(exam):
    def notes(pool, **scaling):
        with pytest.warns(UserWarning) as caught:
            screen(exam.log[exam.log["examinee"] % 2 == 0], pool, focal="F", **scaling)
        return " ".join(str(note.message) for note in caught)

    assert numbers_after(notes(exam.pool), "the responses fit D =", 1) == approx([D], abs=0.1)
    errors = np.random.default_rng(4).normal(0, 0.22, 60)
    drifted = exam.pool.assign(b=exam.pool["b"] + errors)
    assert numbers_after(notes(drifted, scaling=D), "are off by about", 1) == approx([errors.std()], abs=0.04)


def test_alpha_and_min_effect_each_decide_some_flags(exam, small_log, screened):
    table = screened(small_log, exam.pool, focal="F", alpha=0.7, min_effect=0.1).query("status == 'ok'")
    assert table["flagged"].equals((table["p_adjusted"] < 0.7) & (table["effect"] >= 0.1))
    assert (table["flagged"] & (table["p_adjusted"] > 0.05)).any()
    assert (table["flagged"] & (table["effect"] < 0.25)).any()


def test_alpha_is_also_the_level_of_purification(exam, small_log, screened):
    def change(alpha):
        table = screened(small_log, exam.pool, focal="F", alpha=alpha, methods=["rdif-r", "rdif-r-purified"])
        estimates = table.pivot(index="item", columns="method", values="estimate")
        return (estimates["rdif-r-purified"] - estimates["rdif-r"]).abs().max()

    assert change(1e-30) == 0 < change(0.05)


def test_the_reference_is_the_group_named(exam, small_log, screened):
    three = small_log.assign(group=small_log["group"].mask(small_log["examinee"] < 400, "X"))
    table = screened(three, exam.pool, focal="R", reference="F").head(3)
    assert table[["reference", "focal", "favours"]].to_numpy().tolist() == [["F", "R", "R"]] * 3
    assert table["estimate"].mean() == approx(0.8, abs=0.25)
    assert table["n_focal"][0] == len(three.query("group == 'R' and item == 'Q00'"))


def test_anchors_set_the_origin(exam, small_log, screened):
    """With the biased items as the standard, the clean ones seem to favour F."""
    table = screened(small_log, exam.pool, focal="F", anchors=["Q00", "Q01", "Q02"])
    assert table["item"][table["status"] == "anchor"].tolist() == ["Q00", "Q01", "Q02"]
    assert table["estimate"].mean() == approx(0.8, abs=0.25)


def test_the_estimator_gives_the_provisional_abilities(exam, small_log, screened):
    table = screened(small_log, exam.pool, focal="F", methods=["s3"], estimator="eap")
    matrix = plain.as_matrix(small_log, exam.pool)
    before, _ = plain.eap(np.where(np.arange(60) < 30, matrix, np.nan), exam.pool, 81, D)
    is_focal = small_log.drop_duplicates("examinee")["group"].to_numpy() == "F"
    rows = pd.DataFrame({"response": matrix[:, 30], "g": is_focal * 1, "before": before})
    rows = rows[~np.isnan(matrix[:, :30]).all(axis=1)]  # cleaning drops each examinee's first item
    fit = smf.logit("response ~ g * before", rows).fit(disp=0)
    found = table.query("method == 's3' and item == 'Q30'").iloc[0]
    assert [found["estimate"], found["se"]] == approx([fit.params["g"], fit.bse["g"]], abs=1e-4)


def test_calibration_fits_the_model_named(screened):
    """Under impact, a Rasch calibration takes an item with a flat curve for one that favours the weaker group."""
    pool = plain.make_pool(16, seed=5, slopes=(1.5, 1.5), reach=1.0)
    pool.loc[0, "a"] = 0.3
    people = pd.DataFrame({"examinee": np.arange(1600), "group": ["R", "F"] * 800})
    people["theta_true"] = np.random.default_rng(6).normal(size=1600) - 1.5 * (people["group"] == "F") + 0.75
    log = plain.as_log(plain.answer(pool, people, 0, seed=7), pool, people)
    rasch, two_parameter = (
        screened(log, None, focal="F", methods=["rdif-r"], calibrate=model).query("method == 'rdif-r'").iloc[0]
        for model in ("rasch", "2pl")
    )
    assert rasch["statistic"] > 6
    assert abs(two_parameter["statistic"]) < 3


def test_the_other_engine_gives_the_same_fits_but_for_rounding(exam, small_log, screened):
    native, in_r = (
        screened(small_log, exam.pool, focal="F", methods=["s1"], engine=engine).query("method == 's1'")["se"].dropna()
        for engine in ("native", "lme4")
    )
    assert 0 < (native - in_r).abs().max() < 1e-5
