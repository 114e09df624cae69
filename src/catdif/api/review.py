"""Screening a programme's responses for DIF."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from catdif.api.result import Result, input_files, read_inputs
from catdif.api.settings import SCREEN, takes
from catdif.dif.settings import Fitting
from catdif.io.atomic import write_text
from catdif.io.output import write_csv, write_workbook
from catdif.io.ownership import writing
from catdif.io.tables.opening import Source
from catdif.screening.analysis import Screening, run_screening
from catdif.screening.report import findings, screening_page
from catdif.screening.settings import FILES, MAIN_METHOD, ScreeningSettings
from catdif.settings.declaring import settled

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Review(Result):
    """Every item's test for DIF.

    Attributes:
        table: A row for each item, method and focal group, with the columns of items.csv.
        notes: What a reader must know before the results.
    """

    table: pd.DataFrame
    notes: list[str]
    _screening: Screening

    @property
    def flagged(self) -> pd.DataFrame:
        """The rows of `table` that are flagged, the largest effect first."""
        return self.table[self.table["flagged"]].sort_values("effect", ascending=False, kind="stable")

    @property
    def groups(self) -> pd.DataFrame:
        """Two rows for each comparison: focal, group, and that group's n and its mean and sd of ability."""
        parts = [
            pair.abilities.assign(focal=pair.focal, group=[pair.reference, pair.focal])
            for pair in self._screening.comparisons
        ]
        return pd.concat(parts, ignore_index=True)[["focal", "group", "n", "mean", "sd"]]

    def _findings(self) -> Iterator[str]:
        return findings(self._screening)

    def _main_table(self) -> pd.DataFrame:
        return self.flagged[["item", "method", "focal", "estimate", "lower", "upper", "p_adjusted", "favours"]]

    def _page(self) -> str:
        return screening_page(self._screening, self.read)

    def plot(self) -> "Figure":
        """Each item's effect under mml against its standard error, with the flagged ones named."""
        from catdif.api.figures import effects_figure

        rows = self.table[self.table["method"] == MAIN_METHOD.name]
        return effects_figure(rows, self._screening.settings.threshold(MAIN_METHOD))

    def write(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write items.csv, items.xlsx and report.html into `folder`."""
        page = self._page()
        table_file, workbook, page_file = files = [Path(folder, name) for name in FILES]
        with writing(files, self._inputs, overwrite):
            write_csv(self.table, table_file)
            write_workbook(self.table, workbook)
            write_text(page, page_file)


@takes(SCREEN)
def review(
    responses: Source, pool: Source | None = None, *, progress: Callable[[str], None] | None = None, **settings: Any
) -> Review:
    """Find the items that function differently for a group.

    Args:
        responses: A log (examinee, item, response, group) or a matrix (examinee, group, a column an item), as a
            data frame or a file.
        pool: The items' parameters, likewise. Without it they are calibrated from the responses.
        progress: Called with a few words as each step begins.

    Returns:
        The table of items, the groups' abilities and the report.
    """
    values = settled(settings, SCREEN, responses=responses, pool=pool)
    record, items = read_inputs(responses, pool, values)
    if items is not None:
        items = replace(items, scaling_was_given="scaling" in settings)
    begin = progress or (lambda step: None)
    screening = run_screening(record, items, ScreeningSettings.among(values), Fitting.among(values), begin)
    read = [screening.record.description(), (items or screening.comparisons[0].data.pool).description()]
    return Review(
        read, screening.table, screening.notes, screening, _inputs=input_files(responses, pool, values["groups"])
    )


@takes(SCREEN)
def screen(responses: Source, pool: Source | None = None, **settings: Any) -> pd.DataFrame:
    """Do what `review` does, and return its table alone.

    Args:
        responses: As for `review`.
        pool: As for `review`.

    Returns:
        The table of items.csv. The notes are issued as warnings, and so is a line on what was read if
        anything was left out.
    """
    found = review(responses, pool, **settings)
    for note in [*(found.read[:1] if found._screening.record.left_out else []), *found.notes]:
        warnings.warn(note, stacklevel=2)
    return found.table
