"""The E-step of every marginal likelihood fit (Bock and Aitkin 1981), on tables of probabilities at nodes."""

import numpy as np

from catdif._runtime.compiled import kernel
from catdif.irt.responses import Responses
from catdif.irt.scoring import posterior_weights


@kernel
def _fill_posteriors(
    log_probability: np.ndarray,
    log_prior: np.ndarray,
    responses: Responses,
    weights: np.ndarray,
    log_likelihood: np.ndarray,
) -> None:
    for examinee in range(len(weights)):
        own_prior = log_prior[examinee if len(log_prior) > 1 else 0]
        log_likelihood[examinee] = posterior_weights(log_probability, own_prior, responses, examinee, weights[examinee])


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
        for row in range(responses.start[examinee], responses.start[examinee + 1]):
            cell = counts[responses.item[row], responses.response[row]]
            for node in range(len(posterior)):
                cell[node] += posterior[node]
