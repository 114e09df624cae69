"""Fits all items' departures from the pool jointly, with θ integrated out.

Each item has four: drift in b and in log a, common to both groups, and the focal group's further
shift in b and in log a. An iteration takes one E-step for each group, which gives a normal
approximation to each item's likelihood, and then solves the hierarchical model on those.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtr

from catdif.dif.marginal.ability import Ability
from catdif.dif.marginal.linking import Line, fit_line
from catdif.dif.marginal.shrinkage import fit_spread, weighted_line
from catdif.irt.items import Items
from catdif.irt.marginal import Expectation, expectation, moments
from catdif.irt.responses import Responses

DRIFT, SLOPE_DRIFT, DIF, SLOPE_DIF = range(4)
_MAX_ITERATIONS = 60
_TOLERANCE = 0.01  # on the shifts' root mean square change in standard errors, and on the log slope factor
_LARGEST_STEP = 0.7
_LARGEST_MOVE = np.array([1.0, 0.3])  # of a scale's origin and stretch in one iteration
_FREE = np.array([2.0, 0.5, 10.0, 0.5]) ** 2  # prior variances that leave a departure to the data
_FURTHEST = np.array([12.0, 2.5, 12.0, 2.0])  # reached only by responses that measure nothing
_MEAN_SLOPE_DIF_SD = 0.2
_TO_GROUP = np.array([np.eye(2, 4), np.eye(2, 4) + np.eye(2, 4, 2)])  # departures → a group's shift and log slope


class Estimates(NamedTuple):
    value: np.ndarray
    variance: np.ndarray


class Fit(NamedTuple):
    shift: Estimates  # focal b minus reference b
    slope: Estimates  # focal log a minus reference log a
    groups: tuple[Items, Items]  # the items as fitted for each group
    abilities: list[Ability]
    facts: dict[str, float]


@dataclass
class _Evidence:
    """Each item's log-likelihood for its departures u, as linear · u - u' precision u / 2, and their priors."""

    linear: np.ndarray
    precision: np.ndarray
    prior_mean: np.ndarray
    prior_variance: np.ndarray

    def _posterior(self, variance: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        covariance = np.linalg.inv(self.precision + np.eye(4) / variance[:, None])
        return np.einsum("iab,ib->ia", covariance, self.linear + mean / variance), covariance

    def observed(self, which: int) -> Estimates:
        """What the data say of one departure, with the other three integrated out under their priors."""
        variance, mean = self.prior_variance.copy(), self.prior_mean.copy()
        variance[:, which] = 1e4
        posterior, covariance = self._posterior(variance, mean)
        return Estimates(posterior[:, which].clip(-50, 50), covariance[:, which, which])

    def posterior_given(self, dif: np.ndarray) -> np.ndarray:
        variance, mean = self.prior_variance.copy(), self.prior_mean.copy()
        variance[:, DIF], mean[:, DIF] = 1e-10, dif
        return self._posterior(variance, mean)[0]


def _pool_echoes_data(found: list[Expectation]) -> bool:
    """A pool calibrated on these very responses fits them better than the truth would."""
    reference, focal = found
    score, information = (reference.score + focal.score)[:, 0], (reference.information + focal.information)[:, 0, 0]
    return bool(chdtr(len(score), np.sum(score**2 / (information + 1e-12))) < 1e-4)


class _Model:
    def __init__(self, items: Items, groups: list[Responses], anchors: np.ndarray | None, trusts_pool: bool) -> None:
        self.items, self.groups, self.anchors, self.trusts_pool = items, groups, anchors, trusts_pool
        self.abilities = [Ability.for_tests(responses) for responses in groups]
        self.departures = np.zeros((len(items.slope), 4))
        self.prior_mean, self.offset, self.last_step = np.zeros((3, *self.departures.shape))
        self.pace = np.ones((len(items.slope), 1))
        self.prior_variance = np.tile([0.3**2, 0.15**2, _FREE[DIF], 0.15**2], (len(items.slope), 1))
        self.facts: dict[str, float] = {}

    def items_of(self, group: int) -> Items:
        shift, log_factor = _TO_GROUP[group] @ self.departures.T
        return self.items.changed(shift, np.exp(log_factor))

    def expect(self) -> list[Expectation]:
        return [
            expectation(self.items_of(group), self.groups[group], self.abilities[group].quadrature) for group in (0, 1)
        ]

    def place_abilities(self) -> None:
        """Find each group's mean and SD with the pool as it is."""
        for _ in range(20):
            found = self.expect()
            moves = [ability.fit_normal(group.people) for ability, group in zip(self.abilities, found, strict=True)]
            if max(moves) < 0.03:
                break
        if not self.trusts_pool or _pool_echoes_data(found):
            self.trusts_pool = False
            self.prior_variance[:, :DIF] = _FREE[:DIF]

    def _evidence(self) -> _Evidence:
        linear, precision = np.zeros_like(self.departures), np.zeros((len(self.departures), 4, 4))
        for to_group, ability, found in zip(_TO_GROUP, self.abilities, self.expect(), strict=True):
            ability.fit_shape(found.people)
            linear += found.score @ to_group
            precision += to_group.T @ found.information @ to_group
        linear += np.einsum("iab,ib->ia", precision, self.departures)
        return _Evidence(linear, precision, self.prior_mean, self.prior_variance)

    def _learn_prior(self, evidence: _Evidence, which: int, design: np.ndarray, prior_sd: list[float]) -> Estimates:
        """Refit one departure's prior: a mean that is linear in `design`, and a spread."""
        value, variance = evidence.observed(which)
        line = Estimates(*weighted_line(value, variance + self.prior_variance[:, which], design, prior_sd))
        self.prior_mean[:, which] = (line.value @ design).clip(-_FURTHEST[which], _FURTHEST[which])
        if self.trusts_pool or which == SLOPE_DIF:
            sd, self.prior_variance[:, which] = fit_spread(value - self.prior_mean[:, which], variance)
            if which == DRIFT:
                self.facts["drift_sd"] = sd
        return line

    def iterate(self) -> tuple[Line, Estimates]:
        """One iteration. Returns the shifts' line and the slope differences."""
        evidence = self._evidence()
        location, ones = self.items.location, np.ones((1, len(self.departures)))
        common = self._learn_prior(evidence, DRIFT, np.vstack([ones, location]), [3.0, 0.3])
        factor = self._learn_prior(evidence, SLOPE_DRIFT, ones, [1.0])
        mean_slope_dif = self._learn_prior(evidence, SLOPE_DIF, ones, [1.0])
        # If the focal scale is stretched, its slopes look that much flatter.
        stretch_prior = -mean_slope_dif.value[0], mean_slope_dif.variance[0] + _MEAN_SLOPE_DIF_SD**2
        difficulty = location + self.departures[:, DRIFT]
        line = fit_line(*evidence.observed(DIF), difficulty, stretch_prior, self.anchors)
        slope = evidence.observed(SLOPE_DIF)

        constant, stretch = np.clip([line.constant, line.stretch], -_LARGEST_MOVE, _LARGEST_MOVE)
        common_constant, common_stretch = common.value.clip(-_LARGEST_MOVE, _LARGEST_MOVE)
        self.prior_mean[:, DIF] = constant + stretch * difficulty
        self._step(evidence.posterior_given(self.prior_mean[:, DIF] + line.dif))
        self._move_scales(common_constant, common_stretch, constant, stretch)
        self.facts["log_slope_factor"] = self.prior_mean[0, SLOPE_DRIFT]
        self.facts["log_slope_factor_se"] = np.sqrt(factor.variance[0] + common.variance[1])
        return line, Estimates(slope.value + line.stretch, slope.variance + line.stretch_variance)

    def _step(self, target: np.ndarray) -> None:
        """Go to the target, but less far each time that an item overshoots, as sparse ones do."""
        step = target - self.prior_mean - self.offset
        overshot = np.vecdot(step, self.last_step) < -0.5 * np.vecdot(self.last_step, self.last_step)
        self.pace[overshot] /= 2
        self.last_step = step * self.pace / np.maximum(1, np.abs(step).max(axis=1, keepdims=True) / _LARGEST_STEP)
        self.departures = (self.prior_mean + self.offset + self.last_step).clip(-_FURTHEST, _FURTHEST)
        self.offset = self.departures - self.prior_mean

    def _move_scales(self, constant: float, stretch: float, focal_constant: float, focal_stretch: float) -> None:
        """Give the abilities what all items have in common. The likelihood is the same; EM would take ages."""
        location = self.items.location
        reference = location + self.departures[:, DRIFT]
        focal = (reference + self.departures[:, DIF] - focal_constant) / (1 + focal_stretch)
        self.abilities[1].undo(focal_constant, focal_stretch)
        for ability in self.abilities:
            ability.undo(constant, stretch)
        self.departures[:, DRIFT] = (reference - constant) / (1 + stretch) - location
        self.departures[:, DIF] = (focal - reference) / (1 + stretch)
        self.prior_mean[:, [DRIFT, DIF]] = 0.0
        for values in (self.departures, self.prior_mean):
            values[:, SLOPE_DRIFT] += np.log1p(stretch)
            values[:, SLOPE_DIF] += np.log1p(focal_stretch)


def fit_departures(items: Items, groups: list[Responses], anchors: np.ndarray | None, trusts_pool: bool) -> Fit:
    """`groups` holds the reference and the focal responses to `items`, all of which someone took."""
    model = _Model(items, groups, anchors, trusts_pool)
    model.place_abilities()
    earlier, change = np.full(len(items.slope), np.inf), np.inf
    for _ in range(_MAX_ITERATIONS):
        earlier_factor = model.facts.get("log_slope_factor", 0.0)
        line, slope = model.iterate()
        z = line.estimate / np.sqrt(line.variance)
        change = np.sqrt(np.average((z - earlier) ** 2 / np.maximum(1, z**2 / 9), weights=1 / line.variance))
        earlier = z
        if max(change, abs(model.facts["log_slope_factor"] - earlier_factor)) < _TOLERANCE:
            break
    facts = model.facts | {"rival": line.rival, "last_change": change, "trusts_pool": model.trusts_pool}
    for name, ability in zip(("reference", "focal"), model.abilities, strict=True):
        facts[f"{name}_mean"], facts[f"{name}_sd"] = moments(*ability.quadrature)
    shift = Estimates(line.estimate, line.variance)
    return Fit(shift, slope, (model.items_of(0), model.items_of(1)), model.abilities, facts)
