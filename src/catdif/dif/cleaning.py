"""The first paper's cleaning, and its binning of responses by provisional ability."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from catdif._runtime.compiled import kernel
from catdif.dif.settings import Cleaning
from catdif.irt.ability_scale import STANDARD, AbilityScale
from catdif.irt.responses import Responses

KEPT = "kept"
REASONS = (
    "not administered",
    "polytomous",
    "only given first",
    "one interval",
    "one response value",
    "one group",
    "too few responses",
    "too few intervals",
)


@dataclass
class Cleaned:
    """Counts leave out each examinee's first item, which no estimate led to."""

    fate: np.ndarray  # for each item, KEPT or the first of REASONS that applies
    counts: np.ndarray  # [item, interval, group, response]; group 1 is focal

    @cached_property
    def kept(self) -> np.ndarray:
        return self.fate == KEPT

    @cached_property
    def by_interval(self) -> np.ndarray:
        return _by_interval(self.counts)

    @cached_property
    def by_group(self) -> np.ndarray:
        return _by_cell(self.counts).sum(axis=2)


# Written out, since numpy is slow to sum along a short last axis.
def _by_interval(counts: np.ndarray) -> np.ndarray:
    return counts[..., 0, 0] + counts[..., 0, 1] + counts[..., 1, 0] + counts[..., 1, 1]


def _by_cell(counts: np.ndarray) -> np.ndarray:
    cells = [counts[..., group, response].sum(axis=1) for group, response in np.ndindex(2, 2)]
    return np.stack(cells, axis=1).reshape(-1, 2, 2)


def interval_of(theta: np.ndarray, n_intervals: int, scale: AbilityScale = STANDARD) -> np.ndarray:
    """The nearest of equally spaced points over the scale's range, counted from 0."""
    scaled = (theta.astype(float) - scale.low) * ((n_intervals - 1) / (scale.high - scale.low)) + 0.5
    return scaled.clip(0, n_intervals - 1).astype(np.int32)


@kernel
def _count(responses: Responses, is_focal: np.ndarray, interval: np.ndarray, counts: np.ndarray) -> None:
    for examinee in range(len(is_focal)):
        for row in range(responses.start[examinee] + 1, responses.start[examinee + 1]):
            counts[responses.item[row], interval[row], int(is_focal[examinee]), min(responses.response[row], 1)] += 1


def clean(
    responses: Responses,
    is_focal: np.ndarray,
    theta_before: np.ndarray,
    top_score: np.ndarray,
    settings: Cleaning,
    scale: AbilityScale = STANDARD,
) -> Cleaned:
    """Count each item's responses by interval, group and response, and decide its fate."""
    counts = np.zeros((len(top_score), settings.intervals, 2, 2), np.int32)
    _count(responses, is_focal, interval_of(theta_before, settings.intervals, scale), counts)
    cells = _by_cell(counts)
    n, n_intervals = cells.sum(axis=(1, 2)), np.count_nonzero(_by_interval(counts), axis=1)
    applies = [
        np.bincount(responses.item, minlength=len(top_score)) == 0,
        top_score > 1,
        n == 0,
        n_intervals == 1,
        (cells.sum(axis=1) == 0).any(axis=1),
        (cells.sum(axis=2) == 0).any(axis=1),
        n < settings.min_responses,
        n_intervals < settings.min_intervals,
    ]
    fate = np.array([*REASONS, KEPT], object)[np.select(applies, range(len(REASONS)), len(REASONS))]
    counts[fate != KEPT] = 0
    return Cleaned(fate, counts)
