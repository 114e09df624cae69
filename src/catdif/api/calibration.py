"""Estimating items' parameters."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from catdif.api.calibration_findings import findings
from catdif.api.result import Result, input_files, read_inputs
from catdif.api.settings import CALIBRATE, takes
from catdif.calibration.design import fit_design
from catdif.calibration.fitting import PoolFit, blank_pool
from catdif.calibration.table import calibration_table
from catdif.io.tables.opening import Source
from catdif.settings.declaring import settled

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Result):
    """Items' parameters, estimated by marginal maximum likelihood.

    Attributes:
        table: A pool, with a row an item: item, model, a, b, c, any b1, b2, ..., their standard errors as se_a and so
            on, n, status, fit_chi2, fit_df, fit_p, fit_rmsd, and the given pool's attributes.
        notes: What else a reader must know of the fit.
    """

    table: pd.DataFrame
    notes: list[str]
    _fit: PoolFit

    @property
    def log_likelihood(self) -> float:
        """The marginal log-likelihood at the estimates, without the priors."""
        return float(self._fit.estimates.point.log_likelihood)

    @property
    def ability_mean(self) -> float:
        """Of the examinees. It is 0 unless fixed items set the scale."""
        return self._fit.estimates.ability_mean

    @property
    def ability_sd(self) -> float:
        """Of the examinees. It is 1 unless fixed items, or the slopes of a Rasch model, set the scale."""
        return self._fit.estimates.ability_sd

    @property
    def converged(self) -> bool:
        """Whether the estimates are within a thousandth of a standard error of the maximum."""
        return self._fit.estimates.converged

    def _findings(self) -> Iterator[str]:
        yield from findings(self._fit, self.table)
        yield from self.notes

    def _main_table(self) -> pd.DataFrame:
        return self.table

    def _page(self) -> str:
        from catdif.api.calibration_report import calibration_page

        return calibration_page(self.read, list(self._findings()), self.table, self._fit)

    def plot(self) -> "Figure":
        """Each item's slope and difficulty with their 95% intervals, and its misfit."""
        from catdif.api.calibration_report import parameters_figure

        return parameters_figure(self.table)

    def write(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the table as .csv or .parquet. The file loads as a pool."""
        self._write_tables([(Path(path), self.table)], overwrite)


@takes(CALIBRATE)
def calibrate(responses: Source, pool: Source | None = None, **settings: Any) -> Calibration:
    """Estimate items' parameters, with standard errors and item fit.

    Args:
        responses: A form, booklets or an adaptive log, as a data frame or a file.
        pool: Likewise. Its items that have parameters are held fixed and set the scale, and those that have none
            are calibrated. Without it every item is calibrated, and ability is N(0, 1); Rasch and partial credit
            models estimate its SD instead of their slopes.

    Returns:
        A row for every item. One that could not be calibrated has no parameters, and a status that says why.
    """
    values = settled(settings, CALIBRATE, responses=responses, pool=pool)
    record, given = read_inputs(responses, pool, values)
    known = blank_pool(record.item_names, values["scaling"]) if given is None else given
    fit = fit_design(record.log, known, values["model"], record.has_positions)
    table, notes = calibration_table(fit)
    read = [record.description(), *([] if given is None else [given.description()])]
    return Calibration(read, table, notes, fit, _inputs=input_files(responses, pool, values["groups"]))
