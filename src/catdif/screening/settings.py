"""What can be set about screening."""

from dataclasses import dataclass
from functools import cached_property

from catdif.calibration.settings import MODEL_PAIRS
from catdif.cat.settings import ESTIMATOR
from catdif.dif.method import Method
from catdif.dif.registry import METHODS, methods_named
from catdif.dif.settings import METHOD_NAMES
from catdif.settings.declaring import Needs, Settings, Values, setting
from catdif.settings.kinds import NAMES, RATE, Choice, Number, Several, Text

MAIN_METHOD = METHODS["mml"]  # it always runs, and the report leads with it
FILES = ("items.csv", "items.xlsx", "report.html")
DRIFT_FILES = ("items.csv", "report.html")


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

    focal: tuple[str, ...] = setting(
        (), Several(Text(), commas_separate=False), "The focal group, or several. With `reference` alone, all others."
    )
    reference: str | None = setting(None, Text(), "The reference group. Needed with more than two groups.")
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
