"""The simulate stage: a batch of replications of one condition, stored."""

from pathlib import Path

from catdif.montecarlo.simulator import Simulator
from catdif.montecarlo.storage import Stamp, write_simulations


def simulate_batch(
    simulator: Simulator, seed: int, stamp: Stamp, responses: Path, examinees: Path, items: Path
) -> None:
    """Write the replications that `stamp` names to three Parquet files."""
    runs = (simulator.run(seed, replication) for replication in stamp.replications)
    pretest = {"pretest": simulator.pool.is_pretest} if simulator.pool.is_pretest.any() else {}
    logs = ((run.log, simulator.truth(run) | pretest) for run in runs)
    write_simulations(logs, simulator.pool.names, simulator.constraints, stamp, responses, examinees, items)
