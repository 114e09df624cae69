"""Decorators for numba code, with a cache that is safe on clusters and read-only installs.

All that catdif uses of numba's private parts is here: the option `_nrt`, a dispatcher's `compile`,
and a tuple type's `instance_class`. pyproject.toml bounds numba's version for their sake.
With NUMBA_DISABLE_JIT=1 every function runs as plain Python, for a debugger.
"""

import getpass
import inspect
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from filelock import FileLock
from numba.extending import overload

from catdif._runtime.sources import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that loops vectorise; NaN and infinity keep their meaning.
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}, "no_cfunc_wrapper": True}


@cache
def _cache_root() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or home) / "catdif" / "numba"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # compute nodes often mount home read-only
        folder = Path(tempfile.gettempdir()) / f"catdif-numba-{getpass.getuser()}"
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.stat().st_uid != os.getuid():  # another user's cache is code we must not run
            folder = Path(tempfile.mkdtemp())
    return folder


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, once for all processes and each version of its source.

    No compiled code allocates: the caller passes working space. That spares all reference counting.
    """
    if numba.config.DISABLE_JIT:
        return function
    folder = _cache_root() / source_digest(Path(inspect.getfile(function)))
    own_setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher = numba.njit(cache=True, _nrt=False, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = own_setting
    compile_or_load = dispatcher.compile

    def one_process_at_a_time(signature: Any) -> Any:
        # numba's cache index is not safe against two writers, and the second need not compile at all.
        with FileLock(folder / f"{function.__name__}.lock"):
            return compile_or_load(signature)

    dispatcher.compile = one_process_at_a_time
    return dispatcher


def inner(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return numba.njit(_nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """As `inner`, for a short function in a hot loop."""
    return numba.njit(_nrt=False, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


def by_rule(name: str) -> Callable[..., Any]:
    """A function of four arguments that calls `name` in the module that defines the first one's named tuple."""

    def call(rule: Any, first: Any, second: Any, third: Any) -> Any:
        return getattr(sys.modules[type(rule).__module__], name)(rule, first, second, third)

    @overload(call, strict=False, jit_options={"_nrt": False, "forceinline": True})
    def compiled_call(rule: Any, first: Any, second: Any, third: Any) -> Any:
        function = getattr(sys.modules[rule.instance_class.__module__], name)
        return lambda rule, first, second, third: function(rule, first, second, third)

    return call


@inlined
def logistic(logit: float) -> float:
    """1 / (1 + exp(-logit)) to 1e-13 within ±36. Unlike the C library's exp, it vectorises."""
    x = min(max(logit, -36.0), 36.0) / -128.0
    power = 1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x * (1 / 362880 + x * (1 / 3628800 + x / 39916800))))
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * power)))))
    for _ in range(7):
        power *= power
    return 1 / (1 + power)


@inlined
def dot(left: np.ndarray, right: np.ndarray) -> float:
    """The dot product of two short vectors. A call into BLAS would cost more than the arithmetic."""
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total
