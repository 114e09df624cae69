"""A config's `factors` and `bundles`: the designs that it crosses.

Each function puts what does not fit into `faults`, by its place in the config.
"""

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from catdif._runtime.sources import digest
from catdif.montecarlo.keys import CONDITION, STUDY
from catdif.settings.declaring import Declared, Values, convert_each, unknown_key
from catdif.settings.kinds import UnfitError

Bundles = dict[
    str, dict[str, Values]
]  # factors of the user's own: by factor and level, the settings that it stands for
Faults = dict[str, str]
# Columns of a study's tables and frames that a bundle's column would be mistaken for.
_COLUMNS = ("condition", "method", "item", "status", "replication", "group", "power", "type1")


class Crossing(NamedTuple):
    """One design."""

    levels: dict[str, list[Any]]  # by factor, which is a setting or a bundle
    replications: int | None  # if not the study's

    @property
    def n_conditions(self) -> int:
        return math.prod(map(len, self.levels.values()))

    def combinations(self) -> Iterator[dict[str, Any]]:
        """A level of each factor, in every way."""
        for values in itertools.product(*self.levels.values()):
            yield dict(zip(self.levels, values, strict=True))


def read_section(given: Any, declared: Declared, place: str, faults: Faults) -> dict[str, Any]:
    """The converted keys of a part of the config."""
    if not isinstance(given, Mapping):
        faults[place] = "must hold keys and their values, or be {}."
        return {}
    values, unfit = convert_each(given, declared)
    faults.update({f"{place}.{name}": fault for name, fault in unfit.items()})
    return values


def read_bundles(given: Any, faults: Faults) -> Bundles:
    """From {factor: {level: {setting: value}}}."""
    if not isinstance(given, Mapping):
        faults["bundles"] = "must hold factors, each with named levels."
        return {}
    bundles: Bundles = {}
    for name, levels in given.items():
        place = f"bundles.{name}"
        if name in (*CONDITION, *STUDY, *_COLUMNS) or not re.fullmatch(r"[A-Za-z]\w*", str(name), re.ASCII):
            faults[place] = "needs a name of letters, digits and _ that no setting or column of the tables has."
        elif not isinstance(levels, Mapping) or not levels:
            faults[place] = "must hold named levels, each with its settings."
        else:
            bundles[name] = {
                str(level): read_section(settings, CONDITION, f"{place}.{level}", faults)
                for level, settings in levels.items()
            }
    return bundles


def settings_of(levels: Values, bundles: Bundles) -> dict[str, Any]:
    """What a level of each factor sets."""
    parts = (bundles[name][level] if name in bundles else {name: level} for name, level in levels.items())
    return {name: value for part in parts for name, value in part.items()}


def _level(factor: str, given: Any, bundles: Bundles) -> Any:
    if factor not in bundles:
        return CONDITION[factor].convert(given)
    if str(given) not in bundles[factor]:
        raise UnfitError(f"{given!r:.80} is not a level of bundles.{factor}, which has {'; '.join(bundles[factor])}.")
    return str(given)


def _levels(factor: str, given: list[Any], bundles: Bundles, place: str, faults: Faults) -> list[Any]:
    levels = []
    for index, level in enumerate(given):
        try:
            levels.append(_level(factor, level, bundles))
        except UnfitError as error:
            faults[f"{place}[{index}]"] = str(error)
    if len(set(map(digest, levels))) < len(levels):
        faults[place] = "has a level twice."
    return levels


def _check_overlap(design: dict[str, list[Any]], bundles: Bundles, place: str, faults: Faults) -> None:
    set_by: dict[str, str] = {}
    for factor, levels in design.items():
        for name in (name for level in levels for name in settings_of({factor: level}, bundles)):
            if set_by.setdefault(name, factor) != factor:
                faults[f"{place}.{factor}"] = f"sets {name}, and so does the factor {set_by[name]}."


def _crossing(given: Any, bundles: Bundles, place: str, faults: Faults) -> Crossing:
    if not isinstance(given, Mapping):
        faults[place] = "must hold settings, each with a list of levels."
        return Crossing({}, None)
    design, replications = {}, None
    for name, levels in given.items():
        if name == "replications":
            replications = read_section({name: levels}, STUDY, place, faults).get(name)
        elif name not in (*CONDITION, *bundles):
            faults[f"{place}.{name}"] = unknown_key(name, [*CONDITION, *bundles, "replications"])
        elif not isinstance(levels, list) or not levels:
            faults[f"{place}.{name}"] = f"{levels!r} is not a list of levels."
        else:
            design[name] = _levels(name, levels, bundles, f"{place}.{name}", faults)
    _check_overlap(design, bundles, place, faults)
    return Crossing(design, replications)


def read_factors(given: Any, bundles: Bundles, faults: Faults) -> list[Crossing]:
    """From one design or a list of them."""
    if isinstance(given, list) and given:
        designs = [_crossing(design, bundles, f"factors[{index}]", faults) for index, design in enumerate(given)]
    else:
        designs = [_crossing(given, bundles, "factors", faults)]
    for name in bundles:
        if not faults and not any(name in design.levels for design in designs):
            faults[f"bundles.{name}"] = "does nothing unless factors lists its levels."
    return designs
