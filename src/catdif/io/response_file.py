"""Reads responses, as a long log or a wide matrix, into a `Log`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.data.labels import in_natural_order
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.io.pool_file import MAX_ITEMS
from catdif.io.problems import Problems
from catdif.io.response_entries import in_test_order, long_entries, wide_entries
from catdif.io.response_examinees import check_scale, examinee_table
from catdif.io.response_layout import ResponseOptions, read_table
from catdif.io.sheets import Source
from catdif.irt.responses import Responses


class ResponseData(NamedTuple):
    log: Log
    item_names: np.ndarray  # the pool's, if there is one
    name: str
    has_positions: bool = False


def read_responses(source: Source, pool: Pool | None, options: ResponseOptions | None = None) -> ResponseData:
    """Check the responses against the pool, and report every problem at once. With no pool, items are 0/1."""
    options, problems = options or ResponseOptions(), Problems()
    table = read_table(source, pool, options, problems)
    table.number_rows_if_absent("examinee")
    table.require("examinee")
    ids = in_natural_order(table.text["examinee"])
    if "item" not in table:
        table.report(
            pd.Series(ids.codes).duplicated().to_numpy() & (ids != ""),
            lambda at: f"examinee {ids[at]} has a second row",
            "The file was read as a matrix. If it is a log, name its columns with --item-column and --response-column.",
        )
    people = examinee_table(table, ids, options)
    entries, names = (long_entries if "item" in table else wide_entries)(table, pool, options)
    if len(names) > MAX_ITEMS:
        problems.add(table.name, f"has {len(names):,} items, over the limit of {MAX_ITEMS:,}.")
    if not len(entries.row):
        problems.add(table.name, "holds no responses.")
        problems.raise_if_any()
    before = table.numbers.pop("theta_before", None)
    if before is not None:
        check_scale(table, "theta_before", before)
    has_positions = "position" in table
    order = in_test_order(table, entries, ids, names)
    problems.raise_if_any()

    lengths = np.bincount(ids.codes[entries.row], minlength=len(people))
    responses = Responses.of(lengths, entries.item[order], entries.response[order])
    log = Log(responses, people, None if before is None else before[entries.row[order]])
    return ResponseData(log.of_examinees(lengths > 0), names, table.name, has_positions)
