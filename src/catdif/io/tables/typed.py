"""Tables that know their own header and types: data frames, Parquet, SPSS, Stata and SAS."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from catdif.data.labels import folded
from catdif.errors import InputError, counted
from catdif.io.parquet import opened
from catdif.io.tables.sheet import BATCH_ROWS, Batches, Sheet, check_size

STATISTICS_READERS = {  # pyreadstat's function for each extension
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def _is_unusual(cells: pd.Series) -> bool:
    """Whether Arrow may not take a column as it is."""
    dtype = cells.dtype
    if pd.api.types.is_object_dtype(dtype) and pd.api.types.infer_dtype(cells) == "bytes":
        return False
    inner = dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype
    return pd.api.types.is_object_dtype(inner) or isinstance(inner, pd.SparseDtype | pd.IntervalDtype | pd.PeriodDtype)


def frame_batches(frame: pd.DataFrame, row_numbers: np.ndarray) -> Batches:
    """A frame's cells, without its index."""
    for start in range(0, len(frame), BATCH_ROWS):
        part = frame.iloc[start : start + BATCH_ROWS]
        columns = [pa.array(cells.astype("string") if _is_unusual(cells) else cells) for _, cells in part.items()]
        whole = [cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells for cells in columns]
        yield row_numbers[start : start + BATCH_ROWS].astype(np.int32), whole


def _only_counts_rows(index: pd.Index) -> bool:
    """The default index does, and so does that of several such frames joined."""
    is_plain = index.name is None and pd.api.types.is_integer_dtype(index)
    return is_plain and (index.has_duplicates or index.equals(pd.RangeIndex(len(index))))


def frame_sheet(frame: pd.DataFrame, name: str) -> Sheet:
    """A data frame. An index that may hold IDs becomes the first columns, as in a file."""
    check_size(name, *frame.shape)
    header = [str(column) for column in frame.columns]
    if not _only_counts_rows(frame.index):
        levels = [level for level, title in enumerate(frame.index.names) if title is None or str(title) not in header]
        header = [str(frame.index.names[level] or "") for level in levels] + header
        ids = frame.iloc[:, :0].reset_index(levels, allow_duplicates=True).reset_index(drop=True)
        frame = pd.concat([ids, frame.reset_index(drop=True)], axis=1)  # inserting would warn of a wide frame
    return Sheet(name, header, frame_batches(frame, np.arange(1, len(frame) + 1)))


def parquet_sheet(path: Path) -> Sheet:
    """A Parquet file. A pandas index in it is treated as `frame_sheet` treats one."""
    with opened(path) as file:
        stored = file.schema_arrow.names
        check_size(str(path), file.metadata.num_rows, len(stored))
        # An index of consecutive numbers is stored only as its range.
        described = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        ranges = [
            pd.RangeIndex(one["start"], one["stop"], one["step"], name=one["name"])
            for one in described
            if isinstance(one, dict)
        ]
        ranges = [
            one
            for one in ranges
            if len(one) == file.metadata.num_rows and not _only_counts_rows(one) and one.name not in stored
        ]
    index = [name for name in stored if name.startswith("__index_level_")]
    named = [name for name in stored if name not in index]

    def batches() -> Batches:
        n_read = 0
        with opened(path) as file:
            for batch in file.iter_batches(BATCH_ROWS):
                rows = np.arange(len(batch), dtype=np.int32) + n_read
                yield rows + 1, [*(pa.array(one[rows]) for one in ranges), *batch.select(index + named).columns]
                n_read += len(batch)

    return Sheet(str(path), [str(one.name or "") for one in ranges] + [""] * len(index) + named, batches())


def statistics_sheet(path: Path, kept_codes: Callable[[str], Collection[str]]) -> Sheet:
    """An SPSS, Stata or SAS file, as codes.

    Values that the file declares missing are blank, other than those that `kept_codes` gives for the column.
    """
    import pyreadstat

    reader = STATISTICS_READERS[path.suffix.lower()]
    read, options = (
        getattr(pyreadstat, reader),
        {"user_missing": True} if reader in ("read_sav", "read_dta", "read_sas7bdat") else {},
    )
    try:
        _, about = read(path, metadataonly=True)
        check_size(str(path), about.number_rows or 0, about.number_columns)
        frame, about = read(path, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{path}: not a readable {path.suffix} file ({error}).") from None
    n_missing = 0
    for column in {*about.missing_ranges, *about.missing_user_values}:
        letters = about.missing_user_values.get(column, [])  # Stata's and SAS's .a to .z
        cells = frame[column].replace({letter: f".{letter}" for letter in letters})
        codes, spans = cells.dropna().unique(), about.missing_ranges.get(column, [])
        declared = [code for code in codes if any(span["lo"] <= code <= span["hi"] for span in spans)]
        declared += [f".{letter}" for letter in letters]
        is_missing = cells.isin([code for code in declared if folded(str(code)) not in kept_codes(column)])
        frame[column], n_missing = cells.mask(is_missing), n_missing + is_missing.sum()
    left_out = (f"{counted(n_missing, 'value')} that the file declares missing",) if n_missing else ()
    labels = {
        column: {folded(str(code)): label.strip() for code, label in by_code.items()}
        for column, by_code in about.variable_value_labels.items()
    }
    return replace(frame_sheet(frame, str(path)), left_out=left_out, value_labels=labels)
