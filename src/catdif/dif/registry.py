"""The DIF methods by name. A method is a function from `DifData` to `Result`."""

import importlib
from typing import TYPE_CHECKING, NamedTuple

from catdif.errors import InputError, listed

if TYPE_CHECKING:
    from catdif.dif.data import DifData
    from catdif.dif.result import Result

PURIFIED = "-purified"
PAPERS_METHODS = ("m6", "s1", "s2", "s3")  # they need the order of the items, and the audit refits them
ETS_DELTAS = 2.35  # in one unit of log odds
ETS_NEGLIGIBLE = 1 / ETS_DELTAS


class Method(NamedTuple):
    function: str  # module:name
    label: str
    unit: str  # of the effect
    threshold: float  # the smallest effect that matters
    purification: str | None = None  # each round drops the "worst" flagged item, or "all" of them


METHODS = {
    "mml": Method("catdif.dif.marginal.mml:shift", "mml", "logits of difficulty", 0.25),
    "mml-slope": Method("catdif.dif.marginal.mml:slope", "mml-slope", "log ratio of slopes", 0.25),
    "m6": Method("catdif.dif.logistic.wald:m6", "M6", "log odds", ETS_NEGLIGIBLE, "all"),
    "s1": Method("catdif.dif.logistic.wald:s1", "S1", "log odds", ETS_NEGLIGIBLE, "all"),
    "s2": Method("catdif.dif.logistic.wald:s2", "S2", "log odds", ETS_NEGLIGIBLE, "all"),
    "s3": Method("catdif.dif.logistic.wald:s3", "S3", "log odds", ETS_NEGLIGIBLE, "all"),
    "lr": Method("catdif.dif.classical.lr:test", "LR", "log odds", ETS_NEGLIGIBLE, "all"),
    "mh": Method("catdif.dif.classical.mh:test", "MH", "log odds", ETS_NEGLIGIBLE, "all"),
    "rdif-r": Method("catdif.dif.classical.rdif:raw", "RDIF_R", "score points", 0.05, "worst"),
    "rdif-s": Method("catdif.dif.classical.rdif:squared", "RDIF_S", "score points", 0.02, "worst"),
    "rdif-rs": Method("catdif.dif.classical.rdif:joint", "RDIF_RS", "score points", 0.05, "worst"),
    "catsib": Method("catdif.dif.classical.catsib:test", "CATSIB", "score points", 0.05, "worst"),
}


def method_named(name: str) -> Method:
    """A method that matches on a score also goes by its name plus "-purified"."""
    plain = name.removesuffix(PURIFIED)
    if plain not in METHODS:
        raise InputError(f"There is no method '{name}'. The methods are {listed(METHODS, 50)}.")
    if name == plain:
        return METHODS[plain]._replace(purification=None)
    if METHODS[plain].purification is None:
        raise InputError(f"There is no method '{name}': {plain} matches on no score, so it needs no purification.")
    return METHODS[plain]._replace(label=f"{METHODS[plain].label}, purified")


def run_method(name: str, data: "DifData") -> "Result":
    from catdif.dif.purification import purify  # here, so that listing the methods imports no numba

    method = method_named(name)
    module, function = method.function.split(":")
    test = getattr(importlib.import_module(module), function)
    return test(data) if method.purification is None else purify(test, data, method.purification == "worst")
