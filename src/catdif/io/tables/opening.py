"""Opens a table with the reader that its file's extension calls for."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from catdif.data.limits import MAX_BYTES, MAX_WORKBOOK_BYTES
from catdif.errors import InputError, option
from catdif.io.problems import Problems
from catdif.io.tables import workbook
from catdif.io.tables.delimited import SEPARATORS, delimited_sheet
from catdif.io.tables.sheet import Header, Sheet, numbered_columns
from catdif.io.tables.typed import STATISTICS_READERS, frame_sheet, parquet_sheet, statistics_sheet

Source: TypeAlias = str | Path | pd.DataFrame
_PARQUET = (".parquet", ".pq")


class Hints(NamedTuple):
    """What the readers of some formats need to be told."""

    encoding: str = "utf-8"
    separators: str = SEPARATORS
    sheet: str | None = None
    can_choose_sheet: bool = False  # whether the user has a setting for `sheet`
    kept_codes: Callable[[str], Collection[str]] = lambda title: ()  # by column: not blank, though declared missing


def checked_path(source: str | Path) -> Path:
    """The path of an input file. Raises InputError if there is no such file, or it is too large."""
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"{source}: {'is a folder, not one file' if path.is_dir() else 'no such file'}.")
    limit = MAX_WORKBOOK_BYTES if path.suffix.lower() in workbook.SUFFIXES else MAX_BYTES
    if path.stat().st_size > limit:
        raise InputError(f"{source}: over the limit of {limit / 1e9:g} GB. Use Parquet, or a sample of examinees.")
    return path


def text_path(source: Source) -> Path | None:
    """The source's path if it is a text file, as any file is that has no other known extension."""
    if isinstance(source, pd.DataFrame):
        return None
    path = checked_path(source)
    return None if path.suffix.lower() in (*workbook.SUFFIXES, *_PARQUET, *STATISTICS_READERS) else path


def open_sheet(source: Source, role: str, header: Header, hints: Hints, problems: Problems) -> Sheet:
    """Open a file or a data frame, which messages call `role`. Raises InputError if it lacks the header."""
    is_workbook = not isinstance(source, pd.DataFrame) and Path(source).suffix.lower() in workbook.SUFFIXES
    if hints.sheet is not None and not is_workbook:
        raise InputError(f"{option('sheet')} is for a workbook, and the {role} are not in one.")
    if isinstance(source, pd.DataFrame):
        sheet = frame_sheet(source, role)
    elif path := text_path(source):
        return delimited_sheet(path, header, hints.encoding, hints.separators, problems)
    elif is_workbook:
        return workbook.workbook_sheet(checked_path(source), header, hints.sheet, hints.can_choose_sheet)
    elif Path(source).suffix.lower() in _PARQUET:
        sheet = parquet_sheet(checked_path(source))
    else:
        sheet = statistics_sheet(checked_path(source), hints.kept_codes)
    if header.fits(sheet.header):
        return sheet
    if header.is_optional:
        return replace(sheet, header=numbered_columns(len(sheet.header)), has_header=False)
    raise header.not_found(sheet.name, [sheet.header])
