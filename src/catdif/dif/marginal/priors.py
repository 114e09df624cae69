"""Learns the items' priors from the normal approximations to their likelihoods."""

import copy
from typing import NamedTuple

import numpy as np
from scipy.special import chdtr

from catdif.dif.marginal.anchoring import Anchoring, locate
from catdif.dif.marginal.evidence import Estimates, Evidence
from catdif.dif.marginal.shrinkage import fit_spread
from catdif.dif.marginal.terms import HINGE_TERMS

# The largest spreads. A pool that is off by an SD of ability says next to nothing. Hinges from none to the whole of
# a curve's slope, shared between two of them, have an SD of a quarter.
_REACH, _HINGE_REACH = 1.0, 0.25
_INFORMATIVE_VARIANCE = 0.1  # about 40 responses, from which on an estimate is near normal
# The prior of each reading of the pool. Taking it for a focal group's in error would make misfit look like DIF.
_REFERENCE_READING, _FOCAL_READING = 2 / 3, 1e-3
_TOO_GOOD = 1e-3  # a probability
OPEN_VARIANCE = 3.0**2  # of a term that is left to the data: 3 in log odds takes a chance of .5 to .95


class Shared(NamedTuple):
    """The regression that gives all items' prior means. `shared_terms` says what its columns are."""

    design: np.ndarray  # [item, term, column]
    coefficients: np.ndarray
    prior: Estimates  # each coefficient's mean and variance


class Plan(NamedTuple):
    """Which terms' priors are learnt, each with a mask of the items that it is learnt from and for."""

    spread: dict[int, np.ndarray]  # a normal spread with outliers
    anchored: dict[int, np.ndarray]  # the mixture of clean and biased items
    has_known_anchors: bool


class Learnt(NamedTuple):
    """The evidence under the learnt priors."""

    evidence: Evidence
    opened: Evidence  # the same, but with the anchored terms left to the data, as their tests need
    shared: Shared
    covariance: np.ndarray  # of the shared coefficients
    spreads: dict[int, float]
    anchorings: dict[int, Anchoring]


def learn_priors(evidence: Evidence, shared: Shared, plan: Plan, slope: np.ndarray) -> Learnt:
    """One round: each spread in turn, then each origin, then the shared means. It changes `evidence`.

    The evidence comes with the last round's priors. Spreads are learnt with DIF left open, so that a biased item
    is never taken for one that has drifted, nor the reverse.
    """
    for term in plan.anchored:
        evidence.set_variance(term, OPEN_VARIANCE)
    spreads = {}
    for term, members in plan.spread.items():
        spread = fit_spread(evidence.observed(term).of(members), _HINGE_REACH if term in HINGE_TERMS else _REACH)
        variance = evidence.variance[:, term].copy()
        spreads[term], variance[members] = spread.sd, spread.variance
        evidence.set_variance(term, variance)

    opened, anchorings, means = copy.deepcopy(evidence), {}, evidence.mean.copy()
    for term, members in plan.anchored.items():
        anchorings[term] = locate(opened.observed(term), slope, members, plan.has_known_anchors)
        means[:, term] += anchorings[term].prior.value
        evidence.set_variance(term, anchorings[term].prior.variance)
    evidence.set_means(means)

    coefficients, covariance = evidence.fit_means(*shared)
    opened.set_means(opened.mean + shared.design @ (coefficients - shared.coefficients))
    return Learnt(evidence, opened, shared._replace(coefficients=coefficients), covariance, spreads, anchorings)


def described_group(learnt: Learnt, level: int, difs: list[int], share: np.ndarray, members: np.ndarray) -> int | None:
    """The group whose curves the pool describes best, or None for all groups together.

    `learnt` must have taken it for all groups together, in the mix share[group, item]. The error of the term `level`
    is then unrelated to those of the terms `difs`, and each reading predicts it from them in its own way.
    """
    observed = learnt.opened.observed(level)
    members = members & (
        observed.variance < max(_INFORMATIVE_VARIANCE, np.quantile(observed.variance[members], 0.25) * 2)
    )
    observed = observed.of(members)
    # A pool that was calibrated on these very responses misses them by much less than their sampling error.
    if chdtr(members.sum(), np.sum(observed.value**2 / observed.variance)) < _TOO_GOOD:
        return None
    dif = np.array([learnt.evidence.posterior_mean[:, term] - learnt.anchorings[term].clean_mean for term in difs])
    doubt = learnt.evidence.posterior_variance[:, difs].T
    log_evidence, drift_variance = [], learnt.spreads[level] ** 2
    for group in range(len(share)):
        part = share[1:] - (np.arange(1, len(share)) == group)[:, None]
        predicted = Estimates((part * dif).sum(axis=0), (part**2 * doubt).sum(axis=0)).of(members)
        # The origin of the scale has taken up whatever all items have in common.
        centred = predicted.value - np.average(predicted.value, weights=1 / (observed.variance + drift_variance))
        unexplained = Estimates(observed.value - centred, observed.variance + predicted.variance)
        log_evidence.append(fit_spread(unexplained).log_evidence)
    log_evidence.append(fit_spread(observed).log_evidence)
    prior = [_REFERENCE_READING, *[_FOCAL_READING] * len(difs), 1 - _REFERENCE_READING]
    best = int(np.argmax(log_evidence + np.log(prior)))
    return best if best < len(share) else None
