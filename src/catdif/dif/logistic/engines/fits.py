"""What an engine is given and what it gives back: one model, fitted to many items."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from catdif.dif.result import OK

# Separation gives no warning, only absurd numbers.
_LARGEST_SE = 100.0
_LARGEST_GROUP_EFFECT = 10.0


class Design(NamedTuple):
    """Rows, item after item: item i has the rows start[i]:start[i + 1]."""

    start: np.ndarray
    terms: np.ndarray  # [term, row]; the intercept is first and g second
    successes: np.ndarray
    # Two-level models only. Collapsed, each interval has two rows: reference, then focal.
    trials: np.ndarray
    interval: np.ndarray


@dataclass
class Fits:
    """One row an item. The optimiser's code, a warning and singularity are three separate facts."""

    estimate: np.ndarray  # [item, term]
    sampling: np.ndarray  # [item, term, term]: the estimates' covariance
    deviance: np.ndarray  # -2 log-likelihood of the single responses
    covariance: np.ndarray  # [item, 3]: τ0², τ1², τ10
    optimizer_code: np.ndarray
    warned: np.ndarray  # of non-convergence
    singular: np.ndarray
    failure: np.ndarray  # why there is no fit at all, or ""
    message: np.ndarray

    @classmethod
    def empty(cls, n_items: int, n_terms: int) -> "Fits":
        return cls(
            estimate=np.full((n_items, n_terms), np.nan),
            sampling=np.full((n_items, n_terms, n_terms), np.nan),
            deviance=np.full(n_items, np.nan),
            covariance=np.full((n_items, 3), np.nan),
            optimizer_code=np.zeros(n_items, np.int64),
            warned=np.zeros(n_items, bool),
            singular=np.zeros(n_items, bool),
            failure=np.full(n_items, "", object),
            message=np.full(n_items, "", object),
        )

    @property
    def se(self) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.sqrt(np.diagonal(self.sampling, axis1=1, axis2=2))

    def unstandardise(self, term: int, mean: np.ndarray, sd: np.ndarray) -> None:
        """Express a term that was fitted as (x - mean) / sd, and so the intercept, in x's own unit."""
        change = np.tile(np.eye(self.estimate.shape[1]), (len(mean), 1, 1))
        change[:, 0, term], change[:, term, term] = -mean / sd, 1 / sd
        self.estimate = np.einsum("iab,ib->ia", change, self.estimate)
        self.sampling = change @ self.sampling @ change.mT

    @property
    def status(self) -> np.ndarray:
        separated = ~(self.se <= _LARGEST_SE).all(axis=1)
        separated |= (np.abs(self.estimate[:, 1:2]) > _LARGEST_GROUP_EFFECT).any(axis=1)
        finished = np.select([separated, self.warned | (self.optimizer_code != 0)], ["separated", "not converged"], OK)
        return np.where(self.failure == "", finished, self.failure)
