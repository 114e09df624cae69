"""A review in a few lines, for a terminal or a notebook."""

from collections.abc import Iterator

import pandas as pd

from catdif.dif.result import OK
from catdif.errors import counted
from catdif.screening.analysis import Comparison, Screening, focal_names
from catdif.screening.consequences import Consequences
from catdif.screening.settings import MAIN_METHOD
from catdif.screening.verdicts import SMALL, UNDECIDED

_LISTED = 10


def flagged_first(rows: pd.DataFrame) -> pd.DataFrame:
    """The tested items among one method's rows: the flagged ones, then the rest, each by the size of their effect."""
    return rows[rows["status"] == OK].sort_values(["flagged", "effect"], ascending=False, kind="stable")


def _main_findings(rows: pd.DataFrame) -> Iterator[str]:
    flagged, verdicts = flagged_first(rows[rows["flagged"]]), rows["verdict"].value_counts()
    for row in flagged.head(_LISTED).itertuples():
        size = f"{row.estimate:+.2f} logits ({row.lower:+.2f} to {row.upper:+.2f})"
        yield f"  {row.item}  {size}, favours {row.favours}{' (pretest)' if row.pretest else ''}"
    if len(flagged) > _LISTED:
        yield f"  ... and {len(flagged) - _LISTED} more"
    yield f"  Shown to be small: {verdicts.get(SMALL, 0)}. Too few responses to tell: {verdicts.get(UNDECIDED, 0)}."


def _comparison(comparison: Comparison, focal: str) -> Iterator[str]:
    n_reference, n_focal = comparison.abilities["n"]
    yield (
        f"{focal} ({n_focal:,} examinees) against {comparison.reference} ({n_reference:,}): "
        f"mean ability differs by {comparison.gap:+.2f} SD."
    )
    for method, rows in comparison.table.groupby("method", sort=False):
        tested, flagged = rows[rows["status"] == OK], rows[rows["flagged"]]
        line = f"{method}: {len(flagged)} of {len(tested)} tested items flagged; {len(rows) - len(tested)} not tested."
        if rows["pretest"].any():
            line += f" Of the {tested['pretest'].sum()} tested pretest items, {flagged['pretest'].sum()} flagged."
        yield line
        if method == MAIN_METHOD.name:
            yield from _main_findings(rows)


def findings(screening: Screening, consequences: Consequences) -> Iterator[str]:
    """The notes, each comparison, and the decisions at each cut."""
    yield from (f"Note: {note}" for note in screening.notes)
    for comparison, focal in zip(screening.comparisons, focal_names(screening.comparisons), strict=True):
        yield from _comparison(comparison, focal)
    for row in consequences.decisions.query("variable == ''").itertuples():
        yield (
            f"At the cut of {row.cut:g}, dropping {counted(consequences.dropped.sum(), 'item')} changes "
            f"{counted(row.now_pass + row.now_fail, 'decision')} of {row.examinees:,}; dropping "
            f"{consequences.control.sum()} that are not flagged would change "
            f"{row.control_now_pass + row.control_now_fail:,}."
        )
