"""Minimum expected posterior variance (Owen 1975), as catR defines it.

Outcomes are weighted by their probability at the current estimate, not by the posterior
predictive, and the first item is the most informative one.
"""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inner
from catdif.cat.selection.shortlist import Shortlist, SoFar, offer
from catdif.cat.settings import Rules
from catdif.data.pool import Pool
from catdif.irt.ability_scale import AbilityScale
from catdif.irt.curves import curves
from catdif.irt.items import Items
from catdif.irt.models import information, probabilities
from catdif.irt.scoring import prior_quadrature


class Mepv(NamedTuple):
    """What the rule tabulates once."""

    items: Items
    nodes: np.ndarray
    likelihood: np.ndarray  # [node, outcome], an outcome being an item's category
    moments: np.ndarray  # working space: the posterior's moments 0 to 2 after each outcome
    probability: np.ndarray


def prepare(pool: Pool, rules: Rules, scale: AbilityScale) -> Mepv:
    """Tabulate every outcome's likelihood on the rule's nodes."""
    items, nodes = pool.items, prior_quadrature(rules.nodes, scale).nodes
    likelihood = curves(items, nodes).probability.reshape(-1, len(nodes)).T.copy()
    return Mepv(items, nodes, likelihood, np.empty((3, likelihood.shape[1])), np.empty(items.n_categories))


@inner
def _moments_after_each_outcome(rule: Mepv, posterior: np.ndarray) -> None:
    mass, first, second = rule.moments[0], rule.moments[1], rule.moments[2]
    for outcome in range(len(mass)):
        mass[outcome] = first[outcome] = second[outcome] = 0.0
    for node in range(len(rule.nodes)):
        theta, likelihood, weight = rule.nodes[node], rule.likelihood[node], posterior[node]
        if weight > 1e-18:
            for outcome in range(len(mass)):
                joint = weight * likelihood[outcome]
                mass[outcome] += joint
                first[outcome] += joint * theta
                second[outcome] += joint * theta * theta
    for outcome in range(len(mass)):
        second[outcome] = second[outcome] / mass[outcome] - (first[outcome] / mass[outcome]) ** 2


@inner
def rank(rule: Mepv, test: SoFar, theta: float, best: Shortlist) -> None:
    """Offer each eligible item to `best`, with its expected posterior variance."""
    _moments_after_each_outcome(rule, test.posterior)
    variance = rule.moments[2]
    for item in range(len(test.eligible)):
        if not test.eligible[item]:
            continue
        probabilities(rule.items, item, theta, rule.probability)
        if len(test.given) == 0:
            offer(best, item, -information(rule.items, item, rule.probability))
            continue
        expected = 0.0
        for k in range(rule.items.top_score[item] + 1):
            expected += rule.probability[k] * variance[item * len(rule.probability) + k]
        offer(best, item, expected)
