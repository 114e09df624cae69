"""Loads the pool that a `pool` setting names."""

from collections.abc import Mapping
from typing import Any

from catdif.data.pool import Pool
from catdif.data.standin import standin_pool
from catdif.io.pool_file import read_pool
from catdif.io.pool_source import pool_files
from catdif.io.sheets import FileOptions
from catdif.io.timss import read_timss


def load_pool(source: str, scaling: float = 1.0, copies: int = 1, options: FileOptions | None = None) -> Pool:
    match pool_files(source):
        case [parameters, information]:
            pool = read_timss(parameters, information, scaling)
        case [file]:
            pool = read_pool(file, scaling, options)
        case _:
            pool = standin_pool(scaling)
    return pool.copied(copies)


def pool_of(settings: Mapping[str, Any]) -> Pool:
    return load_pool(settings["pool"], settings["scaling"], settings["copies"])
