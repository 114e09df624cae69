"""The clean-and-bin stage: each item's fate, and its counts by interval, group and response."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from catdif.data.groups import FOCAL, REFERENCE, two_groups
from catdif.data.pool import Pool
from catdif.dif.cleaning import Cleaned, clean
from catdif.dif.settings import Cleaning
from catdif.io.parquet import read_row_groups, row_groups
from catdif.montecarlo.scale import scale_of
from catdif.montecarlo.storage import Stamp, read_logs
from catdif.settings.declaring import Values

_AXES = ("item", "interval", "focal", "response")


def clean_batch(
    pool: Pool, settings: Values, stamp: Stamp, responses: Path, examinees: Path, fates: Path, cells: Path
) -> None:
    """Read the first two files and write the last two. Only groups R and F count."""
    names, cleaning, scale = pa.array(pool.names), Cleaning.among(settings), scale_of(pool, settings)
    with row_groups(fates, stamp._asdict()) as fate_file, row_groups(cells, stamp._asdict()) as cell_file:
        for replication, whole in zip(stamp.replications, read_logs(responses, examinees), strict=True):
            log, is_focal = two_groups(whole, REFERENCE, FOCAL)
            assert log.theta_before is not None
            top_score = pool.sized_for(log.responses).items.top_score
            cleaned = clean(log.responses, is_focal, log.theta_before, top_score, cleaning, scale)
            fate, counts = cleaned.fate, cleaned.counts
            fate_file.add(pa.table({"replication": np.full(len(pool), replication), "item": names, "fate": fate}))
            filled = np.flatnonzero(counts)
            place = (axis.astype(np.int32) for axis in np.unravel_index(filled, counts.shape))
            cell_file.add(pa.table({**dict(zip(_AXES, place, strict=True)), "count": counts.ravel()[filled]}))


def read_cleaned(fates: Path, cells: Path, cleaning: Cleaning) -> Iterator[Cleaned]:
    """What `clean_batch` stored, a replication at a time."""
    for items, filled in zip(read_row_groups(fates), read_row_groups(cells), strict=True):
        counts = np.zeros((len(items), cleaning.intervals, 2, 2), np.int32)
        counts[tuple(filled[axis].to_numpy() for axis in _AXES)] = filled["count"].to_numpy()
        yield Cleaned(items["fate"].to_numpy(), counts)
