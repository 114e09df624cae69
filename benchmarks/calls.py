"""Calls within one process: simulation and `mml` on other shapes of test, every method, and `catdif.screen`."""

import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from inputs import SIZES, USUAL, random_pool, simulated
from timing import Timing, call

import catdif
from catdif.dif.data import DifData
from catdif.dif.registry import METHODS, PURIFIED_METHODS, method_named


def _timed(what: str, size: str, function: Callable[[], object]) -> Timing:
    """Memory is what one more call allocates, beyond its input."""
    seconds = call(function)
    tracemalloc.start()
    function()
    megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return Timing(what, size, seconds, megabytes)


def _afresh(method: str, data: DifData) -> None:
    method_named(method).run(replace(data))


def shapes(folder: Path) -> Iterator[Timing]:
    overlapping = {"blueprint": {f"tag{k}": {"yes": [0.2, 0.4]} for k in range(20)}}
    cases = {
        "the paper's rules": ({"copies": 4}, None),
        "20 overlapping constraints": (overlapping, random_pool(800, tags=20)),
        "60-item tests": ({"length": 60}, random_pool(1500)),
        "80% five-category items": ({}, random_pool(800, polytomous=0.8)),
        "8,000-item pool": ({}, random_pool(8000)),
        "MEPV, 360 items, SE .3": (
            {"selection": "mepv", "estimator": "eap", "stop_se": 0.3, "length": 360, "nodes": 33, "max_exposure": 1},
            random_pool(360),
        ),
    }
    for name, (changes, pool) in cases.items():
        settings = {"max_exposure": 0.2, "dif_share": 0.2} | changes
        yield _timed(f"simulation: {name}", "5,000", partial(simulated, settings, pool))
        yield _timed(f"mml: {name}", "5,000", partial(_afresh, "mml", simulated(settings, pool)))


def methods(folder: Path) -> Iterator[Timing]:
    for n in SIZES:
        data, size = simulated(USUAL | {"examinees": n}), f"{n:,} × 25"
        for name in [*METHODS, *PURIFIED_METHODS]:
            yield _timed(name, size, partial(_afresh, name, data))
        log = data.log.numbered().to_frame(data.pool.names)
        yield _timed("catdif.screen", size, partial(catdif.screen, log, data.pool.table, focal="F"))
