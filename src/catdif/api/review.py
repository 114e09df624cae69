"""Screening a programme's responses for DIF."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from catdif.api.result import Result, input_files, read_inputs
from catdif.api.review_settings import review_values
from catdif.api.settings import SCREEN, takes
from catdif.data.labels import mask_of
from catdif.data.pool import Pool
from catdif.dif.settings import Fitting
from catdif.io.atomic import write_text
from catdif.io.item_list import items_to_drop, list_file
from catdif.io.output import Worksheet, write_csv, write_workbook
from catdif.io.ownership import remove_if_ours, writing
from catdif.io.tables.opening import Source
from catdif.screening.analysis import Screening, run_screening
from catdif.screening.consequences import Consequences, total_effect
from catdif.screening.overview import by_group, worksheet
from catdif.screening.settings import EXAMINEES_FILE, FILES, MAIN_METHOD, ScreeningSettings
from catdif.screening.summary import findings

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
    _consequences: Consequences

    @property
    def flagged(self) -> pd.DataFrame:
        """The rows of `table` that are flagged, the largest effect first."""
        return self.table[self.table["flagged"]].sort_values("effect", ascending=False, kind="stable")

    @property
    def groups(self) -> pd.DataFrame:
        """Two rows for each comparison: focal, group, that group's n and its mean and sd of ability, and variable."""
        parts = [
            pair.abilities.assign(focal=pair.focal, group=[pair.reference, pair.focal], variable=pair.variable)
            for pair in self._screening.comparisons
        ]
        return pd.concat(parts, ignore_index=True)[["focal", "group", "n", "mean", "sd", "variable"]]

    @property
    def comparisons(self) -> pd.DataFrame:
        """A row a focal group: how many items are flagged, small and undecided; the effect detectable on its median
        item, in logits and in points; and the effect of all DIF together on its scores, as score_effect and its SE."""
        effects = [total_effect(pair.data) or (np.nan, np.nan) for pair in self._screening.comparisons]
        return by_group(self._screening).join(pd.DataFrame(effects, columns=["score_effect", "score_effect_se"]))

    @property
    def decisions(self) -> pd.DataFrame:
        """A row for each `cut` and group: examinees, passing, and how many now_pass and now_fail without the flagged
        items, or as control_now_pass and control_now_fail without as many others."""
        return self._consequences.decisions

    @property
    def examinees(self) -> pd.DataFrame:
        """The table of examinees.csv: everyone's ability with and without the flagged items."""
        return self._consequences.examinees

    def _findings(self) -> Iterator[str]:
        return findings(self._screening, self._consequences)

    def _main_table(self) -> pd.DataFrame:
        return self.flagged[
            ["item", "method", "variable", "focal", "estimate", "lower", "upper", "p_adjusted", "favours"]
        ]

    def _page(self) -> str:
        from catdif.screening.report import screening_page  # it loads Matplotlib

        return screening_page(self._screening, self._consequences, self.read)

    def plot(self) -> "Figure":
        """Each item's effect under mml against its standard error, with the flagged ones named."""
        from catdif.screening.figures import effects_figure

        rows = self.table[self.table["method"] == MAIN_METHOD.name]
        return effects_figure(rows, self._screening.settings.threshold(MAIN_METHOD))

    def write(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write items.csv, items.xlsx and report.html into `folder`; with a `cut`, examinees.csv too."""
        page, has_cut = self._page(), bool(self._screening.settings.cut)
        table_file, workbook, page_file = files = [Path(folder, name) for name in FILES]
        people_file = Path(folder, EXAMINEES_FILE)
        with writing([*files, people_file] if has_cut else files, self._inputs, overwrite):
            write_csv(self.table, table_file)
            write_workbook([Worksheet("items", self.table), worksheet(self._screening)], workbook)
            write_text(page, page_file)
            if has_cut:
                write_csv(self.examinees, people_file)
            elif people_file.resolve() not in [path.resolve() for path in self._inputs]:
                remove_if_ours(people_file)


def _read_lines(screening: Screening, pool: Pool | None) -> list[str]:
    lines = [screening.described_record.description(), (pool or screening.pool).description()]
    for name, groups in screening.variables if len(screening.variables) > 1 else []:
        if left_out := groups.compared.left_out[len(screening.record.left_out) :]:
            lines.append(f"Left out of {name}: {'; '.join(left_out)}.")
    return lines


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
    values, pool, scaling_was_given = review_values(settings, responses, pool)
    record, items = read_inputs(responses, pool, values, further_groups=values["variables"][1:])
    if items is not None:
        items = replace(items, scaling_was_given=scaling_was_given)
    chosen = ScreeningSettings.among({**values, "drop": items_to_drop(values["drop"])})
    mask_of(chosen.drop, record.item_names, "items to drop")  # a wrong name is refused before the work
    screening = run_screening(record, items, chosen, Fitting.among(values), progress or (lambda step: None))
    files = input_files(responses, pool, values["groups"], values["settings_file"], list_file(values["drop"]))
    read = _read_lines(screening, items)
    return Review(read, screening.table, screening.notes, screening, Consequences(screening), _inputs=files)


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
    for note in [*(found.read[:1] if found._screening.described_record.left_out else []), *found.notes]:
        warnings.warn(note, stacklevel=2)
    return found.table
