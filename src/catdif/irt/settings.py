"""What can be set about scoring."""

from dataclasses import dataclass

from catdif.settings.declaring import Settings, setting
from catdif.settings.kinds import Choice


@dataclass(frozen=True)
class Scoring(Settings):
    """How abilities are estimated."""

    estimator: str = setting(
        "mle", Choice("mle", "eap"), "mle: the global maximum on [-4, 4]. eap: under a N(0, 1) prior."
    )
