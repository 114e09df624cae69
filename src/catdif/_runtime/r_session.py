"""Starts, calls and restarts the process that holds R."""

import atexit
import importlib.util
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from catdif.errors import InputError

HOW_TO_GET_R = (
    "The lme4 engine needs R, its package lme4, and rpy2. In a clone of catdif, ./run provides all three. "
    "Otherwise install R (https://www.r-project.org), run install.packages('lme4') in it, and pip install rpy2. "
    "The native engine (the target `fast`) needs no R."
)
_WORKER = "catdif.dif.logistic.engines.r_worker"
_STARTUP_SECONDS = 300


@cache
def r_is_available() -> bool:
    home = os.environ.get("R_HOME")
    rscript = shutil.which("Rscript", path=str(Path(home) / "bin") if home else None)
    if rscript is None or importlib.util.find_spec("rpy2") is None:
        return False
    has_lme4 = "quit(status = system.file(package = 'lme4') == '')"
    return subprocess.run([rscript, "--default-packages=base", "-e", has_lme4], capture_output=True).returncode == 0


class RSession:
    """R starts at the first call, and again after a call that hung or crashed it."""

    def __init__(self) -> None:
        self.process: subprocess.Popen | None = None
        self.versions: dict[str, str] = {}

    def start(self) -> None:
        if self.process is not None:
            return
        if not r_is_available():
            raise InputError(HOW_TO_GET_R)
        self._connection, theirs = multiprocessing.Pipe()
        with theirs, tempfile.TemporaryFile("w+") as said:
            self.process = subprocess.Popen(
                [sys.executable, "-m", _WORKER, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env={
                    **os.environ,
                    "OPENBLAS_NUM_THREADS": "1",
                    "OMP_NUM_THREADS": "1",
                    "PYTHONPATH": os.pathsep.join(sys.path),
                },
                stdin=subprocess.DEVNULL,
                stdout=said,
                stderr=said,
            )
            theirs.close()
            answer = self.call("versions", [], _STARTUP_SECONDS)
            if "failure" in answer:
                said.seek(0)
                raise InputError(f"R did not start:\n{said.read()[-2000:]}\n{HOW_TO_GET_R}")
        self.versions = {name: values[0] for name, values in answer.items()}

    def call(self, function: str, arguments: list[Any], timeout: float) -> dict[str, list]:
        """The R function's list of results, or {"failure": [why]}."""
        self.start()
        try:
            self._connection.send((function, arguments))
            if self._connection.poll(timeout):
                return self._connection.recv()
            failure = "timed out"
        except (EOFError, OSError):
            failure = "R crashed"
        self.stop(patience=0)
        return {"failure": [failure]}

    def stop(self, patience: float = 5) -> None:
        if self.process is not None:
            self._connection.close()
            try:
                self.process.wait(patience)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.wait()
            self.process = None


@cache
def r_session() -> RSession:
    session = RSession()
    atexit.register(session.stop)
    return session
