"""Reads the pool and the recorded responses that a study names.

Stages are fingerprinted by what these functions return, not by the code that reads it. So a new
wording or file format reruns nothing, and a reader that gives other numbers reruns everything.
"""

from typing import NamedTuple

from catdif._runtime.sources import bytes_digest
from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.errors import InputError
from catdif.io.pools.source import load_pool
from catdif.io.responses.reading import read_responses
from catdif.io.settings import PoolFormat, ResponseFormat
from catdif.settings.declaring import Values


class Inputs(NamedTuple):
    """What a condition reads."""

    pool: Pool
    record: Record | None  # the responses that it replays, if any


def content_digest(read: Pool | Record | None) -> str:
    """A hash of a pool's or a record's contents, whatever file they came from."""
    if isinstance(read, Pool):
        return bytes_digest(read.table.assign(D=read.scaling).to_csv(lineterminator="\n").encode())
    if read is None:
        return ""
    people = read.log.examinees.to_csv(lineterminator="\n")
    return bytes_digest(*read.log.responses, "\n".join([people, *read.item_names]).encode())


def _as_planned(read: Pool | Record, planned: str | None) -> None:
    if planned is not None and content_digest(read) != planned:
        raise InputError(f"{read.name}: has changed since the run started, and will not be mixed in. Run again.")


def _whole_pool(settings: Values) -> Pool:
    item_title = settings["columns"].get("item")
    return load_pool(settings["pool"], PoolFormat.among(settings), item_title).copied(settings["copies"])


def _part_used(whole: Pool, settings: Values, planned: str | None) -> Pool:
    pool = whole if settings["responses"] is None else whole.scored
    _as_planned(pool, planned)
    return pool


def pool_of(settings: Values, planned: str | None = None) -> Pool:
    """The pool with its copies. Raises InputError unless its `content_digest` is `planned`, if that is given.

    A replay of recorded responses leaves pretest items out.
    """
    return _part_used(_whole_pool(settings), settings, planned)


def record_of(settings: Values, pool: Pool | None, planned: str | None = None) -> Record | None:
    """The recorded responses, if the settings name any. `planned` is as for `pool_of`."""
    if settings["responses"] is None:
        return None
    record = read_responses(settings["responses"], pool, ResponseFormat.among(settings))
    if pool is not None:
        record = record.without_pretest(pool)
    _as_planned(record, planned)
    return record


def inputs_of(settings: Values, planned: tuple[str | None, str | None] = (None, None)) -> Inputs:
    """The pool and the responses. `planned` has the digest of each."""
    whole = _whole_pool(settings)
    return Inputs(_part_used(whole, settings, planned[0]), record_of(settings, whole, planned[1]))
