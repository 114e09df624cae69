"""Every item's probabilities, derivatives and information, tabulated over abilities."""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import kernel
from catdif.irt.items import Items
from catdif.irt.models import information, probabilities, slope_score, theta_score, warm_term


class Curves(NamedTuple):
    """Tables [item, category, θ]. A category that an item lacks has probability 0."""

    probability: np.ndarray
    theta_score: np.ndarray  # d log P / d θ
    slope_score: np.ndarray  # d log P / d log a

    @property
    def log_probability(self) -> np.ndarray:
        return np.log(np.maximum(self.probability, 1e-300))

    @property
    def expected_score(self) -> np.ndarray:
        return np.einsum("ikq,k->iq", self.probability, np.arange(self.probability.shape[1]))


@kernel
def _tabulate(items: Items, thetas: np.ndarray, out: Curves, probability: np.ndarray) -> None:
    for item in range(len(items.slope)):
        for node in range(len(thetas)):
            probabilities(items, item, thetas[node], probability)
            for k in range(items.top_score[item] + 1):
                out.probability[item, k, node] = probability[k]
                out.theta_score[item, k, node] = theta_score(items, item, k, probability)
                out.slope_score[item, k, node] = slope_score(items, item, k, thetas[node], probability)


def curves(items: Items, thetas: np.ndarray) -> Curves:
    """Every item's curves at `thetas`."""
    out = Curves(*np.zeros((3, len(items.slope), items.n_categories, len(thetas))))
    _tabulate(items, np.array(thetas, dtype=float), out, np.empty(items.n_categories))
    return out


@kernel
def _tabulate_information(items: Items, thetas: np.ndarray, out: np.ndarray, probability: np.ndarray) -> None:
    for node in range(len(thetas)):
        for item in range(len(items.slope)):
            probabilities(items, item, thetas[node], probability)
            out[node, item] = information(items, item, probability)


def information_table(items: Items, thetas: np.ndarray) -> np.ndarray:
    """Fisher information [θ, item]."""
    out = np.empty((len(thetas), len(items.slope)))
    _tabulate_information(items, np.array(thetas, dtype=float), out, np.empty(items.n_categories))
    return out


@kernel
def _tabulate_warm(items: Items, thetas: np.ndarray, out: np.ndarray, probability: np.ndarray) -> None:
    for item in range(len(items.slope)):
        for node in range(len(thetas)):
            probabilities(items, item, thetas[node], probability)
            out[item, 0, node] = information(items, item, probability)
            out[item, 1, node] = warm_term(items, item, probability)


def warm_table(items: Items, thetas: np.ndarray) -> np.ndarray:
    """What Warm's weight is made of: [item, 0, θ] is the information I, and [item, 1, θ] is J."""
    out = np.empty((len(items.slope), 2, len(thetas)))
    _tabulate_warm(items, np.array(thetas, dtype=float), out, np.empty(items.n_categories))
    return out
