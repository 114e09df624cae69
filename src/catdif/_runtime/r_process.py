"""The child process that holds R through rpy2.

It is greeted with R files to source and a call that returns any fault. A call is the name of an R
function and its arguments, and its answer is the function's named list of vectors.
"""

from typing import Any

import numpy as np
import rpy2.rinterface as r

from catdif._runtime.worker import serve


def _to_r(value: Any) -> Any:
    if isinstance(value, dict):
        named = r.ListSexpVector([_to_r(entry) for entry in value.values()])
        named.do_slot_assign("names", r.StrSexpVector(list(value)))
        return named
    values = np.asarray(value).ravel()
    if values.dtype.kind in "OU":
        return r.StrSexpVector(values.tolist())
    # All numbers cross as doubles: rpy2 turns some integer types into strings.
    return r.FloatSexpVector.from_memoryview(memoryview(np.array(values, float)))


def _answer(call: tuple[str, list[Any]]) -> dict[str, list[Any]]:
    function, arguments = call
    result = r.globalenv[function](*map(_to_r, arguments))
    return {name: list(values) for name, values in zip(result.names, result, strict=True)}


def _load(greeting: tuple[list[str], tuple[str, list[Any]]]) -> str:
    files, check = greeting
    r.initr()
    for file in files:
        r.baseenv["source"](file)
    return _answer(check)["fault"][0]


if __name__ == "__main__":
    serve(_load, _answer)
