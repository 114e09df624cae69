import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, catdif

from catdif.errors import InputError
from catdif.io import sheets
from catdif.io.output import atomic, write_csv
from catdif.io.parquet import read_parquet, write_parquet
from catdif.io.pool_file import read_pool
from catdif.io.response_file import read_responses
from catdif.io.response_layout import ResponseOptions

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


def saved(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


def rows(source, pool, **options):
    log, names, *_ = read_responses(source, pool, ResponseOptions(**options))
    return log.to_frame(names).to_numpy().tolist()


@pytest.fixture
def pool(tmp_path):
    return read_pool(saved(tmp_path, "pool.csv", POOL))


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(tmp_path, form):
    pool = read_pool(saved(tmp_path, "pool.csv", SAVED_AS[form](POOL)), 1.7)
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
        has_header=False,
        groups=saved(tmp_path, "g.csv", groups),
    )
    assert found[::2] == [["1", "m", 1, "1", 1], ["2", "f", 1, "1", 0], ["3", "f", 1, "1", 1]]


def test_two_spellings_of_an_accent_are_one_group(tmp_path):
    matrix = saved(tmp_path, "exam.csv", "examinee,group,q1\n1,M\u00e9tis,1\n2,Me\u0301tis,0\n3,other,1\n")
    first, second, third = read_responses(matrix, None).log.examinees["group"]
    assert first == second != third


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ('"","a","b","c","d"\n"x",1.2,0.5,0.1,1\n', [0.5]),
        ("alphaj,deltaj1,deltaj2,deltaj3\n1.2,0.5,1,NA\n", [0.5, 1]),
        ("id,cats,model,par.1,par.2,par.3\nx,2,3PLM,1.2,0.5,0.1\n", [0.5]),
        ("id,cats,model,par.1,par.2,par.3,par.4\nx,4,GPCM,1.2,0.5,0.1,2\n", [0.5, 0.1, 2]),
    ],
)
def test_catr_and_irtq_pools(tmp_path, text, steps):
    items = read_pool(saved(tmp_path, "pool.csv", text)).items
    assert (items.slope[0], items.steps[0].tolist(), items.guessing[0]) == (1.2, steps, 0.1 * (len(steps) == 1))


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
        "item,model,a,b,c\np,2PL,-1,0,\nq,3PL,1,0,1.2\nq,2PL,1,,\nr,GRM,1,0,\ns,2PL,1,hard,\n"
        "t,2PL,1,500,0.2\nu,2PL,,0,\n"
    )
    with pytest.raises(InputError) as error:
        read_pool(saved(tmp_path, "pool.csv", text))
    for problem in [
        "2: item p has a = -1",
        "3: item q has c = 1.2",
        "4: item q is listed twice",
        "4: item q has no b",
        "5: the model is 'GRM'",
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
        ("log.csv", "examinee,item,response\nZoë,7,1\n".encode("cp1252"), "--encoding"),
        ("log.csv", b"1,0,1\n0,0,1\n", "--no-header"),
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
        sparse.truncate(sheets.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        read_responses(tmp_path / "huge.csv", pool)
    monkeypatch.setattr(sheets, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="over the limit of 2 rows"):
        read_responses(saved(tmp_path, "log.csv", LOG), pool)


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
