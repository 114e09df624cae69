"""What biased items do to the scores of a replayed adaptive test."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from catdif.api.result import Result, input_files, read_inputs
from catdif.api.settings import POSTHOC, takes
from catdif.dif.settings import Fitting
from catdif.errors import InputError, listed
from catdif.io.item_list import items_to_drop, list_file
from catdif.io.ownership import writing
from catdif.io.tables.opening import Source
from catdif.posthoc.analysis import Posthoc, run_posthoc
from catdif.posthoc.figures import posthoc_figures
from catdif.posthoc.report import posthoc_files, posthoc_findings, posthoc_frames, posthoc_page, publish_posthoc
from catdif.posthoc.settings import PosthocSettings
from catdif.report.style import styled
from catdif.settings.declaring import settled

_FIGURES = ("difficulty", "bias", "rmse", "correlation", "length")  # the paper's Figures 1 to 5


@dataclass(frozen=True, eq=False, repr=False)
class PosthocAnalysis(Result):
    """The second paper's analysis.

    Attributes:
        tables: The paper's Tables 1 to 4 and the others, by the names of their files.
    """

    tables: dict[str, pd.DataFrame]
    _study: Posthoc

    @property
    def items(self) -> pd.DataFrame:
        """A row an item: b, the method's results, flagged and removed_in_control."""
        return self.tables["posthoc_items"]

    @property
    def differences(self) -> pd.DataFrame:
        """What removing items changes in bias, RMSE, correlation and length, with bootstrap intervals."""
        return self.tables["posthoc_differences"]

    def _findings(self) -> Iterator[str]:
        return posthoc_findings(self._study, self.differences)

    def _main_table(self) -> pd.DataFrame:
        return self.tables["posthoc_table3"]

    def _page(self) -> str:
        with styled():
            return posthoc_page(self._study, self.tables, None)[0]

    def plot(self, measure: str = "rmse") -> Figure:
        """By band of ability, "bias", "rmse", "correlation" or "length"; or the items' "difficulty"."""
        if measure not in _FIGURES:
            raise InputError(f"There is no plot of '{measure}'. There are {listed(_FIGURES)}.")
        origin = self._study.origin
        with styled():
            figures = list(posthoc_figures(self.items, self.tables["posthoc_table4"], origin.reference, origin.focal))
        return figures[_FIGURES.index(measure)][1]

    def write(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write report.html, tables/ and figures/ into `folder`."""
        with writing(posthoc_files(Path(folder)), self._inputs, overwrite), styled():
            publish_posthoc(self._study, self.tables, Path(folder))


@takes(POSTHOC)
def posthoc_analysis(responses: Source, pool: Source | None = None, **settings: Any) -> PosthocAnalysis:
    """Measure what biased items do to the scores of an adaptive test replayed on the responses.

    Args:
        responses: A log or a matrix with groups, as a data frame or a file.
        pool: The items' parameters, likewise. Without it they are calibrated as Rasch items.

    Returns:
        The flagged items, and the test's accuracy with and without them.
    """
    values = settled(settings, POSTHOC, responses=responses, pool=pool)
    record, items = read_inputs(responses, pool, values)
    if items is not None:
        items = replace(items, scaling_was_given="scaling" in settings)
    chosen = PosthocSettings.among({**values, "drop": items_to_drop(values["drop"])})
    study = run_posthoc(record, items, chosen, Fitting.among(values))
    files = input_files(responses, pool, values["groups"], list_file(values["drop"]))
    return PosthocAnalysis(list(study.origin.read), posthoc_frames(study), study, _inputs=files)
