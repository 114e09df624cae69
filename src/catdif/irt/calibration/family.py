"""Items that share a model and a top score, and so are worked on as one array; and the priors of their parameters."""

from typing import NamedTuple

import numpy as np

from catdif.irt.calibration.forms import Model, Tables

# A slope is normal about 1. The wide prior only keeps it finite where the scores separate perfectly.
SLOPE_MEAN, WIDE_SLOPE_SD, SLOPE_SD = 1.0, 10.0, 2.0
# With fewer responses than this, or with an asymptote to trade against, a slope often runs off: it gets `SLOPE_SD`.
MANY_RESPONSES = 250
# An item at chance level has no finite intercept beside its asymptote. Other items' intercepts need no prior.
INTERCEPT_SD = 10.0
# The logits of c and d are normal. For c this is close to the customary Beta(5, 17): 95% of it is between .08 and .42.
ASYMPTOTE_MEANS, ASYMPTOTE_SDS = np.array([-1.4, 3.0]), np.array([0.55, 1.0])
# A score that nobody got is given half a response by a random examinee, as an empty cell of a table is.
EMPTY_CATEGORY_COUNT = 0.5
_LONGEST = 1.0  # change of any parameter in a step: a logistic likelihood is far from quadratic beyond that
_RIDGE = 1e-6  # keeps an item's information invertible where it has none; it shapes steps, and not the result


class LogPrior(NamedTuple):
    """A log density up to a constant, and its derivatives by each parameter."""

    value: float
    gradient: np.ndarray
    precision: np.ndarray  # minus the second derivatives; the parameters are independent


def normal_prior(values: np.ndarray, mean: np.ndarray, precision: np.ndarray) -> LogPrior:
    """Independent normal priors. A precision of 0 is no prior."""
    gradient = precision * (mean - values)
    return LogPrior(float((gradient * (values - mean)).sum() / 2), gradient, precision)


class Family:
    """Items of one model with one top score.

    Attributes:
        items: Their places among all items.
        totals: [item, score]: how many got each score.
        n_parameters: Of one item, with the slope even if that is given.
    """

    def __init__(self, model: Model, items: np.ndarray, totals: np.ndarray) -> None:
        self.model, self.form, self.items, self.totals = model, model.form, items, totals
        self.n_categories = totals.shape[1]
        self.n_parameters = self.n_categories + self.form.n_asymptotes
        self.moving_together = self.form.moving_together(self.n_parameters)
        self.added_counts = EMPTY_CATEGORY_COUNT * (totals == 0)

        is_firm = (totals.sum(axis=1) < MANY_RESPONSES) | (self.form.n_asymptotes > 0)
        self._mean, self._precision = np.zeros((2, len(items), self.n_parameters))
        # A given slope starts at its prior's mean and has no score, so it stays there.
        self._mean[:, 0] = SLOPE_MEAN if model.slope is None else model.slope
        self._precision[:, 0] = np.where(is_firm, SLOPE_SD, WIDE_SLOPE_SD) ** -2
        if n_asymptotes := self.form.n_asymptotes:
            self._precision[:, 1] = INTERCEPT_SD**-2
            self._mean[:, 2:], self._precision[:, 2:] = (
                ASYMPTOTE_MEANS[:n_asymptotes],
                ASYMPTOTE_SDS[:n_asymptotes] ** -2,
            )

    def tables(self, values: np.ndarray, t: np.ndarray) -> Tables:
        """The curves of items with the parameters `values` [item, parameter]."""
        tables = self.form.tables(values, t)
        if self.model.slope is not None:
            tables.score[:, 0] = 0.0
        return tables

    def own_counts(self, counts: np.ndarray) -> np.ndarray:
        """These items' part of a table [item, category, node] of all items."""
        return counts[self.items, : self.n_categories]

    def log_prior(self, values: np.ndarray) -> LogPrior:
        """Of the parameters `values` [item, parameter]."""
        return normal_prior(values, self._mean, self._precision)

    def information(self, tables: Tables, counts: np.ndarray, prior: LogPrior) -> np.ndarray:
        """[item, parameter, parameter]: the Fisher information if abilities were known, and the prior's."""
        expected = counts.sum(axis=1, keepdims=True) * np.exp(tables.log_probability)
        return with_diagonal(weighted_products(tables.score, expected), prior.precision + _RIDGE)

    def scoring_step(self, values: np.ndarray, counts: np.ndarray, t: np.ndarray) -> np.ndarray:
        """Parameters that fit `counts` [item, category, node] better than `values` do."""
        tables, prior = self.tables(values, t), self.log_prior(values)
        gradient = weighted_sums(tables.score, counts) + prior.gradient
        return values + limited(np.linalg.solve(self.information(tables, counts, prior), gradient[:, :, None])[..., 0])


def limited(steps: np.ndarray) -> np.ndarray:
    """Each row shortened, where needed, to a step that can be trusted."""
    return steps / np.maximum(1, np.abs(steps).max(axis=-1, keepdims=True) / _LONGEST)


def families_of(models: list[Model | None], top_score: np.ndarray, totals: np.ndarray) -> list[Family]:
    """The families of the items that have a model. `totals` is [item, score]."""
    members: dict[tuple[Model, int], list[int]] = {}
    for item, (model, top) in enumerate(zip(models, top_score.tolist(), strict=True)):
        if model is not None:
            members.setdefault((model, top), []).append(item)
    return [Family(model, np.array(items), totals[items, : top + 1]) for (model, top), items in members.items()]


def weighted_sums(score: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """[item, parameter]: the sum of weight × score over categories and nodes."""
    return (score.reshape(*score.shape[:2], -1) @ weight.reshape(len(weight), -1, 1))[..., 0]


def weighted_products(score: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """[item, parameter, parameter]: the sum of weight × score × score over categories and nodes."""
    rows = score.reshape(*score.shape[:2], -1)
    return (rows * weight.reshape(len(weight), 1, -1)) @ rows.transpose(0, 2, 1)


def with_diagonal(matrices: np.ndarray, diagonals: np.ndarray) -> np.ndarray:
    """Each matrix plus a diagonal one."""
    return matrices + diagonals[:, :, None] * np.eye(diagonals.shape[1])
