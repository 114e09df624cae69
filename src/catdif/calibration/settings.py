"""What can be set about a calibration."""

from dataclasses import dataclass
from typing import NamedTuple

from catdif.settings.declaring import Settings, setting
from catdif.settings.kinds import Choice


class ModelPair(NamedTuple):
    """The models, as a pool names them, for items scored 0 or 1 and for items with more scores."""

    two_scores: str
    more_scores: str


MODEL_PAIRS = {
    "rasch": ModelPair("Rasch", "PCM"),
    "2pl": ModelPair("2PL", "GPCM"),
    "3pl": ModelPair("3PL", "GPCM"),
    "pcm": ModelPair("Rasch", "PCM"),
    "gpcm": ModelPair("2PL", "GPCM"),
    "grm": ModelPair("2PL", "GRM"),
}


@dataclass(frozen=True)
class CalibrationSettings(Settings):
    """Which model is fitted."""

    model: str | None = setting(
        None,
        Choice(*MODEL_PAIRS),
        "For items whose pool row states none; one with other scores gets the model's counterpart. By default 2PL "
        "or graded as its scores need, or the family of a Rasch or partial credit pool.",
    )
