"""Standard errors from the observed information of all parameters together.

By Louis (1982) that is the information if abilities were known, less each examinee's posterior covariance of scores.
"""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import dot, inner, kernel
from catdif.irt.calibration.estimation import ItemValues, as_reported, gathered
from catdif.irt.calibration.family import weighted_products, weighted_sums, with_diagonal
from catdif.irt.calibration.objective import Parameters, Point
from catdif.irt.calibration.score_rows import ScoreRows, packed
from catdif.irt.posteriors import cell_of
from catdif.irt.responses import Responses

MOST_PARAMETERS = 6000  # whose information takes 290 MB, and a few seconds to invert
# Scores are smooth over a posterior, so their covariance is that of their best polynomials of this degree.
# That takes 4 products for a pair of parameters, in the place of one for each node. `_project` is written out for 4.
_DEGREE = 4
_DENSE_SHARE = 0.3  # of all parameters in an average test, from which one matrix product beats adding pair by pair
_NUDGE = 1e-5  # for central differences


class StandardErrors(NamedTuple):
    """Of the estimated items. `is_joint` is False if only each item's own block of the information was used."""

    values: ItemValues
    is_joint: bool


class _Layout(NamedTuple):
    """Where each score goes in the information. The population counts as a last item, scored by subgroup."""

    scores: ScoreRows
    first_column: np.ndarray


class _Projections(NamedTuple):
    """Room for one examinee's scores."""

    values: np.ndarray  # [score, degree]
    column: np.ndarray


def _weighted_polynomials(weights: np.ndarray) -> np.ndarray:
    """[examinee, degree - 1, node]: the posterior times its orthonormal polynomials, by Stieltjes's recurrence."""
    found = np.empty((len(weights), _DEGREE, weights.shape[1]))
    place = np.arange(weights.shape[1], dtype=float)
    before, current, norm = np.zeros_like(weights), np.ones_like(weights), np.zeros((len(weights), 1))
    weighted = weights
    for degree in range(_DEGREE):
        raised = (place - (weighted * current) @ place[:, None]) * current - norm * before
        norm = np.sqrt(np.einsum("eq,eq,eq->e", weights, raised, raised))[:, None]
        before, current = current, raised / np.where(norm > 1e-6, norm, np.inf)  # a posterior on few nodes has no more
        found[:, degree] = weighted = weights * current
    return found


@inner
def _project(layout: _Layout, responses: Responses, examinee: int, polynomials: np.ndarray, out: _Projections) -> int:
    """Fill `out` with the coefficients of each of the examinee's scores; return the number of scores."""
    scores, count = layout.scores, 0
    linear, quadratic, cubic, quartic = polynomials[0], polynomials[1], polynomials[2], polynomials[3]
    for row in range(responses.start[examinee], responses.start[examinee + 1]):
        item, response = responses.item[row], responses.response[row]
        for which in range(scores.n_scores[item]):
            score = scores.rows[scores.first[item] + response * scores.n_scores[item] + which]
            first = second = third = fourth = 0.0
            for node in range(len(score)):
                first += linear[node] * score[node]
                second += quadratic[node] * score[node]
                third += cubic[node] * score[node]
                fourth += quartic[node] * score[node]
            values = out.values[count]
            values[0], values[1], values[2], values[3] = first, second, third, fourth
            out.column[count] = layout.first_column[item] + which
            count += 1
    return count


@kernel
def _fill_projections(
    layout: _Layout, responses: Responses, polynomials: np.ndarray, room: _Projections, out: np.ndarray
) -> None:
    """`out` is [examinee, degree - 1, parameter]."""
    for examinee in range(len(polynomials)):
        for entry in range(_project(layout, responses, examinee, polynomials[examinee], room)):
            for degree in range(_DEGREE):
                out[examinee, degree, room.column[entry]] += room.values[entry, degree]


@kernel
def _add_products(
    layout: _Layout, responses: Responses, polynomials: np.ndarray, room: _Projections, out: np.ndarray
) -> None:
    """Add each examinee's covariances to `out` [parameter, parameter]."""
    values = room.values
    for examinee in range(len(polynomials)):
        count = _project(layout, responses, examinee, polynomials[examinee], room)
        for entry in range(count):
            line = out[room.column[entry]]
            for other in range(count):
                covariance = 0.0
                for degree in range(_DEGREE):
                    covariance += values[entry, degree] * values[other, degree]
                line[room.column[other]] += covariance


def _missing_information(point: Point) -> np.ndarray:
    """The sum of the examinees' posterior covariances of their scores."""
    problem, size = point.problem, len(point.vector)
    parts = [(family.items, tables.score) for family, tables in zip(problem.families, point.tables, strict=True)]
    parts.append((np.array([problem.n_items]), point.population.score[None]))
    places, first_column = problem.split(np.arange(size)), np.zeros(problem.n_items + 1, np.int64)
    for (items, _), columns in zip(parts, [*places.of_families, places.population[None]], strict=True):
        first_column[items] = columns[:, 0]
    layout = _Layout(packed(problem.n_items + 1, parts), first_column)

    missing = np.zeros((size, size))
    member = np.zeros(problem.responses.n_examinees, int) if problem.subgroups is None else problem.subgroups.member
    for examinees, own_tests, weights in point.posteriors(256):
        tests, polynomials = own_tests.with_item(problem.n_items, member[examinees]), _weighted_polynomials(weights)
        n_scores = tests.total(layout.scores.n_scores[tests.item])
        room = _Projections(np.empty((n_scores.max(), _DEGREE)), np.empty(n_scores.max(), np.uint32))
        if n_scores.mean() > _DENSE_SHARE * size:
            projections = np.zeros((tests.n_examinees * _DEGREE, size))
            _fill_projections(layout, tests, polynomials, room, projections.reshape(-1, _DEGREE, size))
            missing += projections.T @ projections
        else:
            _add_products(layout, tests, polynomials, room, missing)
    return missing


def _nudges(values: np.ndarray) -> np.ndarray:
    return _NUDGE * np.eye(values.shape[1])


def _complete_blocks(point: Point) -> list[np.ndarray]:
    """[item, parameter, parameter] for each family: the observed information if abilities were known, and priors."""
    blocks = []
    for family, values, counts, prior in zip(
        point.problem.families, point.parameters.of_families, point.counts_of_families, point.priors, strict=True
    ):
        falls = [
            family.tables(values - nudge, point.nodes).score - family.tables(values + nudge, point.nodes).score
            for nudge in _nudges(values)
        ]
        block = np.stack([weighted_sums(fall, counts) for fall in falls], axis=1) / (2 * _NUDGE)
        if family.model.slope is not None:
            block[:, 0] = 0.0
        blocks.append(with_diagonal((block + block.transpose(0, 2, 1)) / 2, prior.precision))
    return blocks


def _joint_covariances(point: Point, complete: list[np.ndarray]) -> list[np.ndarray] | None:
    """Each item's block of the whole information's inverse; None if that is not positive definite."""
    from scipy.linalg.lapack import dpotrf, dtrtri

    information = _missing_information(point)
    np.negative(information, out=information)
    places = point.problem.split(np.arange(len(point.vector)))
    for columns, blocks in zip(places.of_families, complete, strict=True):
        information[columns[:, :, None], columns[:, None, :]] += blocks
    information[np.ix_(places.population, places.population)] += point.population_block
    # In place: the matrix is symmetric, so its transpose is the same in the order that LAPACK works in.
    factor, failure = dpotrf(information.T, lower=True, overwrite_a=True)
    if failure:
        return None
    root = dtrtri(factor, lower=True, overwrite_c=True)[0].T  # the covariance is root @ root.T
    return [np.array([root[own] @ root[own].T for own in columns]) for columns in places.of_families]


def _own_products(scores: ScoreRows, point: Point) -> np.ndarray:
    """[item, score, score]: for each item, the sum over its takers of the products of their scores' posterior means."""
    most = scores.n_scores.max()
    products = np.zeros((len(scores.n_scores), most, most))
    for _, tests, weights in point.posteriors():
        _add_own_products(scores, tests, weights, np.empty(most), products)
    return products


@kernel
def _add_own_products(
    scores: ScoreRows, responses: Responses, weights: np.ndarray, means: np.ndarray, products: np.ndarray
) -> None:
    for examinee in range(len(weights)):
        posterior = weights[examinee]
        for row in range(responses.start[examinee], responses.start[examinee + 1]):
            item, response = cell_of(responses, row)
            n_scores, own = scores.n_scores[item], products[item]
            for which in range(n_scores):
                means[which] = dot(posterior, scores.rows[scores.first[item] + response * n_scores + which])
            for which in range(n_scores):
                for other in range(n_scores):
                    own[which, other] += means[which] * means[other]


def _separate_covariances(point: Point, complete: list[np.ndarray]) -> list[np.ndarray]:
    """The inverse of each item's own block of the information, plus the doubt about the scale's origin and unit."""
    problem = point.problem
    parts = [(family.items, tables.score) for family, tables in zip(problem.families, point.tables, strict=True)]
    products = _own_products(packed(problem.n_items, parts), point)
    moves: list[Parameters] = [problem.split(move) for move in point.scale_moves]
    found = []
    for index, (family, tables, blocks) in enumerate(zip(problem.families, point.tables, complete, strict=True)):
        of_means = products[family.items, : family.n_parameters, : family.n_parameters]
        missing = weighted_products(tables.score, family.own_counts(point.counts)) - of_means
        information = blocks - missing
        is_definite = np.linalg.eigvalsh(information)[:, 0] > 0
        covariance = np.full_like(information, np.nan)
        covariance[is_definite] = np.linalg.inv(information[is_definite])
        for move in moves:
            covariance += move.of_families[index][:, :, None] * move.of_families[index][:, None, :]
        found.append(covariance)
    return found


def standard_errors(point: Point, most_parameters: int = MOST_PARAMETERS) -> StandardErrors:
    """Of a, b, c and d at the objective's maximum, by the delta method. A parameter that is given has NaN."""
    if not point.problem.families:
        return StandardErrors(gathered(point.problem, []), True)
    complete = _complete_blocks(point)
    joint = _joint_covariances(point, complete) if len(point.vector) <= most_parameters else None
    covariances = _separate_covariances(point, complete) if joint is None else joint
    errors = []
    for family, values, covariance in zip(
        point.problem.families, point.parameters.of_families, covariances, strict=True
    ):
        rises = [as_reported(family, values + nudge) - as_reported(family, values - nudge) for nudge in _nudges(values)]
        jacobian = np.stack(rises, axis=2) / (2 * _NUDGE)
        if family.model.slope is not None:
            jacobian[:, :, 0] = 0.0
        se = np.sqrt(np.einsum("irp,ipq,irq->ir", jacobian, covariance, jacobian))
        errors.append(np.where(se > 0, se, np.nan))
    return StandardErrors(gathered(point.problem, errors), joint is not None)
