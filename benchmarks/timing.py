"""Measuring: CPU seconds and peak memory of a process, or CPU seconds of a call after a first one."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts at its parent's, so the parent must be small.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Timing(NamedTuple):
    what: str
    size: str
    seconds: float
    megabytes: float | None = None
    peer: str = ""
    peer_seconds: float | None = None


def process(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """User and system time with all children, and the memory of the largest."""
    done = subprocess.run([sys.executable, "-c", _LAUNCHER, *command], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr[-3000:]}")
    seconds, kilobytes = map(float, done.stdout.split())
    return seconds, kilobytes / 1024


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
