"""Reads responses, as a log or a matrix, into a `Record`."""

from collections.abc import Sequence

import numpy as np

from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.data.scales import check_pool_unit
from catdif.io.responses.entries import in_test_order, log_entries, matrix_entries
from catdif.io.responses.examinees import check_possible, examinee_table, identify
from catdif.io.responses.layout import read_table
from catdif.io.settings import ResponseFormat
from catdif.io.tables.opening import Source
from catdif.irt.responses import Responses


def _read(source: Source, pool: Pool | None, layout: ResponseFormat, covariates: Sequence[str]) -> Record:
    table, sheet = read_table(source, pool, layout, covariates)
    ids = identify(table, layout)
    # First, since it frees the largest columns.
    people, known, group_codes = examinee_table(table, sheet, ids, layout, covariates)
    if "item" in table:
        entries = log_entries(table, ids, pool, layout)
    else:
        entries = matrix_entries(table, pool, layout, sheet.has_header)
    if not len(entries.row):
        table.problems.add(table.name, "holds no responses.")
        table.problems.raise_if_any()
    before = table.numbers.pop("theta_before", None)
    if before is not None:
        check_possible(table, "theta_before", before)
    has_positions = "position" in table
    order = in_test_order(table, entries, ids)
    table.problems.raise_if_any()

    lengths = np.bincount(ids.codes[entries.row], minlength=len(people))
    responses = Responses.of(lengths, entries.item[order], entries.response[order])
    log = Log(responses, people, None if before is None else before[entries.row[order]], known)
    record = Record(
        log, entries.names, table.name, has_positions, tuple(table.left_out), tuple(table.remarks), group_codes
    )
    return record.without(lengths == 0, "with no responses")


def read_responses(
    source: Source, pool: Pool | None, layout: ResponseFormat | None = None, covariates: Sequence[str] = ()
) -> Record:
    """Read responses and check them against the pool. `covariates` names the columns for `Log.covariates`.

    Those of them that begin with `FURTHER_GROUP` are demographics, and join the examinees' columns as labels.
    An item with no parameters may have any number of categories: see `Pool.sized_for`.
    Raises one InputError with every fault found. Whatever is left out is counted in the result.
    """
    record = _read(source, pool, layout or ResponseFormat(), list(dict.fromkeys(covariates)))
    if pool is not None:
        check_pool_unit(record, pool)
    return record
