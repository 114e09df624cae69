"""Reads one replication back from a study's stored files."""

from pathlib import Path

import pandas as pd

from catdif.errors import InputError, listed
from catdif.io.parquet import read_parquet, read_row_groups, read_stamp
from catdif.montecarlo.simulator import numbered
from catdif.montecarlo.storage import Stamp, read_logs


def replication_tables(results: Path, condition: str, replication: int) -> dict[str, pd.DataFrame]:
    """The log, the items with their truth, and the fits of each engine that has fitted this very log."""
    folder = results / "simulated" / condition
    if not folder.is_dir():
        present = listed(sorted(path.name for path in results.glob("simulated/*")), 50)
        raise InputError(f"{results}: has no condition '{condition}'. It has: {present or 'none'}")
    files = sorted(folder.glob("[0-9]*.items.parquet"), key=lambda path: path.stat().st_mtime, reverse=True)
    batches = [Stamp("", path.name.split(".")[0]) for path in files]
    latest = next((stamp for stamp in batches if replication in stamp.replications), None)
    if latest is None:
        raise InputError(
            f"{folder}: has no replication {replication}. It has {listed(stamp.batch for stamp in batches)}."
        )
    index = latest.replications.index(replication)
    responses, examinees, item_file = (
        folder / f"{latest.batch}.{name}.parquet" for name in ("responses", "examinees", "items")
    )
    items = next(read_row_groups(item_file, index)).to_pandas()[["item", "biased", "uses"]]
    log = numbered(next(read_logs(responses, examinees, index)))
    tables = {"log": log.to_frame(items["item"].to_numpy()), "truth": items}
    for engine in ("native", "lme4"):
        fits = results / engine / "fits" / condition / f"{latest.batch}.parquet"
        if fits.is_file() and read_stamp(fits)["log"] == read_stamp(responses)["digest"]:
            tables[f"fits-{engine}"] = read_parquet(fits).query("replication == @replication")
    return tables
