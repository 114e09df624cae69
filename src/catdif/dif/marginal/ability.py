"""A group's ability distribution: weights on equally spaced nodes, free to leave the normal."""

from dataclasses import dataclass

import numpy as np

from catdif.irt.marginal import moments
from catdif.irt.responses import Responses
from catdif.irt.scoring import Quadrature, normal_quadrature

_NORMAL_PSEUDO_EXAMINEES = 30.0
_FURTHEST = 20.0


@dataclass
class Ability:
    standard: Quadrature
    weights: np.ndarray
    centre: float = 0.0
    scale: float = 1.0

    @classmethod
    def for_tests(cls, responses: Responses) -> "Ability":
        """Longer tests have narrower posteriors, which need closer nodes."""
        standard = normal_quadrature(max(48, int(6 * np.sqrt(responses.lengths.max()))), bound=5.0)
        return cls(standard, standard.weights)

    @property
    def quadrature(self) -> Quadrature:
        return Quadrature(self.centre + self.scale * self.standard.nodes, self.weights)

    def fit_normal(self, people: np.ndarray) -> float:
        """Move the nodes to the expected examinees' mean and SD; return how far that was."""
        before = np.array([self.centre, self.scale])
        self.centre, sd = moments(self.quadrature.nodes, people)
        self.scale = max(sd, self.scale / 3)
        return float(np.abs(before - [self.centre, self.scale]).max())

    def fit_shape(self, people: np.ndarray) -> None:
        weights = people + _NORMAL_PSEUDO_EXAMINEES * self.standard.weights
        self.weights = weights / weights.sum()

    def undo(self, constant: float, stretch: float) -> None:
        """Take θ → constant + (1 + stretch) θ out of the scale."""
        self.centre = float(np.clip((self.centre - constant) / (1 + stretch), -_FURTHEST, _FURTHEST))
        self.scale = min(self.scale / (1 + stretch), _FURTHEST)
