"""Differential item functioning in computerized adaptive tests. docs/python.md is the guide to these names."""

import importlib
from typing import TYPE_CHECKING, Any

from catdif.errors import InputError

if TYPE_CHECKING:
    from catdif.api.administration import Administration, replay, simulate
    from catdif.api.calibration import Calibration, calibrate
    from catdif.api.drift import Drift, drift
    from catdif.api.posthoc import PosthocAnalysis, posthoc_analysis
    from catdif.api.power import Power, power
    from catdif.api.review import Review, review, screen
    from catdif.api.scores import Scores, score
    from catdif.api.study import StudyResults, load_study

__all__ = [
    "Administration",
    "Calibration",
    "Drift",
    "InputError",
    "PosthocAnalysis",
    "Power",
    "Review",
    "Scores",
    "StudyResults",
    "calibrate",
    "drift",
    "load_study",
    "posthoc_analysis",
    "power",
    "replay",
    "review",
    "score",
    "screen",
    "simulate",
]
_MODULES = {
    "administration": ("simulate", "replay", "Administration"),
    "scores": ("score", "Scores"),
    "calibration": ("calibrate", "Calibration"),
    "review": ("screen", "review", "Review"),
    "drift": ("drift", "Drift"),
    "power": ("power", "Power"),
    "posthoc": ("posthoc_analysis", "PosthocAnalysis"),
    "study": ("load_study", "StudyResults"),
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts quickly.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"catdif.api.{module}"), name)
    raise AttributeError(f"module 'catdif' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
