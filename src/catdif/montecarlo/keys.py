"""The keys of a study's config."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from catdif.cat.settings import Seed
from catdif.dif.settings import METHOD_NAMES, Cleaning, Fitting
from catdif.montecarlo.settings import SIMULATION, Analysis
from catdif.settings.declaring import declared_by, defaults_of, setting
from catdif.settings.kinds import RATE, Kind, Number, Text, Whole

_MOST_REPLICATIONS = 100_000  # a rate of .05 then has an SE below .001 even on one item


class _StudyName(Text):
    words = "a name of letters, digits, _, . and -, other than reference"  # results/reference is the project's

    def convert(self, value: Any) -> str:
        if not re.fullmatch(r"(?!reference$)[A-Za-z0-9][A-Za-z0-9_.-]*", str(value)):
            raise self.unfit(value)
        return str(value)


class _Style(Kind):
    words = "keys and their values"

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "object"}

    def convert(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise self.unfit(value)
        return dict(value)


@dataclass(frozen=True)
class StudySettings(Seed):
    """What holds for a whole study."""

    name: str | None = setting(None, _StudyName(), "Results go to results/NAME/. By default the config file's name.")
    replications: int = setting(
        100, Whole(1, _MOST_REPLICATIONS), "For each condition. A design under `factors` may have its own."
    )
    replications_per_job: int = setting(100, Whole(1), "The batch. It changes no result.")
    methods: tuple[str, ...] = setting(("m6", "s1", "s2", "s3"), METHOD_NAMES, "What is fitted to each log.")
    alpha: float = setting(0.05, RATE, "An item is flagged when its unadjusted p is below this.")
    min_usable_share: float = setting(
        0.9,
        Number(above=0, most=1),
        "An item enters Tables 4 to 6 if all methods are usable in this share of replications.",
    )
    audit_items: int = setting(20, Whole(1), "Items of each condition that the target fast refits in lme4.")
    figure_style: dict[str, Any] = setting({}, _Style(), "Matplotlib rcParams, such as {font.family: serif}.")


STUDY = declared_by(StudySettings, Fitting, without=["engine"])  # the target chooses the engine
CONDITION = {**SIMULATION, **Analysis.declared(), **Cleaning.declared()}  # each may be set once, or be a factor
CONDITION_DEFAULTS = defaults_of(CONDITION)
