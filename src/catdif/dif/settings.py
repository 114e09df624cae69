"""What can be set about a DIF analysis."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cleaning:
    intervals: int = 81  # equally spaced points on [-4, 4]
    min_responses: int = 20
    min_intervals: int = 2


@dataclass(frozen=True)
class Fitting:
    engine: str = "native"
    fit_timeout: float = 60.0  # seconds that R may spend on one fit
    purification_alpha: float = 0.05
