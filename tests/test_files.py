"""Tables as people save them: separators, titles, encodings and formats."""

import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import saved

from catdif.data.groups import choose_groups
from catdif.data.limits import MAX_BYTES
from catdif.errors import InputError
from catdif.io.pools.reading import read_pool
from catdif.io.responses.reading import read_responses
from catdif.io.settings import PoolFormat, ResponseFormat
from catdif.io.tables import sheet

POOL = "item,a,b,c,b1,b2\n007,1.5,-0.5,0.2,,\n7,1,0.25,,,\nNA,0.8,,,-1,0.5\n"
LOG = "examinee,group,position,item,response,theta_final\n01,F,2,007,1,0.5\n01,F,1,NA,2,0.5\n1,M,1,7,0,-1.25\n"
EXPECTED = [["1", "M", 1, "7", 0, -1.25], ["01", "F", 1, "NA", 2, 0.5], ["01", "F", 2, "007", 1, 0.5]]
SAVED_AS = {
    "plain": lambda text: text,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title": lambda text: "Spring export, all centres\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,,,,\n  \n"),
    "capitals": lambda text: text.partition("\n")[0].upper() + "\n" + text.partition("\n")[2],
    "padding": lambda text: text.replace(",", " , "),
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "quotes": lambda text: "\n".join(",".join(f'"{cell}"' for cell in line.split(",")) for line in text.split()),
}


def rows(source, pool, **options):
    record = read_responses(source, pool, ResponseFormat(**options))
    return record.log.to_frame(record.item_names).to_numpy().tolist()


@pytest.fixture
def pool(tmp_path):
    return read_pool(saved(tmp_path, "pool.csv", POOL), PoolFormat(item_model="gpcm"))


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(tmp_path, form):
    pool = read_pool(saved(tmp_path, "pool.csv", SAVED_AS[form](POOL)), PoolFormat(scaling=1.7, item_model="gpcm"))
    assert pool.table["model"].tolist() == ["3PL", "Rasch", "GPCM"]
    np.testing.assert_allclose(pool.items.steps, [[-0.5, np.nan], [0.25, np.nan], [-1, 0.5]])
    np.testing.assert_allclose(pool.items.slope, [2.55, 1.7, 1.36])
    assert rows(saved(tmp_path, "log.csv", SAVED_AS[form](LOG)), pool) == EXPECTED


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "frame"])
def test_other_formats(tmp_path, pool, kind):
    frame = pd.read_csv(io.StringIO(LOG), dtype={"examinee": str, "item": str}, keep_default_na=False)
    frame.to_excel(tmp_path / "log.xlsx", index=False, startrow=2, startcol=1)
    frame.to_parquet(tmp_path / "log.parquet")
    assert rows(frame if kind == "frame" else tmp_path / f"log.{kind}", pool) == EXPECTED


def test_a_matrix_with_blanks_and_missing_codes(tmp_path, pool):
    file = saved(
        tmp_path, "wide.csv", "id,sex,age,NA,007,7,remark\np,f,30,2,,9,late\nq,F,31,NA,1.0,TRUE,\nr,m,32,,,,\n"
    )
    found = rows(file, pool, columns={"examinee": "ID", "group": "Sex"}, missing=("9",), ignore=("age",))
    assert found == [["p", "F", 1, "NA", 2], ["q", "F", 1, "007", 1], ["q", "F", 2, "7", 1]]


@pytest.mark.parametrize(
    "groups",
    ["m,\nf,\nf,\n", "m\nf\nf\n", "group\nm\nf\nf\n", "examinee,group\n3,f\n1,m\n2,f\n9,m\n", "3,f\n1,m\n2,f\n"],
)
def test_no_header_and_groups_in_a_second_file(tmp_path, groups):
    found = rows(
        saved(tmp_path, "exam.txt", "1\t0\n0\t0\n1\t1\n"),
        None,
        header=False,
        groups=saved(tmp_path, "g.csv", groups),
    )
    assert found[::2] == [["1", "m", 1, "1", 1], ["2", "f", 1, "1", 0], ["3", "f", 1, "1", 1]]


def test_two_spellings_of_an_accent_are_one_group(tmp_path):
    matrix = saved(tmp_path, "exam.csv", "examinee,group,q1\n1,M\u00e9tis,1\n2,Me\u0301tis,0\n3,other,1\n")
    first, second, third = read_responses(matrix, None).log.examinees["group"]
    assert first == second != third


def test_every_problem_of_a_log_is_in_one_message(tmp_path, pool):
    text = (
        "Title\nexaminee,group,position,item,response\na,F,1,7,9\n\na,M,2,ghost,1\na,F,3,7,0\nb,F\n"
        ",F,1,7,1\nc,F,x,7,yes\nc,F,4,007,1\nc,F,4,NA,1\n"
    )
    with pytest.raises(InputError) as error:
        read_responses(saved(tmp_path, "log.csv", text), pool)
    for problem in [
        "row 3: the response to item 7 is '9', outside 0 to 1",
        "row 5: item ghost is not in the pool",
        "row 5: examinee a is in group M here and in F on row 3",
        "row 6: examinee a has item 7 twice",
        "row 7: has 2 cells",
        "row 8: the examinee is blank",
        "row 9: position is 'x'",
        "row 9: the response to item 7 is 'yes'",
        "row 11: examinee c has two items at this position",
    ]:
        assert f"log.csv, {problem}" in str(error.value)


def test_every_problem_of_a_pool_is_in_one_message(tmp_path):
    text = (
        "item,model,a,b,c\np,2PL,-1,0,\nq,3PL,1,0,1.2\nq,2PL,1,,\nr,NRM,1,0,\ns,2PL,1,hard,\n"
        "t,2PL,1,500,0.2\nu,2PL,,0,\n"
    )
    with pytest.raises(InputError) as error:
        read_pool(saved(tmp_path, "pool.csv", text))
    for problem in [
        "2: item p has a = -1",
        "3: item q has c = 1.2",
        "4: item q is listed twice",
        "4: item q has no b",
        "5: the model is 'NRM'",
        "6: b is 'hard'",
        "7: item t has a difficulty beyond",
        "7: item t is 2PL but has c",
        "8: item u has no a",
    ]:
        assert f"pool.csv, row {problem}" in str(error.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("log.csv", b"", "is empty"),
        ("log.csv", b"examinee,item,response\n", "no data"),
        ("log.csv", b"examinee,item,score\na,7,1\n", "no header row"),
        ("log.csv", b"examinee,item,response,Response\na,7,1,0\n", "more than one column"),
        ("log.csv", "examinee,item,response\nZoë,7,1\n".encode("cp1252"), "encoding='cp1252'"),
        ("log.csv", b"1,0,1\n0,0,1\n", "header=False"),
        ("log.xlsx", b"not a workbook", "not a readable workbook"),
        ("log.parquet", b"PAR1", "cut short or damaged"),
    ],
)
def test_unreadable_files_are_named(tmp_path, pool, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_responses(tmp_path / name, pool)


def test_size_limits(tmp_path, pool, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        read_responses(tmp_path / "huge.csv", pool)
    monkeypatch.setattr(sheet, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="over the limit of 2 rows"):
        read_responses(saved(tmp_path, "log.csv", LOG), pool)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zip"])
def test_compressed_files(tmp_path, pool, suffix):
    frame = pd.read_csv(io.StringIO(LOG), dtype=str, keep_default_na=False)
    file = tmp_path / f"log.csv.{suffix}"
    frame.to_csv(file, index=False, sep=";")
    assert rows(file, pool) == EXPECTED
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(InputError, match=f"log.csv.{suffix}: cannot be read"):
        rows(file, pool)


@pytest.mark.parametrize("kind", ["sav", "dta", "xpt"])
def test_spss_stata_and_sas_files(tmp_path, kind):
    frame = pd.DataFrame(
        {"id": [20240000001.0, 20240000002.0], "group": [1.0, 2.0], "q1": [1.0, np.nan], "q2": [0.0, 1.0]}
    )
    getattr(pyreadstat, "write_xport" if kind == "xpt" else f"write_{kind}")(frame, tmp_path / f"exam.{kind}")
    expected = [["20240000001", "1", 1, "q1", 1], ["20240000001", "1", 2, "q2", 0], ["20240000002", "2", 1, "q2", 1]]
    assert rows(tmp_path / f"exam.{kind}", None) == expected


def test_spss_labels_and_declared_missing_values(tmp_path):
    frame = pd.DataFrame({"id": ["a", "b", "c"], "sex": [1.0, 2.0, 9.0], "q1": [1.0, 9.0, 0.0], "q2": [8.0, 1.0, 1.0]})
    labels = {"sex": {1: "Male", 2: "Female"}, "q1": {0: "Bad", 1: "Good"}}
    missing = {"sex": [9], "q1": [9], "q2": [8]}
    pyreadstat.write_sav(frame, tmp_path / "exam.sav", variable_value_labels=labels, missing_ranges=missing)
    record = read_responses(tmp_path / "exam.sav", None, ResponseFormat(columns={"group": "sex"}))
    assert record.log.responses.lengths.tolist() == [1, 1, 2]
    assert choose_groups(record, ["2"], None)[1:] == choose_groups(record, ["female"], None)[1:] == ("Male", ["Female"])
    record = read_responses(tmp_path / "exam.sav", None, ResponseFormat(columns={"group": "sex"}, wrong=9))
    assert record.log.responses.response.tolist() == [1, 0, 1, 0, 1]
    assert record.log.examinees["group"].tolist() == ["Male", "Female", ""]


@pytest.mark.parametrize(
    ("own", "named"), [("utf-8", "cp1252"), ("cp1252", "cp1252"), ("utf-8", "utf-16"), ("utf-16", "utf-16")]
)
def test_a_pool_is_in_the_named_encoding_or_in_utf8(tmp_path, own, named):
    (tmp_path / "pool.csv").write_bytes("item,b\nGröße,1\nété,0\n".encode(own))
    assert read_pool(tmp_path / "pool.csv", PoolFormat(encoding=named)).names.tolist() == ["Größe", "été"]


@pytest.mark.parametrize("n_rows", [30, 400_000])  # the second is longer than Arrow's block
@pytest.mark.parametrize("notes", [{5: '"late'}, {5: '"5 ft', 6: 'tall"'}, {5: '"5 ft', 20: '6"'}])
def test_a_stray_quote_never_swallows_rows(tmp_path, n_rows, notes):
    lines = [f"examinee{row},F,1,0,{notes.get(row, '')}\n" for row in range(2, n_rows)]
    with pytest.raises(InputError, match=r"row 5: a quote runs on"):
        rows(saved(tmp_path, "exam.csv", "examinee,group,q1,q2,note\n" + "".join(lines)), None)


def test_a_cell_may_hold_lines_of_prose(tmp_path):
    pool = read_pool(saved(tmp_path, "pool.csv", 'item,b,stem\nq1,0,"Add 1, 2,\n3, 4, and 5"\nq2,1,Why?\n'))
    assert pool.table["stem"].tolist() == ["Add 1, 2,\n3, 4, and 5", "Why?"]


def test_other_sheets_are_chosen_among_or_counted(tmp_path):
    matrix = pd.DataFrame({"examinee": ["a", "b"], "q1": [1, 0], "q2": [0, 0]})
    with pd.ExcelWriter(tmp_path / "exam.xlsx") as book:
        pd.DataFrame({"about": ["Spring"]}).to_excel(book, sheet_name="Notes", index=False)
        matrix.to_excel(book, sheet_name="May", index=False)
        matrix.head(1).to_excel(book, sheet_name="June", index=False)
    with pytest.raises(InputError, match="the sheets May, June all look like the data"):
        read_responses(tmp_path / "exam.xlsx", None)
    description = read_responses(tmp_path / "exam.xlsx", None, ResponseFormat(sheet="june")).description()
    assert "1 examinee," in description
    assert "Left out: the sheet Notes (2 rows); the sheet May (3 rows)." in description


def test_a_stray_cell_in_the_last_corner_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["examinee", "q1"])
    book.active.append(["a", 1])
    book.active["XFD1048576"] = "x"  # laid out as a grid, the sheet would take 500 GB
    book.save(tmp_path / "exam.xlsx")
    assert rows(tmp_path / "exam.xlsx", None) == [["a", 1, "q1", 1]]


@given(
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(0, 3),
    st.sampled_from([0, 1]),
    st.data(),
)
def test_whatever_pythons_csv_module_writes_is_read_back(
    tmp_path_factory, separator, line_end, n_titles, quoting, data
):
    label = st.text("ab7 ,;|\"'é", min_size=1, max_size=6).map(str.strip).filter(bool)
    examinees = data.draw(st.lists(label, min_size=1, max_size=6, unique=True))
    responses = [data.draw(st.integers(0, 1)) for _ in examinees]
    file = tmp_path_factory.mktemp("dialects") / "exam.csv"
    with file.open("w", newline="", encoding="utf-8") as stream:
        stream.write(f"Results, all centres; spring{line_end}" * n_titles)
        writer = csv.writer(stream, delimiter=separator, lineterminator=line_end, quoting=quoting)
        writer.writerows([["Student ID", "Item 1"], *zip(examinees, responses, strict=True)])
    assert {row[0]: row[3] for row in rows(file, None)} == dict(zip(examinees, responses, strict=True))


@pytest.mark.parametrize("title", ["Form B", "Item difficulty table", "Group: all", "Student,Report", "Difficulty"])
@pytest.mark.parametrize("separator", ",;")
def test_a_title_that_holds_a_columns_name(tmp_path, title, separator):
    pool = read_pool(
        saved(tmp_path, "pool.csv", f"{title}\n{POOL.replace(',', separator)}"), PoolFormat(item_model="gpcm")
    )
    assert rows(saved(tmp_path, "log.csv", f"{title}\n{LOG.replace(',', separator)}"), pool) == EXPECTED


@pytest.mark.parametrize(
    "text",
    ["q1 q2\na 1 0\nb 0 1\n", '"q1","q2"\n"a",1,0\n"b",0,1\n', 'id, q1, q2\n "a", 1, 0\n "b", 0, 1\n\x1a'],
)
def test_row_names_with_no_heading_and_padded_quotes(tmp_path, text):
    assert rows(saved(tmp_path, "exam.txt", text), None)[::3] == [["a", 1, "q1", 1], ["b", 2, "q2", 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('examinee, q1, q2\n"a, 1, 0\nb, 1, 0\n"c, 0, 1\nd, 1, 0\n', "row 2: a quote runs on"),
        ('examinee,"q1,q2\na,1,0\nb,1,0\n', "row 1: a quote runs on"),
        ("examinee,q1\na,1,0\nb,1,0\n", "row 2: has 3 cells where the header has 2"),
        ("e\0x\0a\0m\0", "not utf-8 text"),
    ],
)
def test_broken_text_is_refused_for_the_right_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        rows(saved(tmp_path, "exam.csv", text), None)


def test_a_zip_from_macos(tmp_path, pool):
    with zipfile.ZipFile(tmp_path / "log.zip", "w") as archive:
        archive.writestr("export/log.csv", LOG)
        archive.writestr("__MACOSX/export/._log.csv", "\0")
    assert rows(tmp_path / "log.zip", pool) == EXPECTED


@pytest.mark.parametrize(("cell", "message"), [("#REF!", "row 3: .* is '#REF!'"), ("=1*1", "cell B3: has a formula")])
def test_a_workbooks_errors_are_not_blanks(tmp_path, cell, message):
    book = openpyxl.Workbook()
    for row in [["examinee", "q1", "q2"], ["a", 0, 1], ["b", cell, 1]]:
        book.active.append(row)
    book.save(tmp_path / "exam.xlsx")
    with pytest.raises(InputError, match=message):
        rows(tmp_path / "exam.xlsx", None)


def test_statas_missing_codes_are_counted_or_scored(tmp_path):
    frame = pd.DataFrame({"id": ["x", "y"], "q1": [1, "a"], "q2": [0, 1]})
    pyreadstat.write_dta(frame, tmp_path / "exam.dta", missing_user_values={"q1": ["a"]})
    assert "1 value that the file declares missing" in read_responses(tmp_path / "exam.dta", None).description()
    assert rows(tmp_path / "exam.dta", None, wrong=".a")[2] == ["y", 1, "q1", 0]


def test_unusual_column_types_and_an_index_that_parquet_stores_as_a_range(tmp_path):
    frame = pd.DataFrame({"q1": [1, 0], "tags": [[1], []], "raw": [b"\xff", b""]}, pd.RangeIndex(7, 9))
    frame.to_parquet(tmp_path / "exam.parquet")
    assert rows(tmp_path / "exam.parquet", None) == [["7", 1, "q1", 1], ["8", 1, "q1", 0]]
    frame = frame.assign(q1=pd.arrays.SparseArray([1, 0]), group=pd.cut([15, 40], [0, 18, 99]))
    assert rows(frame, None) == [["7", "(0, 18]", 1, "q1", 1], ["8", "(18, 99]", 1, "q1", 0]]


def test_too_many_rows_are_refused_before_any_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ROWS", 100)
    with pytest.raises(InputError, match="over the limit of 100 rows"):
        rows(saved(tmp_path, "log.csv", "examinee,item,response\n" + "a,q,1\n" * 30 + "ragged\n" * 200), None)
