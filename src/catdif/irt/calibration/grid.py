"""The abilities at which the marginal likelihood is summed."""

from typing import NamedTuple

import numpy as np

from catdif.irt.posteriors import NODES_AT_ONCE
from catdif.irt.scoring import normal_quadrature

REACH = 6.0  # SDs either side of the mean; one examinee in 500 million is beyond
# Between nodes, in SDs of the narrowest posterior. An equally spaced sum over a normal curve is off by
# 2 exp(-2π² / spacing²) at most: 5e-5 for this one.
_SPACING = 1.35
_FEWEST, _MOST = 2 * NODES_AT_ONCE, 20 * NODES_AT_ONCE  # the most suit a posterior SD of 0.03
_SLIP = 0.5  # SDs by which an end of the grid may be from its place


class Grid(NamedTuple):
    """Equally spaced nodes that cover a normal distribution."""

    mean: float = 0.0
    sd: float = 1.0
    n_nodes: int = _FEWEST

    @classmethod
    def suiting(cls, mean: float, sd: float, test_information: float) -> "Grid":
        """For this distribution of ability, and tests that give at most this information."""
        posterior_sd = 1 / np.sqrt(test_information + sd**-2)
        needed = 1 + 2 * REACH * sd / (_SPACING * posterior_sd)
        return cls(mean, sd, int(np.clip(NODES_AT_ONCE * np.ceil(needed / NODES_AT_ONCE), _FEWEST, _MOST)))

    @property
    def nodes(self) -> np.ndarray:
        return self.mean + self.sd * normal_quadrature(self.n_nodes, REACH).nodes

    @property
    def normal_weights(self) -> np.ndarray:
        return normal_quadrature(self.n_nodes, REACH).weights

    def serves_as(self, wanted: "Grid") -> bool:
        """Whether this one is as fine as `wanted`, and has its ends in about the same places."""
        slip = abs(self.mean - wanted.mean) + REACH * abs(self.sd - wanted.sd)
        return self.n_nodes >= wanted.n_nodes and slip <= _SLIP * wanted.sd
