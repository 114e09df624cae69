"""What can be set about a DIF analysis."""

from dataclasses import dataclass
from typing import Any

from catdif.dif.registry import METHODS, OWN_SUFFIXES, PURIFIED, method_named
from catdif.errors import InputError
from catdif.settings.declaring import Settings, setting
from catdif.settings.kinds import POSITIVE, RATE, Choice, Several, Text, UnfitError, Whole

ENGINES = ("native", "lme4")


class MethodName(Text):
    """A built-in method's name, or the path of a user's."""

    words = f"{', '.join(METHODS)}; one that matches on a score, with {PURIFIED}; or a .py or .R file"

    def convert(self, value: Any) -> str:
        name = super().convert(value)
        try:
            method_named(name)
        except InputError as error:
            raise UnfitError(str(error)) from None
        return name if name.lower().endswith(OWN_SUFFIXES) else name.lower()


METHOD_NAMES = Several(MethodName(), f"a list of {MethodName.words}")


@dataclass(frozen=True)
class Cleaning(Settings):
    """How the first paper's models bin responses, and which items they drop."""

    intervals: int = setting(
        81, Whole(2, 801), "Equally spaced points on [-4, 4] that provisional abilities are binned to."
    )
    min_responses: int = setting(20, Whole(5), "Items with fewer responses are not tested.")
    min_intervals: int = setting(2, Whole(2), "Cleaning drops items whose responses lie in fewer intervals.")


@dataclass(frozen=True)
class Fitting(Settings):
    """How methods are fitted."""

    engine: str = setting("native", Choice(*ENGINES), "What fits the logistic models: catdif's own code, or R.")
    fit_timeout: float = setting(
        60.0, POSITIVE, "Seconds that R may spend on one item, or a method of your own on one log."
    )
    purification_alpha: float = setting(0.05, RATE, "The level inside purification. Changing it refits.")
