"""An item's curve for one group: the pool's model at a logit of its own, bent alike in all groups."""

from typing import NamedTuple

import numpy as np

from catdif.irt.curves import curves
from catdif.irt.frozen import frozen
from catdif.irt.items import Items

# Hinges start at these logits and run outward. Guessing of 0.2 leaves the logistic curve near -1.5, between two.
KNOTS = np.array([-2.0, -0.5, 0.5, 2.0])
_SHARPNESS = 2.0  # a hinge then turns over about the distance between two knots

# A curve's parameters. Its logit is INTERCEPT + GRADIENT × node.
INTERCEPT, GRADIENT = 0, 1
HINGES = slice(2, 2 + len(KNOTS))
SPACING = HINGES.stop  # added to the distance between steps, in log odds; nothing to a 0/1 item
N_PARAMETERS = SPACING + 1

_FURTHEST_TILT = 200.0  # keeps its exponential finite
_LEAST_PROBABILITY = 1e-30  # keeps its logarithm and its inverse finite


class Tables(NamedTuple):
    """One group's curves at its nodes. A category that an item lacks has the least probability."""

    probability: np.ndarray  # [item, category, node]
    score: np.ndarray  # [item, category, parameter in use, node]: d log P / d parameter


class BentItems(NamedTuple):
    """A pool's items, with the straight line that is taken out of each of their hinges.

    What is left of a hinge is curvature alone. So a curve's logit is its log odds on average, however it bends.
    """

    items: Items
    line: np.ndarray | None = None  # [item, hinge, 2]: its height at a logit of 0, and its gradient. None: no bends

    @property
    def n_in_use(self) -> int:
        """How many of a curve's parameters, from the first on, have any effect."""
        if self.line is None:
            return HINGES.start
        return N_PARAMETERS if self.items.n_categories > 2 else SPACING

    def centred(self, logit: np.ndarray, weight: np.ndarray) -> "BentItems":
        """With the lines that fit the hinges best at logit[item, point], by least squares with weight[item, point]."""
        basis = np.stack([np.ones_like(logit), logit], axis=1)
        weighted = basis * weight[:, None]
        line = np.linalg.solve(weighted @ basis.mT + 1e-9 * np.eye(2), weighted @ _hinges(logit)[0].mT)
        return self._replace(line=line.mT)

    def take(self, chosen: np.ndarray) -> "BentItems":
        """The items that a mask or indices choose."""
        return BentItems(self.items.take(chosen), None if self.line is None else self.line[chosen])


def logits(parameters: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """[item, node], from parameters[item, parameter]."""
    return parameters[:, INTERCEPT, None] + parameters[:, GRADIENT, None] * nodes


def _at_own_logit(items: Items, parameters: np.ndarray) -> Items:
    """The items with their asymptotes and the log odds between their steps as they are."""
    gradient = np.where(parameters[:, GRADIENT] == 0, 1e-9, parameters[:, GRADIENT])
    between_steps = items.slope[:, None] * (items.steps - items.location[:, None])
    steps = (between_steps - parameters[:, INTERCEPT, None]) / gradient[:, None]
    return items._replace(slope=frozen(gradient, float), steps=frozen(steps, float))


def _hinges(logit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each hinge's height and its derivative, as [item, hinge, node], at logit[item, node]."""
    direction = np.sign(KNOTS)[:, None]
    beyond_knot = _SHARPNESS * direction * (logit[:, None, :] - KNOTS[:, None])
    odds = np.exp(np.minimum(beyond_knot, _FURTHEST_TILT))
    return np.log(1 + odds) / _SHARPNESS, direction * (odds / (1 + odds))


def tabulate(bent: BentItems, parameters: np.ndarray, nodes: np.ndarray) -> Tables:
    """The curves that parameters[item, parameter] give the items, at `nodes`."""
    straight_items = _at_own_logit(bent.items, parameters)
    straight = curves(straight_items, nodes)
    probability, by_logit = straight.probability, straight.theta_score / straight_items.slope[:, None, None]
    score = np.empty((*probability.shape[:2], bent.n_in_use, len(nodes)))

    def centred(values: np.ndarray) -> np.ndarray:
        return values - (probability * values).sum(axis=1, keepdims=True)

    if bent.line is not None:
        logit = logits(parameters, nodes)
        heights, derivatives = _hinges(logit)
        heights -= bent.line[:, :, [0]] + bent.line[:, :, [1]] * logit[:, None]
        derivatives -= bent.line[:, :, [1]]
        bend, bend_derivative = (parameters[:, None, HINGES] @ values for values in (heights, derivatives))
        category = np.arange(bent.items.n_categories)[:, None]
        middleness = (category * (bent.items.top_score[:, None, None] - category)).clip(0) / 2
        tilt = category * bend + middleness * parameters[:, SPACING, None, None]
        probability = probability * np.exp(tilt.clip(-_FURTHEST_TILT, _FURTHEST_TILT))
        probability /= probability.sum(axis=1, keepdims=True)
        by_logit = centred(by_logit + category * bend_derivative)
        score[:, :, HINGES] = centred(category)[:, :, None] * heights[:, None]
        score[:, :, SPACING:] = centred(middleness)[:, :, None]
    score[:, :, INTERCEPT], score[:, :, GRADIENT] = by_logit, by_logit * nodes
    return Tables(np.maximum(probability, _LEAST_PROBABILITY), score)
