"""Planning a review: how many focal examinees it needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from catdif.api.administration import with_length
from catdif.api.power_settings import POWER, REFUSED
from catdif.api.result import Result, input_files
from catdif.api.settings import takes
from catdif.data.groups import FOCAL, REFERENCE
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.dif.settings import Fitting
from catdif.errors import InputError
from catdif.io.settings import STAND_IN
from catdif.io.tables.opening import Source
from catdif.montecarlo.inputs import pool_of
from catdif.montecarlo.power.findings import PowerAnalysis, notes
from catdif.montecarlo.power.outcomes import screen_logs
from catdif.montecarlo.power.plan import planned
from catdif.montecarlo.power.rates import power_by_responses, power_table, size_for
from catdif.montecarlo.power.report import findings, power_figure, power_page
from catdif.montecarlo.power.settings import POWER_FILES, PowerSettings
from catdif.montecarlo.settings import SIMULATION_DEFAULTS
from catdif.screening.analysis import run_screening
from catdif.screening.settings import MAIN_METHOD, ScreeningSettings
from catdif.settings.declaring import settled, with_options

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Power(Result):
    """The power of `screen` at several sizes of the focal group.

    Attributes:
        table: A row a size, with the columns of power.csv: focal_examinees, power, mcse and more.
        notes: What a reader must know before the results.
    """

    table: pd.DataFrame
    notes: list[str]
    _analysis: PowerAnalysis

    @property
    def needed(self) -> int | None:
        """The size at which power first reaches the target, between those that were tried. None if it does not."""
        return size_for(self._analysis.target, self.table["focal_examinees"], self.table["power"])

    @property
    def by_responses(self) -> pd.DataFrame:
        """Power in bands of an item's own focal responses, over the logs of all sizes."""
        return power_by_responses(self._analysis.screened.outcomes)

    def _findings(self) -> Iterator[str]:
        yield from (f"Note: {note}" for note in self.notes)
        yield from findings(self._analysis)

    def _main_table(self) -> pd.DataFrame:
        return self.table

    def _page(self) -> str:
        return power_page(self._analysis, self.notes, self.read)

    def plot(self) -> "Figure":
        """Power against the size of the focal group, and against an item's own focal responses."""
        return power_figure(self._analysis)

    def write(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write power.csv and report.html into `folder`."""
        self._write_with_report(self.table, folder, POWER_FILES, overwrite)


def _screen(rule: ScreeningSettings, log: Log, pool: Pool) -> pd.DataFrame:
    """`screen` itself on a generated log: the rows of group F."""
    record = Record(log, pool.names, "the generated log", has_positions=True)
    table = run_screening(record, pool, rule, Fitting()).table
    return table[table["focal"] == FOCAL]


@takes(POWER)
def power(pool: Source = STAND_IN, *, progress: Callable[[int, int], None] | None = None, **settings: Any) -> Power:
    """Find how many focal examinees `screen` needs, by simulating your test and screening each log.

    Args:
        pool: As for `simulate`.
        progress: Called with the number of logs done and the number in all.

    Returns:
        The power at each size, the size that reaches the target, and the report.
    """
    if faults := [with_options(reason) for name, reason in REFUSED.items() if name in settings]:
        raise InputError("\n".join(faults))
    values = SIMULATION_DEFAULTS | settled({"pool": pool, **settings}, POWER, responses=None)
    items, asked = pool_of(values), PowerSettings.among(values)
    plan = planned(with_length(values, "length" in settings, len(items)), items, asked)
    known = plan.simulator(plan.sizes[0]).pool

    rule = ScreeningSettings(reference=(REFERENCE,), alpha=values["alpha"], min_effect=values["min_effect"])
    screened = screen_logs(
        plan, partial(_screen, rule), rule.alpha, asked.cores, progress or (lambda done, total: None)
    )
    table = power_table(screened.outcomes, plan.sizes, known.is_pretest)
    assumed = [name for name in ("dif_share", "dif_size") if name not in settings]
    analysis = PowerAnalysis(
        plan, screened, table, asked.target_power, rule.alpha, rule.threshold(MAIN_METHOD), assumed
    )
    files = input_files(None, values["pool"], None)
    return Power([known.description()], table, list(notes(analysis)), analysis, _inputs=files)
