"""A study's config, checked and expanded into named conditions and batches of replications."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from catdif._runtime.sources import digest
from catdif.dif.registry import methods_named
from catdif.errors import InputError
from catdif.montecarlo.factors import Bundles, Crossing, read_bundles, read_factors, read_section, settings_of
from catdif.montecarlo.keys import CONDITION, CONDITION_DEFAULTS, STUDY
from catdif.settings.declaring import Declared, Values, convert_each, defaults_of, idle_settings, unknown_key

MAX_CONDITIONS, MAX_BATCHES = 5000, 50_000  # beyond these, Snakemake takes many minutes just to plan the jobs
_FEWEST_EXAMINEES = 10  # for correlations and two groups
_LONGEST_NAME = 240  # file systems take 255 characters, of which a file's ending needs some
# In a condition's name, in this order. Other settings follow under their own names.
_SHORT_NAMES = {
    "estimator": "",
    "length": "length",
    "max_exposure": "exposure",
    "dif_parameter": "dif-",
    "dif_share": "share",
    "pool_known": "pool-known-",
}


class _Condition(NamedTuple):
    settings: Values
    bundled: dict[str, str]
    replications: int


@dataclass(frozen=True)
class Study:
    """A checked config."""

    config: dict[str, Any]  # with defaults filled in
    source: str  # the config's file
    factors: list[str]
    conditions: dict[str, Values]  # each one's every setting, by name
    bundled: dict[str, dict[str, str]]  # each one's level of each bundle; blank if its design lacks the bundle
    replications: dict[str, int]  # each one's

    @property
    def name(self) -> str:
        return self.config["name"]

    def batches(self, condition: str) -> list[str]:
        """Such as "1-100". They count from 1, so more replications leave the full batches as they are."""
        total, size = self.replications[condition], self.config["replications_per_job"]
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
    bundles = sorted(levels.keys() - CONDITION.keys())
    order = dict.fromkeys([*bundles, *_SHORT_NAMES, *CONDITION])
    return "_".join(_level_name(name, levels[name]) for name in order if name in levels) or "default"


def _conditions(config: Values, designs: list[Crossing], bundles: Bundles, has_length: bool) -> dict[str, _Condition]:
    conditions: dict[str, _Condition] = {}
    seen = set()
    for design in designs:
        for levels in design.combinations():
            name, own = condition_name(levels), settings_of(levels, bundles)
            settings = {key: config[key] for key in CONDITION} | own
            if settings["stop_se"] and not has_length and "length" not in own:
                raise InputError("stop_se needs length, the most items that a test may have.")
            if settings["responses"] and settings["focal"] is None:
                raise InputError("responses needs focal, the label of the focal group.")
            if settings["examinees"] < _FEWEST_EXAMINEES:
                raise InputError(f"a study needs at least {_FEWEST_EXAMINEES} examinees.")
            if name in conditions and conditions[name].settings != settings:
                raise InputError(f"two different conditions would both be called {name}. Rename a file or a level.")
            if len(name) > _LONGEST_NAME:
                raise InputError(f"the condition {name} has too long a name for a file. Put some factors in bundles.")
            if (key := digest(settings)) not in seen:  # designs may overlap
                seen.add(key)
                bundled = {factor: levels.get(factor, "") for factor in bundles}
                conditions[name] = _Condition(settings, bundled, design.replications or config["replications"])
    return conditions


def _faults_of_size(config: Values, designs: list[Crossing]) -> Iterator[str]:
    n_conditions = sum(design.n_conditions for design in designs)
    n_batches = sum(
        design.n_conditions
        * math.ceil((design.replications or config["replications"]) / config["replications_per_job"])
        for design in designs
    )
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
    flat |= {key: value for key, value in given.items() if key not in ("factors", "bundles", *sections)}
    values, faults = convert_each(flat, {**STUDY, **CONDITION})
    for key in faults.keys() - {*STUDY, *CONDITION}:
        faults[key] = unknown_key(key, [*STUDY, *CONDITION, "factors", "bundles", *sections])
    bundles = read_bundles(given.get("bundles", {}), faults)
    designs = read_factors(given.get("factors", {}), bundles, faults)
    for key in sections.keys() & given.keys():
        values[key] = read_section(given[key], sections[key], key, faults)
    if faults:
        raise InputError("\n".join(f"{source}, {place}: {fault}" for place, fault in faults.items()))

    config = defaults_of(STUDY) | CONDITION_DEFAULTS | values
    try:
        for fault in _faults_of_size(config, designs):
            raise InputError(fault)
        methods_named(config["methods"])
        found = _conditions(config, designs, bundles, has_length="length" in given)
        conditions = {name: condition.settings for name, condition in found.items()}
        for fault in idle_settings(list(conditions.values()), CONDITION):
            raise InputError(fault)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    factors = list(dict.fromkeys([*bundles, *(name for design in reversed(designs) for name in design.levels)]))
    bundled = {name: condition.bundled for name, condition in found.items()}
    replications = {name: condition.replications for name, condition in found.items()}
    return Study(config, source, factors, conditions, bundled, replications)
