"""A normal approximation to each item's likelihood, under independent normal priors that can be changed one by one."""

from typing import NamedTuple

import numpy as np

_LEAST_INFORMATION = 1e-6  # a term that no response bears on is "observed" with an SE of 1,000


class Estimates(NamedTuple):
    """A value for each item, with its sampling variance."""

    value: np.ndarray
    variance: np.ndarray

    def of(self, chosen: np.ndarray) -> "Estimates":
        """Those of the items that a mask chooses."""
        return Estimates(self.value[chosen], self.variance[chosen])


class Evidence:
    """The marginal likelihood of each item's prior means, with its terms integrated out under their priors.

    If the data estimate an item's terms as y with covariance S, and their priors have the variances V, then
    `precision` is (S + V)⁻¹ and `pull` is that times (y - mean). Neither needs S, which may not exist.
    """

    def __init__(self, terms: np.ndarray, score: np.ndarray, information: np.ndarray) -> None:
        """From the log-likelihood's derivatives at terms[item, term]. The priors start as points at `terms`."""
        self.mean, self.variance = terms.copy(), np.zeros_like(terms)
        self.pull, self.precision = score.copy(), information + _LEAST_INFORMATION * np.eye(terms.shape[1])

    def set_means(self, mean: np.ndarray) -> None:
        """Give all terms the prior means mean[item, term]."""
        self.pull -= np.matvec(self.precision, mean - self.mean)
        self.mean = mean.copy()

    def set_variance(self, term: int, variance: np.ndarray | float) -> None:
        """Give one term another prior variance, by the Sherman-Morrison formula."""
        change, column = variance - self.variance[:, term], self.precision[:, :, term].copy()
        weighted = column * (change / (1 + change * column[:, term]))[:, None]
        self.pull -= weighted * self.pull[:, [term]]
        self.precision -= weighted[:, :, None] * column[:, None, :]
        self.variance[:, term] = variance

    def observed(self, term: int) -> Estimates:
        """What the data say of one term less its prior mean, with only the other terms under their priors."""
        precision = self.precision[:, term, term]
        return Estimates(self.pull[:, term] / precision, 1 / precision - self.variance[:, term])

    def sensitivity(self, term: int, design: np.ndarray) -> np.ndarray:
        """How far `observed` falls for a unit of each column of design[item, term, column] in the prior means."""
        return np.vecmat(self.precision[:, term], design) / self.precision[:, term, term, None]

    def fit_means(self, design: np.ndarray, start: np.ndarray, prior: Estimates) -> tuple[np.ndarray, np.ndarray]:
        """Fit the coefficients that all items' prior means share, by generalised least squares.

        The means hold `design @ start` now, and the coefficients have normal priors. Returns their
        posterior mean, which the means then hold, and their covariance.
        """
        flat = design.reshape(-1, design.shape[2])
        information = flat.T @ (self.precision @ design).reshape(flat.shape)
        covariance = np.linalg.inv(information + np.diag(1 / prior.variance))
        step = covariance @ (self.pull.ravel() @ flat + (prior.value - start) / prior.variance)
        self.set_means(self.mean + design @ step)
        return start + step, covariance

    @property
    def posterior_mean(self) -> np.ndarray:
        """[item, term]."""
        return self.mean + self.variance * self.pull

    @property
    def posterior_variance(self) -> np.ndarray:
        """[item, term]."""
        return (self.variance - self.variance**2 * np.diagonal(self.precision, axis1=1, axis2=2)).clip(0)
