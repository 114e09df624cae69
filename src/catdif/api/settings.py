"""The settings of each public function, and so of the command that wraps it."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from catdif.calibration.settings import CalibrationSettings
from catdif.cat.settings import Rules, Seed
from catdif.dif.settings import Fitting
from catdif.io.settings import Covariates, PoolFormat, ResponseFormat
from catdif.irt.settings import Scoring
from catdif.montecarlo.settings import SIMULATION
from catdif.posthoc.settings import PosthocSettings
from catdif.screening.settings import DriftSettings, ScreeningSettings, uses_engine
from catdif.settings.declaring import Declared, Needs, declared_by

Function = TypeVar("Function", bound=Callable[..., Any])


FILE_FORMATS = declared_by(PoolFormat, ResponseFormat)
_ENGINE = replace(Fitting.declared()["engine"], needs=Needs("unless one of `methods` is a logistic model", uses_engine))
_TIMEOUT = Fitting.declared()["fit_timeout"]
_SCALING = replace(FILE_FORMATS["scaling"], needs=None)  # without a pool, it is that of the pool written

SIMULATE = {**SIMULATION, **Seed.declared()}
REPLAY = {**declared_by(Rules, Seed, selection="mepv", estimator="eap", randomesque=1, nodes=33), **FILE_FORMATS}
SCORE = {**Scoring.declared(), **FILE_FORMATS}
CALIBRATE = {**CalibrationSettings.declared(), **FILE_FORMATS, "scaling": _SCALING}
SCREEN = {**declared_by(ScreeningSettings, Covariates), "engine": _ENGINE, "fit_timeout": _TIMEOUT, **FILE_FORMATS}
DRIFT = {**declared_by(DriftSettings, Covariates), **FILE_FORMATS}
POSTHOC = {**PosthocSettings.declared(), "fit_timeout": _TIMEOUT, **FILE_FORMATS}


def takes(declared: Declared) -> Callable[[Function], Function]:
    """Shows a function's `**settings` one by one, in its signature and its docstring."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
        names = [name for name in declared if name not in signature.parameters]
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=declared[name].default) for name in names
        ]
        lines = [f"    {name}: {declared[name].help} Takes {declared[name].kind.words}." for name in names]
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *keywords])
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Settings:", *lines])
        return function

    return decorate
