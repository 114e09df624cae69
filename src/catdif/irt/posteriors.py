"""The E-step of every marginal likelihood fit (Bock and Aitkin 1981), on tables of probabilities at nodes.

The loops over nodes are quickest when the number of nodes is a multiple of `NODES_AT_ONCE`.
"""

import math

import numpy as np

from catdif._runtime.compiled import inlined, kernel
from catdif.irt.responses import Responses

NODES_AT_ONCE = 16  # the compiler takes four vectors of four numbers in each turn of a loop
_NEGLIGIBLE = -40.0  # a log weight this far below the largest is lost in rounding


@inlined
def _exp(x: float) -> float:
    """exp(x) to 1e-12 for x ≤ 0, as (exp(x / 256))^256. Unlike the C library's, it vectorises."""
    y = max(x, _NEGLIGIBLE) / 256
    power = 1 / 120 + y * (1 / 720 + y * (1 / 5040 + y * (1 / 40320 + y / 362880)))
    power = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * power))))
    for _ in range(8):
        power *= power
    return power if x > _NEGLIGIBLE else 0.0


@inlined
def cell_of(responses: Responses, row: int) -> tuple[np.uint32, np.uint8]:
    """A response's item and score, as an index into a table. Unsigned indices spare the checks for negative ones."""
    index = np.uint64(row)
    return np.uint32(responses.item[index]), np.uint8(responses.response[index])


@inlined
def _add_test(table: np.ndarray, responses: Responses, examinee: int, out: np.ndarray) -> None:
    """Add one examinee's rows of `table` to `out`, four at a time, which spares most stores."""
    row, end = responses.start[examinee], responses.start[examinee + 1]
    while row + 4 <= end:
        first, second = table[cell_of(responses, row)], table[cell_of(responses, row + 1)]
        third, fourth = table[cell_of(responses, row + 2)], table[cell_of(responses, row + 3)]
        for node in range(len(out)):
            out[node] += (first[node] + second[node]) + (third[node] + fourth[node])
        row += 4
    for rest in range(row, end):
        values = table[cell_of(responses, rest)]
        for node in range(len(out)):
            out[node] += values[node]


@inlined
def _normalise(weights: np.ndarray) -> float:
    """Turn log weights into weights that sum to 1; return the log of their sum."""
    largest, total = -np.inf, 0.0
    for node in range(len(weights)):
        largest = max(largest, weights[node])
    for node in range(len(weights)):
        weights[node] = _exp(weights[node] - largest)
        total += weights[node]
    share = 1 / total
    for node in range(len(weights)):
        weights[node] *= share
    return largest + math.log(total)


@kernel
def _fill_posteriors(
    log_probability: np.ndarray,
    log_prior: np.ndarray,
    responses: Responses,
    weights: np.ndarray,
    log_likelihood: np.ndarray,
) -> None:
    for examinee in range(len(weights)):
        own_prior, posterior = log_prior[examinee if len(log_prior) > 1 else 0], weights[examinee]
        for node in range(len(posterior)):
            posterior[node] = own_prior[node]
        _add_test(log_probability, responses, examinee, posterior)
        log_likelihood[examinee] = _normalise(posterior)


def posteriors(
    log_probability: np.ndarray, log_prior: np.ndarray, responses: Responses
) -> tuple[np.ndarray, np.ndarray]:
    """Each examinee's posterior [examinee, node], and their log marginal likelihood.

    `log_probability` is [item, category, node]. `log_prior` has a row for each examinee, or one row for all.
    """
    weights = np.empty((responses.n_examinees, log_prior.shape[1]))
    log_likelihood = np.empty(responses.n_examinees)
    _fill_posteriors(log_probability, log_prior, responses, weights, log_likelihood)
    return weights, log_likelihood


@kernel
def add_expected_counts(responses: Responses, weights: np.ndarray, counts: np.ndarray) -> None:
    """Add each response to `counts` [item, category, node], spread over its examinee's row of `weights`."""
    for examinee in range(len(weights)):
        posterior = weights[examinee]
        row, end = responses.start[examinee], responses.start[examinee + 1]
        while row + 4 <= end:  # four at a time, as in `_add_test`
            first, second = counts[cell_of(responses, row)], counts[cell_of(responses, row + 1)]
            third, fourth = counts[cell_of(responses, row + 2)], counts[cell_of(responses, row + 3)]
            for node in range(len(posterior)):
                weight = posterior[node]
                first[node] += weight
                second[node] += weight
                third[node] += weight
                fourth[node] += weight
            row += 4
        for rest in range(row, end):
            cell = counts[cell_of(responses, rest)]
            for node in range(len(posterior)):
                cell[node] += posterior[node]
