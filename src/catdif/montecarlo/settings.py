"""The settings that decide a simulated log, and the random stream that follows from them."""

import re
from dataclasses import dataclass, replace
from typing import Any

from catdif._runtime.sources import digest
from catdif.cat.settings import Misfit, Population, Rules, Seeding
from catdif.io.settings import STAND_IN, PoolFormat, ResponseFormat
from catdif.settings.declaring import Needs, Settings, Values, declared_by, defaults_of, needs_given, setting
from catdif.settings.kinds import File, Switch, Text, Whole


@dataclass(frozen=True)
class PoolChoice(Settings):
    """Which items a simulated test draws on."""

    pool: Any = setting(
        STAND_IN,
        File(),
        "The generated stand-in, a pool file, or a folder with the two TIMSS workbooks. Or a generated pool of "
        "rasch, 2pl, 3pl, grm or gpcm items, such as generated-2pl-40.",
    )
    copies: int = setting(1, Whole(1, 100), "How often the pool is repeated. The first paper has 4.")


@dataclass(frozen=True)
class Recorded(Settings):
    """Real examinees, in place of generated ones."""

    responses: Any = setting(
        None,
        File(),
        "Replay a sample of these recorded examinees. Their MLE from all their responses stands for the truth, and "
        "every item counts as clean.",
    )
    focal: str | None = setting(None, Text(), "The focal group of the recorded examinees.", needs_given("responses"))


@dataclass(frozen=True)
class Analysis(Settings):
    """What a study's methods are told. It changes no log."""

    pool_known: bool = setting(
        True, Switch(), "If false, the methods get no parameters, and each log is calibrated as catdif screen would."
    )


def _may_have_pretest(values: Values) -> bool:
    is_built_in = isinstance(values["pool"], str) and re.fullmatch(rf"{STAND_IN}|generated-\w+-\d+", values["pool"])
    return values["responses"] is None and (values["pretest_share"] > 0 or not is_built_in)


SIMULATION = dict(declared_by(PoolChoice, PoolFormat, Recorded, ResponseFormat, Rules, Population, Misfit, Seeding))
SIMULATION["pretest_length"] = replace(
    SIMULATION["pretest_length"], needs=Needs("without pretest items and generated examinees", _may_have_pretest)
)
SIMULATION_DEFAULTS = defaults_of(SIMULATION)
# The others say where the pool and responses are and how to read them, which a rename must not turn into other logs.
_OF_THE_STREAM = ("copies", "scaling", *declared_by(Rules, Population, Misfit, Seeding))


def stream_settings(settings: Values) -> dict[str, Any]:
    """What is simulated, as far as it differs from the defaults. A new setting thus leaves older logs as they are."""
    return {name: settings[name] for name in _OF_THE_STREAM if settings[name] != SIMULATION_DEFAULTS[name]}


def stream_key(settings: Values) -> int:
    """A condition's part of its seeds. It follows from what is simulated, not from names, paths or order."""
    return int(digest(stream_settings(settings)), 16)
