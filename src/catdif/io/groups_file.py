"""Groups given in a file of their own."""

import numpy as np
import pandas as pd

from catdif.errors import listed
from catdif.io.columns import plain, read_columns
from catdif.io.labels import ignoring_case
from catdif.io.problems import Problems
from catdif.io.sheets import FileOptions, Header, Source


def read_groups(source: Source, examinees: pd.Index, options: FileOptions, problems: Problems) -> pd.Categorical:
    """The group of each of `examinees`: by ID, or row for row if the file has no examinee column."""
    ours = {plain(options.columns.get(name, name)): name for name in ("examinee", "group")}
    ours = {"examinee": "examinee", "group": "group"} | ours

    def is_header(row: list[str]) -> bool:
        return "group" in [ours.get(plain(name)) for name in row]

    def rename(row: list[str]) -> list[str | None]:
        if is_header(row):
            return [ours.get(plain(name)) for name in row]
        return ["group"] if len(row) == 1 else ["examinee", "group", *[None] * (len(row) - 2)]

    header = Header(lambda row: is_header(row) or not options.has_header, "a group column (--group-column names it)")
    table = read_columns(source, "groups", header, rename, lambda _: False, FileOptions(options.encoding), problems)
    if not options.has_header and not isinstance(source, pd.DataFrame) and len(table.rows) < len(examinees):
        # Responses with no header may come with groups that have none either: then the first row is data.
        bare = FileOptions(options.encoding, has_header=False)
        again = read_columns(source, "groups", header, rename, lambda _: False, bare, Problems())
        table = table if is_header([again.text["group"][0]]) else again
        table.problems = problems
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
        problems.add(table.name, f"has no group for the examinees {listed(examinees[row < 0])}.")
    return groups[~is_repeat][row]
