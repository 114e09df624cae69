"""Measuring: CPU seconds and peak memory of a process, or CPU seconds of a call after a first one."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Timing(NamedTuple):
    what: str
    size: str
    seconds: float
    megabytes: float | None = None
    peer: str = ""
    peer_seconds: float | None = None


def process(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """User and system time with all children, and the memory of the largest."""
    with tempfile.TemporaryFile("w+") as said:
        child = subprocess.Popen(command, cwd=folder, stdout=said, stderr=said)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            said.seek(0)
            raise RuntimeError(f"{command} failed:\n{said.read()[-3000:]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def call(function: Callable[[], object], repeats: int = 3) -> float:
    """The median of some calls. A slow function is timed once, since start-up is nothing to it."""
    times = []
    for _ in range(repeats + 1):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
        if times[0] > 2:
            return times[0]
    return sorted(times[1:])[repeats // 2]
