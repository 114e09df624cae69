"""Two groups' marginal likelihood, with every item re-estimated and free to shift for the focal group."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from catdif.dif.classical.abilities import Normal, group_abilities
from catdif.dif.data import DifData
from catdif.irt.curves import curves
from catdif.irt.items import Items
from catdif.irt.posteriors import add_expected_counts, posteriors
from catdif.irt.responses import Responses

# An item's parameters are its departures from the pool. Then come those of the gaps between its steps.
SHIFT, LOCATION, LOG_SLOPE, FIRST_GAP = range(4)
# Their normal priors keep rarely given items finite. One of SD 3 in log odds has the weight of half a response.
_LOG_ODDS_SD = 3.0
_LOG_FACTOR_SD = 1.0  # of a slope, a graded item's gap, or a group's SD: a factor of 7 either way is within reach
_NUDGE = 1e-6  # of a gap, for its derivative
_TOLERANCE = 0.05  # on the gradient, in standard errors
_MAX_PASSES = 300  # over the responses; a form takes about 10, and an adaptive log 30 to 60


class Parameters(NamedTuple):
    """All that is estimated, or a derivative by it."""

    of_items: np.ndarray  # [item, parameter]
    log_sds: np.ndarray  # of each group, less that under the pool


class GroupTables(NamedTuple):
    """One group at one value of the parameters."""

    responses: Responses
    ability: Normal
    log_probability: np.ndarray  # [item, category, node]
    score: np.ndarray  # [item, parameter, category, node]: its derivatives
    sd_score: np.ndarray  # [node]: the derivative of ability's log density by its log SD


class Model:
    """The items that were given, and the two groups' responses to them.

    The groups' means stay where the pool puts them, since the items' locations and shifts can take their place. So does
    the reference group's SD, unless all items share one slope, which is then kept.

    Attributes:
        given: A mask of the pool's items that the model has.
        is_free, precision: Whether each parameter is estimated, and its prior's precision.
    """

    def __init__(self, data: DifData) -> None:
        self.given = data.n.sum(axis=1) > 0
        self.items = items = data.pool.items.take(self.given)
        responses = data.responses.numbered_among(self.given)
        self.responses = [responses.of_examinees(members) for members in (~data.is_focal, data.is_focal)]
        self.abilities = group_abilities(data)
        self._is_graded = np.zeros(len(items.slope), bool) if items.is_graded is None else items.is_graded

        has_one_slope = np.ptp(items.slope) == 0
        is_free = np.arange(FIRST_GAP + items.n_categories - 2) < FIRST_GAP + items.top_score[:, None] - 1
        is_free[:, LOG_SLOPE] = not has_one_slope
        self.is_free = Parameters(is_free, np.array([has_one_slope, True]))
        precision = np.repeat((items.slope[:, None] / _LOG_ODDS_SD) ** 2, is_free.shape[1], axis=1)
        precision[:, LOG_SLOPE] = precision[self._is_graded, FIRST_GAP:] = _LOG_FACTOR_SD**-2
        self.precision = Parameters(precision, np.full(2, _LOG_FACTOR_SD**-2))

    def items_of(self, group: int, values: np.ndarray) -> Items:
        """A group's items at the parameters `values` [item, parameter]. A graded item's steps stay in order."""
        gaps, changes = np.diff(self.items.steps, axis=1), values[:, FIRST_GAP:]
        widening = np.nan_to_num(np.where(self._is_graded[:, None], gaps * np.expm1(changes), changes))
        moved = self.items.changed(values[:, LOCATION] + group * values[:, SHIFT], np.exp(values[:, LOG_SLOPE]))
        steps = moved.steps + np.pad(widening.cumsum(axis=1), [(0, 0), (1, 0)])
        steps.flags.writeable = False
        return moved._replace(steps=steps)

    def tables(self, group: int, parameters: Parameters) -> GroupTables:
        values, ability = parameters.of_items, self.abilities[group]
        ability = ability._replace(sd=ability.sd * np.exp(parameters.log_sds[group]))
        found = curves(self.items_of(group, values), ability.nodes)
        log_probability = found.log_probability
        scores = [-group * found.theta_score, -found.theta_score, found.slope_score]
        for nudge in _NUDGE * np.eye(values.shape[1])[FIRST_GAP:]:
            nudged = curves(self.items_of(group, values + nudge), ability.nodes).log_probability
            scores.append((nudged - log_probability) / _NUDGE)
        score = np.stack(scores, axis=1)
        score[~self.is_free.of_items] = 0.0
        squares = ((ability.nodes - ability.mean) / ability.sd) ** 2
        sd_score = (squares - np.exp(ability.log_weights[0]) @ squares) * self.is_free.log_sds[group]
        return GroupTables(self.responses[group], ability, log_probability, score, sd_score)


class Point:
    """The log posterior `value` and its `gradient`, at one value of the parameters."""

    def __init__(self, model: Model, parameters: Parameters) -> None:
        self.model, self.parameters = model, parameters
        self.groups = [model.tables(group, parameters) for group in range(2)]
        self.gradient = Parameters(*(-one * values for one, values in zip(model.precision, parameters, strict=True)))
        self.value = sum(np.vdot(pull, values) for pull, values in zip(self.gradient, parameters, strict=True)) / 2
        self._counts = [np.zeros_like(tables.log_probability) for tables in self.groups]
        for group, (tables, counts) in enumerate(zip(self.groups, self._counts, strict=True)):
            for _, tests in tables.responses.blocks():
                weights, log_likelihoods = posteriors(tables.log_probability, tables.ability.log_weights, tests)
                add_expected_counts(tests, weights, counts)
                self.value += log_likelihoods.sum()
                self.gradient.log_sds[group] += (weights @ tables.sd_score).sum()
            self.gradient.of_items[:] += np.einsum("ipkq,ikq->ip", tables.score, counts)

    def complete_information(self) -> Parameters:
        """If abilities were known, with the priors': [item, parameter, parameter], and a number for each SD."""
        precision = self.model.precision
        blocks = precision.of_items[:, :, None] * np.eye(precision.of_items.shape[1])
        for tables, counts in zip(self.groups, self._counts, strict=True):
            expected = counts.sum(axis=1, keepdims=True) * np.exp(tables.log_probability)
            score = tables.score.reshape(*blocks.shape[:2], -1)
            blocks += (score * expected.reshape(len(blocks), 1, -1)) @ score.mT
        sizes = np.array([tables.responses.n_examinees for tables in self.groups])
        return Parameters(blocks, precision.log_sds + 2 * sizes * self.model.is_free.log_sds)


def fit(model: Model) -> tuple[Point, bool]:
    """The posterior's mode, from the pool's parameters, and whether the search converged."""
    shape = model.precision.of_items.shape
    point = Point(model, Parameters(np.zeros(shape), np.zeros(2)))
    # The search is in units in which the parameters would be independent, with SE 1, if abilities were known.
    information = point.complete_information()
    item_units, sd_units = np.linalg.cholesky(np.linalg.inv(information.of_items)), information.log_sds**-0.5

    def falling(vector: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal point
        of_items = np.einsum("ipr,ir->ip", item_units, vector[:-2].reshape(shape))
        point = Point(model, Parameters(of_items, sd_units * vector[-2:]))
        by_items = np.einsum("ipr,ip->ir", item_units, point.gradient.of_items)
        return -point.value, -np.append(by_items, sd_units * point.gradient.log_sds)

    options = {"gtol": _TOLERANCE, "ftol": 0.0, "maxfun": _MAX_PASSES}
    found = minimize(falling, np.zeros(model.precision.of_items.size + 2), jac=True, method="L-BFGS-B", options=options)
    return point, bool(found.success)
