"""Groups given in a file of their own."""

import numpy as np
import pandas as pd

from catdif.data.labels import ignoring_case
from catdif.errors import listed
from catdif.io.columns import Columns, plain, read_columns
from catdif.io.problems import Problems
from catdif.io.sheets import FileOptions, Header, Source

_EXPECTED = "a group column (--group-column names it)"


def _read_table(source: Source, n_examinees: int, options: FileOptions, problems: Problems) -> Columns:
    ours = {"examinee": "examinee", "group": "group"}
    ours |= {plain(options.columns.get(name, name)): name for name in ours}

    def is_header(row: list[str]) -> bool:
        return "group" in [ours.get(plain(name)) for name in row]

    def rename(row: list[str]) -> list[str | None]:
        if is_header(row):
            return [ours.get(plain(name)) for name in row]
        return ["group"] if len(row) == 1 else ["examinee", "group", *[None] * (len(row) - 2)]

    def read(has_header: bool, problems: Problems) -> Columns:
        header = Header(lambda row: is_header(row) or not options.has_header, _EXPECTED)
        file = FileOptions(options.encoding, has_header)
        table = read_columns(source, "groups", header, rename, lambda _: False, file, problems)
        if not has_header and "examinee" in table and (table.text["group"] == "").all():  # a separator ends each line
            table.text["group"] = table.text.pop("examinee")
        return table

    # Responses with no header may come with groups that have none either: then the first row is needed as data.
    if options.has_header or isinstance(source, pd.DataFrame):
        return read(True, problems)
    every_row = read(False, Problems())
    return read(len(every_row.rows) > n_examinees or is_header([every_row.text["group"][0]]), problems)


def read_groups(source: Source, examinees: pd.Index, options: FileOptions, problems: Problems) -> pd.Categorical:
    """The group of each of `examinees`: by ID, or row for row if the file has no examinee column."""
    table = _read_table(source, len(examinees), options, problems)
    table.require("group")
    groups = ignoring_case(table.text["group"])
    if "examinee" not in table:
        if len(groups) != len(examinees):
            problems.add(
                table.name,
                f"has {len(groups):,} groups and no examinee column, but the responses have "
                f"{len(examinees):,} examinees.",
            )
            problems.raise_if_any()
        return groups

    ids = pd.Series(np.asarray(table.text["examinee"]))
    is_repeat = ids.duplicated().to_numpy()
    conflicts = is_repeat & ~pd.DataFrame({"id": ids, "group": groups}).duplicated().to_numpy()
    table.report(conflicts, lambda at: f"examinee {ids[at]} is in two groups")
    row = pd.Index(ids[~is_repeat]).get_indexer(examinees)
    if (row < 0).any():
        absent, present = listed(examinees[row < 0]), listed(ids.unique(), 5)
        problems.add(table.name, f"has no group for the examinees {absent}. Its examinees are {present}.")
    return groups[~is_repeat][row]
