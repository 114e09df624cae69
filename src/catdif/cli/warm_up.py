"""Runs every kernel once on a tiny log, which leaves it compiled in the cache."""

from catdif.cat.selection import RULES
from catdif.data.log import Log
from catdif.dif.data import DifData
from catdif.dif.registry import METHODS, run_method
from catdif.montecarlo.settings import SIMULATION_DEFAULTS
from catdif.montecarlo.simulator import Simulator
from catdif.montecarlo.stages.clean import focal_mask


def warm_up() -> None:
    for selection in RULES:
        simulator = Simulator(
            SIMULATION_DEFAULTS | {"examinees": 200, "selection": selection, "final_estimator": "eap"}
        )
        log = simulator.run(seed=1, replication=1).log
    data = DifData(Log(log.responses, log.examinees[["group"]]), simulator.pool, focal_mask(log))
    for method in METHODS:
        run_method(method, data)
