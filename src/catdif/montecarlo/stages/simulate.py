"""The simulate stage: a batch of replications of one condition, stored."""

from pathlib import Path

from catdif.montecarlo.settings import Settings
from catdif.montecarlo.simulator import Simulator
from catdif.montecarlo.storage import Stamp, write_simulations


def simulate_batch(settings: Settings, seed: int, stamp: Stamp, responses: Path, examinees: Path, items: Path) -> None:
    simulator = Simulator(settings)
    runs = (simulator.run(seed, replication) for replication in stamp.replications)
    write_simulations(runs, simulator.pool.names, simulator.constraints, stamp, responses, examinees, items)
