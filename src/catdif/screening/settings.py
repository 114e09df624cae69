"""What can be set about screening."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from catdif.calibration.settings import MODEL_PAIRS
from catdif.cat.settings import ESTIMATOR
from catdif.dif.method import Method
from catdif.dif.registry import METHODS, methods_named
from catdif.dif.settings import METHOD_NAMES
from catdif.settings.declaring import Needs, Settings, Values, setting
from catdif.settings.kinds import NAMES, RATE, Choice, File, Kind, Number, Several, Text

MAIN_METHOD = METHODS["mml"]  # it always runs, and the report leads with it
FILES = ("items.csv", "items.xlsx", "report.html")
EXAMINEES_FILE = "examinees.csv"  # only with a cut score
DRIFT_FILES = ("items.csv", "report.html")


@dataclass(frozen=True)
class _ByVariable(Several):
    """Entries of the form COLUMN=TEXT. A mapping of columns to a text, or to a list of texts, stands for them."""

    each: Kind = field(default_factory=Text)
    commas_separate: bool = False

    def convert(self, value: Any) -> tuple[str, ...]:
        if not isinstance(value, Mapping):
            return super().convert(value)
        texts = Several(Text()).convert
        return tuple(f"{column}={text}" for column, entry in value.items() for text in texts(entry))


def uses_engine(values: Values) -> bool:
    """Whether any of the methods asked for fits through an engine."""
    return any(method.uses_engine for method in methods_named(values["methods"]))


def _uses_order(values: Values) -> bool:
    return any(method.needs_order or method.file for method in methods_named(values["methods"]))


def _chooses_score(values: Values) -> bool:
    return any(method.chooses_score for method in methods_named(values["methods"]))


@dataclass(frozen=True)
class ScreeningSettings(Settings):
    """The groups, the methods and the flag rule."""

    settings_file: str | None = setting(
        None,
        File(),
        "A YAML file of any of these settings, and of pool. Those given beside it go first.",
        flags=("--settings",),
    )
    variables: tuple[str, ...] = setting(
        (),
        Several(Text(), commas_separate=False),
        "The columns that hold groups. Repeat it for several demographics. By default the column group.",
        flags=("--group-column",),
    )
    focal: tuple[str, ...] = setting(
        (), _ByVariable(), "The focal groups. With `reference` alone, all others. With several columns, COLUMN=GROUP."
    )
    reference: tuple[str, ...] = setting(
        (),
        _ByVariable(),
        "The reference group, needed with more than two. With several columns, COLUMN=GROUP for each.",
    )
    leave_out: tuple[str, ...] = setting(
        (), _ByVariable(), "Values that are no group, such as Prefer not to say. COLUMN=VALUE is for one column only."
    )
    merge: tuple[str, ...] = setting(
        (), _ByVariable(), "Groups to count as one, as COLUMN=A|B, or with a name as COLUMN=A|B->Other."
    )
    bands: tuple[str, ...] = setting(
        (), _ByVariable(), "Where to cut a number into groups, as age=30,50. Any number in a band then names it."
    )
    methods: tuple[str, ...] = setting((), METHOD_NAMES, f"Methods besides {MAIN_METHOD.name}.")
    anchors: tuple[str, ...] = setting((), NAMES, "Items known to be free of DIF.")
    alpha: float = setting(0.05, RATE, "The level for the adjusted p.")
    min_effect: float | None = setting(
        None,
        Number(least=0),
        f"The least shift that {MAIN_METHOD.name} flags. By default {MAIN_METHOD.threshold} logits.",
    )
    calibrate: str | None = setting(
        None,
        Choice(*MODEL_PAIRS),
        "The model of items that have no parameters. By default 2PL or graded, as their scores need, or the pool's "
        "own family.",
    )
    match_on: str = setting(
        "auto",
        Choice("auto", "theta"),
        "What mh, lr and catsib match on. theta: the final θ as it is, on a complete form too.",
        Needs("unless one of `methods` is mh, lr or catsib", _chooses_score),
    )
    estimator: str = setting(
        "mle",
        ESTIMATOR,
        "For provisional abilities that the log lacks.",
        Needs("unless one of `methods` uses provisional abilities", _uses_order),
    )
    cut: tuple[float, ...] = setting(
        (),
        Several(Number(-50, 50), "a number, or a list of them"),
        "Cut scores on the scale of ability. The review then counts the decisions that the flagged items change.",
    )
    drop: tuple[str, ...] = setting(
        (), NAMES, "Items to drop from scores in place of the flagged ones, or the committee's filled-in worksheet."
    )
    title: str = setting("Review of differential item functioning", Text(), "Of the report.")
    date: str | None = setting(None, Text(), "As the report shows it. By default today.")

    @cached_property
    def all_methods(self) -> list[Method]:
        """The main method, then the others."""
        return methods_named([MAIN_METHOD.name, *self.methods])

    def threshold(self, method: Method) -> float:
        """The least effect that `method` flags."""
        return self.min_effect if method == MAIN_METHOD and self.min_effect is not None else method.threshold


@dataclass(frozen=True)
class DriftSettings(Settings):
    """The flag rule for drift."""

    anchors: tuple[str, ...] = setting((), NAMES, "Items known not to have moved.")
    alpha: float = setting(0.05, RATE, "The level for the adjusted p.")
    min_effect: float = setting(
        MAIN_METHOD.threshold, Number(least=0), "The least displacement that is flagged, in logits."
    )
