"""Fits the model of docs/mml.md.

An iteration takes one E-step for each group, which gives a normal approximation to each item's likelihood. It learns
the priors from those, tests each item, and moves every item to its posterior mean.
"""

from typing import NamedTuple

import numpy as np

from catdif.dif.marginal import shared_terms
from catdif.dif.marginal.ability import Scale, moments
from catdif.dif.marginal.bent_curves import GRADIENT, INTERCEPT, BentItems, logits, tabulate
from catdif.dif.marginal.evidence import Estimates, Evidence
from catdif.dif.marginal.expectation import Expectation, Group, expectation
from catdif.dif.marginal.item_tests import against_clean_items
from catdif.dif.marginal.placing import place_groups
from catdif.dif.marginal.priors import OPEN_VARIANCE, Learnt, Plan, Shared, described_group, learn_priors
from catdif.dif.marginal.stepping import Pace, tamed
from catdif.dif.marginal.terms import BENDS, LEVEL, SLOPE, Terms, dif, pool_curves, slope_dif
from catdif.irt.calibration.statuses import FLAT, OK, REVERSED
from catdif.irt.items import Items

# Below this slope, the chance of a right answer rises by under .1 over the middle two SDs of ability.
LEAST_SLOPE = 0.2
_STARTING_VARIANCE = 0.3**2  # of level and slope, until their spreads have been learnt
_ENOUGH_TO_START = 2000  # responses to the average item from each group, for all but the last iterations
_MOST_ITERATIONS = 40
# On the root mean square change of the items' z.
_ROUGHLY, _SETTLED = 0.15, 0.02
_FACTOR_SETTLED = 0.02
_LOST = 100.0  # logits
# With fewer responses from the group that the pool describes, nothing would show that the pool is wrong for it there.
_ENOUGH_TO_CHECK_POOL = 30


class State(NamedTuple):
    """A point of the fit, and what was found there."""

    bent: BentItems
    curves: np.ndarray  # [group, item, parameter]
    scales: list[Scale]
    found: list[Expectation]
    terms: Terms
    learnt: Learnt
    slope: np.ndarray  # of each item, for the groups together
    tests: list[Estimates]  # in log odds: each focal group's DIF or, with one group, drift

    @property
    def moments(self) -> list[tuple[float, float]]:
        """Each group's mean and SD of ability."""
        groups = zip(self.scales, self.found, strict=True)
        return [moments(scale.at(found.ability.nodes), found.people) for scale, found in groups]

    @property
    def own_slope(self) -> Estimates:
        """What each item's own responses say of its slope."""
        observed = self.learnt.evidence.observed(SLOPE)
        return observed._replace(value=self.terms.items.slope + self.learnt.evidence.mean[:, SLOPE] + observed.value)

    @property
    def group_slopes(self) -> np.ndarray:
        """[group, item], on the pool's scale."""
        return self.curves[:, :, GRADIENT] / np.array([scale.unit for scale in self.scales])[:, None]

    def expected_score(self, group: int, item: int, theta: np.ndarray) -> np.ndarray:
        """An item's fitted curve for a group, at abilities on the pool's scale."""
        centre, unit = self.scales[group]
        tables = tabulate(self.bent.take(np.array([item])), self.curves[group, [item]], (theta - centre) / unit)
        return np.arange(tables.probability.shape[1]) @ tables.probability[0]

    @property
    def z(self) -> np.ndarray:
        return np.array([test.value / np.sqrt(test.variance) for test in self.tests])

    @property
    def slope_factor(self) -> tuple[float, float]:
        """By how much all of the pool's slopes would be multiplied to suit the responses, and its SE."""
        column = shared_terms.FACTOR
        return 1 + self.learnt.shared.coefficients[column], np.sqrt(self.learnt.covariance[column, column])


class Fit(NamedTuple):
    """The end of a fit."""

    final: State
    straight: State  # before the curves could bend, when it is plainest how the pool is off
    status: np.ndarray  # OK, or what is wrong with the slope of an item that was set aside
    last_change: float


class _Model:
    """The data, and all that one iteration hands to the next."""

    def __init__(self, items: Items, groups: list[Group], is_known: np.ndarray, anchors: np.ndarray | None) -> None:
        self.items, self.groups, self.is_known, self.anchors = items, groups, is_known, anchors
        self.focals = range(1, len(groups))
        self.tested = [dif(focal) for focal in self.focals] or [LEVEL]
        placements, self.status = place_groups(items, groups)
        self.scales, self.abilities = [one.scale for one in placements], [one.ability for one in placements]
        self.curves = np.array([pool_curves(items, scale) for scale in self.scales])
        self.slope = items.slope
        n = np.array([group.n for group in groups])
        self.share = n / n.sum(axis=0)
        self.bent = BentItems(items)
        self.sizes = [group.responses.n_examinees for group in groups]
        self.first_moments: tuple[float, float] | None = None

        self.coefficients = np.zeros(shared_terms.shift(len(groups)))
        self.variance = np.zeros((len(items.slope), dif(len(groups))))
        self.variance[:, [LEVEL, SLOPE] if self.focals else LEVEL] = _STARTING_VARIANCE

    @property
    def is_set_aside(self) -> np.ndarray:
        return self.status != OK

    @property
    def may_bend(self) -> bool:
        return self.bent.line is not None

    @property
    def is_lost(self) -> bool:
        """Whether a scale has collapsed or run away, as it can when the items measure nothing."""
        return not all(1 / _LOST < scale.unit < _LOST and abs(scale.centre) < _LOST for scale in self.scales)

    def _terms(self, found: list[Expectation]) -> Terms:
        each = np.array([one.information for one in found])
        information = each[..., INTERCEPT, INTERCEPT] + 1e-6  # a group that never met an item is taken at its centre
        nodes = each[..., INTERCEPT, GRADIENT] / information
        places = np.array([scale.at(node) for scale, node in zip(self.scales, nodes, strict=True)])
        return Terms(self.items, self.scales, self.share, places, information)

    def _evidence(self, terms: Terms, found: list[Expectation], shared: Shared) -> Evidence:
        score, information = np.array([one.score for one in found]), np.array([one.information for one in found])
        score = tamed(score, score[..., INTERCEPT], information[..., INTERCEPT, INTERCEPT])
        evidence = Evidence(terms.of_curves(self.curves), *terms.derivatives(score, information))
        # An item that the pool does not know may lie anywhere, and its slope from none to twice the usual one.
        mean, is_new = shared.design @ shared.coefficients, ~self.is_known
        usual_slope = max(np.median(self.slope[~self.is_set_aside]), LEAST_SLOPE)
        mean[is_new, SLOPE] = usual_slope - self.items.slope[is_new]
        self.variance[is_new, LEVEL], self.variance[is_new, SLOPE] = OPEN_VARIANCE, (usual_slope / 2) ** 2
        evidence.set_means(mean)
        for term in range(terms.n_terms):
            evidence.set_variance(term, self.variance[:, term])
        return evidence

    def _plan(self, groups: list[Group]) -> Plan:
        kept = ~self.is_set_aside
        spread = dict.fromkeys(map(slope_dif, self.focals), kept)
        if self.focals and (known := kept & self.is_known).any():
            spread |= dict.fromkeys((LEVEL, SLOPE), known)
        if self.may_bend:
            spread |= dict.fromkeys(BENDS, kept)
        may_anchor = kept & (self.slope >= LEAST_SLOPE) & (groups[0].n > 0)
        if self.anchors is not None:
            may_anchor &= self.anchors
        compared = groups[1:] or groups
        anchored = {term: may_anchor & (group.n > 0) for term, group in zip(self.tested, compared, strict=True)}
        return Plan(spread, anchored, self.anchors is not None)

    def iterate(self, groups: list[Group], pace: Pace) -> State:
        """One iteration on `groups`, which are the model's or samples of them."""
        found = [expectation(self.bent, *own) for own in zip(self.curves, self.abilities, groups, strict=True)]
        terms, slope = self._terms(found), np.maximum(self.slope, LEAST_SLOPE)
        pivot = float(np.average(terms.place, weights=terms.information))
        design = shared_terms.design(terms, slope, self.is_known, pivot)
        shared = Shared(design, self.coefficients, shared_terms.priors(self.scales, self.may_bend))
        learnt = learn_priors(self._evidence(terms, found, shared), shared, self._plan(groups), slope)
        target = learnt.evidence.posterior_mean
        self.slope, self.variance = self.items.slope + target[:, SLOPE], learnt.evidence.variance.copy()
        tests = [against_clean_items(learnt, term, slope) for term in self.tested]
        state = State(self.bent, self.curves, self.scales, found, terms, learnt, self.slope, tests)

        information = np.array([one.information for one in found])
        self.curves = self.curves + pace.step(terms.to_curves(target) - self.curves, information)
        self.abilities = [one.ability for one in found]
        coefficients = learnt.shared.coefficients.copy()
        for group, term in zip(self.focals or [0], self.tested, strict=True):
            coefficients[shared_terms.shift(group)] += learnt.anchorings[term].origin
        self.coefficients, self.scales = shared_terms.give_to_abilities(
            coefficients, self.scales, self.share.mean(axis=1), pivot
        )
        if not self.is_known.any():
            self._keep_scale(found)
        return state

    def _keep_scale(self, found: list[Expectation]) -> None:
        """With no pool to set the scale, all examinees together keep the mean and SD that they began with."""
        thetas = np.concatenate([scale.at(one.ability.nodes) for scale, one in zip(self.scales, found, strict=True)])
        people = np.concatenate(
            [one.people / one.people.sum() * size for one, size in zip(found, self.sizes, strict=True)]
        )
        mean, sd = moments(thetas, people)
        first_mean, first_sd = self.first_moments = self.first_moments or (mean, sd)
        self.scales = [scale.moved(first_mean - mean, np.log(first_sd / sd), mean) for scale in self.scales]

    def settle(self, groups: list[Group], tolerance: float) -> tuple[State, float]:
        """Iterate until the tests change by less than `tolerance`. Returns the last state and its change."""
        groups = [group.without(self.is_set_aside) for group in groups]
        pace = Pace(len(self.slope))
        state = self.iterate(groups, pace)
        for _ in range(_MOST_ITERATIONS):
            if self.is_lost:
                return state, np.inf
            earlier, state = state, self.iterate(groups, pace)
            # Beyond a z of 3, a change counts in proportion.
            changes = (state.z - earlier.z) / np.maximum(1, np.abs(state.z) / 3)
            change = np.sqrt(np.mean(changes**2))
            # The tests hardly feel a factor on the pool's slopes, so they can settle well before it has.
            if change < tolerance and abs(state.slope_factor[0] - earlier.slope_factor[0]) < _FACTOR_SETTLED:
                break
        return state, change

    def set_aside(self, state: State) -> bool:
        """Take the items whose slope is too low out of the fit. Returns whether there were any."""
        if self.focals:
            slope, margin = state.slope, 2 * np.sqrt(state.learnt.evidence.posterior_variance[:, SLOPE])
            is_low = slope < LEAST_SLOPE
        else:  # the slopes are held, so only the item's own responses can show it
            slope, margin = state.own_slope.value, 2 * np.sqrt(state.own_slope.variance)
            is_low = (slope < LEAST_SLOPE) & (slope + 2 * margin < self.items.slope) & (margin < self.items.slope / 2)
        is_new = is_low & ~self.is_set_aside
        self.status[is_new] = np.where(slope + margin < 0, REVERSED, FLAT)[is_new]
        return bool(is_new.any())

    def let_bend(self, state: State) -> None:
        """From here on the curves may bend, about the straight ones of `state`."""
        logit = [logits(curves, found.ability.nodes) for curves, found in zip(state.curves, state.found, strict=True)]
        self.bent = self.bent.centred(np.hstack(logit), np.hstack([found.weight for found in state.found]))

    def choose_described_group(self, state: State) -> None:
        """From here on, hold the pool against the curves of the group that it describes.

        A pool of all groups together has their DIF in its levels and its slopes, so it is then only a start.
        """
        members = self.is_known & ~self.is_set_aside
        if not members.any():
            return
        group = described_group(state.learnt, LEVEL, self.tested, self.share, members)
        if group is None:
            self.is_known = np.zeros_like(self.is_known)
        else:
            is_checked = self.is_known & (self.groups[group].n >= _ENOUGH_TO_CHECK_POOL)
            self.share[:, is_checked] = (np.arange(len(self.groups)) == group)[:, None]


def fit_groups(items: Items, groups: list[Group], is_known: np.ndarray, anchors: np.ndarray | None) -> Fit:
    """Fit the responses of `groups`, the reference group first, to `items`, each of which someone took.

    `is_known` marks the items whose parameters are evidence of their own, not estimates from these responses.
    `anchors` marks any that are known to be clean.

    With one group, what is tested is drift from the pool. The curves then keep the pool's slopes and shapes, or
    items that the same examinees have all seen before could make that knowledge the trait.
    """
    model = _Model(items, groups, is_known, anchors)
    samples = [group.with_enough(_ENOUGH_TO_START) for group in groups]
    straight, _ = model.settle(samples, _ROUGHLY)
    if model.set_aside(straight):
        straight, _ = model.settle(samples, _ROUGHLY)
    if model.focals:
        model.choose_described_group(straight)
        model.let_bend(straight)
    if samples != groups:
        model.settle(samples, _ROUGHLY)
    final, change = model.settle(groups, _SETTLED)
    model.set_aside(final)
    return Fit(final, straight, model.status, change)
