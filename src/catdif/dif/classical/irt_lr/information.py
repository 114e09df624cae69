"""The observed information of the tested items, by Louis's identity (1982): the complete less the missing."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky

from catdif._runtime.compiled import kernel
from catdif.dif.classical.abilities import posterior_means
from catdif.dif.classical.irt_lr.model import SHIFT, GroupTables, Point
from catdif.irt.posteriors import posteriors
from catdif.irt.responses import Responses


class Information(NamedTuple):
    """About the tested items."""

    own: np.ndarray  # [item, parameter, parameter]: with all other items held
    shift_covariance: np.ndarray  # [item, item]: with all else estimated


@kernel
def _subtract_products(
    responses: Responses,
    place: np.ndarray,
    by_response: np.ndarray,
    sd_place: int,
    by_sd: np.ndarray,
    room: tuple[np.ndarray, np.ndarray],
    matrix: np.ndarray,
) -> None:
    """Take each examinee's outer product from `matrix`: each pair on one side of the diagonal, which is halved."""
    places, values = room
    for examinee in range(len(by_sd)):
        places[0], values[0], size = sd_place, by_sd[examinee], 1
        for row in range(responses.start[examinee], responses.start[examinee + 1]):
            for parameter in range(place.shape[1]):
                if place[responses.item[row], parameter] >= 0 and by_response[parameter, row] != 0:
                    places[size], values[size] = place[responses.item[row], parameter], by_response[parameter, row]
                    size += 1
        for one in range(size):
            line = matrix[places[one]]
            line[places[one]] -= values[one] ** 2 / 2
            for other in range(one):
                line[places[other]] -= values[one] * values[other]


def _subtract_missing(tables: GroupTables, place: np.ndarray, sd_place: int, matrix: np.ndarray) -> None:
    """The missing information is the posterior covariance of the scores, each taken as linear in θ."""
    nodes, most = tables.ability.nodes, 1 + tables.responses.lengths.max(initial=0) * place.shape[1]
    scores = np.ascontiguousarray(tables.score.swapaxes(0, 1))
    room = np.empty(most, np.uint32), np.empty(most)
    for _, tests in tables.responses.blocks():
        weights, _ = posteriors(tables.log_probability, tables.ability.log_weights, tests)
        from_mean = nodes - (weights @ nodes)[:, None]
        sd = np.sqrt((weights * from_mean**2).sum(axis=1, keepdims=True))
        weights *= from_mean / np.where(sd > 0, sd, 1)  # a sum with these is a covariance with the standardised θ
        by_response = np.array([posterior_means(score, tests, weights) for score in scores])
        _subtract_products(tests, place, by_response, sd_place, weights @ tables.sd_score, room, matrix)


def observed_information(point: Point, tested: np.ndarray) -> Information:
    """For the model's items that the mask `tested` marks. Raises LinAlgError if `point` is not at a maximum."""
    # The matrix has the two SDs first and the shifts last.
    in_matrix, n_tested = point.model.is_free.of_items & tested[:, None], np.count_nonzero(tested)
    size = 2 + np.count_nonzero(in_matrix)
    place = np.full(in_matrix.shape, -1)
    place[:, SHIFT + 1 :][in_matrix[:, SHIFT + 1 :]] = np.arange(2, size - n_tested)
    place[tested, SHIFT] = np.arange(size - n_tested, size)

    matrix = np.zeros((size, size))
    for group, tables in enumerate(point.groups):
        _subtract_missing(tables, place, group, matrix)
    matrix += matrix.T
    complete = point.complete_information()
    own, has_place = complete.of_items[tested], in_matrix[tested, :, None] & in_matrix[tested, None, :]
    rows, columns = (side[has_place] for side in np.broadcast_arrays(place[tested, :, None], place[tested, None, :]))
    own[has_place] += matrix[rows, columns]
    matrix[rows, columns] = own[has_place]
    matrix[[0, 1], [0, 1]] += complete.log_sds

    # The last block of the Cholesky factor is that of the shifts' information, with the rest estimated.
    factor = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)[-n_tested:, -n_tested:]
    return Information(own, cho_solve((factor, True), np.eye(n_tested)))
