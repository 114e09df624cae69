"""Generated examinees: their groups, abilities and earlier scores."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.cat.settings import Population
from catdif.cat.start import SAME_FOR_ALL, Start
from catdif.cat.streams import Streams
from catdif.data.groups import FOCAL, REFERENCE


class Examinees(NamedTuple):
    """An entry an examinee."""

    group: pd.Categorical
    is_focal: np.ndarray
    theta: np.ndarray
    start: Start


def group_names(n_groups: int) -> list[str]:
    """R, F, then G3, G4, ..."""
    return [REFERENCE, FOCAL, *(f"G{number}" for number in range(3, n_groups + 1))]


def _draw_groups(population: Population, rng: np.random.Generator) -> np.ndarray:
    """Indices into `group_names`. F has its share, and the other groups divide the rest equally."""
    rank = rng.permutation(population.examinees) - round(population.focal_share * population.examinees)
    others = np.array([0, *range(2, population.n_groups)])
    return np.where(rank < 0, 1, others[rank % len(others)])


def _standard_abilities(population: Population, rng: np.random.Generator) -> np.ndarray:
    """With mean 0 and SD 1. Skewed abilities are gamma."""
    if not population.skew:
        return rng.normal(size=population.examinees)
    shape = 4 / population.skew**2
    return np.sign(population.skew) * (rng.gamma(shape, size=population.examinees) - shape) / np.sqrt(shape)


def draw_examinees(population: Population, stream: Streams) -> Examinees:
    """Further groups have an SD of 1, and means evenly spaced between R's and F's.

    Within each group, an earlier score has the mean and SD of ability.
    """
    n_groups, group = population.n_groups, _draw_groups(population, stream("group"))
    means = -population.impact * np.array([0, 1, *np.arange(1, n_groups - 1) / (n_groups - 1)])
    mean, sd = means[group], np.where(group == 1, population.focal_sd, 1.0)
    standard, start = _standard_abilities(population, stream("ability")), SAME_FOR_ALL
    if (correlation := population.start_correlation) is not None:
        noise = np.sqrt(1 - correlation**2) * stream("earlier score").normal(size=len(group))
        start = Start(mean + sd * (correlation * standard + noise), float(np.sqrt(2 * (1 - correlation))))
    labels = pd.Categorical.from_codes(group.astype(np.int8), group_names(n_groups))
    return Examinees(labels, group == 1, mean + sd * standard, start)
