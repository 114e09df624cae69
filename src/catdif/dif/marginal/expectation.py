"""One pass over a group's responses: the likelihood's gradient and curvature, with ability integrated out."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import dot, inlined, kernel
from catdif.dif.marginal.ability import Ability, Run
from catdif.dif.marginal.bent_curves import N_PARAMETERS, BentItems, Tables, tabulate
from catdif.irt.posteriors import add_expected_counts, posteriors
from catdif.irt.responses import Responses

_ENOUGH_FOR_INFORMATION = 2000  # responses to an item: their mean information is then known to about 1%
_GOLDEN = (5**0.5 - 1) / 2  # the fractions of its multiples pick an even sample, however the examinees are sorted
_NEGLIGIBLE_WEIGHT = 1e-5
_LEAST_VARIANCE = 1e-3  # so that a few responses that all agree still have a weight


@dataclass(frozen=True, eq=False)
class Group:
    """One group's data."""

    responses: Responses
    covariates: np.ndarray  # [examinee, covariate]
    n_items: int

    @cached_property
    def n(self) -> np.ndarray:
        """Responses to each item."""
        return np.bincount(self.responses.item, minlength=self.n_items)

    @cached_property
    def lot(self) -> np.ndarray:
        """A number in [0, 1) for each examinee. Those below any share are an even sample."""
        return np.arange(self.responses.n_examinees) * _GOLDEN % 1

    def some(self, share: float) -> "Group":
        """An even sample of this share of the examinees. Over one half saves too little, and gives all."""
        if share > 0.5:
            return self
        chosen = self.lot < share
        return Group(self.responses.of_examinees(chosen), self.covariates[chosen], self.n_items)

    def with_enough(self, per_item: int) -> "Group":
        """An even sample in which the average item has so many responses."""
        return self.some(per_item * self.n_items / max(len(self.responses.item), 1))

    def without(self, items: np.ndarray) -> "Group":
        """Without the responses to the items that a mask marks."""
        return Group(self.responses.of_items(~items), self.covariates, self.n_items) if items.any() else self


class Expectation(NamedTuple):
    """What one pass finds."""

    ability: Ability
    people: np.ndarray  # expected examinees at each node
    counts: np.ndarray  # expected responses [item, category, node]
    score: np.ndarray  # [item, parameter]
    information: np.ndarray  # [item, parameter, parameter]

    @property
    def weight(self) -> np.ndarray:
        """[item, node]: the expected responses times their variance, which is how much they tell of a logit there."""
        category = np.arange(self.counts.shape[1])
        n, total, squares = (category**power @ self.counts for power in range(3))
        return squares - total**2 / np.maximum(n, 1e-12) + _LEAST_VARIANCE * n


class _Curves(NamedTuple):
    top_score: np.ndarray
    probability: np.ndarray  # [item, category, node]
    derivative: np.ndarray  # [item, category, parameter, node]: of the probability


class _Sums(NamedTuple):
    share: np.ndarray  # of each item's responses to use
    n_used: np.ndarray
    information: np.ndarray  # the lower triangle
    others: np.ndarray  # working space: the posterior given the other responses
    gradient: np.ndarray  # working space, as long as there are parameters in use


@inlined
def _support(weights: np.ndarray) -> tuple[int, int]:
    """The nodes that have any weight, which after a long test are few, rounded out to whole vectors."""
    first, end = 0, len(weights)
    while weights[first] < _NEGLIGIBLE_WEIGHT:
        first += 1
    while weights[end - 1] < _NEGLIGIBLE_WEIGHT:
        end -= 1
    size = min((end - first + 3) // 4 * 4, len(weights))
    first = min(first, len(weights) - size)
    return first, first + size


@kernel
def _add_information(curves: _Curves, responses: Responses, weights: np.ndarray, lot: np.ndarray, out: _Sums) -> None:
    """Each response's Fisher information, given the examinee's other responses and not their ability."""
    for examinee in range(len(weights)):
        first, end = _support(weights[examinee])
        posterior, others = weights[examinee][first:end], out.others[: end - first]
        for row in range(responses.start[examinee], responses.start[examinee + 1]):
            item = responses.item[row]
            if lot[examinee] >= out.share[item]:
                continue
            out.n_used[item] += 1
            own, total = curves.probability[item, responses.response[row]][first:end], 0.0
            for node in range(len(others)):
                others[node] = posterior[node] / own[node]
                total += others[node]
            is_dichotomous = curves.top_score[item] == 1  # then one category tells of both
            for category in range(1 if is_dichotomous else 0, curves.top_score[item] + 1):
                chance = dot(others, curves.probability[item, category][first:end]) / total
                variance = chance * (1 - chance) if is_dichotomous else chance
                weight = 1 / (max(variance, 1e-12) * total**2)
                for one in range(len(out.gradient)):
                    out.gradient[one] = dot(others, curves.derivative[item, category, one][first:end])
                    for other in range(one + 1):
                        out.information[item, one, other] += weight * out.gradient[one] * out.gradient[other]


class _Information:
    """Sums each item's information over enough of its responses."""

    def __init__(self, bent: BentItems, tables: Tables, group: Group) -> None:
        n_items, _, n_nodes = tables.probability.shape
        self._n = group.n
        self._curves = _Curves(bent.items.top_score, tables.probability, tables.score * tables.probability[:, :, None])
        share = _ENOUGH_FOR_INFORMATION / np.maximum(group.n, 1)
        totals = np.zeros(n_items), np.zeros((n_items, N_PARAMETERS, N_PARAMETERS))
        self._sums = _Sums(share, *totals, np.empty(n_nodes), np.empty(bent.n_in_use))

    def add(self, responses: Responses, weights: np.ndarray, lot: np.ndarray) -> None:
        _add_information(self._curves, responses, weights, lot, self._sums)

    def total(self) -> np.ndarray:
        lower = self._sums.information * (self._n / np.maximum(self._sums.n_used, 1))[:, None, None]
        return lower + np.tril(lower, -1).mT


def expectation(bent: BentItems, parameters: np.ndarray, ability: Ability, group: Group) -> Expectation:
    """One E-step for a group whose curves have parameters[item, parameter].

    The ability density takes its step first. If it and the items both corrected one misfit, they would overshoot.
    """
    tables = tabulate(bent, parameters, ability.nodes)
    log_probability, runs = np.log(tables.probability), []
    blocks = list(group.responses.blocks())
    for members, responses in blocks:
        log_prior = ability.log_prior(group.covariates[members])
        runs.append(Run(group.covariates[members], log_prior, posteriors(log_probability, log_prior, responses)[0]))
    ability = ability.improved(runs)

    counts, people = np.zeros_like(log_probability), np.zeros(len(ability.nodes))
    information = _Information(bent, tables, group)
    for (members, responses), run in zip(blocks, runs, strict=True):
        people += run.posterior.sum(axis=0)
        add_expected_counts(responses, run.posterior, counts)
        information.add(responses, run.posterior, group.lot[members])
    score = np.zeros((len(counts), N_PARAMETERS))
    score[:, : bent.n_in_use] = np.matvec(tables.score, counts).sum(axis=1)
    return Expectation(ability, people, counts, score, information.total())
