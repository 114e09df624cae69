"""Item parameters as kernels use them."""

from typing import NamedTuple

import numpy as np

from catdif.irt.frozen import frozen


class Items(NamedTuple):
    """An entry an item. All arrays are read-only."""

    slope: np.ndarray  # D a
    guessing: np.ndarray
    steps: np.ndarray  # [item, step]: b, or b_1, b_2, ...; NaN past the item's last step
    is_graded: np.ndarray | None  # whether its steps are graded and not partial credit; None if no item's are
    top_score: np.ndarray
    ceiling: np.ndarray | None  # the upper asymptote; None if every item's is 1

    @classmethod
    def of(
        cls,
        slope: np.ndarray,
        guessing: np.ndarray,
        steps: np.ndarray,
        is_graded: np.ndarray | None = None,
        ceiling: np.ndarray | None = None,
    ) -> "Items":
        """From the parameters. The top score is the number of steps."""
        top_score = frozen(np.isfinite(steps).sum(axis=1), np.int64)
        marks = frozen(is_graded, bool) if is_graded is not None and is_graded.any() else None
        upper = frozen(ceiling, float) if ceiling is not None and (ceiling != 1).any() else None
        return cls(frozen(slope, float), frozen(guessing, float), frozen(steps, float), marks, top_score, upper)

    @property
    def parameters(self) -> tuple[np.ndarray, ...]:
        """The arguments of `of`, each as an array."""
        is_graded = np.zeros(len(self.slope), bool) if self.is_graded is None else self.is_graded
        ceiling = np.ones(len(self.slope)) if self.ceiling is None else self.ceiling
        return self.slope, self.guessing, self.steps, is_graded, ceiling

    @property
    def n_categories(self) -> int:
        return self.steps.shape[1] + 1

    @property
    def location(self) -> np.ndarray:
        return np.nanmean(self.steps, axis=1)

    def changed(self, shift: np.ndarray | float = 0.0, factor: np.ndarray | float = 1.0) -> "Items":
        """These items made harder by `shift` and steeper by `factor`."""
        steps = self.steps + np.reshape(shift, (-1, 1))
        return Items.of(self.slope * factor, self.guessing, steps, self.is_graded, self.ceiling)

    def take(self, chosen: np.ndarray) -> "Items":
        """The items that a mask or indices choose."""
        return Items.of(*(values[chosen] for values in self.parameters))
