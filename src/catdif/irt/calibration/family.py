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
# Beta priors for c and d, with modes .2 and .95 and the weight of 20 responses.
ASYMPTOTE_BETAS = np.array([[5.0, 17.0], [20.0, 2.0]])
# A score that nobody got is given half a response by a random examinee, as an empty cell of a table is.
EMPTY_CATEGORY_COUNT = 0.5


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
        if self.form.n_asymptotes:
            self._precision[:, 1] = INTERCEPT_SD**-2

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
        value, gradient, precision = normal_prior(values, self._mean, self._precision.copy())
        for which in range(self.form.n_asymptotes):
            asymptote, column = self.form.asymptotes(values)[which], self.n_categories + which
            successes, failures = ASYMPTOTE_BETAS[which] - 1
            value += (successes * np.log(asymptote) + failures * np.log1p(-asymptote)).sum()
            gradient[:, column] = successes - (successes + failures) * asymptote
            precision[:, column] = (successes + failures) * asymptote * (1 - asymptote)
        return LogPrior(value, gradient, precision)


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
