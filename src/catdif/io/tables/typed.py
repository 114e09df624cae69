"""Tables that know their own header and types: data frames, Parquet, SPSS, Stata and SAS."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from catdif.data.labels import folded
from catdif.errors import InputError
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


def frame_batches(frame: pd.DataFrame, row_numbers: np.ndarray) -> Batches:
    """A frame's cells, without its index."""
    for start in range(0, len(frame), BATCH_ROWS):
        part = frame.iloc[start : start + BATCH_ROWS]
        columns = [pa.array(cells.astype("string") if cells.dtype == object else cells) for _, cells in part.items()]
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
        frame = frame.reset_index(levels, allow_duplicates=True)
    return Sheet(name, header, frame_batches(frame, np.arange(1, len(frame) + 1)))


def parquet_sheet(path: Path) -> Sheet:
    """A Parquet file. An unnamed pandas index in it becomes the first column."""
    with opened(path) as file:
        stored = file.schema_arrow.names
        check_size(str(path), file.metadata.num_rows, len(stored))
    index = [name for name in stored if name.startswith("__index_level_")]
    named = [name for name in stored if name not in index]

    def batches() -> Batches:
        n_read = 0
        with opened(path) as file:
            for batch in file.iter_batches(BATCH_ROWS):
                yield np.arange(1, len(batch) + 1, dtype=np.int32) + n_read, batch.select(index + named).columns
                n_read += len(batch)

    return Sheet(str(path), [""] * len(index) + named, batches())


def statistics_sheet(path: Path, kept_codes: Callable[[str], Collection[str]]) -> Sheet:
    """An SPSS, Stata or SAS file, as codes.

    Values that SPSS declares missing are blank, other than those that `kept_codes` gives for the column.
    """
    import pyreadstat

    reader = STATISTICS_READERS[path.suffix.lower()]
    read, options = getattr(pyreadstat, reader), {"user_missing": True} if reader == "read_sav" else {}
    try:
        _, about = read(path, metadataonly=True)
        check_size(str(path), about.number_rows or 0, about.number_columns)
        frame, about = read(path, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{path}: not a readable {path.suffix} file ({error}).") from None
    for column, ranges in about.missing_ranges.items():
        codes = [code for code in frame[column].dropna().unique() if folded(str(code)) not in kept_codes(column)]
        declared = [code for code in codes if any(span["lo"] <= code <= span["hi"] for span in ranges)]
        frame[column] = frame[column].mask(frame[column].isin(declared))
    labels = {
        column: {folded(str(code)): label.strip() for code, label in by_code.items()}
        for column, by_code in about.variable_value_labels.items()
    }
    return replace(frame_sheet(frame, str(path)), value_labels=labels)
