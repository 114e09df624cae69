"""Giving an adaptive test, to generated examinees or to recorded ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from catdif.api.result import Result, input_files, read_with_pool
from catdif.api.settings import REPLAY, SIMULATE, takes
from catdif.cat import simulation
from catdif.cat.administration import AdaptiveTest
from catdif.cat.settings import Rules
from catdif.cat.streams import streams
from catdif.data.limits import MAX_LENGTH
from catdif.data.log import Log
from catdif.errors import counted
from catdif.io.settings import STAND_IN
from catdif.io.tables.opening import Source
from catdif.montecarlo.inputs import inputs_of
from catdif.montecarlo.simulator import Simulator
from catdif.settings.declaring import Values, settled

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Administration(Result):
    """One administration of an adaptive test.

    Attributes:
        pool: The items as used, which can be given as a pool again. If they were simulated it has the truth: a column
            `biased`, and `miskeyed` and `drift` where the settings give any. Pretest items have no parameters.
    """

    pool: pd.DataFrame
    _log: Log
    _remarks: tuple[str, ...] = ()

    @cached_property
    def log(self) -> pd.DataFrame:
        """A row a response: examinee, group, position, item, response, theta_before, and the examinee's abilities."""
        return self._log.to_frame(self.pool["item"].to_numpy(object))

    @property
    def examinees(self) -> pd.DataFrame:
        """A row an examinee: examinee, group, theta_final, se_final, length and, if simulated, theta_true."""
        people = self._log.examinees.assign(length=self._log.responses.lengths)
        return people[["examinee", *people.columns.drop("examinee")]]

    @property
    def exposure(self) -> pd.Series:
        """By item, the share of examinees who were given it."""
        uses = np.zeros(len(self.pool))
        np.add.at(uses, self._log.responses.item, 1.0)  # bincount would first copy every response's item
        return pd.Series(uses / self._log.responses.n_examinees, self.pool["item"], name="exposure")

    def _findings(self) -> Iterator[str]:
        people = self.examinees
        yield (
            f"{counted(len(people), 'test')} of {people['length'].mean():.1f} items on average, with a median SE of "
            f"{people['se_final'].median():.2f} and a highest exposure of {self.exposure.max():.2f}."
        )
        yield from self._remarks

    def _main_table(self) -> pd.DataFrame:
        return self.examinees

    def _page(self) -> str:
        from catdif.api.figures import examinees_page

        return examinees_page("An adaptive test", self.read, self._findings(), self.examinees, self.plot())

    def plot(self) -> "Figure":
        """The estimates, their standard errors and the items' exposure."""
        from catdif.api.figures import abilities_figure

        return abilities_figure(self.examinees["theta_final"], self.examinees["se_final"], self.exposure)

    def write(self, path: str | Path, pool_path: str | Path | None = None, overwrite: bool = False) -> None:
        """Write the log, and the pool if `pool_path` is given, as .csv or .parquet."""
        tables = [(Path(path), self.log), *([(Path(pool_path), self.pool)] if pool_path else [])]
        self._write_tables(tables, overwrite)


def with_length(values: Values, is_given: bool, n_items: int) -> dict[str, Any]:
    """A test that stops on its SE may go on to the end of the pool, unless a length is given."""
    return {**values, "length": min(n_items, MAX_LENGTH)} if values["stop_se"] and not is_given else dict(values)


@takes(SIMULATE)
def simulate(pool: Source = STAND_IN, **settings: Any) -> Administration:
    """Simulate one administration of an adaptive test, by default under the first paper's rules.

    Args:
        pool: A data frame or file of item parameters, a folder with the TIMSS workbooks, or the generated stand-in.

    Returns:
        The log, the examinees and the pool. It is replication 1 of a study with the same settings and seed.
    """
    values = settled({"pool": pool, **settings}, SIMULATE)
    items, record = inputs_of(values)
    simulator = Simulator(with_length(values, "length" in settings, len(items)), items, record)
    run = simulator.run(values["seed"], replication=1)
    return Administration(
        [part.description() for part in (simulator.record, simulator.pool) if part is not None],
        simulator.pool.table.assign(**simulator.truth(run)),
        run.log.numbered(),
        () if simulator.constraints.names else ("There is no content blueprint.",),
        _inputs=input_files(values["responses"], values["pool"], values["groups"]),
    )


@takes(REPLAY)
def replay(responses: Source, pool: Source, **settings: Any) -> Administration:
    """Give an adaptive test to recorded examinees. Items that one never answered are not given to them.

    Args:
        responses: A log or a matrix, as a data frame or a file.
        pool: The items' parameters, likewise.

    Returns:
        The tests that these examinees would have been given.
    """
    if settings.get("final_estimator") is None:
        settings["final_estimator"] = settings.get("estimator", REPLAY["estimator"].default)
    values = settled(settings, REPLAY, responses=responses, pool=pool)
    record, items = read_with_pool(responses, pool, values)
    test = AdaptiveTest(items, Rules.among(with_length(values, "length" in settings, len(items))), items.ability_scale)
    log = simulation.replay(test, record.log, streams(values["seed"]))
    files = input_files(responses, pool, values["groups"])
    return Administration([record.description(), items.description()], items.table, log, _inputs=files)
