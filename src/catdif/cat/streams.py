"""Random numbers by purpose, so that a new purpose leaves the draws of all others as they were."""

from collections.abc import Callable

import numpy as np

Streams = Callable[[str], np.random.Generator]


def streams(*key: int) -> Streams:
    """One independent stream of random numbers for each purpose under this key."""
    return lambda purpose: np.random.default_rng([*key, *purpose.encode()])


def draw_share(rng: np.random.Generator, share: float, among: np.ndarray) -> np.ndarray:
    """A mask of a share of all items, chosen at random from those that the mask `among` marks.

    The count is rounded up or down at random, so that the share is right on average even in a short form.
    """
    order, chosen = rng.permutation(np.count_nonzero(among)), np.zeros(len(among), bool)
    chosen[among] = order < int(share * len(among) + rng.random())
    return chosen
