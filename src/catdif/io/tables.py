"""Writes a table in the format that its file's extension names."""

from pathlib import Path

import pandas as pd

from catdif.io.output import write_csv
from catdif.io.parquet import write_parquet


def write_table(table: pd.DataFrame, path: Path) -> None:
    (write_parquet if path.suffix.lower() == ".parquet" else write_csv)(table, path)
