"""What to ask of a cluster: about twice the memory and three times the time that were measured, and more on a retry."""

import math

from catdif.dif.method import Method
from catdif.settings.declaring import Values

_START_MB, _START_SECONDS = 800, 240  # Python, R, and compiling on a node that has no cache yet
_USUAL_RESPONSES = 125_000
# CPU seconds for one log of the usual size.
_SECONDS = {"simulate": 0.1, "clean": 0.02, "summarize": 0.01, "method": 0.2, "purified": 3.0, "own": 10.0}
_PURIFICATION_ROUNDS = 10


def _size(settings: Values) -> float:
    return max(settings["examinees"] * settings["length"] / _USUAL_RESPONSES, 1.0)


def method_seconds(method: Method, engine: str) -> float:
    """For one log of the usual size. For a user's method it is a guess, which each retry raises."""
    if engine == "lme4" and method.uses_engine:
        return method.seconds_in_r * (_PURIFICATION_ROUNDS if method.is_purified else 1)
    return _SECONDS["own" if method.file else "purified" if method.is_purified else "method"]


def minutes(stage: str, settings: Values, replications: int, attempt: int, methods: list[Method], engine: str) -> int:
    """The time to ask for a stage's job of `replications` logs, on its `attempt` counted from 1."""
    each = sum(method_seconds(method, engine) for method in methods) if stage == "fit" else _SECONDS[stage]
    if stage == "simulate" and settings["selection"] == "mepv":
        each *= 50
    return math.ceil(attempt * (_START_SECONDS + 3 * each * _size(settings) * replications) / 60)


def megabytes(stage: str, settings: Values, replications: int, attempt: int, methods: list[Method], engine: str) -> int:
    """Simulating and cleaning hold one replication at a time; fitting and summarizing hold the results of all."""
    held = {"fit": 0.4 * len(methods), "summarize": 0.4 * len(methods) + settings["examinees"] / 5000}.get(stage, 0)
    return math.ceil(attempt * (_START_MB + 500 * (engine == "lme4") + 40 * _size(settings) + held * replications))
