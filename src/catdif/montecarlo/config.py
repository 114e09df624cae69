"""A study's config, checked and expanded into named conditions and batches of replications."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from catdif._runtime.sources import digest
from catdif.dif.registry import methods_named
from catdif.errors import InputError
from catdif.montecarlo.keys import CONDITION, CONDITION_DEFAULTS, STUDY
from catdif.settings.declaring import Declared, Values, convert_each, defaults_of, idle_settings, unknown_key
from catdif.settings.kinds import UnfitError

MAX_CONDITIONS, MAX_BATCHES = 5000, 50_000  # beyond these, Snakemake takes many minutes just to plan the jobs
_FEWEST_EXAMINEES = 10  # for correlations and two groups
# In a condition's name, in this order. Other settings follow under their own names.
_SHORT_NAMES = {
    "estimator": "",
    "length": "length",
    "max_exposure": "exposure",
    "dif_parameter": "dif-",
    "dif_share": "share",
}

Design = dict[str, list[Any]]  # factors with their levels


@dataclass(frozen=True)
class Study:
    """A checked config."""

    config: dict[str, Any]  # with defaults filled in
    source: str  # the config's file
    factors: list[str]
    conditions: dict[str, Values]  # each one's every setting, by name

    @property
    def name(self) -> str:
        return self.config["name"]

    @property
    def batches(self) -> list[str]:
        """Such as "1-100". They count from 1, so more replications leave the full batches as they are."""
        total, size = self.config["replications"], self.config["replications_per_job"]
        return [f"{first}-{min(first + size - 1, total)}" for first in range(1, total + 1, size)]


def _level_name(setting: str, level: Any) -> str:
    prefix = _SHORT_NAMES.get(setting, setting.replace("_", "-") + ("" if isinstance(level, int | float) else "-"))
    if isinstance(level, dict):
        text = digest(level)[:6]
    elif isinstance(level, list | tuple):
        text = "-".join(map(str, level))
    elif setting in ("pool", "responses", "groups") and level:
        text = Path(level).stem
    else:
        text = f"{level:.12g}" if isinstance(level, float) else str(level).lower()
    return prefix + re.sub(r"[^A-Za-z0-9.-]+", "-", text)


def condition_name(levels: Values) -> str:
    """Such as mle_length25_exposure0.2, from a level of each factor."""
    order = dict.fromkeys([*_SHORT_NAMES, *CONDITION])
    return "_".join(_level_name(name, levels[name]) for name in order if name in levels) or "default"


def _section(given: Any, declared: Declared, place: str, faults: dict[str, str]) -> dict[str, Any]:
    """The converted keys of a part of the config. Those that do not fit go to `faults`, by their place."""
    if not isinstance(given, Mapping):
        faults[place] = "must hold keys and their values, or be {}."
        return {}
    values, unfit = convert_each(given, declared)
    faults.update({f"{place}.{name}": fault for name, fault in unfit.items()})
    return values


def _design(given: Any, place: str, faults: dict[str, str]) -> Design:
    if not isinstance(given, Mapping):
        faults[place] = "must hold settings, each with a list of levels."
        return {}
    design: Design = {}
    for name, levels in given.items():
        if name not in CONDITION:
            faults[f"{place}.{name}"] = unknown_key(name, CONDITION)
        elif not isinstance(levels, list) or not levels:
            faults[f"{place}.{name}"] = f"{levels!r} is not a list of levels."
        else:
            design[name] = []
            for index, level in enumerate(levels):
                try:
                    design[name].append(CONDITION[name].convert(level))
                except UnfitError as error:
                    faults[f"{place}.{name}[{index}]"] = str(error)
            if len(set(map(digest, design[name]))) < len(design[name]):
                faults[f"{place}.{name}"] = "has a level twice."
    return design


def _designs(factors: Any, faults: dict[str, str]) -> list[Design]:
    if isinstance(factors, list) and factors:
        return [_design(design, f"factors[{index}]", faults) for index, design in enumerate(factors)]
    return [_design(factors, "factors", faults)]


def _conditions(config: Values, designs: list[Design], has_length: bool) -> dict[str, Values]:
    conditions: dict[str, Values] = {}
    seen = set()
    for design in designs:
        for values in itertools.product(*design.values()):
            levels = dict(zip(design, values, strict=True))
            name, settings = condition_name(levels), {key: config[key] for key in CONDITION} | levels
            if settings["stop_se"] and not has_length and "length" not in levels:
                raise InputError("stop_se needs length, the most items that a test may have.")
            if settings["responses"] and settings["focal"] is None:
                raise InputError("responses needs focal, the label of the focal group.")
            if settings["examinees"] < _FEWEST_EXAMINEES:
                raise InputError(f"a study needs at least {_FEWEST_EXAMINEES} examinees.")
            if conditions.get(name, settings) != settings:
                raise InputError(f"two different conditions would both be called {name}. Rename a file.")
            if (key := digest(settings)) not in seen:  # designs may overlap
                seen.add(key)
                conditions[name] = settings
    return conditions


def _faults_of_size(config: Values, designs: list[Design]) -> Iterator[str]:
    n_conditions = sum(math.prod(map(len, design.values())) for design in designs)
    n_batches = n_conditions * math.ceil(config["replications"] / config["replications_per_job"])
    if n_conditions > MAX_CONDITIONS:
        yield f"the factors make {n_conditions:,} conditions, over the limit of {MAX_CONDITIONS:,}."
    elif n_batches > MAX_BATCHES:
        yield f"the study has {n_batches:,} batches, over the limit of {MAX_BATCHES:,}. Raise replications_per_job."
    if not config["methods"]:
        yield "methods: must name at least one method."


def expand(given: Values, source: str, sections: Mapping[str, Declared] | None = None) -> Study:
    """Check a config from the file `source`, and cross its factors.

    `sections` are further keys that each hold settings of their own. Raises one InputError with
    every value that does not fit.
    """
    sections = sections or {}
    flat = {"name": re.sub(r"[^A-Za-z0-9_.-]+", "-", Path(source).stem)}
    flat |= {key: value for key, value in given.items() if key not in ("factors", *sections)}
    values, faults = convert_each(flat, {**STUDY, **CONDITION})
    for key in faults.keys() - {*STUDY, *CONDITION}:
        faults[key] = unknown_key(key, [*STUDY, *CONDITION, "factors", *sections])
    designs = _designs(given.get("factors", {}), faults)
    for key in sections.keys() & given.keys():
        values[key] = _section(given[key], sections[key], key, faults)
    if faults:
        raise InputError("\n".join(f"{source}, {place}: {fault}" for place, fault in faults.items()))

    config = defaults_of(STUDY) | CONDITION_DEFAULTS | values
    try:
        for fault in _faults_of_size(config, designs):
            raise InputError(fault)
        methods_named(config["methods"])
        conditions = _conditions(config, designs, has_length="length" in given)
        for fault in idle_settings(list(conditions.values()), CONDITION):
            raise InputError(fault)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    factors = list(dict.fromkeys(name for design in reversed(designs) for name in design))
    return Study(config, source, factors, conditions)
