"""The ability estimators, and what can be set about scoring."""

from dataclasses import dataclass
from typing import NamedTuple

from catdif.errors import InputError, option
from catdif.irt.ability_scale import BOUND, AbilityScale
from catdif.settings.declaring import Needs, Settings, setting
from catdif.settings.kinds import Choice, Number


class Estimator(NamedTuple):
    """What an ability estimator is: the mean or the mode of the likelihood, times a prior or Warm's weight."""

    label: str
    is_mean: bool = False
    uses_prior: bool = False
    is_weighted: bool = False


ESTIMATORS = {
    "mle": Estimator("maximum likelihood"),
    "eap": Estimator("posterior mean", is_mean=True, uses_prior=True),
    "wle": Estimator("Warm's weighted likelihood", is_weighted=True),
    "map": Estimator("posterior mode", uses_prior=True),
}
_ABILITY = Number(-50, 50)  # as far as a pool's difficulties may lie
_PRIOR = Needs("unless `estimator` uses a prior", lambda values: ESTIMATORS[values["estimator"]].uses_prior)


@dataclass(frozen=True)
class Scoring(Settings):
    """How abilities are estimated."""

    estimator: str = setting(
        "mle", Choice(*ESTIMATORS), " ".join(f"{name}: {one.label}." for name, one in ESTIMATORS.items())
    )
    prior_mean: float | None = setting(
        None, _ABILITY, "Of the normal prior. By default 0, unless the pool lies far from there.", _PRIOR
    )
    prior_sd: float | None = setting(
        None, Number(0.1, 10), "Of the normal prior. By default 1, unless the pool is very wide.", _PRIOR
    )
    theta_min: float | None = setting(None, _ABILITY, "The lowest estimate. By default -4, or as the pool needs.")
    theta_max: float | None = setting(None, _ABILITY, "The highest estimate. By default 4, or as the pool needs.")

    def applied_to(self, scale: AbilityScale) -> AbilityScale:
        """A pool's own scale, with whatever was set. Raises InputError if that leaves no range."""
        low, high, mean, sd, _ = scale
        if self.prior_mean is not None or self.prior_sd is not None:
            mean = mean if self.prior_mean is None else self.prior_mean
            sd = sd if self.prior_sd is None else self.prior_sd
            low, high = min(low, mean - BOUND * sd), max(high, mean + BOUND * sd)
        low = low if self.theta_min is None else self.theta_min
        high = high if self.theta_max is None else self.theta_max
        if low >= high:
            raise InputError(
                f"The range would run from {low:g} to {high:g}: "
                f"{option('theta_min')} must be below {option('theta_max')}."
            )
        return AbilityScale(low, high, mean, sd, is_truncated=self.theta_min is not None or self.theta_max is not None)
