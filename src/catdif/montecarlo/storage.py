"""How a batch of simulated logs is stored: three Parquet files, each with a row group a replication."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from catdif.data.groups import FOCAL, REFERENCE, two_groups
from catdif.data.log import Log
from catdif.errors import InputError
from catdif.io.parquet import read_row_groups, read_stamp, row_groups
from catdif.irt.responses import Responses

if TYPE_CHECKING:
    from catdif.cat.blueprint import Constraints

TRUTH = ("biased", "miskeyed", "drift", "pretest", "uses", "uses_compared")  # what an items file may say of each item


class Stamp(NamedTuple):
    """Every stored batch says which settings and code made it, and the next stage checks that."""

    digest: str  # of the stage's settings and source, and of the stamp before it
    batch: str  # such as "1-100"

    @property
    def replications(self) -> range:
        first, last = map(int, self.batch.split("-"))
        return range(first, last + 1)

    def check(self, *paths: Path) -> None:
        """Refuse a file that other settings made."""
        for path in paths:
            found = read_stamp(path)
            if (found.get("digest"), found.get("batch")) != self:
                raise InputError(
                    f"{path}: was made with other settings or code than this run's, and will not be mixed in. "
                    "Delete it and run again, or add --forceall."
                )


def write_simulations(
    runs: Iterable[tuple[Log, dict[str, np.ndarray]]],
    item_names: np.ndarray,
    blueprint: "Constraints",
    stamp: Stamp,
    responses: Path,
    examinees: Path,
    items: Path,
) -> None:
    """Each run is a log, and columns of the truth about its items.

    A response's examinee and position follow from the examinees' lengths; its item is a row of the items file.
    With further groups, the items' `uses_compared` counts the responses of R and F alone.
    """
    bounds = dict(zip(blueprint.names, zip(blueprint.lower, blueprint.upper, strict=True), strict=True))
    fixed = {
        "item": pa.array(item_names),
        **{name: pa.array(has) for name, has in zip(bounds, blueprint.has.T, strict=True)},
    }
    with (
        row_groups(responses, stamp._asdict()) as response_file,
        row_groups(examinees, stamp._asdict()) as examinee_file,
        row_groups(items, stamp._asdict() | {"bounds": bounds}) as item_file,
    ):
        for replication, (log, truth) in zip(stamp.replications, runs, strict=True):
            _, item, response = log.responses
            response_file.add(pa.table({"item": item, "response": response, "theta_before": log.theta_before}))
            people = {name: pa.array(column) for name, column in log.examinees.items()}
            number = np.full(len(log.examinees), replication)
            examinee_file.add(pa.table({"replication": number, "length": log.responses.lengths, **people}))
            uses = np.bincount(item, minlength=len(item_names))
            counts = {"uses": uses}
            if (pair := two_groups(log, REFERENCE, FOCAL)[0]) is not log:
                counts["uses_compared"] = np.bincount(pair.responses.item, minlength=len(uses))
            item_file.add(pa.table({"replication": np.full(len(uses), replication), **fixed, **truth, **counts}))


def read_logs(responses: Path, examinees: Path, first: int = 0) -> Iterator[Log]:
    """The batch's logs, from its replication number `first`, counted from 0."""
    for rows, people in zip(read_row_groups(responses, first), read_row_groups(examinees, first), strict=True):
        given = Responses.of(people["length"].to_numpy(), rows["item"].to_numpy(), rows["response"].to_numpy())
        names = [name for name in people.column_names if name not in ("replication", "length")]
        columns = pd.DataFrame({name: people[name].to_pandas() for name in names}, copy=False)
        yield Log(given, columns, rows["theta_before"].to_numpy())


def reusable_methods(fits: Path, method_stamps: dict[str, str]) -> list[str]:
    """The methods whose fits in a file, if it is there and whole, were made as `method_stamps` says."""
    try:
        stored = read_stamp(fits).get("methods", {})
    except InputError:
        return []
    return [name for name, stamp in method_stamps.items() if stored.get(name) == stamp]
