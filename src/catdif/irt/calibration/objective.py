"""The log posterior that calibration maximises: the marginal likelihood on a grid of abilities, and the priors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from catdif.irt.calibration.bundles import Bundles
from catdif.irt.calibration.family import Family, normal_prior, weighted_sums
from catdif.irt.calibration.forms import Tables
from catdif.irt.calibration.grid import Grid
from catdif.irt.calibration.population import Population, Subgroups, prior_precision
from catdif.irt.curves import Curves, curves
from catdif.irt.items import Items
from catdif.irt.posteriors import add_expected_counts, posteriors
from catdif.irt.responses import Responses


class Fixed(NamedTuple):
    """The items whose parameters are given."""

    items: np.ndarray  # their places among all items
    parameters: Items


class Parameters(NamedTuple):
    """All that is estimated, or a derivative by it."""

    of_families: list[np.ndarray]  # [item, parameter] for each family
    population: np.ndarray  # the mean and the log SD of ability, and then those of any subgroups

    @property
    def vector(self) -> np.ndarray:
        return np.concatenate([*(values.ravel() for values in self.of_families), self.population])


@dataclass(frozen=True)
class Problem:
    """What is fitted to what. Ability is counted from the scale's centre, and is normal in each subgroup."""

    responses: Responses
    bundles: Bundles | None  # the same responses
    families: list[Family]
    fixed: Fixed | None
    n_items: int  # an item that is neither fixed nor in a family is ignored
    n_categories: int  # of the item that has the most
    subgroups: Subgroups | None = None

    @cached_property
    def has_given_slopes(self) -> bool:
        return any(family.model.slope is not None for family in self.families)

    @cached_property
    def is_estimated(self) -> np.ndarray:
        """For each parameter of the population. Fixed items set the origin and the unit, and given slopes the unit."""
        of_subgroups = np.zeros(0, bool) if self.subgroups is None else self.subgroups.is_estimated
        return np.array([self.fixed is not None, self.fixed is not None or self.has_given_slopes, *of_subgroups])

    def split(self, vector: np.ndarray) -> Parameters:
        """The reverse of `Parameters.vector`."""
        of_families, first = [], 0
        for family in self.families:
            end = first + len(family.items) * family.n_parameters
            of_families.append(vector[first:end].reshape(-1, family.n_parameters))
            first = end
        return Parameters(of_families, vector[first:])


class Objective:
    """A problem on one grid. Calling it with a vector of parameters makes one pass over the responses."""

    def __init__(self, problem: Problem, grid: Grid) -> None:
        self.problem, self.grid, self.nodes = problem, grid, grid.nodes
        self.random_examinee = grid.normal_weights

    @cached_property
    def fixed_curves(self) -> Curves:
        assert self.problem.fixed is not None
        return curves(self.problem.fixed.parameters, self.nodes)

    @cached_property
    def fixed_information(self) -> np.ndarray:
        """[fixed item, node], about ability."""
        return (self.fixed_curves.probability * self.fixed_curves.theta_score**2).sum(axis=1)

    @cached_property
    def log_probability_of_fixed(self) -> np.ndarray:
        """[item, category, node] for all items, with 0 for those that are not fixed."""
        table = np.zeros((self.problem.n_items, self.problem.n_categories, len(self.nodes)))
        if fixed := self.problem.fixed:
            table[fixed.items, : fixed.parameters.n_categories] = self.fixed_curves.log_probability
        return table

    def __call__(self, vector: np.ndarray) -> "Point":
        return Point(self, vector)


class Point:
    """The objective at one value of the parameters.

    Attributes:
        value: The log posterior.
        gradient: Its derivatives, as a vector.
        counts: [item, category, node]: the expected number of responses.
        people: The expected number of examinees at each node.
        people_by_subgroup: The same, as [subgroup, node].
    """

    def __init__(self, objective: Objective, vector: np.ndarray) -> None:
        self.objective, self.problem, self.nodes, self.vector = objective, objective.problem, objective.nodes, vector
        self.parameters = self.problem.split(vector)
        self.mean, self.sd = self.parameters.population[0], np.exp(self.parameters.population[1])
        self.tables: list[Tables] = []
        self.log_probability = objective.log_probability_of_fixed.copy()
        for family, values in zip(self.problem.families, self.parameters.of_families, strict=True):
            self.tables.append(family.tables(values, self.nodes))
            self.log_probability[family.items, : family.n_categories] = self.tables[-1].log_probability
        self.population = Population(
            self.parameters.population, self.problem.is_estimated, self.problem.subgroups, self.nodes
        )
        self._expect()
        self._add_up()

    def _log_prior(self, examinees: slice) -> np.ndarray:
        log_weights, subgroups = self.population.log_weights, self.problem.subgroups
        return log_weights if subgroups is None else log_weights[subgroups.member[examinees]]

    def posteriors(self, size: int = 1024) -> Iterator[tuple[slice, Responses, np.ndarray]]:
        """The examinees in runs of `size`, with their tests and their posteriors [examinee, node]."""
        for examinees, tests in self.problem.responses.blocks(size):
            yield examinees, tests, posteriors(self.log_probability, self._log_prior(examinees), tests)[0]

    def _expect(self) -> None:
        bundles, subgroups = self.problem.bundles, self.problem.subgroups
        responses = bundles.responses if bundles else self.problem.responses
        table = bundles.table_from(self.log_probability) if bundles else self.log_probability
        counts, people, self.log_likelihood = np.zeros_like(table), np.zeros_like(self.population.log_weights), 0.0
        for examinees, tests in responses.blocks():
            weights, log_likelihoods = posteriors(table, self._log_prior(examinees), tests)
            add_expected_counts(tests, weights, counts)
            if subgroups is None:
                people += np.ones(len(weights)) @ weights
            else:
                people += np.eye(len(people))[:, subgroups.member[examinees]] @ weights
            self.log_likelihood += log_likelihoods.sum()
        self.people_by_subgroup, self.people = people, people.sum(axis=0)
        self.counts = bundles.counts_of_items(counts, self.log_probability.shape) if bundles else counts

    def _add_up(self) -> None:
        """By Fisher's identity, the gradient is that of the expected counts' log likelihood."""
        precision = prior_precision(len(self.parameters.population)) * self.problem.is_estimated
        self.population_prior = normal_prior(self.parameters.population, np.zeros_like(precision), precision)
        self.value = self.log_likelihood + self.population_prior.value
        self.priors, self.counts_of_families, gradients = [], [], []
        for family, values, tables in zip(self.problem.families, self.parameters.of_families, self.tables, strict=True):
            prior, added = family.log_prior(values), family.added_counts[:, :, None] * self.objective.random_examinee
            counts = family.own_counts(self.counts) + added
            self.value += prior.value + np.vdot(added, tables.log_probability)
            gradients.append(weighted_sums(tables.score, counts) + prior.gradient)
            self.priors.append(prior)
            self.counts_of_families.append(counts)
        by_population = self.population.score.reshape(len(precision), -1) @ self.people_by_subgroup.ravel()
        by_population += self.population_prior.gradient
        self.gradient = Parameters(gradients, by_population).vector

    @cached_property
    def complete_covariance(self) -> list[np.ndarray]:
        """[item, parameter, parameter] for each family: the estimates' covariance if abilities were known."""
        parts = zip(self.problem.families, self.tables, self.counts_of_families, self.priors, strict=True)
        return [np.linalg.inv(family.information(tables, counts, prior)) for family, tables, counts, prior in parts]

    @cached_property
    def population_block(self) -> np.ndarray:
        """[parameter, parameter]: the information about the population, if abilities were known."""
        sizes = self.people_by_subgroup.sum(axis=1)
        return self.population.information(sizes) + np.diag(self.population_prior.precision)

    @property
    def population_information(self) -> np.ndarray:
        """Its diagonal."""
        return np.diag(self.population_block)

    @cached_property
    def fixed_information(self) -> np.ndarray:
        """At each node, the information about ability in all responses to fixed items."""
        if self.problem.fixed is None:
            return np.zeros(len(self.nodes))
        takers = self.counts[self.problem.fixed.items].sum(axis=1)
        return (takers * self.objective.fixed_information).sum(axis=0)

    @cached_property
    def test_information(self) -> np.ndarray:
        """At each node, the information about ability in all responses."""
        total = self.fixed_information.copy()
        for family, values, tables, counts in zip(
            self.problem.families, self.parameters.of_families, self.tables, self.counts_of_families, strict=True
        ):
            by_ability = values[:, :1, None] * np.einsum("p,ipkq->ikq", family.moving_together, tables.score)
            total += (counts.sum(axis=1, keepdims=True) * np.exp(tables.log_probability) * by_ability**2).sum((0, 1))
        return total

    @cached_property
    def scale_moves(self) -> np.ndarray:
        """[move, parameter]: a shift and a stretch of the whole scale, each by one standard error.

        They leave the fit of the estimated items as it is, so only the fixed items, or else the stated distribution
        of ability, resist them. These are the directions in which EM is slowest.
        """
        shifts, stretches = [], []
        for family, values in zip(self.problem.families, self.parameters.of_families, strict=True):
            shifts.append(-values[:, :1] * family.moving_together)
            stretches.append(-self.mean * shifts[-1])
            stretches[-1][:, 0] = -values[:, 0]
        of_mean, of_sd = np.eye(2, len(self.parameters.population)) * self.problem.is_estimated
        shift, stretch = Parameters(shifts, of_mean), Parameters(stretches, of_sd)
        information = self.population_information[:2]
        if self.problem.fixed is not None:
            from_fixed = np.array([np.ones(len(self.nodes)), (self.nodes - self.mean) ** 2]) @ self.fixed_information
            information = from_fixed + self.population_prior.precision[:2]
        moves = np.array([shift.vector, stretch.vector]) / np.sqrt(information)[:, None]
        return moves[:1] if self.problem.has_given_slopes else moves

    def rough_step(self, gradient: np.ndarray) -> np.ndarray:
        """`gradient` times an approximate covariance: the step of parameter-expanded EM (Liu, Rubin and Wu 1998)."""
        by_families, by_population = self.problem.split(gradient)
        of_families = [
            (covariance @ own[:, :, None])[..., 0]
            for covariance, own in zip(self.complete_covariance, by_families, strict=True)
        ]
        step = Parameters(of_families, by_population / self.population_information).vector
        return step + self.scale_moves @ gradient @ self.scale_moves

    @property
    def rough_se(self) -> np.ndarray:
        """The standard errors if abilities were known, as a vector."""
        variances = [np.diagonal(covariance, axis1=1, axis2=2) for covariance in self.complete_covariance]
        return np.sqrt(Parameters(variances, 1 / self.population_information).vector)
