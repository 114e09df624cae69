"""Loads the pool that a `pool` setting names."""

import pandas as pd

from catdif.data.generated import generated_pool, is_generated
from catdif.data.pool import Pool
from catdif.data.standin import standin_pool
from catdif.io.pools.naming import pool_files
from catdif.io.pools.reading import read_pool
from catdif.io.pools.timss import read_timss
from catdif.io.settings import PoolFormat
from catdif.io.tables.opening import Source


def load_pool(source: Source, layout: PoolFormat, log_title: str | None = None) -> Pool:
    """The pool that `source` names. The other arguments are those of `read_pool`."""
    if is_generated(source):
        return generated_pool(str(source), layout.scaling)
    match pool_files(source):
        case [parameters, information]:
            return read_timss(parameters, information, layout.scaling)
        case [] if not isinstance(source, pd.DataFrame):
            return standin_pool(layout.scaling)
    return read_pool(source, layout, log_title)
