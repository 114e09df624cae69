"""What can be set about screening."""

from dataclasses import dataclass

from catdif.dif.registry import method_named
from catdif.errors import InputError

DEFAULT_METHOD = "mml"
CHOICES = {"calibrate": ("rasch", "2pl"), "estimator": ("mle", "eap"), "engine": ("native", "lme4")}


@dataclass(frozen=True)
class ScreeningSettings:
    focal: tuple[str, ...] = ()
    reference: str | None = None
    more_methods: tuple[str, ...] = ()
    anchors: tuple[str, ...] = ()
    calibrate: str = "2pl"
    estimator: str = "mle"
    engine: str = "native"
    alpha: float = 0.05
    min_effect: float | None = None  # for the default method

    def __post_init__(self) -> None:
        for method in self.methods:
            method_named(method)
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} must be {' or '.join(allowed)}, not {getattr(self, name)!r}.")
        if not (0 < self.alpha < 1 and self.threshold(DEFAULT_METHOD) >= 0):
            raise InputError("alpha must be between 0 and 1, and min_effect at least 0.")

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys([DEFAULT_METHOD, *(name.lower() for name in self.more_methods)]))

    def threshold(self, method: str) -> float:
        if method == DEFAULT_METHOD and self.min_effect is not None:
            return self.min_effect
        return method_named(method).threshold
