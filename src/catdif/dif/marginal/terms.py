"""An item's terms: how its curves depart from the pool, and how the groups' curves differ.

All are in log odds. LEVEL and SLOPE are common to the groups, as are the hinges and the spacing of steps. Then each
focal group has two: its DIF, and its DIF in slope. They say the same as the groups' curves, in the form that the
priors are stated in.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from catdif.dif.marginal.ability import Scale
from catdif.dif.marginal.bent_curves import GRADIENT, HINGES, INTERCEPT, N_PARAMETERS, SPACING
from catdif.irt.items import Items

LEVEL, SLOPE = INTERCEPT, GRADIENT
HINGE_TERMS = range(HINGES.start, HINGES.stop)
BENDS = [*HINGE_TERMS, SPACING]


def dif(focal: int) -> int:
    """The term of a focal group's DIF. Groups count from 0, the reference group."""
    return N_PARAMETERS + 2 * (focal - 1)


def slope_dif(focal: int) -> int:
    """The term of a focal group's DIF in slope."""
    return dif(focal) + 1


def pool_curves(items: Items, scale: Scale) -> np.ndarray:
    """The parameters[item, parameter] of a group's curves if every term is 0."""
    parameters = np.zeros((len(items.slope), N_PARAMETERS))
    parameters[:, INTERCEPT] = items.slope * (scale.centre - items.location)
    parameters[:, GRADIENT] = items.slope * scale.unit
    return parameters


@dataclass(frozen=True, eq=False)
class Terms:
    """The linear map between each item's terms and its curves' parameters[group, item, parameter]."""

    items: Items
    scales: list[Scale]
    share: np.ndarray  # [group, item]: the mix of groups whose curve the pool describes
    place: np.ndarray  # [group, item]: the ability around which the group's responses tell of the item
    information: np.ndarray  # [group, item]: how much they tell there

    @property
    def n_terms(self) -> int:
        return dif(len(self.scales))

    @cached_property
    def common_place(self) -> np.ndarray:
        """The ability at which LEVEL is measured."""
        return (self.share * self.place).sum(axis=0)

    def contrast_place(self, focal: int) -> np.ndarray:
        """The ability at which a group's DIF is measured: where its error is unrelated to that of DIF in slope."""
        pair = [0, focal]
        return np.average(self.place[pair], weights=1 / self.information[pair], axis=0)

    @cached_property
    def _offset(self) -> np.ndarray:
        return np.array([pool_curves(self.items, scale) for scale in self.scales])

    @cached_property
    def _matrix(self) -> np.ndarray:
        """[group, item, parameter, term]."""
        matrix = np.zeros((*self.share.shape, N_PARAMETERS, self.n_terms))
        matrix[..., :N_PARAMETERS] = np.eye(N_PARAMETERS)
        for group, scale in enumerate(self.scales):
            intercept, gradient = matrix[group, :, INTERCEPT], matrix[group, :, GRADIENT]
            intercept[:, SLOPE], gradient[:, SLOPE] = scale.centre - self.common_place, scale.unit
            for focal in range(1, len(self.scales)):
                part = (group == focal) - self.share[focal]
                intercept[:, dif(focal)] = part
                intercept[:, slope_dif(focal)] = part * (scale.centre - self.contrast_place(focal))
                gradient[:, slope_dif(focal)] = part * scale.unit
        return matrix

    def to_curves(self, terms: np.ndarray) -> np.ndarray:
        """The parameters that terms[item, term] give."""
        return self._offset + np.matvec(self._matrix, terms)

    def of_curves(self, parameters: np.ndarray) -> np.ndarray:
        """The terms that give these parameters. All groups have the same bends, so the first group's stand for all."""

        def distinct(values: np.ndarray) -> np.ndarray:
            return np.concatenate([values[0], *values[1:, :, [INTERCEPT, GRADIENT]]], axis=1)

        return np.linalg.solve(distinct(self._matrix), distinct(parameters - self._offset)[..., None])[..., 0]

    def derivatives(self, score: np.ndarray, information: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The score and information for the terms, from those for each group's parameters."""
        matrix = self._matrix
        return np.vecmat(score, matrix).sum(axis=0), (matrix.mT @ information @ matrix).sum(axis=0)
