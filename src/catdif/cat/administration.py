"""The one administration loop: select, answer, estimate, stop."""

import importlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catdif._runtime.compiled import by_rule, inlined, kernel
from catdif.cat.answers import Answers, draw, load_examinee
from catdif.cat.exposure import check_achieved, check_assembly, check_capacity, group_size, most_uses, quota
from catdif.cat.selection import RULES
from catdif.cat.selection.shortlist import Shortlist, SoFar, clear
from catdif.cat.settings import Rules
from catdif.cat.start import SAME_FOR_ALL, Start, begin
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.irt.ability_scale import STANDARD, AbilityScale
from catdif.irt.items import Items
from catdif.irt.provisional import Tracker, tracker, update
from catdif.irt.responses import Responses
from catdif.irt.scoring import Pattern, Scorer, information_se, mean_and_sd, prior_quadrature


class _Limits(NamedTuple):
    min_length: int
    max_length: int
    stop_se: float  # 0 for a fixed length
    se_is_posterior: bool
    max_exposure: float
    final_quota: int
    group_sizes: np.ndarray


class _Design(NamedTuple):
    rule: Any  # what the selection rule's `prepare` made
    limits: _Limits
    items: Items
    track: Tracker
    start: Start


class _Record(NamedTuple):
    responses: Responses
    theta_before: np.ndarray
    uses: np.ndarray


class _Room(NamedTuple):
    """Working space for one examinee."""

    known: np.ndarray  # see `load_examinee`; also -1 once an item has been given
    eligible: np.ndarray
    best: Shortlist
    probability: np.ndarray


_rank = by_rule("rank")  # the selection rule's own


@inlined
def _open_least_used(room: _Room, uses: np.ndarray) -> bool:
    """When every item left is at its quota, the test goes on with the least used, if there is one."""
    least = -1
    for item in range(len(uses)):
        if room.known[item] >= 0 and (least < 0 or uses[item] < uses[least]):
            least = item
    if least >= 0:
        room.eligible[least] = True
    return least >= 0


@inlined
def _is_precise(limits: _Limits, items: Items, track: Tracker, pattern: Pattern, theta: float) -> bool:
    if limits.stop_se == 0 or len(pattern.item) < limits.min_length:
        return False
    if limits.se_is_posterior:
        return mean_and_sd(track.nodes, track.posterior)[1] <= limits.stop_se
    return information_se(items, pattern, theta) <= limits.stop_se


@inlined
def _test_one(design: _Design, answers: Answers, examinee: int, draws: np.ndarray, room: _Room, out: _Record) -> None:
    rule, limits, items, track, beginning = design
    start, given, responses = out.responses
    load_examinee(answers, examinee, room.known)
    allowed, n_eligible = quota(limits.max_exposure, examinee + 1, limits.final_quota), 0
    for item in range(len(room.known)):
        room.eligible[item] = (room.known[item] >= 0) & (out.uses[item] < allowed)
        n_eligible += room.eligible[item]
    first = row = start[examinee]
    theta = begin(beginning, examinee, track)
    for position in range(limits.max_length):
        if position >= n_eligible and not _open_least_used(room, out.uses):
            break
        size = min(group_size(limits.group_sizes, track.nodes, theta), max(n_eligible - position, 1))
        drawn = int(draws[0, position] * size) + 1  # first, so that no item behind the drawn one need be found
        best = Shortlist(room.best.item[:drawn], room.best.penalty[:drawn])
        clear(best)
        _rank(rule, SoFar(given[first:row], room.eligible, track.posterior), theta, best)
        item = best.item[-1]
        if item < 0:
            break
        if answers.is_recorded:
            response = room.known[item]
        else:
            response = draw(answers, examinee, item, position, draws[1, position], room.probability)
        given[row], responses[row], out.theta_before[row] = item, response, theta
        room.eligible[item], room.known[item] = False, -1
        out.uses[item] += 1
        row += 1
        theta = update(track, item, response, theta)
        if _is_precise(limits, items, track, Pattern(given[first:row], responses[first:row], room.probability), theta):
            break
    start[examinee + 1] = row


@kernel
def _administer(design: _Design, answers: Answers, first: int, uniforms: np.ndarray, room: _Room, out: _Record) -> None:
    for index in range(len(uniforms)):
        _test_one(design, answers, first + index, uniforms[index], room, out)


class AdaptiveTest:
    """A pool under a set of rules, ready to be given any number of times.

    Args:
        pool: The items that may be chosen, all with parameters.
        rules: How they are chosen, and when the test stops.
        scale: The range and the prior of the estimates. The default suits generated examinees.
    """

    _BLOCK = 2000  # examinees whose random numbers are drawn at once

    def __init__(self, pool: Pool, rules: Rules, scale: AbilityScale = STANDARD) -> None:
        self.pool, self.rules = pool, rules
        self.scorer = Scorer(pool.items, scale)
        check_assembly(len(pool), rules)
        self._rule = importlib.import_module(RULES[rules.selection]).prepare(pool, rules, scale)
        self._track = tracker(pool.items, rules.estimator, rules.nodes, scale)

    def administer(self, answers: Answers, rng: np.random.Generator, start: Start = SAME_FOR_ALL) -> Log:
        """Test the examinees in turn. The log's examinees have theta_final and se_final."""
        rules, items, n_items = self.rules, self.pool.items, len(self.pool)
        n_examinees = answers.record.n_examinees
        check_capacity(n_items, rules, n_examinees)
        limits = _Limits(
            min_length=rules.min_length,
            max_length=min(rules.length, n_items),
            stop_se=float(rules.stop_se or 0),
            se_is_posterior=rules.se_is_posterior,
            max_exposure=float(rules.max_exposure),
            final_quota=most_uses(rules.max_exposure, n_examinees),
            group_sizes=np.array(1 if rules.is_assembled else rules.randomesque, np.int64, ndmin=1),
        )
        best = Shortlist(np.empty(n_items, np.int64), np.empty(n_items))
        room = _Room(np.empty(n_items, np.int8), np.empty(n_items, np.bool_), best, np.empty(items.n_categories))
        most = n_examinees * limits.max_length
        empty = Responses(np.zeros(n_examinees + 1, np.int64), np.empty(most, np.int32), np.empty(most, np.int8))
        out = _Record(empty, np.empty(most, np.float32), np.zeros(n_items, np.int64))
        design = _Design(self._rule, limits, items, self._track, start)
        for first in range(0, n_examinees, self._BLOCK):
            uniforms = rng.random((min(self._BLOCK, n_examinees - first), 2, limits.max_length))
            _administer(design, answers, first, uniforms, room, out)
        check_achieved(out.uses, rules, n_examinees)

        rows = slice(empty.start[-1])
        responses = Responses.of(empty.lengths, empty.item[rows], empty.response[rows])
        return Log(responses, self._final_scores(responses), out.theta_before[rows])

    def _final_scores(self, responses: Responses) -> pd.DataFrame:
        if self.rules.ends_with_mle:
            theta, se = self.scorer.mle(responses)
        else:
            theta, se = self.scorer.eap(responses, prior_quadrature(self.rules.nodes, self.scorer.scale))
            if self.rules.se_kind == "information":
                se = self.scorer.mle(responses, known=theta).se
        return pd.DataFrame({"theta_final": theta, "se_final": se})
