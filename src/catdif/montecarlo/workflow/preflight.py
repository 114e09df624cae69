"""Finds what would stop a study, before its first job."""

from collections.abc import Mapping

from catdif.cat.exposure import most_uses
from catdif.errors import InputError
from catdif.montecarlo.simulator import Simulator
from catdif.montecarlo.workflow.plan import Plan
from catdif.settings.declaring import Values

_ROOM_TO_SPARE = 1.2  # a pool that can give this many times the responses needed does not run dry


def _may_run_dry(simulator: Simulator) -> bool:
    rules, n_examinees = simulator.rules, simulator.n_examinees
    available = len(simulator.pool.scored) * most_uses(rules.max_exposure, n_examinees)
    return rules.max_exposure < 1 and available < _ROOM_TO_SPARE * rules.length * n_examinees


def check_runs(plan: Plan, runs: Mapping[str, Values]) -> list[str]:
    """Raise InputError unless each run's pool fits its blueprint and can fill the test. Returns what was read.

    A run whose pool has little to spare is tried once.
    """
    faults: dict[str, str] = {}
    read: list[str] = []
    for name, settings in runs.items():
        inputs = plan.inputs(settings)
        try:
            simulator = Simulator(settings, *inputs)
            if _may_run_dry(simulator):
                simulator.run(plan.study.config["seed"], replication=1)
        except InputError as error:
            faults.setdefault(str(error), f"{plan.study.source}, {name}: {error}")
        else:
            read += [part.description() for part in (simulator.pool, simulator.record) if part is not None]
    if faults:
        raise InputError("\n".join(faults.values()))
    return list(dict.fromkeys(read))


def check_study(plan: Plan) -> list[str]:
    """Check every condition and the figure style. Returns a line for each input that was read."""
    if style := plan.study.config["figure_style"]:
        from catdif.report.style import styled  # here, since Matplotlib is slow to import

        with styled(style):
            pass
    return check_runs(plan, {f"condition {name}": settings for name, settings in plan.study.conditions.items()})
