"""Logistic regression with likelihood-ratio tests (Swaminathan and Rogers 1990).

For items with more than two scores it is proportional odds regression, as in lordif (Choi, Gibbons and Crane 2011).
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, xlogy

from catdif.dif.classical.matching import Matched, matched_responses
from catdif.dif.data import DifData
from catdif.dif.logistic.engines.fits import Fits
from catdif.dif.logistic.engines.native_ordinal import fit_ordinal
from catdif.dif.logistic.models import Model
from catdif.dif.logistic.regression import Rows, fit_rows
from catdif.dif.result import OK, Result

_MODELS = Model(("score",)), Model(("g", "score")), Model(("g", "score", "score:g"))
# The pairs of those models that are compared, by the ending of their columns' names.
_COMPARISONS = {"": (0, 2), "_uniform": (0, 1), "_nonuniform": (1, 2)}
_LEAST_IN_CELL = 5  # responses of each group in a category: lordif's minCell
_COLUMNS = ("effect", "delta_r2", "chi2_uniform", "chi2_nonuniform", "p_uniform", "p_nonuniform")
_LORDIF_COLUMNS = (
    *("delta_r2_uniform", "delta_r2_nonuniform"),
    *(f"delta_{kind}{ending}" for kind in ("mcfadden", "cox_snell") for ending in _COMPARISONS),
    *("beta_change", "categories"),
)


def _merged_categories(matched: Matched, counts: np.ndarray) -> np.ndarray:
    """Each response's category, after a sparse one has joined the next full one below it, or else the lowest full one.

    `counts` is [item, group, category]. Where that would leave one category, only the empty ones go.
    """
    is_kept = counts.min(axis=1) >= _LEAST_IN_CELL
    is_kept = np.where(is_kept.sum(axis=1, keepdims=True) < 2, counts.any(axis=1), is_kept)
    return (is_kept.cumsum(axis=1) - 1).clip(0)[matched.item, matched.response]


def _counts(matched: Matched, data: DifData) -> np.ndarray:
    """By [item, group, category]."""
    cell = (2 * matched.item + matched.is_focal) * data.counts.shape[2] + matched.response
    return np.bincount(cell, minlength=data.counts.size).reshape(data.counts.shape)


def _rows(matched: Matched, sizes: np.ndarray) -> Rows:
    """The score is centred for each item, so that g is the gap at the mean score."""
    rows = Rows(sizes, {}, matched.response.astype(float))
    centred = matched.score - np.repeat(rows.total(matched.score) / sizes, sizes)
    return rows._replace(variables={"score": centred, "g": matched.is_focal.astype(float)})


def _statistics(rows: Rows, counts: np.ndarray, fits: Sequence[Fits]) -> dict[str, np.ndarray]:
    """Every column, for the items of `rows`. `counts` is [item, category], and `fits` are those of the three models."""
    base, uniform, full = fits
    n = rows.sizes
    null = -2 * xlogy(counts, counts / n[:, None]).sum(axis=1)
    spread = np.sqrt(rows.total(rows.variables["score"] ** 2) / n)
    columns = {
        "estimate": uniform.estimate[:, 1],
        "se": uniform.se[:, 1],
        # The root mean square gap in log odds, which sees curves that cross.
        "effect": np.hypot(full.estimate[:, 1], full.estimate[:, 3] * spread),
        "beta_change": np.abs(uniform.estimate[:, 2] / base.estimate[:, 1] - 1),
        "categories": np.count_nonzero(counts, axis=1),
    }
    for ending, (smaller, larger) in _COMPARISONS.items():
        before, after = fits[smaller].deviance, fits[larger].deviance
        chi2 = (before - after).clip(0)
        cox_snell = np.exp((before - null) / n) - np.exp((after - null) / n)
        columns |= {
            f"chi2{ending}": chi2,
            f"p{ending}": chdtrc(larger - smaller, chi2),
            f"delta_r2{ending}": cox_snell / -np.expm1(-null / n),  # Nagelkerke's
            f"delta_mcfadden{ending}": chi2 / null,
            f"delta_cox_snell{ending}": cox_snell,
        }
    return columns


def _test_items(data: DifData, chosen: np.ndarray, is_ordinal: bool, columns: dict[str, np.ndarray]) -> None:
    """Test the items that the mask `chosen` marks, and enter their status and numbers in `columns`."""
    # As in lordif. Cumulative logits are far from linear in a total score, which would flag clean items.
    matched = matched_responses(data, chosen, prefer_theta=is_ordinal)
    if is_ordinal:
        matched = matched._replace(response=_merged_categories(matched, _counts(matched, data)))
    counts = _counts(matched, data).sum(axis=1)[chosen]
    rows = _rows(matched, counts.sum(axis=1))
    fits = [
        fit_ordinal(rows.design(model), counts) if is_ordinal else fit_rows(rows, model, data.fitting)
        for model in _MODELS
    ]
    _, uniform, full = (fit.status for fit in fits)
    status = np.where(uniform == OK, full, uniform)
    status[np.count_nonzero(counts, axis=1) == 1] = "one response value"  # among those who have a score
    columns["status"][chosen] = status
    for name, values in _statistics(rows, counts, fits).items():
        columns[name][chosen] = np.where(status == OK, values, np.nan)


def test(data: DifData) -> Result:
    """The test has two degrees of freedom; the estimate is the uniform model's g."""
    status, is_polytomous = data.status(), data.pool.items.top_score > 1
    main = ("estimate", "se", "chi2", "p")
    columns = {"status": status} | {name: np.full(len(status), np.nan) for name in main + _COLUMNS + _LORDIF_COLUMNS}
    notes = []
    for is_ordinal in (False, True):
        if (chosen := (status == OK) & (is_polytomous == is_ordinal)).any():
            with np.errstate(all="ignore"):
                _test_items(data, chosen, is_ordinal, columns)
            if is_ordinal and data.fitting.engine == "lme4":
                notes.append("R fitted only the 0/1 items. catdif's own code fitted those with more scores.")
    estimate, se, chi2, p = (columns[name] for name in main)
    extra = {name: columns[name] for name in (_COLUMNS + _LORDIF_COLUMNS if is_polytomous.any() else _COLUMNS)}
    return Result(status, data.n, estimate, se, chi2, p, extra, notes)
