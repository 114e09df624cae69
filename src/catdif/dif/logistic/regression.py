"""Builds a model's design from the cleaned log and has an engine fit it to each item."""

from typing import NamedTuple

import numpy as np

from catdif.dif.cleaning import interval_of
from catdif.dif.data import DifData
from catdif.dif.logistic.engines.fits import Design, Fits
from catdif.dif.logistic.engines.lme4 import fit_in_r
from catdif.dif.logistic.engines.native_glm import fit_glm
from catdif.dif.logistic.engines.native_glmm import fit_glmm
from catdif.dif.logistic.models import INTERCEPT, Model
from catdif.dif.settings import Fitting

_UNUSED = np.empty(0)


class Rows(NamedTuple):
    """The variables that terms are made of, item after item."""

    sizes: np.ndarray
    variables: dict[str, np.ndarray]
    successes: np.ndarray
    trials: np.ndarray = _UNUSED
    interval: np.ndarray = _UNUSED

    def total(self, per_row: np.ndarray) -> np.ndarray:
        """Summed for each item."""
        return np.bincount(np.repeat(np.arange(len(self.sizes)), self.sizes), per_row, len(self.sizes)).astype(float)

    def design(self, model: Model) -> Design:
        terms = np.empty((len(model.terms), len(self.successes)))
        for values, term in zip(terms, model.terms, strict=True):
            first, *others = [1.0] if term == INTERCEPT else [self.variables[name] for name in term.split(":")]
            values[:] = first
            for other in others:
                values *= other
        start = np.concatenate([[0], np.cumsum(self.sizes, dtype=np.int64)])
        return Design(start, terms, *(np.asarray(values, float) for values in self[2:]))


def fit_rows(rows: Rows, model: Model, fitting: Fitting) -> Fits:
    """The native engine takes two-level models only if they collapse."""
    design = rows.design(model)
    if fitting.engine == "lme4":
        return fit_in_r(design, len(model.random), fitting.fit_timeout)
    return fit_glmm(design, has_slope="g" in model.random) if model.random else fit_glm(design)


def _moments_of_size(n_j: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and SD of n_j[item, interval] over each item's responses."""
    mean = np.average(n_j, weights=n_j, axis=1, keepdims=True)
    sd = np.sqrt(np.average((n_j - mean) ** 2, weights=n_j, axis=1, keepdims=True))
    return mean, np.where(sd > 0, sd, 1.0)


def _collapsed_rows(counts: np.ndarray, n_j: np.ndarray, standard_size: np.ndarray) -> Rows:
    item, interval = np.nonzero(n_j)
    cells = counts[item, interval]
    variables = {"g": np.tile([0.0, 1.0], len(item)), "n_j": standard_size[item, interval].repeat(2)}
    sizes = 2 * np.bincount(item, minlength=len(counts))
    return Rows(sizes, variables, cells[..., 1].ravel(), (cells[..., 0] + cells[..., 1]).ravel(), interval.repeat(2))


def _response_rows(data: DifData, chosen: np.ndarray) -> Rows:
    entries, sizes = data.cleaned_by_item, np.diff(data.cleaned_by_item.start)
    taken = slice(None) if chosen[sizes > 0].all() else np.repeat(chosen, sizes)
    examinee = entries.examinee[taken]
    variables = {
        "g": data.is_focal.take(examinee),
        "theta_K": np.nan_to_num(data.ability.theta).take(examinee),  # with no item left to score, the start
        "theta_s": data.theta_before.take(entries.row[taken]),
    }
    return Rows(sizes[chosen], variables, entries.response[taken].astype(float))


def response_rows(data: DifData, chosen: np.ndarray) -> Rows:
    """The chosen items' cleaned responses, with g, theta_K and theta_s."""
    return data.derived((Rows, chosen.tobytes()), lambda: _response_rows(data, chosen))


def _rows_in_intervals(data: DifData, chosen: np.ndarray, size: np.ndarray) -> Rows:
    """Single responses, with their interval and its n_j from size[item, interval]."""
    rows = response_rows(data, chosen)
    interval = interval_of(rows.variables["theta_s"], data.cleaning.intervals, data.scorer.scale)
    n_j = size[np.repeat(np.arange(len(size)), rows.sizes), interval]
    return rows._replace(variables=rows.variables | {"n_j": n_j}, trials=np.ones(len(n_j)), interval=interval)


def response_terms(data: DifData, model: Model, chosen: np.ndarray) -> np.ndarray:
    """The model's fixed terms [term, response], in their own units."""
    return _rows_in_intervals(data, chosen, data.cleaned.by_interval[chosen]).design(model).terms


def fit_model(data: DifData, model: Model, chosen: np.ndarray) -> Fits:
    """Fit the kept items that the mask `chosen` marks. n_j is standardised for the fit and reported in its own unit."""
    if not model.random:
        return fit_rows(response_rows(data, chosen), model, data.fitting)
    counts, n_j = data.cleaned.counts[chosen], data.cleaned.by_interval[chosen]
    mean, sd = _moments_of_size(n_j)
    size = (n_j - mean) / sd
    rows = _collapsed_rows(counts, n_j, size) if model.collapses else _rows_in_intervals(data, chosen, size)
    fits = fit_rows(rows, model, data.fitting)
    if "n_j" in model.terms:
        fits.unstandardise(model.terms.index("n_j"), mean[:, 0], sd[:, 0])
    return fits
