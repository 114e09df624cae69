"""The child process that holds a user's Python method."""

import random
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from catdif._runtime.worker import serve

_METHOD = ModuleType("own_method")


def _fault(error: BaseException) -> str:
    """The error in a line, with its place in the user's file."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == _METHOD.__file__]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")


def _load(greeting: tuple[str, str]) -> str:
    _METHOD.__file__, source = greeting
    sys.modules[_METHOD.__name__] = _METHOD
    sys.path.append(str(Path(_METHOD.__file__).parent))
    try:
        exec(compile(source, _METHOD.__file__, "exec"), vars(_METHOD))
    except (Exception, SystemExit) as error:
        return _fault(error)
    return "" if callable(getattr(_METHOD, "test", None)) else "it defines no function test(log, pool)."


def _answer(request: tuple[pd.DataFrame, pd.DataFrame, int]) -> dict[str, list[Any]]:
    log, pool, seed = request
    random.seed(seed)
    np.random.seed(seed)
    try:
        table = pd.DataFrame(_METHOD.test(log, pool))
        table = table.reset_index() if "item" not in table and "item" in table.index.names else table
        numbers = {name: table[name].astype(float).tolist() for name in ("p", "estimate", "se") if name in table}
        return numbers | ({"item": list(map(str, table["item"]))} if "item" in table else {})
    except (Exception, SystemExit) as error:
        return {"fault": [_fault(error)]}


if __name__ == "__main__":
    serve(_load, _answer)
