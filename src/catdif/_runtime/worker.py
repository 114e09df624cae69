"""A child process that answers calls, and that can be killed when one hangs.

Calls and answers are pickled over the child's standard input and output.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from catdif.errors import InputError

TIMED_OUT, CRASHED = "timed out", "crashed"
_STARTUP_SECONDS = 300  # R and its packages can take minutes to load from a cluster's shared disk
_SECONDS_TO_END = 1  # for a child to tidy up after itself


class WorkerLostError(Exception):
    """The child hung or died in a call. The message is TIMED_OUT or CRASHED."""


class Worker:
    """Runs `python -m module`, which calls `serve`. It starts at the first call, and again after a lost one.

    `greeting` is sent first each time that it starts. `title` names it in errors. What the child prints
    is shown if `is_heard`.
    """

    def __init__(self, module: str, greeting: Any, title: str, is_heard: bool = False) -> None:
        self._module, self._greeting, self._title, self._is_heard = module, greeting, title, is_heard
        self.process: subprocess.Popen | None = None
        atexit.register(self.stop)

    def start(self) -> None:
        """Raises InputError if the child does not come up, or answers the greeting with a fault."""
        if self.process is not None:
            return
        threads = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}  # a job has one core
        with tempfile.TemporaryFile("w+", errors="replace") as said:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", self._module],
                env={**os.environ, **threads, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if self._is_heard else said,
            )
            try:
                fault = self.call(self._greeting, _STARTUP_SECONDS)
            except WorkerLostError as error:
                said.seek(0)
                fault = f"it {error}. {said.read()[-2000:]}"
        if fault:
            self.stop()
            raise InputError(f"{self._title} could not be loaded: {fault}")

    def call(self, request: Any, timeout: float) -> Any:
        """The child's answer. Raises WorkerLostError if none comes within `timeout` seconds."""
        self.start()
        process, answers = self.process, []

        def exchange() -> None:
            assert process and process.stdin and process.stdout
            with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
                pickle.dump(request, process.stdin)
                process.stdin.flush()
                answers.append(pickle.load(process.stdout))

        thread = threading.Thread(target=exchange, daemon=True)  # a pipe cannot be read with a time limit
        thread.start()
        try:
            thread.join(min(timeout, threading.TIMEOUT_MAX))
        finally:
            is_hung = thread.is_alive()
            if is_hung or not answers:
                self.stop(patience=0)
        if self.process is None:
            raise WorkerLostError(TIMED_OUT if is_hung else CRASHED)
        return answers[0]

    def stop(self, patience: float = _SECONDS_TO_END) -> None:
        """End the child, by force after `patience` seconds."""
        process, self.process = self.process, None
        if process is None or process.stdin is None:
            return
        if patience:
            with suppress(OSError, subprocess.TimeoutExpired):
                process.stdin.close()
                process.wait(patience)
        process.kill()
        process.wait()
        with suppress(OSError):
            process.stdin.close()


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def serve(load: Callable[[Any], str], answer: Callable[[Any], Any]) -> None:
    """In the child: give the greeting to `load`, which returns any fault, and then each request to `answer`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends the child
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever is printed must not get among the answers
    handle = load
    with suppress(EOFError):
        while True:
            pickle.dump(handle(pickle.load(requests)), answers)
            answers.flush()
            handle = answer
