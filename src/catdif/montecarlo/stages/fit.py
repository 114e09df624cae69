"""The fit stage: every method on every replication, with a row for each item that was administered."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.data.pool import Pool
from catdif.dif.data import DifData
from catdif.dif.registry import run_method
from catdif.dif.settings import Cleaning, Fitting
from catdif.io.parquet import read_stamp, write_parquet
from catdif.io.pools import pool_of
from catdif.montecarlo.settings import Settings, pick
from catdif.montecarlo.stages.clean import focal_mask, read_cleaned
from catdif.montecarlo.storage import Stamp, read_logs


class Prepared(NamedTuple):
    """A batch's files from the two earlier stages."""

    responses: Path
    examinees: Path
    fates: Path
    cells: Path

    def replications(self, pool: Pool, settings: Settings, fitting: Fitting) -> Iterator[DifData]:
        cleaning = pick(Cleaning, settings)
        logs = read_logs(self.responses, self.examinees)
        for log, cleaned in zip(logs, read_cleaned(self.fates, self.cells, cleaning), strict=True):
            data = DifData(log, pool, focal_mask(log), cleaning, fitting, settings["estimator"])
            data.cleaned = cleaned
            yield data


def _method_table(method: str, parts: list[dict[str, np.ndarray]], names: np.ndarray) -> pd.DataFrame:
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    columns["item"] = names[columns["item"]]
    table = pd.DataFrame({"method": method, **columns})
    return table.astype({name: "boolean" for name, values in columns.items() if values.dtype == bool})


def fit_batch(
    files: Prepared, settings: Settings, fitting: Fitting, methods: list[str], stamp: Stamp, out: Path
) -> None:
    pool = pool_of(settings)
    parts: dict[str, list[dict[str, np.ndarray]]] = {method: [] for method in methods}
    for replication, data in zip(stamp.replications, files.replications(pool, settings, fitting), strict=True):
        given = np.flatnonzero(data.cleaned.fate != "not administered")
        for method in methods:
            result = run_method(method, data)
            parts[method].append(
                {
                    "replication": np.full(len(given), replication),
                    "item": given,
                    **{name: values[given] for name, values in result.columns().items()},
                    "note": np.full(len(given), " ".join(result.notes), object),
                }
            )
    tables = [_method_table(method, parts.pop(method), pool.names) for method in methods]
    write_parquet(
        pd.concat(tables, ignore_index=True), out, stamp._asdict() | {"log": read_stamp(files.responses)["digest"]}
    )
