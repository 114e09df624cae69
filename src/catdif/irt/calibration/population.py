"""The distribution of ability: a normal one, or a normal one for each subgroup, such as the takers of a form.

Its parameters are the mean and the log SD of all examinees together, and then for each subgroup a mean and a log SD
in the units of the first subgroup that it is linked to. So a shift or stretch of the scale moves only the first two.
"""

from typing import NamedTuple

import numpy as np

# The SDs of normal priors about 0, which matter only if the responses say next to nothing of a mean or a log SD.
_PRIOR_SDS, _SUBGROUP_PRIOR_SDS = [10.0, 2.0], [5.0, 0.5]
_NUDGE = 1e-5  # for central differences


class Subgroups(NamedTuple):
    """Examinees whose abilities have distributions of their own."""

    member: np.ndarray  # each examinee's subgroup
    linked_set: np.ndarray  # each subgroup's first linked one. Each such set has the mean and SD of all examinees
    size: np.ndarray

    @classmethod
    def of(cls, member: np.ndarray, linked_set: np.ndarray) -> "Subgroups":
        return cls(member, linked_set, np.bincount(member, minlength=len(linked_set)))

    @property
    def is_estimated(self) -> np.ndarray:
        """For each of the subgroups' own parameters."""
        return np.repeat(self.linked_set != np.arange(len(self.size)), 2)

    def moments(self, vectors: np.ndarray) -> np.ndarray:
        """[vector, mean or log SD, subgroup] on the scale, from vectors[vector, parameter]."""
        weights = self.size[:, None] * (self.linked_set[:, None] == self.linked_set)
        weights = weights / weights.sum(axis=0)
        mean, log_sd, means, log_sds = vectors[:, :1], vectors[:, 1:2], vectors[:, 2::2], vectors[:, 3::2]
        deviations = means - means @ weights
        log_unit = log_sd - np.log((np.exp(2 * log_sds) + deviations**2) @ weights) / 2
        return np.stack([mean + np.exp(log_unit) * deviations, log_unit + log_sds], axis=1)


def prior_precision(n_parameters: int) -> np.ndarray:
    """Of each parameter."""
    return np.array(_PRIOR_SDS + _SUBGROUP_PRIOR_SDS * (n_parameters // 2 - 1)) ** -2


def _normal(nodes: np.ndarray, mean: float, sd: float) -> tuple[np.ndarray, np.ndarray]:
    """The nodes' log weights, and their derivatives [2, node] by the mean and the log SD."""
    z = (nodes - mean) / sd
    log_density = -(z**2) / 2
    log_weights = log_density - np.logaddexp.reduce(log_density)
    score = np.array([z / sd, z**2])
    return log_weights, score - score @ np.exp(log_weights)[:, None]


class Population:
    """The distributions at one value of the parameters. Without subgroups, all examinees are one.

    Attributes:
        means, sds: Of each subgroup.
        log_weights: [subgroup, node].
        score: [parameter, subgroup, node]: their derivatives by each parameter, if it is estimated.
    """

    def __init__(
        self, values: np.ndarray, is_estimated: np.ndarray, subgroups: Subgroups | None, nodes: np.ndarray
    ) -> None:
        moments, self._jacobian = values[:, None], np.eye(2)[:, :, None]
        if subgroups is not None:
            nudges = _NUDGE * np.eye(len(values))
            moments = subgroups.moments(values[None])[0]
            self._jacobian = (subgroups.moments(values + nudges) - subgroups.moments(values - nudges)) / (2 * _NUDGE)
        self.means, self.sds = moments[0], np.exp(moments[1])
        log_weights, scores = zip(
            *(_normal(nodes, *own) for own in zip(self.means, self.sds, strict=True)), strict=True
        )
        self.log_weights, self._is_estimated = np.array(log_weights), is_estimated
        self.score = np.einsum("pms,smq->psq", self._jacobian, scores) * is_estimated[:, None, None]

    def information(self, sizes: np.ndarray) -> np.ndarray:
        """[parameter, parameter], if the abilities of so many in each subgroup were known."""
        of_moments = sizes * np.array([[sd**-2, 2.0] for sd in self.sds]).T
        information = np.einsum("pms,ms,rms->pr", self._jacobian, of_moments, self._jacobian)
        # A parameter that is given has no part in the others' errors. Its own entry need only be positive.
        return np.where(
            np.outer(self._is_estimated, self._is_estimated), information, np.diag(np.maximum(np.diag(information), 1))
        )
