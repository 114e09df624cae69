"""The DIF methods by name."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from catdif.dif.method import Method
from catdif.errors import InputError, listed

PURIFIED = "-purified"
OWN_SUFFIXES = (".py", ".r")
ETS_DELTAS = 2.35  # in one unit of log odds
ETS_NEGLIGIBLE = 1 / ETS_DELTAS  # the upper end of ETS's class A

_LOG_ODDS: dict[str, Any] = {"unit": "log odds", "threshold": ETS_NEGLIGIBLE, "purification": "all"}
_PAPERS: dict[str, Any] = _LOG_ODDS | {"needs_order": True, "is_audited": True}
_SCORE_POINTS: dict[str, Any] = {"unit": "score points", "purification": "worst"}
_BUILT_IN = [
    Method("mml", "mml", "marginal.mml:shift", "logits of difficulty", 0.25, estimates_shift=True),
    Method("mml-slope", "mml-slope", "marginal.mml:slope", "log ratio of slopes", 0.25, has_direction=False),
    Method("m6", "M6", "logistic.wald:m6", **_PAPERS, seconds_in_r=6.0, is_two_level=True, needs_equal_groups=True),
    Method("s1", "S1", "logistic.wald:s1", **_PAPERS, seconds_in_r=0.4),
    Method("s2", "S2", "logistic.wald:s2", **_PAPERS, seconds_in_r=0.4),
    Method("s3", "S3", "logistic.wald:s3", **_PAPERS, seconds_in_r=0.4),
    Method("lr", "LR", "classical.lr:test", **_LOG_ODDS, seconds_in_r=2.0, chooses_score=True),
    Method("mh", "MH", "classical.mh:test", **_LOG_ODDS, chooses_score=True),
    Method("rdif-r", "RDIF_R", "classical.rdif:raw", threshold=0.05, **_SCORE_POINTS),
    Method("rdif-s", "RDIF_S", "classical.rdif:squared", threshold=0.02, **_SCORE_POINTS),
    Method("rdif-rs", "RDIF_RS", "classical.rdif:joint", threshold=0.05, **_SCORE_POINTS),
    Method("catsib", "CATSIB", "classical.catsib:test", threshold=0.05, **_SCORE_POINTS, chooses_score=True),
    Method(
        "irt-lr", "IRT-LR", "classical.irt_lr.likelihood_ratio:test", "logits of difficulty", 0.25, estimates_shift=True
    ),
]
METHODS = {method.name: method for method in _BUILT_IN}
PURIFIED_METHODS = {
    method.name + PURIFIED: replace(
        method, name=method.name + PURIFIED, label=f"{method.label}, purified", is_purified=True
    )
    for method in _BUILT_IN
    if method.purification
}
_BY_NAME = METHODS | PURIFIED_METHODS


def method_called(name: str) -> Method:
    """What is known of a method from its name in stored results. A name that is not catdif's is a user's."""
    own = Method(name, name, "own.calling:run_own", "the method's own unit", threshold=0.0)
    return _BY_NAME.get(name, own)


def _own_method(file: str) -> Method:
    path = Path(file).expanduser()
    if path.stem.lower() in _BY_NAME or not re.fullmatch(r"\w[\w. -]*", path.stem):
        raise InputError(f"{file}: a method is named after its file, and '{path.stem}' cannot be one. Rename the file.")
    try:
        source = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{file}: {getattr(error, 'strerror', 'not UTF-8 text')}.") from None
    return replace(method_called(path.stem), file=str(path), source=source)


def method_named(name: str) -> Method:
    """The method that a user names: a built-in one, with or without "-purified", or a .py or .R file."""
    if name.lower().endswith(OWN_SUFFIXES):
        return _own_method(name)
    name = name.lower()
    if name in _BY_NAME:
        return method_called(name)
    if (plain := name.removesuffix(PURIFIED)) in METHODS:
        raise InputError(f"There is no method '{name}': {plain} matches on no score, so it needs no purification.")
    raise InputError(f"There is no method '{name}'. The methods are {listed(METHODS, 50)}, or a .py or .R file.")


def methods_named(names: Iterable[str]) -> list[Method]:
    """The methods in order, each once. Raises InputError if two files would give one name."""
    methods: dict[str, Method] = {}
    for method in map(method_named, names):
        if methods.setdefault(method.name, method) != method:
            raise InputError(f"{methods[method.name].file} and {method.file} would both be called {method.name}.")
    return list(methods.values())
