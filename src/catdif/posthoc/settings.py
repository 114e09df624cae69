"""What can be set about the post-hoc study. The defaults are the second paper's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PosthocSettings:
    method: str = "rdif-r"
    alpha: float = 0.05
    stop_se: float = 0.3
    se_kind: str = "posterior"
    nodes: int = 33
    source: str = "replay"  # or "generate": responses drawn from the reference abilities
    ability_mean: float = 0.0  # the origin of a calibrated scale, which decides where the CAT's prior stands
    resamples: int = 1000
    seed: int = 1
