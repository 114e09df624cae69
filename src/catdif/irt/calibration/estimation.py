"""Estimates items' parameters from responses, with any items held fixed.

A first fit gives every item a free slope and no asymptotes, and so shows which are flat or reversed. Those keep that
plain model, under which they cannot distort the rest. The others go on to the model that was asked for.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from catdif.irt.calibration import statuses
from catdif.irt.calibration.ascent import ROUGHLY, grid_for, maximise
from catdif.irt.calibration.bundles import bundled
from catdif.irt.calibration.duplicates import duplicates
from catdif.irt.calibration.family import SLOPE_MEAN, Family, families_of
from catdif.irt.calibration.forms import Model
from catdif.irt.calibration.grid import Grid
from catdif.irt.calibration.objective import Fixed, Objective, Parameters, Point, Problem
from catdif.irt.calibration.population import Subgroups
from catdif.irt.calibration.slopes import slope_statuses, slopes
from catdif.irt.responses import Responses

TOLERANCE = 1e-3  # standard errors from the maximum
_TO_JUDGE_SLOPES = 0.2  # the same, for the first fit
_SAMPLE = 1000  # responses to a typical item, on which a large calibration starts
_WORTH_SAMPLING = 10  # times that many
_STEPS_ON_COUNTS = 4  # that suit a model to the first fit's expected counts; they need no pass over the responses

Models = list[Model | None]  # one for each item; None for an item that is not estimated


class ItemValues(NamedTuple):
    """A number for each parameter of each item, as a pool has them; NaN where there is none."""

    slope: np.ndarray  # D a
    steps: np.ndarray  # [item, step]
    lower: np.ndarray  # c
    upper: np.ndarray  # d

    def of_first(self, n_items: int) -> "ItemValues":
        return ItemValues(*(column[:n_items] for column in self))


def as_reported(family: Family, values: np.ndarray) -> np.ndarray:
    """[item, column]: the slope, the two asymptotes, and the steps from the scale's centre."""
    slope = values[:, :1]
    steps = -family.form.intercepts(values) / np.where(slope == 0, np.nan, slope)
    return np.column_stack([slope, *family.form.asymptotes(values), steps])


def gathered(problem: Problem, of_families: list[np.ndarray]) -> ItemValues:
    """From an array for each family with the columns of `as_reported`."""
    n_steps = problem.n_categories - 1
    table = np.full((problem.n_items, 3 + n_steps), np.nan)
    for family, columns in zip(problem.families, of_families, strict=True):
        table[family.items, : columns.shape[1]] = columns
    return ItemValues(table[:, 0], table[:, 3:], table[:, 1], table[:, 2])


@dataclass(frozen=True)
class Estimates:
    """A finished calibration.

    Attributes:
        point: The objective at its maximum, from which standard errors and item fit follow.
        status: Of each item; "ok" for a fixed one.
        has_own_model: A mask of the items that were fitted under the model asked for, and not a plainer one.
        totals: [item, score]: how many got each score.
        centre: The ability from which `point` counts: that of the fixed items, or 0.
    """

    point: Point
    status: np.ndarray
    has_own_model: np.ndarray
    totals: np.ndarray
    centre: float
    converged: bool

    @property
    def values(self) -> ItemValues:
        """The parameters of the items that were estimated."""
        problem = self.point.problem
        found = gathered(problem, list(map(as_reported, problem.families, self.point.parameters.of_families)))
        return found._replace(steps=found.steps + self.centre).of_first(len(self.status))

    def of_first(self, n_items: int) -> "Estimates":
        """The same fit, reporting only on the first items. Its `point` keeps them all."""
        kept = slice(n_items)
        return replace(self, status=self.status[kept], has_own_model=self.has_own_model[kept], totals=self.totals[kept])

    @property
    def ability_mean(self) -> float:
        return float(self.centre + self.point.mean)

    @property
    def ability_sd(self) -> float:
        return float(self.point.sd)


def score_totals(responses: Responses, n_items: int) -> np.ndarray:
    """[item, score]: how many got each score, up to the highest of any item and at least to 1."""
    n_scores = int(responses.response.max(initial=1)) + 1
    totals = np.zeros(n_items * n_scores, np.int64)
    for _, tests in responses.blocks(2**16):  # bincount makes a copy in eight bytes an entry
        totals += np.bincount(tests.item * n_scores + tests.response, minlength=len(totals))
    return totals.reshape(n_items, n_scores)


def _first_point(problem: Problem) -> Point:
    """Slopes of 1, and intercepts that give each item's totals."""
    of_families = []
    for family in problem.families:
        rest = family.form.from_totals(family.totals + 0.5)
        # Averaging over N(0, 1) flattens a logistic curve by about √(1 + π slope² / 8).
        rest *= np.where(family.moving_together[1:] > 0, np.sqrt(1 + np.pi / 8), 1.0)
        of_families.append(np.column_stack([np.full(len(rest), SLOPE_MEAN), rest]))
    return Objective(problem, Grid())(Parameters(of_families, np.zeros(len(problem.is_estimated))).vector)


def _start(problem: Problem, totals: np.ndarray) -> Point:
    """With many responses an item, the first and longest steps are taken on a sample of the examinees."""
    n_responses = [n for family in problem.families for n in family.totals.sum(axis=1)]
    one_in = int(np.median(n_responses or [0]) // _SAMPLE)
    if one_in < _WORTH_SAMPLING:
        return _first_point(problem)
    # At random, since booklets are handed out in turn. The sample changes the path, and not the maximum.
    is_sampled = np.random.default_rng(0).random(problem.responses.n_examinees) < 1 / one_in
    sample, subgroups = problem.responses.of_examinees(is_sampled), problem.subgroups
    in_sample = np.zeros_like(totals)
    counted = score_totals(sample, problem.n_items)
    in_sample[:, : counted.shape[1]] = counted
    families = [Family(one.model, one.items, one.own_counts(in_sample)) for one in problem.families]
    on_sample = replace(problem, responses=sample, bundles=bundled(sample, in_sample), families=families)
    if subgroups is not None:
        on_sample = replace(on_sample, subgroups=subgroups._replace(member=subgroups.member[is_sampled]))
    rough = maximise(_first_point(on_sample), ROUGHLY).point
    return Objective(problem, rough.objective.grid)(rough.vector)


def _where(mask: np.ndarray, chosen: Models, others: Models) -> Models:
    return [one if is_marked else other for is_marked, one, other in zip(mask, chosen, others, strict=True)]


def _carried_over(plain: Point, problem: Problem) -> Point:
    """A start for `problem` from the fit of the same items under their plain models."""
    known = np.zeros((problem.n_items, problem.n_categories))
    for family, values in zip(plain.problem.families, plain.parameters.of_families, strict=True):
        known[family.items, : family.n_parameters] = values
    unit = 1.0  # the old unit of ability in the new one
    if problem.fixed is None and problem.has_given_slopes:
        ratios = [known[one.items, 0] / one.model.slope for one in problem.families if one.model.slope is not None]
        unit = max(float(np.median(np.concatenate(ratios))), statuses.LEAST_SLOPE)
    of_families = []
    for family in problem.families:
        values = np.column_stack([np.zeros(len(family.items)), family.form.from_totals(family.totals + 0.5)])
        values[:, : family.n_categories] = known[family.items, : family.n_categories]
        values[:, 0] /= unit
        if family.model.slope is not None:
            values[:, 0] = family.model.slope
        for _ in range(0 if family.model == family.model.plain else _STEPS_ON_COUNTS):
            counts = family.own_counts(plain.counts) + family.added_counts[:, :, None] * plain.objective.random_examinee
            values = family.scoring_step(values, counts, unit * plain.nodes)
        of_families.append(values)
    population = np.array([plain.mean * unit, np.log(plain.sd * unit), *plain.parameters.population[2:]])
    grid = grid_for(plain)._replace(mean=population[0], sd=plain.sd * unit)
    return Objective(problem, grid)(Parameters(of_families, population).vector)


def estimate(
    responses: Responses,
    models: Models,
    totals: np.ndarray,
    top_score: np.ndarray,
    fixed: Fixed | None = None,
    tolerance: float = TOLERANCE,
    judges_slopes: bool = True,
    subgroups: Subgroups | None = None,
) -> Estimates:
    """Calibrate items by marginal maximum likelihood, with the priors of `family.py`.

    Args:
        responses: Any design in which the choice of items depends only on recorded responses, the subgroup or chance.
        models: For each item, what to estimate; None for a fixed one.
        totals: From `score_totals`.
        top_score: Of each item.
        fixed: Items that set the scale, at least one of which has responses. Without them ability has mean 0, and
            SD 1 unless a model has a given slope.
        tolerance: How near to the maximum to go, in standard errors.
        judges_slopes: If False, flat, reversed and duplicated items are fitted like any other.
        subgroups: Any whose abilities have a mean and an SD of their own.
    """
    n_categories = max(totals.shape[1], fixed.parameters.n_categories if fixed else 0)
    totals = np.pad(totals, [(0, 0), (0, n_categories - totals.shape[1])])
    is_free = np.array([model is not None for model in models])
    status = np.where(is_free, statuses.status_by_totals(totals, top_score), statuses.OK)
    varies = (totals > 0).sum(axis=1) > 1
    ignored: Models = [None] * len(models)
    models = _where(varies, models, ignored)
    centre = 0.0
    if fixed is not None:
        centre = float(np.average(fixed.parameters.location, weights=totals[fixed.items].sum(axis=1)))
        fixed = Fixed(fixed.items, fixed.parameters.changed(shift=-centre))

    blank = Problem(responses, bundled(responses, totals), [], fixed, len(totals), n_categories, subgroups)

    def problem_of(models: Models) -> Problem:
        return replace(blank, families=families_of(models, top_score, totals))

    asked, plain = models, [model and model.plain for model in models]
    point = maximise(_start(problem_of(plain), totals), tolerance if asked == plain else _TO_JUDGE_SLOPES).point
    if judges_slopes:
        if (is_copy := duplicates(responses, slopes(point))).any():
            status[is_copy] = statuses.DUPLICATE
            asked, plain = (_where(is_copy, ignored, kept) for kept in (asked, plain))
            point = maximise(_start(problem_of(plain), totals), _TO_JUDGE_SLOPES).point
        by_slope = slope_statuses(point)
        stays_plain = np.isin(by_slope, (statuses.FLAT, statuses.REVERSED))
        status = statuses.first_fault(status, np.where(stays_plain, by_slope, statuses.OK))
        models = _where(stays_plain, plain, asked)
    if models != plain:
        point = _carried_over(point, problem_of(models))
    point, converged = maximise(point, tolerance)

    has_own_model = np.array([model == own for model, own in zip(models, asked, strict=True)])
    found = Estimates(point, status, has_own_model, totals, centre, converged)
    by_size = statuses.status_by_size(found.values.slope, found.values.steps)
    return replace(found, status=statuses.first_fault(status, slope_statuses(point), by_size))
