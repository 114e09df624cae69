"""How far each item goes toward its target in one iteration."""

import numpy as np

LARGEST_STEP = 1.5  # in log odds: no normal approximation to a logistic likelihood holds further
_SLOWEST_PACE = 0.1
_NOISE = 4.0  # standard errors of a score, which chance alone does not exceed


def tamed(score: np.ndarray, level_score: np.ndarray, level_information: np.ndarray) -> np.ndarray:
    """Scores[..., parameter] that ask for no more than the largest step, beyond their noise.

    Far from an item's peak its curve is flat, and a full Newton step would throw the shared means far off.
    """
    most = LARGEST_STEP * level_information + _NOISE * np.sqrt(level_information) + 1
    return score / np.maximum(1, np.abs(level_score) / most)[..., None]


class Pace:
    """Aitken's relaxation (Irons and Tuck 1969) for each item: one whose target swings to and fro goes part of the way.

    That changes how the fit gets to its end, and not where that is.
    """

    def __init__(self, n_items: int) -> None:
        self._share = np.ones(n_items)
        self._last_wanted: np.ndarray | None = None

    def step(self, wanted: np.ndarray, information: np.ndarray) -> np.ndarray:
        """The step to take, given the `wanted` one [group, item, parameter] and the parameters' `information`."""
        if self._last_wanted is not None:
            weighted = np.matvec(information, self._last_wanted)
            along, before = (np.vecdot(weighted, step).sum(axis=0) for step in (wanted, self._last_wanted))
            # The share of the last wanted step that is no longer wanted: 1 after a perfect step, 2 after a swing.
            done = 1 - along / (before + 1e-12)
            self._share = (self._share / np.maximum(done, 0.5)).clip(_SLOWEST_PACE, 1)
        self._last_wanted = wanted
        step = wanted * self._share[:, None]
        return step / np.maximum(1, np.abs(step).max(axis=(0, 2), keepdims=True) / LARGEST_STEP)
