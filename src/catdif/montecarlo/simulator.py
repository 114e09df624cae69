"""A condition's settings become logs."""

from functools import cached_property

import numpy as np

from catdif.cat.administration import AdaptiveTest
from catdif.cat.blueprint import constraints
from catdif.cat.exposure import check_capacity
from catdif.cat.pretest import with_pretest_hidden
from catdif.cat.settings import Misfit, Population, Rules, Seeding
from catdif.cat.simulation import Simulation, World, check_generating, replay, simulate
from catdif.cat.streams import Streams, streams
from catdif.data.groups import choose_groups, group_labels
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.montecarlo.scale import scale_of
from catdif.montecarlo.settings import stream_key
from catdif.settings.declaring import Values


class Simulator:
    """One condition, on a pool and any recorded responses. Building it checks that the condition can be run.

    Its own `pool` is the one that the test and the analysis know, where pretest items have no parameters.
    """

    def __init__(self, settings: Values, pool: Pool, record: Record | None = None) -> None:
        self.settings, self.record = settings, record
        self.rules, self.population = Rules.among(settings), Population.among(settings)
        self.misfit, seeding = Misfit.among(settings), Seeding.among(settings)
        self.pool = with_pretest_hidden(pool, seeding)
        self._world = World(pool, self.pool.is_pretest, self.population, self.misfit, seeding)
        self.constraints = constraints(self.pool, self.rules.blueprint)
        self.n_examinees = self.population.examinees
        self._recorded: Log | None = None
        if record is None:
            check_generating(self._world, self.rules)
        else:
            self._recorded = self._with_our_groups(record)
            self.n_examinees = min(self.n_examinees, self._recorded.responses.n_examinees)
        check_capacity(len(self.pool.scored), self.rules, self.n_examinees)

    def _with_our_groups(self, record: Record) -> Log:
        if self.settings["focal"] is None:
            return record.log
        self.record, _, [focal] = choose_groups(record, [self.settings["focal"]], None)
        log = self.record.log
        return log.with_columns(group=group_labels(np.array(log.examinees["group"] == focal)))

    @cached_property
    def test(self) -> AdaptiveTest:
        return AdaptiveTest(self.pool.scored, self.rules, scale_of(self.pool, self.settings))

    def run(self, seed: int, replication: int) -> Simulation:
        """One replication. It follows from the seed, the settings and its number alone."""
        stream = streams(seed, stream_key(self.settings), replication)
        if self._recorded is None:
            return simulate(self.test, self._world, stream)
        return self._replay(self._recorded, stream)

    def truth(self, run: Simulation) -> dict[str, np.ndarray]:
        """Columns with an entry an item: biased, and miskeyed or drift if the condition has any."""
        has_drift = self.misfit.drift > 0 or self.misfit.drift_share > 0
        return {
            "biased": run.biased,
            **({"miskeyed": run.miskeyed} if self.misfit.miskeyed_share else {}),
            **({"drift": run.drift} if has_drift else {}),
        }

    def _replay(self, record: Log, stream: Streams) -> Simulation:
        """A random sample of the recorded examinees. Their MLE from all their responses stands for the truth."""
        sample = record.of_examinees(stream("sample").permutation(len(record.examinees)) < self.population.examinees)
        log = replay(self.test, sample, stream).with_columns(theta_true=self.test.scorer.mle(sample.responses).theta)
        return Simulation.without_truth(log, len(self.pool))
