"""Gives a log to a user's method, and checks what comes back. A failure costs that fit and nothing else."""

import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catdif._runtime.r_session import r_worker
from catdif._runtime.worker import Worker, WorkerLostError
from catdif.data.groups import group_labels
from catdif.data.labels import locate
from catdif.data.log import Log
from catdif.dif.data import DifData
from catdif.dif.method import Method
from catdif.dif.result import ERROR, OK, Result
from catdif.errors import listed

_PYTHON_PROCESS = "catdif.dif.own.python_process"


def _is_r(method: Method) -> bool:
    return str(method.file).lower().endswith(".r")


@lru_cache
def _worker(method: Method) -> Worker:
    file, title = str(method.file), f"The method {method.file}"
    if _is_r(method):
        return r_worker(
            [Path(__file__).with_suffix(".R")], ("load_method", [file, method.source]), title, is_heard=True
        )
    return Worker(_PYTHON_PROCESS, (file, method.source), title, is_heard=True)


def _log_frame(data: DifData) -> pd.DataFrame:
    """Built anew from what a real log could hold, so that no true value can get through."""
    people = pd.DataFrame(
        {
            "examinee": data.log.numbered().examinees["examinee"].astype(str),
            "group": group_labels(data.is_focal),
            "focal": data.is_focal,
            "theta_final": data.ability_on_pool_scale,
            "se_final": data.ability.se,
        }
    )
    frame = Log(data.responses, people, data.theta_before).to_frame(data.pool.names)
    return frame.astype({"examinee": str, "group": str, "item": str, "response": int, "theta_before": float})


def _for_r(frame: pd.DataFrame) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, values in frame.items():
        if pd.api.types.is_numeric_dtype(values):
            columns[str(name)] = values.to_numpy(float)
        else:
            codes, labels = pd.factorize(values)
            columns[str(name)] = {"labels": np.asarray(labels, object), "places": codes + 1}
    return columns


def _breach_of_contract(answer: dict[str, list[Any]], item: np.ndarray) -> str:
    if not {"item", "p"} <= set(answer):
        return "the result needs the columns item and p"
    if (item < 0).any():
        return f"the result has items that the pool lacks: {listed(np.array(answer['item'])[item < 0], 5)}"
    if len(set(item)) < len(item):
        return "the result has more than one row for an item"
    p = np.array(answer["p"], float)
    return "the result has a p outside 0 to 1" if ((p < 0) | (p > 1)).any() else ""


def run_own(method: Method, data: DifData) -> Result:
    """Run a user's method. Raises InputError only if its file cannot be loaded."""
    log = _log_frame(data)
    # A pool that `simulate` wrote says which items it biased.
    pool = data.pool.table.drop(columns="biased", errors="ignore").assign(scaling=data.pool.scaling)
    seed = zlib.crc32(data.responses.response) // 2  # from the log alone, and within R's integers
    request = ("run_method", [_for_r(log), _for_r(pool), [seed]]) if _is_r(method) else (log, pool, seed)
    failure = ERROR
    try:
        answer = _worker(method).call(request, data.fitting.fit_timeout)
    except WorkerLostError as error:
        failure, answer = str(error), {"fault": [f"it {error}"]}
    item = locate(answer.get("item", []), data.pool.names)
    fault = answer["fault"][0] or "an error with no message" if "fault" in answer else _breach_of_contract(answer, item)

    estimate, se, p = np.full((3, len(data.pool)), np.nan)
    if not fault:
        for values, name in [(estimate, "estimate"), (se, "se"), (p, "p")]:
            values[item] = answer.get(name, np.nan)
    status = np.where(np.isnan(p), failure if fault else "no result", OK).astype(object)
    status[data.n.sum(axis=1) == 0] = "not administered"
    with np.errstate(all="ignore"):
        statistic = estimate / se
    notes = [f"The method failed: {' '.join(fault.split())[:300]}"] if fault else []
    return Result(status, data.n, estimate, se, statistic, p, notes=notes)
