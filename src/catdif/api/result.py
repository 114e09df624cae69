"""What the public functions have in common: reading their inputs, and the result that they return."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from catdif.data.log import FURTHER_GROUP
from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.errors import InputError
from catdif.io.atomic import write_text
from catdif.io.output import write_table
from catdif.io.ownership import writing
from catdif.io.pools.naming import pool_files
from catdif.io.pools.source import load_pool
from catdif.io.responses.reading import read_responses
from catdif.io.settings import Covariates, PoolFormat, ResponseFormat
from catdif.io.tables.opening import Source
from catdif.settings.declaring import Values
from catdif.settings.kinds import File, UnfitError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROWS_SHOWN = 10  # in a notebook


def read_inputs(
    responses: Source, pool: Source | None, values: Values, further_groups: Sequence[str] = ()
) -> tuple[Record, Pool | None]:
    """The responses and any pool, read as the settings in `values` say, with any demographics beside the group."""
    try:
        responses, pool = File().convert(responses), None if pool is None else File().convert(pool)
    except UnfitError as error:
        raise InputError(f"The responses and the pool must be paths or data frames: {error}") from None
    known = None if pool is None else load_pool(pool, PoolFormat.among(values), values["columns"].get("item"))
    covariates = [*Covariates.among(values).covariates, *(FURTHER_GROUP + name for name in further_groups)]
    record = read_responses(responses, known, ResponseFormat.among(values), covariates)
    return record, None if known is None else known.sized_for(record.log.responses)


def read_with_pool(responses: Source, pool: Source, values: Values) -> tuple[Record, Pool]:
    """The same, for work that cannot be done without the items' parameters. Pretest items are left out."""
    record, known = read_inputs(responses, pool, values)
    if known is None:
        raise InputError("This needs a pool: the items' parameters.")
    return record.without_pretest(known), known.scored


def input_files(responses: Any, pool: Any, *others: Any) -> tuple[Path, ...]:
    """Those of a run's inputs that are files, and so must never be written over."""
    paths = [Path(source).expanduser() for source in (responses, *others) if isinstance(source, str | Path)]
    return (*paths, *pool_files(pool))


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    """What every function returns. Printing it gives its summary, and a notebook shows a table too.

    Attributes:
        read: A line for each input: what was read, and who was left out and why.
    """

    read: list[str]
    _inputs: tuple[Path, ...] = field(default=(), kw_only=True)

    @abstractmethod
    def _findings(self) -> Iterable[str]: ...

    @abstractmethod
    def _main_table(self) -> pd.DataFrame: ...

    @abstractmethod
    def _page(self) -> str: ...

    @abstractmethod
    def plot(self) -> "Figure":
        """The main figure."""

    def summary(self) -> str:
        """What was read and what was found, in a few lines."""
        return "\n".join([*self.read, *self._findings()])

    def write_report(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the report as one HTML file. A file that catdif did not write is replaced only if `overwrite`."""
        page = self._page()
        with writing([Path(path)], self._inputs, overwrite):
            write_text(page, Path(path))

    def _write_tables(self, tables: list[tuple[Path, pd.DataFrame]], overwrite: bool) -> None:
        with writing([path for path, _ in tables], self._inputs, overwrite):
            for path, table in tables:
                write_table(table, path)

    def _write_with_report(
        self, table: pd.DataFrame, folder: str | Path, names: tuple[str, str], overwrite: bool
    ) -> None:
        """`names` are those of the table's file and the report's."""
        page = self._page()
        table_file, page_file = files = [Path(folder, name) for name in names]
        with writing(files, self._inputs, overwrite):
            write_table(table, table_file)
            write_text(page, page_file)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        table = self._main_table().to_html(index=False, max_rows=_ROWS_SHOWN, float_format="{:.3f}".format, border=0)
        return f"<pre style='white-space: pre-wrap'>{escape(self.summary())}</pre>{table}"
