"""What every DIF method is given: a log of two groups, and the things derived from it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from catdif._runtime.compiled import kernel
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.dif.cleaning import Cleaned, clean
from catdif.dif.groups import AllGroups
from catdif.dif.result import OK
from catdif.dif.settings import Cleaning, Fitting
from catdif.irt.ability_scale import AbilityScale
from catdif.irt.frozen import frozen
from catdif.irt.provisional import estimates_before
from catdif.irt.responses import Responses
from catdif.irt.scoring import Scorer, Scores

MIN_PER_GROUP = 5  # responses, below which no test's large-sample theory means anything
Derived = TypeVar("Derived")


class ByItem(NamedTuple):
    """The responses again, item after item: item i has the entries start[i]:start[i + 1]."""

    start: np.ndarray
    row: np.ndarray  # in the log
    examinee: np.ndarray
    response: np.ndarray

    def of(self, item: int) -> slice:
        return slice(self.start[item], self.start[item + 1])


@kernel
def _sort_by_item(responses: Responses, skip: int, is_wanted: np.ndarray, next_entry: np.ndarray, out: ByItem) -> None:
    for examinee in range(len(responses.start) - 1):
        for row in range(responses.start[examinee] + skip, responses.start[examinee + 1]):
            item = responses.item[row]
            if is_wanted[item]:
                entry = next_entry[item]
                out.row[entry], out.examinee[entry], out.response[entry] = (row, examinee, responses.response[row])
                next_entry[item] += 1


def sorted_by_item(responses: Responses, sizes: np.ndarray, skip: int = 0) -> ByItem:
    """`sizes` counts each item's responses, 0 for one to leave out. Each test's first `skip` are left out too."""
    start = np.concatenate([[0], np.cumsum(sizes)])
    out = ByItem(start, np.empty(start[-1], np.int32), np.empty(start[-1], np.int32), np.empty(start[-1], np.int8))
    _sort_by_item(responses, skip, sizes > 0, start.copy(), out)
    return out


def _frozen_scores(theta: np.ndarray, se: np.ndarray) -> Scores:
    return Scores(frozen(theta, float), frozen(se, float))


@dataclass(frozen=True, eq=False)
class DifData:
    """Abilities come from the log where it has them, and from the responses otherwise.

    Whatever is derived is kept with this object alone, so `dataclasses.replace` always starts afresh.
    """

    log: Log
    pool: Pool
    is_focal: np.ndarray
    cleaning: Cleaning = field(default_factory=Cleaning)
    fitting: Fitting = field(default_factory=Fitting)
    estimator: str = "mle"  # for provisional estimates that must be recomputed
    anchors: np.ndarray | None = None  # a mask of items known to be free of DIF
    excluded: np.ndarray | None = None  # a mask of items left out of the matching score
    all_groups: AllGroups | None = None  # if `log` is a pair out of more groups
    focal: int = 1  # which of `all_groups` is the focal one here
    has_order: bool = True  # whether each test's responses are in the order in which they were given
    set_aside: np.ndarray | None = None  # a mask of items that enter no score, such as miskeyed ones
    scale: AbilityScale | None = None  # the range and prior of abilities; by default the pool's
    on_final_theta: bool = False  # MH, LR and CATSIB match on the final θ as it is, whatever the design

    def __post_init__(self) -> None:
        for name in ("is_focal", "anchors", "excluded", "set_aside"):
            if (mask := getattr(self, name)) is not None:
                object.__setattr__(self, name, frozen(np.array(mask), bool))

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    def derived(self, key: Hashable, derive: Callable[[], Derived]) -> Derived:
        """Work that serves more than one method: what `derive` returns, the first time that `key` is asked for."""
        if key not in self._derived:
            self._derived[key] = derive()
        return self._derived[key]

    def knowing(self, **properties: Any) -> "DifData":
        """The same data, with cached properties that the caller has at hand, such as a stored `cleaned`."""
        copy = replace(self)
        vars(copy).update(properties)
        return copy

    @property
    def responses(self) -> Responses:
        return self.log.responses

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.pool.items, self.scale or self.pool.ability_scale)

    @cached_property
    def unscored(self) -> np.ndarray | None:
        """A mask of the items that never enter a score: pretest items and those set aside. None if there are none."""
        mask = self.pool.is_pretest if self.set_aside is None else self.pool.is_pretest | self.set_aside
        return mask if mask.any() else None

    @cached_property
    def outside_score(self) -> np.ndarray:
        """A mask of the items that are not in the matching score, for either reason."""
        masks = [mask for mask in (self.unscored, self.excluded) if mask is not None]
        return np.logical_or.reduce([np.zeros(len(self.pool), bool), *masks])

    @cached_property
    def scored_responses(self) -> Responses:
        """The responses that the matching score is made of."""
        return self.responses.of_items(~self.outside_score) if self.outside_score.any() else self.responses

    @cached_property
    def counts(self) -> np.ndarray:
        """Responses by [item, group, category]."""
        width = self.pool.items.n_categories
        cell = (self.responses.item * 2 + self.responses.spread(self.is_focal)) * width + self.responses.response
        return frozen(np.bincount(cell, minlength=len(self.pool) * 2 * width).reshape(-1, 2, width), np.int64)

    @property
    def n(self) -> np.ndarray:
        return self.counts.sum(axis=2)

    def status(self, polytomous: bool = True) -> np.ndarray:
        """OK, or why an item cannot be tested by a method that does, or does not, take polytomous items."""
        n = self.n
        reasons = {
            "not administered": n.sum(axis=1) == 0,
            "polytomous": (self.pool.items.top_score > 1) & (not polytomous),
            "one group": n.min(axis=1) == 0,
            "too few responses": (n.sum(axis=1) < self.cleaning.min_responses) | (n.min(axis=1) < MIN_PER_GROUP),
            "one response value": np.count_nonzero(self.counts.sum(axis=1), axis=1) < 2,
        }
        return np.select(list(reasons.values()), list(reasons), OK).astype(object)

    @cached_property
    def by_item(self) -> ByItem:
        return sorted_by_item(self.responses, self.n.sum(axis=1))

    @cached_property
    def ability(self) -> Scores:
        """Final estimates; NaN for an examinee who has only excluded items."""
        if self.excluded is not None:
            return _frozen_scores(*self.scorer.mle(self.scored_responses))
        given = self.log.examinees.reindex(columns=["theta_final", "se_final"])
        theta, se = (np.array(column, float) for _, column in given.items())
        if np.isnan(theta).any() or np.isnan(se).any():
            computed = self.scorer.mle(self.scored_responses, known=theta)
            theta, se = computed.theta, np.where(np.isnan(se) | np.isnan(theta), computed.se, se)
        return _frozen_scores(theta, se)

    @cached_property
    def ability_on_pool_scale(self) -> np.ndarray:
        """A pool calibrated here has a scale of its own, which abilities from the log do not share."""
        if self.pool.fitted_to_responses and self.excluded is None:
            return frozen(self.scorer.mle(self.scored_responses).theta, float)
        return self.ability.theta

    @cached_property
    def theta_before(self) -> np.ndarray:
        given = self.log.theta_before if self.excluded is None else None
        if given is not None and not np.isnan(given).any():
            return given
        computed = estimates_before(
            self.pool.items, self.responses, self.estimator, self.outside_score, self.scorer.scale
        )
        return computed if given is None else np.where(np.isnan(given), computed, given)

    @cached_property
    def cleaned(self) -> Cleaned:
        top_score = self.pool.items.top_score
        return clean(self.responses, self.is_focal, self.theta_before, top_score, self.cleaning, self.scorer.scale)

    @cached_property
    def cleaned_by_item(self) -> ByItem:
        return sorted_by_item(self.responses, self.cleaned.by_group.sum(axis=1), skip=1)

    @cached_property
    def is_fixed_form(self) -> bool:
        """Whether everyone took every scored item, so that total scores can be compared."""
        n = self.n.sum(axis=1) if self.unscored is None else self.n.sum(axis=1)[~self.unscored]
        return bool(np.isin(n, [0, self.responses.n_examinees]).all())

    @cached_property
    def _total_score(self) -> np.ndarray:
        return self.scored_responses.total(self.scored_responses.response).astype(float)

    def matching_score(self, item: int) -> np.ndarray:
        """For those who took an item: the total score, that item included, on a fixed form, and else θ."""
        entries = self.by_item.of(item)
        if not self.is_fixed_form:
            return self.ability.theta[self.by_item.examinee[entries]]
        return (
            self._total_score[self.by_item.examinee[entries]]
            + self.outside_score[item] * self.by_item.response[entries]
        )

    def matched_without(self, excluded: np.ndarray) -> "DifData":
        """The same data, with abilities rescored by maximum likelihood without the excluded items."""
        affected = np.full(len(self.is_focal), self.excluded is None)
        if self.excluded is not None:
            for item in np.flatnonzero(excluded != self.excluded).tolist():
                affected[self.by_item.examinee[self.by_item.of(item)]] = True
        theta, se = (values.copy() for values in self.ability)
        is_scored = ~excluded if self.unscored is None else ~excluded & ~self.unscored
        theta[affected], se[affected] = self.scorer.mle(self.responses.of_examinees(affected).of_items(is_scored))
        return replace(self, excluded=excluded).knowing(
            scorer=self.scorer, counts=self.counts, by_item=self.by_item, ability=_frozen_scores(theta, se)
        )
