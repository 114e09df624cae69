"""What can be set about an adaptive test and the people who take it. The defaults are the first paper's."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Rules:
    """How the test selects, estimates and stops."""

    length: int = 25  # the maximum, when `stop_se` is set
    estimator: str = "mle"
    final_estimator: str | None = None
    selection: str = "weighted-penalty"
    max_exposure: float = 1.0
    randomesque: int | list[int] = 5  # a list gives the size for each of equal bands of [-4, 4]
    blueprint: dict[str, dict[str, Any]] | None = None  # None: TIMSS's, if the pool has its domains
    content_weight: float = 1.0
    information_weight: float = 1.0
    stop_se: float | None = None
    se_kind: str | None = None
    min_length: int = 1
    nodes: int = 81

    @property
    def ends_with_mle(self) -> bool:
        """By default a fixed-length test does, as in the first paper; one that stops on its SE keeps its estimator."""
        return (self.final_estimator or ("mle" if self.stop_se is None else self.estimator)) == "mle"

    @property
    def se_is_posterior(self) -> bool:
        """By default the SE is the estimator's own: the posterior SD for EAP, 1 / √information for MLE."""
        return self.se_kind == "posterior" if self.se_kind else self.estimator == "eap"


@dataclass(frozen=True)
class Population:
    """Who takes the test, and how the items really behave for them."""

    examinees: int = 5000
    focal_share: float = 0.5
    impact: float = 0.0  # how many reference SDs lower the focal mean is
    focal_sd: float = 1.0
    skew: float = 0.0
    dif_parameter: str = "b"
    dif_share: float = 0.0
    dif_size: float = 0.4
    drift: float = 0.0  # SD of the error in the pool's b, common to both groups
