"""mml against slow, plain versions of what docs/mml.md writes down, and against mirt."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, softmax
from scipy.stats import norm
from support import DATA

from catdif import review
from catdif.dif.marginal import fit as fitting
from catdif.dif.marginal.anchoring import locate
from catdif.dif.marginal.evidence import Estimates
from catdif.dif.marginal.expectation import Group
from catdif.irt.items import Items
from catdif.irt.responses import Responses

SLOPE = np.array([1.0, 1.6, 1.2, 1.9, 0.9, 1.4, 1.5])
GUESSING = np.array([0, 0.2, 0, 0, 0.15, 0, 0])
STEPS = np.array([[-1.2, -0.6, 0.1, 0.5, -0.3, 0.9, -0.9], [*[np.nan] * 6, 0.4]]).T
LOCATION, TOP = np.nanmean(STEPS, axis=1), np.array([1] * 6 + [2])
KNOTS = np.array([-2, -0.5, 0.5, 2])


def plain_probabilities(z, hinges, spacing, line):
    """[item, category, node], from each item's logit z[item, node]."""
    knows = GUESSING[:, None] + (1 - GUESSING[:, None]) * expit(z)
    pool = np.stack([1 - knows, knows, 0 * z], axis=1)
    between = SLOPE[6] * (STEPS[6] - LOCATION[6])
    pool[6] = softmax([0 * z[6], z[6] - between[0], 2 * z[6] - between.sum()], axis=0)
    hinge = np.logaddexp(0, 2 * np.sign(KNOTS)[:, None] * (z[:, None] - KNOTS[:, None])) / 2
    bend = np.einsum("ih,ihq->iq", hinges, hinge - line[:, :, [0]] - line[:, :, [1]] * z[:, None])
    k = np.arange(3)[:, None]
    weight = pool * np.exp(k * bend[:, None] + spacing[:, None, None] * k * (TOP[:, None, None] - k) / 2)
    return weight / weight.sum(axis=1, keepdims=True)


class PlainPosterior:
    """The log posterior of all terms and ability coefficients, under the priors that a fast fit has learnt."""

    def __init__(self, state, scores, covariates):
        self.state, self.sd = state, np.sqrt(state.learnt.evidence.variance)
        self.cells = [
            np.unique(np.column_stack(own), axis=0, return_counts=True) for own in zip(scores, covariates, strict=True)
        ]
        self.is_given = [(cells[:, :-1, None] == np.arange(3)).reshape(-1, 21) * 1.0 for cells, _ in self.cells]
        abilities = [found.ability.coefficients for found in state.found]
        self.ability_sd = np.array([10, 10, *[1] * 7, 10])
        standard_terms = (state.terms.of_curves(state.curves) - state.learnt.evidence.mean) / self.sd
        self.fast = np.concatenate([standard_terms.ravel(), *(own / self.ability_sd for own in abilities)])

    def __call__(self, x):
        """x holds every parameter in its prior's standard units."""
        state, terms = self.state, self.state.terms
        y = state.learnt.evidence.mean + self.sd * x[: self.sd.size].reshape(self.sd.shape)
        level, slope, dif, slope_dif = (y[:, [term]] for term in (0, 1, 7, 8))
        total = -x @ x / 2
        for group, (cells, counts) in enumerate(self.cells):
            t = state.found[group].ability.nodes
            theta = state.scales[group].centre + state.scales[group].unit * t
            z = SLOPE[:, None] * (theta - LOCATION[:, None]) + level + slope * (theta - terms.common_place[:, None])
            z += (group - terms.share[1][:, None]) * (dif + slope_dif * (theta - terms.contrast_place(1)[:, None]))
            chance = plain_probabilities(z, y[:, 2:6], y[:, 6], state.bent.line)
            c = x[self.sd.size :].reshape(2, -1)[group] * self.ability_sd
            bumps = c[2:9] @ np.exp(-((t - np.arange(-3, 4)[:, None]) ** 2) / 2)
            density = softmax(-(t**2) / 2 + c[0] * t + c[1] * t**2 + bumps + c[9] * np.outer([-1, 1], t), axis=1)
            likelihood = np.exp(self.is_given[group] @ np.log(chance.reshape(21, -1) + 1e-300))
            total += counts @ np.log(np.where(cells[:, -1] < 0, *(density @ likelihood.T)))
        return total

    def gradient(self, x):
        return np.array([self(x + step) - self(x - step) for step in 1e-5 * np.eye(len(x))]) / 2e-5

    def curvature(self, x):
        steps, middle = 1e-4 * np.eye(len(x)), self(x)
        single, hessian = [self(x + step) for step in steps], np.empty((len(x), len(x)))
        for i, j in zip(*np.triu_indices(len(x)), strict=True):
            hessian[i, j] = hessian[j, i] = self(x + steps[i] + steps[j]) - single[i] - single[j] + middle
        return -hessian / 1e-8


def test_the_fast_fit_finds_the_plain_posteriors_mode_and_its_errors(monkeypatch):
    rng = np.random.default_rng(5)
    covariates = [rng.permutation(np.arange(1500) % 2) * 2.0 - 1 for _ in range(2)]
    scores = []
    for group, covariate in enumerate(covariates):
        theta = 0.4 * covariate + rng.normal(-0.8 * group, 0.9, 1500)
        z = SLOPE[:, None] * (theta - LOCATION[:, None]) + np.array([[0.4, -0.3, -0.7 * group, 0, 0.2, 0, -0.2]]).T
        chance = plain_probabilities(z, np.tile([0.4, 0.3, 0, 0], (7, 1)), np.full(7, 0.3), np.zeros((7, 4, 2)))
        scores.append((rng.random((7, 1, 1500)) > chance.cumsum(axis=1)).sum(axis=1).T)
    groups = [Group(Responses.from_matrix(own), x[:, None], 7) for own, x in zip(scores, covariates, strict=True)]
    monkeypatch.setattr(fitting, "_SETTLED", 1e-4)
    state = fitting.fit_groups(Items.of(SLOPE, GUESSING, STEPS), groups, np.ones(7, bool), None).final

    plain = PlainPosterior(state, scores, covariates)
    curvature, mode = plain.curvature(plain.fast), plain.fast.copy()
    for _ in range(4):
        mode += np.linalg.solve(curvature, plain.gradient(mode))
    covariance = np.linalg.inv(curvature)
    assert np.abs(plain.gradient(mode)).max() < 0.01
    assert (np.abs(mode - plain.fast) < 0.2 * np.sqrt(np.diag(covariance))).all()

    # An item's DIF with its own prior taken out, from the whole matrix.
    at, sd = np.arange(7) * 9 + 7, plain.sd[:, 7]
    information = 1 / np.diag(covariance)[at] - 1
    estimate = mode[at] / np.diag(covariance)[at] / information * sd + state.learnt.evidence.mean[:, 7]
    se = sd / np.sqrt(information)
    [fast] = state.tests
    assert (np.abs(fast.value - estimate) < 0.15 * se).all()
    assert np.sqrt(fast.variance) == approx(se, rel=0.2)
    assert fast.value[2] == approx(-0.7, abs=2 * se[2])


def plain_origin(value, variance, slope):
    """The origin's posterior on an even grid, summed over all else."""
    origin, other = np.linspace(-0.7, 0.7, 141), np.linspace(-2, 2, 81)
    distance = np.abs(origin[:, None] - other) * np.median(slope)
    beyond = (distance - 0.2).clip(0) / 0.44
    apart = beyond * np.exp(-(beyond**2) / 2) / 2 / 0.44
    outlier = 0.01 * norm.pdf(value, np.median(value), np.sqrt(variance + 1.5**2))
    total = np.zeros(len(origin))
    for width, weight in zip([0, *np.geomspace(0.01, 1, 11)], [3] + [1] * 11, strict=True):
        clean = norm.pdf(value, origin[:, None] * slope, np.sqrt(variance + width**2))
        total += weight * 0.5 * (clean + outlier).prod(axis=1)
        for further, prior in [(0, apart), (0.2, apart), (0.6, norm.pdf(distance, 0, 0.44))]:
            biased = norm.pdf(value, other[:, None] * slope, np.sqrt(variance + width**2 + further**2))
            for share in (0.05, 0.15, 0.25, 0.35, 0.45):
                mixed = ((1 - share) * clean[:, None] + share * biased + outlier).prod(axis=2)
                total += weight * 0.1 / 3 * (mixed * prior).sum(axis=1) * 0.05 * np.median(slope)
    middle = np.diff(np.cumsum(total / total.sum()).clip(0.1, 0.9), prepend=0.1) / 0.8
    return middle @ origin, np.sqrt((middle @ origin**2 - (middle @ origin) ** 2) / 0.438)


@pytest.mark.parametrize(("n_biased", "scatter"), [(0, 0), (5, 0), (0, 0.4)])
def test_the_origin_is_that_of_the_plain_mixture(n_biased, scatter):
    rng = np.random.default_rng(3)
    slope, variance = rng.uniform(0.8, 1.6, 16), rng.uniform(0.08, 0.16, 16) ** 2
    value = rng.normal(slope * (0.1 - 0.5 * (np.arange(16) < n_biased)), np.sqrt(variance + scatter**2))
    found = locate(Estimates(value, variance), slope, np.ones(16, bool), all_clean=False)
    origin, sd = plain_origin(value, variance, slope)
    assert found.origin == approx(origin, abs=0.15 * sd)
    assert np.sqrt(found.origin_variance) == approx(sd, rel=0.2)
    for item in (0, 15):
        others = np.arange(16) != item
        origin, sd = plain_origin(value[others], variance[others], slope[others])
        assert found.null.value[item] / slope[item] == approx(origin, abs=0.2 * sd)


def test_three_groups_with_anchors_agree_with_mirts_multiple_group():
    """Our errors are a little wider: they allow the anchors a width, and the curves to bend and to differ in slope."""
    folder = DATA / "multiple-group"
    found = review(folder / "responses.csv", reference="A", anchors=[str(item) for item in range(1, 9)])
    mirt = pd.read_csv(folder / "expected_items.csv")
    ours = found.table.assign(item="Q" + found.table["item"]).set_index(["item", "focal"])
    ours = ours.loc[pd.MultiIndex.from_frame(mirt[["item", "focal"]])].reset_index()
    assert ((ours["log_odds"] - mirt["log_odds"]).abs() < 0.1 * mirt["se"]).all()
    assert (ours["log_odds_se"] / mirt["se"]).between(1, 1.12).all()
    assert (ours["chi2_all_groups"] / mirt["chi2"]).between(0.75, 1.05).all()

    groups = found.groups.drop_duplicates("group").set_index("group")
    expected = pd.read_csv(folder / "expected_groups.csv", index_col="group")
    assert ((groups["mean"] - groups["mean"]["A"]) / groups["sd"]["A"]).tolist() == approx(expected["mean"], abs=0.04)
    assert (groups["sd"] / groups["sd"]["A"]).tolist() == approx(expected["sd"], abs=0.05)
