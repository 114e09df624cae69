"""Generates and screens a plan's logs, on all cores."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed, parallel_config

from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.dif.result import OK
from catdif.errors import InputError, option
from catdif.montecarlo.power.plan import Plan

# Given a log and the pool as a programme knows it: a row an item, with status, n_focal, p, p_adjusted and flagged.
Screen = Callable[[Log, Pool], pd.DataFrame]


class Outcomes(NamedTuple):
    """What became of the items: arrays [item] for one log, and [size, replication, item] for a plan."""

    biased: np.ndarray
    clean: np.ndarray  # a miskeyed item is neither
    tested: np.ndarray
    n_focal: np.ndarray
    significant: np.ndarray  # by p alone
    significant_adjusted: np.ndarray
    flagged: np.ndarray


class Screened(NamedTuple):
    """All of a plan's logs."""

    outcomes: Outcomes
    refusals: list[str]  # the reason for each log that could not be screened. None of its items counts as tested


def _one_log(plan: Plan, size: int, replication: int, screen: Screen, alpha: float) -> tuple[Outcomes, str | None]:
    # A pool that was sent here may have lost its arrays' read-only mark, for which every kernel would compile anew.
    simulator = plan._replace(pool=replace(plan.pool)).simulator(size)
    run, refusal = simulator.run(plan.values["seed"], replication), None
    try:
        table = screen(run.log.numbered(), simulator.pool.sized_for(run.log.responses))
    except InputError as error:
        untested = {"status": "refused", "n_focal": 0, "p": np.nan, "p_adjusted": np.nan, "flagged": False}
        table, refusal = pd.DataFrame(untested, range(len(plan.pool))), str(error)
    outcomes = Outcomes(
        biased=run.biased,
        clean=~run.biased & ~run.miskeyed,
        tested=np.array(table["status"] == OK),
        n_focal=np.array(table["n_focal"], np.int32),
        significant=np.array(table["p"] < alpha),
        significant_adjusted=np.array(table["p_adjusted"] < alpha),
        flagged=np.array(table["flagged"]),
    )
    return outcomes, refusal


@contextmanager
def _in_processes(calls: Iterable[Any], n_processes: int) -> Iterator[Iterator[Any]]:
    """The results of joblib's delayed `calls`, in order. Its processes neither fork nor rerun the user's script."""
    try:
        with parallel_config("loky", inner_max_num_threads=1), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # said after Ctrl-C
            with closing(Parallel(n_processes, return_as="generator", max_nbytes=None)(calls)) as results:
                yield results
    except BrokenExecutor:
        raise InputError(
            f"A process was stopped, most likely for lack of memory: each holds a log. Try {option('cores', 1)}."
        ) from None


def screen_logs(
    plan: Plan, screen: Screen, alpha: float, cores: int | None, progress: Callable[[int, int], None]
) -> Screened:
    """Generate and screen every log. Each follows from the seed, its size and its number, whichever core takes it.

    Args:
        plan: The logs to generate.
        screen: What judges one log. It is sent to other processes.
        alpha: The level that `screen` uses.
        cores: The most processes to use, or None for one a core.
        progress: Called with the number of logs done and the number in all.
    """
    logs = [(size, replication) for size in plan.sizes for replication in range(1, plan.replications + 1)]
    n_processes = min(cores or cpu_count(), cpu_count(), len(logs))
    each_log, refusals = [], []
    progress(0, len(logs))
    with _in_processes((delayed(_one_log)(plan, *log, screen, alpha) for log in logs), n_processes) as results:
        for outcomes, refusal in results:
            each_log.append(outcomes)
            refusals += [refusal] if refusal else []
            progress(len(each_log), len(logs))
    shape = len(plan.sizes), plan.replications, len(plan.pool)
    return Screened(Outcomes(*(np.reshape(field, shape) for field in zip(*each_log, strict=True))), refusals)
