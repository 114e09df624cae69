"""The two papers' parts of a study's config."""

from dataclasses import dataclass
from typing import Any

from catdif.io.settings import ResponseFormat
from catdif.montecarlo.config import Study
from catdif.montecarlo.keys import CONDITION_DEFAULTS
from catdif.posthoc.settings import PosthocSettings
from catdif.settings.declaring import Settings, declared_by, setting, settled
from catdif.settings.kinds import File, Text

_EXAMPLES_TEST = {"length": 25, "max_exposure": 0.33, "estimator": "mle"}
_EXAMPLES_POOL = ("pool", "scaling", "encoding", "item_model", "pool_columns", "pool_attributes", "blueprint")


@dataclass(frozen=True)
class ExampleItems(Settings):
    """Which items the numeric example shows."""

    model_item: str | None = setting(None, Text(), "The item of Tables 1 and 2. By default it is chosen by rule.")
    curve_item: str | None = setting(None, Text(), "The item of Figures 2 and 5. By default it is chosen by rule.")


@dataclass(frozen=True)
class Exam(Settings):
    """The second paper's data."""

    responses: Any = setting(
        None, File(), "A real exam, with `focal`. By default, generated stand-in data, whose `ability_mean` is 0.93."
    )


SECTIONS = {
    "example": ExampleItems.declared(),
    "posthoc": declared_by(Exam, PosthocSettings, ResponseFormat, without=["seed"]),
}


def example_settings(study: Study) -> dict[str, Any]:
    """The first paper's section 4, on the study's pool without copies."""
    first = next(iter(study.conditions.values()))
    return CONDITION_DEFAULTS | {name: first[name] for name in _EXAMPLES_POOL} | _EXAMPLES_TEST


def posthoc_settings(study: Study) -> dict[str, Any]:
    """The settings under `posthoc`. With no responses, those that are not given are the stand-in's."""
    from catdif.papers import exam_standin  # here, so that checking a config needs no numerical library

    given = study.config.get("posthoc", {})
    if given.get("responses") is None:
        given = {"focal": exam_standin.FOCAL, "ability_mean": exam_standin.MEAN_ABILITY} | given
    return settled(given, SECTIONS["posthoc"], pool=None) | {"seed": study.config["seed"]}
