"""What catdif writes, and what it refuses to write over."""

import shutil
import subprocess

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from support import DATA, catdif, saved

from catdif import load_study
from catdif.errors import InputError
from catdif.io.atomic import atomic
from catdif.io.output import write_csv
from catdif.io.parquet import read_parquet, write_parquet
from catdif.io.pools.reading import read_pool
from catdif.report import fonts
from catdif.report.parts import Table, publish
from catdif.report.style import panels

MATRIX, POOL = DATA / "reading/matrix.csv", DATA / "reading/pool.csv"
SCREEN = ["screen", MATRIX, "--focal", "F", "--out"]


@given(
    st.lists(
        st.text('=+-@07aNA,;" é', min_size=1, max_size=5).map(str.strip).filter(bool),
        min_size=1,
        max_size=5,
        unique=True,
    )
)
def test_names_survive_writing_and_reading(tmp_path_factory, names):
    file = tmp_path_factory.mktemp("names") / "pool.csv"
    write_csv(pd.DataFrame({"item": names, "b": -1.0}), file)
    assert read_pool(file).names.tolist() == names
    assert not pd.read_csv(file, dtype=str, keep_default_na=False)["item"].str.match("[=+@-]").any()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    file = saved(tmp_path, "out.csv", "old")
    with pytest.raises(InputError, match=r"out\.csv: could not be written"), atomic(file) as partial:
        partial.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_parquet_carries_its_format_version(tmp_path):
    write_parquet(pd.DataFrame({"x": [1]}), tmp_path / "now.parquet")
    assert pq.read_schema(tmp_path / "now.parquet").metadata[b"catdif.format_version"] == b"1"
    pq.write_table(pa.table({"x": [1]}, metadata={"catdif.format_version": "99"}), tmp_path / "later.parquet")
    with pytest.raises(InputError, match="from a later catdif"):
        read_parquet(tmp_path / "later.parquet")


def test_a_study_stored_in_format_1_opens(here):
    catdif("extract", DATA / "format1", "default", 2, "--out", "now")
    for name in ("log", "truth", "fits-native"):
        pd.testing.assert_frame_equal(
            pd.read_csv(f"now/{name}.csv"), pd.read_csv(DATA / "format1" / "expected" / f"{name}.csv")
        )
    stored = load_study(DATA / "format1")
    fits = stored.fits.query("replication == 2")
    assert fits["p"].tolist() == pytest.approx(pd.read_csv("now/fits-native.csv")["p"].tolist(), nan_ok=True)
    assert len(stored.examinees) == 2 * stored.log("default", 2)["examinee"].nunique()


@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        ([*SCREEN, "."], "items.csv"),
        ([*SCREEN, "."], "report.html"),
        (["extract", DATA / "format1", "default", 1, "--out", "."], "log.csv"),
        (["score", MATRIX, "--pool", POOL, "--out", "mine.csv"], "mine.csv"),
        (["replay", MATRIX, "--pool", POOL, "--length", 4, "--out", "mine.parquet"], "mine.parquet"),
        (["simulate", "--examinees", 20, "--out", "log.csv", "--pool-out", "mine.csv"], "mine.csv"),
        (["posthoc", MATRIX, "--focal", "F", "--out", "."], "tables/posthoc_table1.md"),
    ],
)
def test_a_users_own_file_is_kept(here, arguments, file):
    (here / file).parent.mkdir(exist_ok=True)
    saved(here, file, "a year's work")
    assert f"{file}: exists already" in catdif(*arguments, fails=True)
    assert [path.read_text() for path in here.rglob("*") if path.is_file()] == ["a year's work"]


def test_its_own_files_are_replaced_until_someone_edits_them(here):
    catdif(*SCREEN, "review")
    catdif(*SCREEN, "review", "--methods", "mh")
    assert set(pd.read_csv("review/items.csv")["method"]) == {"mml", "mh"}
    book = openpyxl.load_workbook("review/items.xlsx")
    book.active["Z2"] = "keep this item"
    book.save("review/items.xlsx")
    assert "items.xlsx: exists already" in catdif(*SCREEN, "review", fails=True)
    catdif(*SCREEN, "review", "--overwrite")
    assert set(pd.read_csv("review/items.csv")["method"]) == {"mml"}


def test_an_input_is_never_replaced(here):
    catdif("simulate", "--examinees", 20, "--out", "log.csv")
    arguments = ["score", "log.csv", "--pool", "stand-in", "--out", "log.csv", "--overwrite"]
    assert "is one of the inputs" in catdif(*arguments, fails=True)


def test_flagged_is_logical_in_r_and_boolean_in_pandas(here):
    saved(here, "matrix.csv", MATRIX.read_text().replace("Q03", '"Q03, with a comma"'))  # then all text is quoted
    for matrix, flagged in [(MATRIX, "Q03"), ("matrix.csv", "Q03, with a comma")]:
        catdif("screen", matrix, "--focal", "F", "--min-effect", 1.5, "--out", "review")
        assert pd.read_csv("review/items.csv")["flagged"].dtype == bool
        code = 'x <- read.csv("review/items.csv"); cat(x[x$flagged, "item"])'
        assert subprocess.run(["Rscript", "-e", code], capture_output=True, text=True).stdout == flagged


def test_a_heading_that_a_spreadsheet_would_run_stays_text(tmp_path):
    write_csv(pd.DataFrame({"item": ["x"], "=1+1": ["y"]}), tmp_path / "pool.csv")
    assert (tmp_path / "pool.csv").read_text().startswith("item,'=1+1\n")


def test_users_text_stays_text_in_markdown(tmp_path):
    table = pd.DataFrame({"<i>|": ["![x](y)\n# *z* &amp; $a$"]})
    publish(tmp_path, "", "Data: <b>_my_</b>", tables=[Table("content", table)])
    _, _, header, _, row, _, caption = (tmp_path / "tables/content.md").read_text().splitlines()
    assert header.startswith(r"| \<i\>\| ")
    assert row.strip("| ") == r"!\[x\](y) # \*z\* \&amp; \$a\$"
    assert caption.endswith(r"Data: \<b\>\_my\_\</b\>")


def test_a_label_gets_a_font_that_has_its_characters(monkeypatch, capsys):
    """Matplotlib's own STIX font stands in for an installed one: it has a character that the default lacks."""
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [font_manager.findfont("STIXGeneral")])
    figure, [ax] = panels(1, 1, 2)
    ax.set_yticks([0, 1], ["\N{HIRAGANA LETTER NO}", "\N{LINEAR B SYLLABLE B008 A}"])
    fonts.cover_labels(figure)
    assert ax.get_yticklabels()[0].get_fontfamily()[-1] == "STIXGeneral"
    assert "no installed font has \N{LINEAR B SYLLABLE B008 A}" in capsys.readouterr().err


def test_extract_leaves_no_fits_of_an_earlier_log(here):
    catdif("extract", DATA / "format1", "default", 1, "--out", "one")
    shutil.copytree(DATA / "format1/simulated", "unfitted/simulated")
    catdif("extract", "unfitted", "default", 2, "--out", "one")
    assert sorted(path.name for path in here.glob("one/*.csv")) == ["log.csv", "truth.csv"]
