"""A group's abilities: a density on equally spaced nodes that may leave the normal and depend on covariates."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

REACH = 5.0  # of the nodes, in SDs: fewer than one in a million of a normal population lies beyond
_BUMPS = np.arange(-3.0, 4.0)  # one at each SD, each one SD wide
_BUMP_SD = 1.0  # the prior's: a bump may well make its region e times as common
_OPEN_SD = 10.0  # for the other coefficients. It allows covariates that explain nine tenths of the variance
_LINEAR, _SQUARE = 0, 1
_MOST_HALVINGS, _ROUNDING = 6, 1e-6
_FURTHEST_CHANGE = 200.0  # of a log density in one step, so that it can be undone without overflow


@dataclass(frozen=True, eq=False)
class Ability:
    """The log density at a node t is a sum of t, t², bumps and t times each covariate, each with a coefficient.

    The nodes are in rough standard units. `Scale` says which ability each stands for.
    """

    nodes: np.ndarray
    coefficients: np.ndarray  # added to those of N(0, 1)

    @classmethod
    def normal(cls, n_nodes: int, intercept: float, slopes: np.ndarray, variance: float) -> "Ability":
        """A normal regression of t on the covariates, with this residual variance."""
        shape = np.zeros(2 + len(_BUMPS))
        shape[_LINEAR], shape[_SQUARE] = intercept / variance, (1 - 1 / variance) / 2
        return cls(np.linspace(-REACH, REACH, n_nodes), np.concatenate([shape, slopes / variance]))

    @cached_property
    def _shapes(self) -> np.ndarray:
        """[node, term]."""
        bumps = np.exp(-0.5 * (self.nodes[:, None] - _BUMPS) ** 2)
        return np.column_stack([self.nodes, self.nodes**2, bumps])

    @property
    def _prior_precision(self) -> np.ndarray:
        """Of each coefficient. Their priors are normal with mean 0."""
        sds = np.full(len(self.coefficients), _OPEN_SD)
        sds[2 : 2 + len(_BUMPS)] = _BUMP_SD
        return sds**-2

    def log_prior(self, covariates: np.ndarray) -> np.ndarray:
        """[examinee, node], from covariates[examinee, covariate]. With no covariates, one row stands for all."""
        shape, slopes = np.split(self.coefficients, [self._shapes.shape[1]])
        log_density = (self._shapes @ shape - self.nodes**2 / 2)[None]
        if len(slopes):
            log_density = log_density + np.outer(covariates @ slopes, self.nodes)
        log_density -= log_density.max(axis=1, keepdims=True)
        return log_density - np.log(np.exp(log_density).sum(axis=1, keepdims=True))

    def _newton_step(self, runs: list["Run"]) -> np.ndarray:
        """The curvature is taken from the outer products of the examinees' scores."""
        score, information = -self._prior_precision * self.coefficients, np.diag(self._prior_precision)
        for run in runs:
            surprise = run.posterior @ self._shapes - np.exp(run.log_prior) @ self._shapes
            scores = np.hstack([surprise, surprise[:, [_LINEAR]] * run.covariates])
            score, information = score + scores.sum(axis=0), information + scores.T @ scores
        return np.linalg.solve(information, score)

    def improved(self, runs: list["Run"]) -> "Ability":
        """The density after one Newton step, halved until it gains. The runs' posteriors follow it, in place."""
        step = self._newton_step(runs)
        for _ in range(_MOST_HALVINGS):
            proposal = Ability(self.nodes, self.coefficients + step)
            gain = self._prior_precision @ (self.coefficients**2 - proposal.coefficients**2) / 2
            for run in runs:
                gain += run.change_prior(proposal.log_prior(run.covariates))
            if gain + _ROUNDING > 0:
                return proposal
            for run in runs:
                run.change_prior(self.log_prior(run.covariates))
            step /= 2
        return self


@dataclass
class Run:
    """Some examinees of a group, with their posteriors [examinee, node] under a prior."""

    covariates: np.ndarray
    log_prior: np.ndarray
    posterior: np.ndarray

    def change_prior(self, log_prior: np.ndarray) -> float:
        """Reweight the posteriors. Returns the change in the log marginal likelihood."""
        self.posterior *= np.exp((log_prior - self.log_prior).clip(-_FURTHEST_CHANGE, _FURTHEST_CHANGE))
        total = self.posterior @ np.ones(self.posterior.shape[1])
        self.posterior /= total[:, None]
        self.log_prior = log_prior
        return float(np.log(total).sum())


class Scale(NamedTuple):
    """A group's node t stands for the ability centre + unit × t on the pool's scale."""

    centre: float
    unit: float

    def at(self, node: np.ndarray) -> np.ndarray:
        return self.centre + self.unit * node

    def moved(self, shift: float, log_stretch: float, pivot: float) -> "Scale":
        """Stretched about the ability `pivot`, and shifted."""
        stretch = float(np.exp(log_stretch))
        return Scale(pivot + shift + stretch * (self.centre - pivot), stretch * self.unit)


def moments(nodes: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The mean and SD of a distribution on nodes."""
    mean = np.average(nodes, weights=weights)
    return float(mean), float(np.sqrt(np.average((nodes - mean) ** 2, weights=weights)))
