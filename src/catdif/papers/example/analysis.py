"""The first paper's numeric example (its section 4): one log without DIF, looked at closely."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.dif.cleaning import REASONS
from catdif.dif.data import DifData
from catdif.dif.logistic.models import MODELS
from catdif.dif.logistic.regression import fit_model, response_terms
from catdif.dif.result import OK, two_sided_p
from catdif.dif.settings import Fitting
from catdif.errors import InputError

LOGISTIC_VARIANCE = np.pi**2 / 3
MANY_RESPONSES, MANY_INTERVALS = 1000, 50
_PAPERS_ITEMS = {"model_item": "MP72140", "curve_item": "MP72227"}


class Shown(NamedTuple):
    """The items that the example's tables and figures show."""

    four: list[str]  # Figure 4
    model_item: str  # Tables 1 and 2
    curve_item: str  # Figures 2 and 5


def _icc(variance: np.ndarray) -> np.ndarray:
    return variance / (variance + LOGISTIC_VARIANCE)


def item_table(data: DifData) -> pd.DataFrame:
    """Each item's fate and size, and the ICC of the empty model for those that were kept."""
    table = pd.DataFrame(
        {
            "item": data.pool.names,
            "fate": data.cleaned.fate,
            "responses": data.cleaned.by_group.sum(axis=1),
            "intervals": np.count_nonzero(data.cleaned.by_interval, axis=1),
        }
    )
    fits = fit_model(data, MODELS["empty"], data.cleaned.kept)
    variance = np.where(fits.status == OK, fits.covariance[:, 0], np.nan)
    table.loc[data.cleaned.kept, "icc"] = _icc(variance)
    return table


def cleaning_steps(data: DifData, items: pd.DataFrame) -> pd.DataFrame:
    """What is left after each step. The last two are the paper's further limits on size."""
    given = data.n.sum(axis=1)
    later = np.bincount(data.responses.item[data.responses.position > 1], minlength=len(given))
    left, rows = np.ones(len(given), bool), [("the pool", len(given), given.sum())]
    for reason in REASONS:
        left &= data.cleaned.fate != reason
        is_first = reason == "only given first"
        given = later if is_first else given
        step = "without each examinee's first item" if is_first else f"without items: {reason}"
        rows.append((step, left.sum(), given[left].sum()))
    for column, least in [("responses", MANY_RESPONSES), ("intervals", MANY_INTERVALS)]:
        left &= (items[column] >= least).to_numpy()
        rows.append((f"of those, with at least {least:,} {column}", left.sum(), given[left].sum()))
    return pd.DataFrame(rows, columns=["step", "items", "responses"])


def choose_items(items: pd.DataFrame, named: dict[str, str]) -> Shown:
    """Of the items with 1,000 responses, the four with the most intervals; of those, the highest ICC.

    No test of DIF enters the choice. Items named in the config come first, then the paper's own.
    """
    kept = items.dropna(subset="icc").assign(is_large=lambda table: table["responses"] >= MANY_RESPONSES)
    if kept.empty:
        raise InputError("The example has no item left after cleaning.")
    four = kept.sort_values(["is_large", "intervals", "responses"], ascending=False, kind="stable").head(4)
    chosen = {}
    for role, papers in _PAPERS_ITEMS.items():
        if role in named and str(named[role]) not in set(kept["item"]):
            fate = items["fate"][items["item"] == str(named[role])]
            raise InputError(
                f"example.{role}: {named[role]} cannot be shown ({fate.iloc[0] if len(fate) else 'not in the pool'})."
            )
        by_rule = papers if papers in set(kept["item"]) else four["item"][four["icc"].idxmax()]
        chosen[role] = str(named.get(role, by_rule))
    return Shown(list(four["item"]), **chosen)


def model_table(data: DifData, item: str, names: list[str], engine: str) -> pd.DataFrame:
    """Long: a row for each model's terms, then its fit. ICC and R² are Nakagawa's."""
    data, chosen, rows = replace(data, fitting=Fitting(engine)), data.pool.names == item, []
    n_intervals = np.count_nonzero(data.cleaned.by_interval[chosen])
    for name in names:
        model = MODELS[name]
        fits = fit_model(data, model, chosen)
        estimate, se, deviance = fits.estimate[0], fits.se[0], fits.deviance[0]
        terms = response_terms(data, model, chosen)
        n = terms.shape[1]
        n_parameters = len(estimate) + len(model.random) * (len(model.random) + 1) // 2
        measures = {
            "AIC": deviance + 2 * n_parameters,
            "BIC": deviance + np.log(n) * n_parameters,
            "Deviance": deviance,
            "Responses": n,
        }
        if model.random:
            tau0, tau1, tau10 = fits.covariance[0]
            fixed = np.var(estimate @ terms, ddof=1)
            random = tau0 + terms[1].mean() * np.nan_to_num(2 * tau10 + tau1)
            total = fixed + random + LOGISTIC_VARIANCE
            measures |= {
                "Intervals": n_intervals,
                "τ0²": tau0,
                "τ1²": tau1,
                "τ10": tau10,
                "ICC": _icc(random),
                "Marginal R²": fixed / total,
                "Conditional R²": (fixed + random) / total,
            }
        facts = {"item": item, "model": name.upper(), "status": fits.status[0], "singular": fits.singular[0]}
        for term, value, error in zip(model.terms, estimate, se, strict=True):
            rows.append(facts | {"term": term, "estimate": value, "se": error, "p": two_sided_p(value / error)})
        rows += [facts | {"term": term, "estimate": value} for term, value in measures.items()]
    return pd.DataFrame(rows)[["item", "model", "term", "estimate", "se", "p", "status", "singular"]]
