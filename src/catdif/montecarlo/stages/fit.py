"""The fit stage: every method on every replication, with a row for each item that was administered."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif._runtime.sources import digest
from catdif.data.pool import Pool
from catdif.dif.data import DifData
from catdif.dif.method import Method
from catdif.dif.settings import Cleaning, Fitting
from catdif.errors import InputError
from catdif.io.parquet import read_parquet, read_stamp, write_parquet
from catdif.montecarlo.analysis import dif_data
from catdif.montecarlo.stages.clean import read_cleaned
from catdif.montecarlo.storage import Stamp, read_logs, reusable_methods
from catdif.settings.declaring import Values


class Prepared(NamedTuple):
    """A batch's files from the two earlier stages."""

    responses: Path
    examinees: Path
    fates: Path
    cells: Path

    def replications(self, pool: Pool, settings: Values, fitting: Fitting) -> Iterator[DifData]:
        """Each log as the methods take it."""
        cleaning = Cleaning.among(settings)
        logs = read_logs(self.responses, self.examinees)
        for log, cleaned in zip(logs, read_cleaned(self.fates, self.cells, cleaning), strict=True):
            yield dif_data(log, pool, settings, fitting).knowing(cleaned=cleaned)


def check_own_methods(methods: list[Method], planned: dict[str, str]) -> None:
    """Raise InputError if a user's file no longer has the digest of its text that `planned` gives."""
    for method in methods:
        if digest(method.source) != planned[method.name]:
            raise InputError(f"{method.file}: has changed since the run started, and will not be mixed in. Run again.")


def _method_table(method: str, parts: list[dict[str, np.ndarray]], names: np.ndarray) -> pd.DataFrame:
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    columns["item"] = names[columns["item"]]
    table = pd.DataFrame({"method": method, **columns})
    return table.astype({name: "boolean" for name, values in columns.items() if values.dtype == bool})


def _fit(logs: Iterator[DifData], methods: list[Method], stamp: Stamp) -> dict[str, pd.DataFrame]:
    parts: dict[str, list[dict[str, np.ndarray]]] = {method.name: [] for method in methods}
    for replication, data in zip(stamp.replications, logs, strict=True):
        given = np.flatnonzero(data.cleaned.fate != "not administered")
        for method in methods:
            result = method.run(data)
            parts[method.name].append(
                {
                    "replication": np.full(len(given), replication),
                    "item": given,
                    **{name: values[given] for name, values in result.columns().items()},
                    "note": np.full(len(given), " ".join(result.notes), object),
                }
            )
    return {name: _method_table(name, parts.pop(name), data.pool.names) for name in list(parts)}


def _earlier_fits(earlier: Path, method_stamps: dict[str, str]) -> dict[str, pd.DataFrame]:
    """The rows of each method that `earlier` holds under the stamp that it has now."""
    names = reusable_methods(earlier, method_stamps)
    if not names:
        return {}
    fits, columns = read_parquet(earlier), read_stamp(earlier)["columns"]
    return {name: fits.loc[fits["method"] == name, columns[name]] for name in names}


def fit_batch(
    logs: Iterator[DifData],
    methods: list[Method],
    method_stamps: dict[str, str],
    stamp: Stamp,
    log_digest: str,
    earlier: Path,
    out: Path,
) -> None:
    """Write all methods' fits to `out`. Those that the superseded file `earlier` still has right are not made again."""
    tables = _earlier_fits(earlier, method_stamps)
    has_reused = bool(tables)
    if has_reused:
        print(f"Kept the earlier fits of {', '.join(tables)}.")
    if new := [method for method in methods if method.name not in tables]:
        tables |= _fit(logs, new, stamp)
    about = {"log": log_digest, "methods": method_stamps, "columns": {name: list(tables[name]) for name in tables}}
    fits = pd.concat([tables.pop(method.name) for method in methods], ignore_index=True)
    write_parquet(fits, out, stamp._asdict() | about)
    if has_reused:
        earlier.unlink()  # or a forced rerun would take them again
