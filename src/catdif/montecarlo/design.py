"""A study's config, expanded into named conditions and batches of replications."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from catdif.dif.registry import PAPERS_METHODS, method_named
from catdif.dif.settings import Fitting
from catdif.errors import InputError
from catdif.montecarlo.config import SETTING_DEFAULTS, validate
from catdif.montecarlo.settings import Settings, digest

_STUDY_DEFAULTS: dict[str, Any] = {
    "seed": 1,
    "replications": 100,
    "replications_per_job": 100,
    "factors": [{}],
    "methods": list(PAPERS_METHODS),
    "alpha": 0.05,
    "purification_alpha": Fitting.purification_alpha,
    "fit_timeout": Fitting.fit_timeout,
    "min_usable_share": 0.9,
    "audit_items": 20,
    "figure_style": {},
}
# In a condition's name, in this order. Other settings follow under their own names.
_SHORT_NAMES = {
    "estimator": "",
    "length": "length",
    "max_exposure": "exposure",
    "dif_parameter": "dif-",
    "dif_share": "share",
}


@dataclass(frozen=True)
class Study:
    config: dict[str, Any]  # with defaults filled in
    source: str
    factors: list[str]
    conditions: dict[str, Settings]  # each one's every setting, by name

    @property
    def name(self) -> str:
        return self.config["name"]

    @property
    def batches(self) -> list[str]:
        """Such as "1-100". They count from 1, so more replications leave the full batches as they are."""
        total, size = self.config["replications"], self.config["replications_per_job"]
        return [f"{first}-{min(first + size - 1, total)}" for first in range(1, total + 1, size)]


def _typed(name: str, value: Any, defaults: Mapping[str, Any]) -> Any:
    """1 and 1.0 are one level, with one name and one seed."""
    kind = float if name == "stop_se" else type(defaults.get(name))
    return kind(value) if kind in (int, float) and isinstance(value, int | float) else value


def _level_name(setting: str, level: Any) -> str:
    prefix = _SHORT_NAMES.get(setting, setting.replace("_", "-") + ("" if isinstance(level, int | float) else "-"))
    if isinstance(level, dict):
        text = digest(level)[:6]
    elif isinstance(level, list):
        text = "-".join(map(str, level))
    elif setting in ("pool", "responses"):
        text = Path(level).stem
    else:
        text = f"{level:.12g}" if isinstance(level, float) else str(level).lower()
    return prefix + re.sub(r"[^A-Za-z0-9.-]+", "-", text)


def condition_name(levels: Settings) -> str:
    order = dict.fromkeys([*_SHORT_NAMES, *SETTING_DEFAULTS])
    return "_".join(_level_name(name, levels[name]) for name in order if name in levels) or "default"


def expand(given: Mapping[str, Any], source: str) -> Study:
    """Validate a config from the file `source` and cross its factors."""
    given = {"name": re.sub(r"[^A-Za-z0-9_.-]+", "-", Path(source).stem), **given}
    validate(given, source)
    defaults = _STUDY_DEFAULTS | SETTING_DEFAULTS
    config = defaults | {name: _typed(name, value, defaults) for name, value in given.items()}
    try:
        for method in [*config["methods"], config.get("posthoc", {}).get("method", "mml")]:
            method_named(method)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None

    designs = config["factors"] if isinstance(config["factors"], list) else [config["factors"]]
    conditions: dict[str, Settings] = {}
    for design in designs:
        for values in itertools.product(*design.values()):
            levels = {name: _typed(name, value, defaults) for name, value in zip(design, values, strict=True)}
            name, settings = condition_name(levels), {key: config[key] for key in SETTING_DEFAULTS} | levels
            if settings["stop_se"] and "length" not in given | levels:
                raise InputError(f"{source}: stop_se needs length, the most items that a test may have.")
            if settings["responses"] and settings["focal"] is None:
                raise InputError(f"{source}: responses needs focal, the label of the focal group.")
            if conditions.get(name, settings) != settings:
                raise InputError(f"{source}: two different conditions would both be called {name}. Rename a file.")
            if settings not in conditions.values():  # designs may overlap
                conditions[name] = settings
    factors = list(dict.fromkeys(name for design in reversed(designs) for name in design))
    return Study(config, source, factors, conditions)
