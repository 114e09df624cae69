"""Each group's distribution of ability under the pool, and posterior means for single responses."""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import dot, kernel
from catdif.dif.classical.matching import own_scores
from catdif.dif.data import DifData
from catdif.irt.calibration.grid import Grid
from catdif.irt.curves import curves
from catdif.irt.posteriors import cell_of, posteriors
from catdif.irt.responses import Responses

_MAX_ITERATIONS = 50  # a test of 25 items takes about 4
_TOLERANCE = 0.002  # of an SD: under a tenth of the mean's standard error with 2,000 examinees
_LEAST_FIRST_SD = 0.5  # so that the grid has some width when the scores have none


class Normal(NamedTuple):
    """A normal distribution of ability, on equally spaced nodes."""

    nodes: np.ndarray
    mean: float
    sd: float

    @property
    def log_weights(self) -> np.ndarray:
        """As one row, which is how `posteriors` takes a prior that all share."""
        log_density = -(((self.nodes - self.mean) / self.sd) ** 2) / 2
        return log_density[None] - np.logaddexp.reduce(log_density)


def _fitted(first: Normal, log_probability: np.ndarray, responses: Responses) -> Normal:
    """By EM, from `first`."""
    found, nodes = first, first.nodes
    least_sd = (nodes[1] - nodes[0]) / 2  # the nodes cannot show a narrower distribution
    for _ in range(_MAX_ITERATIONS):
        people = sum(posteriors(log_probability, found.log_weights, tests)[0].sum(0) for _, tests in responses.blocks())
        mean = np.average(nodes, weights=people)
        sd = max(np.sqrt(np.average((nodes - mean) ** 2, weights=people)), least_sd)
        before, found = found, Normal(nodes, mean, sd)
        if max(abs(mean - before.mean), abs(sd - before.sd)) < _TOLERANCE * sd:
            break
    return found


def group_abilities(data: DifData) -> list[Normal]:
    """The reference and the focal group's distributions, by marginal maximum likelihood on the items that count."""
    scored = data.scored_responses
    theta, se = own_scores(data)
    found = []
    for members in (~data.is_focal, data.is_focal):
        known = members & ~np.isnan(theta)
        if not known.any():
            found.append(Normal(Grid().nodes, 0.0, 1.0))
            continue
        mean, sd = theta[known].mean(), max(theta[known].std(), _LEAST_FIRST_SD)
        nodes = Grid.suiting(mean, sd, np.median(se[known]) ** -2).nodes
        log_probability = curves(data.pool.items, nodes).log_probability
        found.append(_fitted(Normal(nodes, mean, sd), log_probability, scored.of_examinees(members)))
    return found


@kernel
def _fill_weighted_sums(table: np.ndarray, responses: Responses, weights: np.ndarray, out: np.ndarray) -> None:
    for examinee in range(len(weights)):
        own = weights[examinee]
        for row in range(responses.start[examinee], responses.start[examinee + 1]):
            out[row] = dot(own, table[cell_of(responses, row)])


def posterior_means(table: np.ndarray, responses: Responses, weights: np.ndarray) -> np.ndarray:
    """For each response, its row of `table` [item, category, node] summed with its examinee's `weights`."""
    out = np.empty(len(responses.item))
    _fill_weighted_sums(np.ascontiguousarray(table), responses, weights, out)
    return out
