"""Shifts as anchors make them: the anchors' common shift is the difference between the groups, and no DIF."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from catdif.dif.purification import MAX_ROUNDS_OF_ALL

_SIGNIFICANT = chdtri(1, 0.05)
_LEAST_SHARE = 0.2  # of the candidates stay anchors, however large the sample: about as many as Woods (2009) takes
_FEWEST_ANCHORS = 2  # so that each has another to be tested against


class Shifts(NamedTuple):
    """An estimate and its variance for each item."""

    estimate: np.ndarray
    variance: np.ndarray

    @property
    def wald(self) -> np.ndarray:
        return self.estimate**2 / self.variance


def anchored(free: np.ndarray, covariance: np.ndarray, anchors: np.ndarray) -> Shifts:
    """The shifts `free`, which have this covariance, once those that the mask `anchors` marks are held equal.

    This is generalised least squares. An anchor gets the shift that it has against the other anchors, or NaN if alone.
    """
    precision = np.linalg.inv(covariance[np.ix_(anchors, anchors)])
    weight = precision.sum(axis=1)
    common = weight @ free[anchors] / weight.sum()
    pull = precision @ (free[anchors] - common)

    with_anchors = covariance[:, anchors]
    estimate = free - common - with_anchors @ pull
    given_anchors = np.diag(covariance) - ((with_anchors @ precision) * with_anchors).sum(axis=1)
    variance = given_anchors + (1 - with_anchors @ weight) ** 2 / weight.sum()
    variance[anchors] = 1 / (np.diag(precision) - weight**2 / weight.sum()) if anchors.sum() > 1 else np.nan
    estimate[anchors] = pull * variance[anchors]
    return Shifts(estimate, variance)


def chosen_anchors(free: np.ndarray, covariance: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """A mask of the candidates with the smallest statistics: at first against all the others, then against that choice.

    A single round would keep the items nearest to a mean that the biased items have moved.
    """
    anchors, fewest = candidates, max(round(_LEAST_SHARE * candidates.sum()), _FEWEST_ANCHORS)
    if candidates.sum() <= fewest:
        return candidates
    for _ in range(MAX_ROUNDS_OF_ALL):
        statistic = np.where(candidates, anchored(free, covariance, anchors).wald, np.inf)
        before, anchors = anchors, candidates & (statistic <= max(_SIGNIFICANT, np.sort(statistic)[fewest - 1]))
        if (anchors == before).all():
            break
    return anchors
