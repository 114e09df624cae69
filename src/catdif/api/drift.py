"""Finding the items that have drifted from the pool."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from catdif.api.result import Result, input_files, read_with_pool
from catdif.api.settings import DRIFT, takes
from catdif.io.tables.opening import Source
from catdif.screening.drift import DriftAnalysis, run_drift
from catdif.screening.drift_report import drift_figure, drift_page, findings, largest_first
from catdif.screening.settings import DRIFT_FILES, DriftSettings
from catdif.settings.declaring import settled

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Drift(Result):
    """Every item's displacement from the pool.

    Attributes:
        table: A row an item: item, status, estimate (positive is harder than the pool says), se, p, p_adjusted,
            flagged, lower, upper, n, b and slope_ratio.
        notes: What a reader must know before the results.
    """

    table: pd.DataFrame
    notes: list[str]
    _analysis: DriftAnalysis

    @property
    def flagged(self) -> pd.DataFrame:
        """The rows of `table` that are flagged, the largest displacement first."""
        return largest_first(self.table[self.table["flagged"]])

    def _findings(self) -> Iterator[str]:
        return findings(self._analysis)

    def _main_table(self) -> pd.DataFrame:
        return self.flagged[["item", "n", "estimate", "lower", "upper", "p_adjusted"]]

    def _page(self) -> str:
        return drift_page(self._analysis, self.read)

    def plot(self) -> "Figure":
        """Each item's displacement against its difficulty and its number of responses."""
        return drift_figure(self._analysis)

    def write(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write items.csv and report.html into `folder`."""
        self._write_with_report(self.table, folder, DRIFT_FILES, overwrite)


@takes(DRIFT)
def drift(responses: Source, pool: Source, **settings: Any) -> Drift:
    """Find the items that no longer behave as the pool says, such as leaked or outdated ones.

    Args:
        responses: A log or a matrix, as a data frame or a file. It needs no groups.
        pool: The items' parameters, likewise. Pretest items are left out.

    Returns:
        The table of items and the report.
    """
    values = settled(settings, DRIFT, responses=responses, pool=pool)
    record, items = read_with_pool(responses, pool, values)
    analysis = run_drift(record, replace(items, scaling_was_given="scaling" in settings), DriftSettings.among(values))
    read, files = [record.description(), items.description()], input_files(responses, pool, values["groups"])
    return Drift(read, analysis.table, analysis.notes, analysis, _inputs=files)
