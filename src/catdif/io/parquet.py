"""Parquet files, stamped with a format version and with the settings that made them."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from catdif.errors import InputError
from catdif.io.atomic import atomic

FORMAT_VERSION = 1
_VERSION_KEY, _STAMP_KEY = b"catdif.format_version", b"catdif.stamp"


@contextmanager
def opened(path: Path) -> Iterator[pq.ParquetFile]:
    """Any failure to read, in the block too, names the file."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            version = int((file.schema_arrow.metadata or {}).get(_VERSION_KEY, FORMAT_VERSION))
            if version > FORMAT_VERSION:
                raise InputError(f"{path}: has format version {version}, from a later catdif. Upgrade catdif.")
            yield file
    except FileNotFoundError:
        raise InputError(f"{path}: no such file.") from None
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{path}: is cut short or damaged ({error}). If the workflow made it, delete it and run again."
        ) from None


def read_stamp(path: Path) -> dict[str, Any]:
    """What the file says of the settings that made it, or {}."""
    with opened(path) as file:
        return json.loads((file.schema_arrow.metadata or {}).get(_STAMP_KEY, b"{}"))


def read_parquet(path: Path) -> pd.DataFrame:
    """The whole file. Raises InputError if it is missing, damaged or from a later catdif."""
    with opened(path) as file:
        return file.read(use_threads=False).to_pandas()


def read_row_groups(path: Path, first: int = 0) -> Iterator[pa.Table]:
    """One at a time from a file opened once, since opening reads the index of them all."""
    with opened(path) as file:
        for index in range(first, file.num_row_groups):
            yield file.read_row_group(index, use_threads=False)


class RowGroups:
    """Writes a file a row group at a time, so that a batch of any size needs the memory of one."""

    def __init__(self, path: Path, stamp: Mapping[str, Any]) -> None:
        self._path, self._stamp = path, stamp
        self._writer: pq.ParquetWriter | None = None

    def add(self, table: pa.Table) -> None:
        if self._writer is None:
            ours = {_VERSION_KEY: str(FORMAT_VERSION), _STAMP_KEY: json.dumps(self._stamp, sort_keys=True)}
            # Floats neither repeat nor compress, and trying takes most of the time.
            repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
            self._writer = pq.ParquetWriter(
                self._path,
                table.schema.with_metadata({**(table.schema.metadata or {}), **ours}),
                use_dictionary=repeating,
                compression=dict.fromkeys(repeating, "snappy"),
                write_statistics=False,
                write_page_checksum=True,
            )
        self._writer.write_table(table, row_group_size=max(len(table), 1))

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()


@contextmanager
def row_groups(path: Path, stamp: Mapping[str, Any]) -> Iterator[RowGroups]:
    """A writer whose file takes its place only once the block has ended well."""
    with atomic(path) as partial:
        writer = RowGroups(partial, stamp)
        try:
            yield writer
        finally:
            writer.close()


def write_parquet(table: pd.DataFrame, path: Path, stamp: Mapping[str, Any] | None = None) -> None:
    """Write a table as one row group, with `stamp` in its metadata."""
    with row_groups(path, stamp or {}) as writer:
        writer.add(pa.Table.from_pandas(table, preserve_index=False))
