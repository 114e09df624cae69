"""A condition's settings become logs."""

from functools import cached_property
from pathlib import Path

import numpy as np

from catdif.cat.administration import AdaptiveTest
from catdif.cat.blueprint import constraints
from catdif.cat.exposure import check_capacity
from catdif.cat.settings import Population, Rules
from catdif.cat.simulation import Simulation, Streams, group_labels, replay, simulate, streams
from catdif.data.groups import choose_groups, two_groups
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.errors import InputError
from catdif.io.pools import pool_of
from catdif.io.response_file import ResponseData, read_responses
from catdif.montecarlo.settings import Settings, pick, stream_key

_ONLY_WHEN_GENERATED = ("impact", "focal_sd", "skew", "dif_share", "drift")


def numbered(log: Log) -> Log:
    """With examinees 1, 2, ..., unless they have names."""
    return log if "examinee" in log.examinees else log.with_columns(examinee=np.arange(1, len(log.examinees) + 1))


def record_of(settings: Settings, pool: Pool) -> ResponseData | None:
    """The recorded responses that a condition replays, if any."""
    return read_responses(Path(settings["responses"]).expanduser(), pool) if settings["responses"] else None


class Simulator:
    """One condition. Building it checks that the condition can be run."""

    def __init__(self, settings: Settings, pool: Pool | None = None, record: ResponseData | None = None) -> None:
        self.settings, self.pool = settings, pool or pool_of(settings)
        self.rules, self.population = pick(Rules, settings), pick(Population, settings)
        self.constraints = constraints(self.pool, self.rules.blueprint)
        record = record or record_of(settings, self.pool)
        self.record = self._usable_record(record) if record else None
        available = np.inf if self.record is None else self.record.responses.n_examinees
        check_capacity(len(self.pool), self.rules, int(min(self.population.examinees, available)))

    def _usable_record(self, record: ResponseData) -> Log:
        for name in _ONLY_WHEN_GENERATED:
            if getattr(self.population, name) != getattr(Population, name):
                raise InputError(f"{name} applies to generated responses, but these are recorded in {record.name}.")
        if self.settings.get("focal") is None:
            return record.log
        reference, [focal] = choose_groups(record.log, record.name, [self.settings["focal"]], None)
        log, is_focal = two_groups(record.log, reference, focal)
        return log.with_columns(group=group_labels(is_focal))

    @cached_property
    def test(self) -> AdaptiveTest:
        return AdaptiveTest(self.pool, self.rules)

    def run(self, seed: int, replication: int) -> Simulation:
        stream = streams(seed, stream_key(self.settings), replication)
        if self.record is None:
            return simulate(self.test, self.population, stream)
        return self._replay(self.record, stream)

    def _replay(self, record: Log, stream: Streams) -> Simulation:
        """A random sample of the recorded examinees. Their MLE from all their responses stands for the truth."""
        sample = record.of_examinees(stream("sample").permutation(len(record.examinees)) < self.population.examinees)
        log = replay(self.test, sample, stream).with_columns(theta_true=self.test.scorer.mle(sample.responses).theta)
        return Simulation(log, np.zeros(len(self.pool), bool))
