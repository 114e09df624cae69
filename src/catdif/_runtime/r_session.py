"""Finds R, and starts a process that holds it."""

import importlib.util
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from catdif._runtime.worker import Worker
from catdif.errors import InputError

HOW_TO_GET_R = (
    "The lme4 engine needs R, its package lme4, and rpy2. In a clone of catdif, ./run provides all three. "
    "Otherwise install R (https://www.r-project.org), run install.packages('lme4') in it, and pip install rpy2. "
    "The native engine (the target `fast`) needs no R."
)
_PROCESS = "catdif._runtime.r_process"


def _rscript() -> str | None:
    """R's own command, if R and rpy2 are both installed."""
    home = os.environ.get("R_HOME")
    found = shutil.which("Rscript", path=str(Path(home) / "bin") if home else None)
    return found if importlib.util.find_spec("rpy2") else None


@cache
def lme4_is_available() -> bool:
    """Whether R, its package lme4 and rpy2 are installed."""
    rscript, has_lme4 = _rscript(), "quit(status = system.file(package = 'lme4') == '')"
    if rscript is None:
        return False
    return subprocess.run([rscript, "--default-packages=base", "-e", has_lme4], capture_output=True).returncode == 0


def r_worker(files: list[Path], check: tuple[str, list[Any]], title: str, is_heard: bool = False) -> Worker:
    """A worker that sources `files` and then makes the call `check`, which returns list(fault = "") if all is well."""
    if _rscript() is None:
        raise InputError(f"{title} needs R (https://www.r-project.org) and the Python package rpy2.")
    return Worker(_PROCESS, ([str(file) for file in files], check), title, is_heard)
