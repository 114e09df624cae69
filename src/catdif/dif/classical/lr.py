"""Logistic regression with likelihood-ratio tests (Swaminathan and Rogers 1990)."""

import numpy as np
from scipy.special import chdtrc, xlogy

from catdif.dif.data import DifData
from catdif.dif.logistic.engines.fits import Fits
from catdif.dif.logistic.models import Model
from catdif.dif.logistic.regression import Rows, fit_rows
from catdif.dif.result import OK, Result, over_pool

_MODELS = Model(("score",)), Model(("g", "score")), Model(("g", "score", "score:g"))


def _rows(data: DifData, chosen: np.ndarray) -> Rows:
    scores, groups, responses = [], [], []
    for item in np.flatnonzero(chosen).tolist():
        entries, score = data.by_item.of(item), data.matching_score(item)
        scored = ~np.isnan(score)
        scores.append(score[scored] - score[scored].sum() / max(scored.sum(), 1))  # so g is the gap at the mean score
        groups.append(data.is_focal[data.by_item.examinee[entries]][scored])
        responses.append(data.by_item.response[entries][scored])
    variables = {"score": np.concatenate([[], *scores]), "g": np.concatenate([[], *groups])}
    return Rows(np.array([len(score) for score in scores], int), variables, np.concatenate([[], *responses]))


def _nagelkerke_gain(rows: Rows, base: Fits, full: Fits) -> np.ndarray:
    n, right = rows.sizes, rows.total(rows.successes)
    null = -2 * (xlogy(right, right / n) + xlogy(n - right, 1 - right / n))
    return (np.exp((base.deviance - null) / n) - np.exp((full.deviance - null) / n)) / -np.expm1(-null / n)


def test(data: DifData) -> Result:
    """The test has two degrees of freedom; the estimate is the uniform model's g."""
    status = data.status(polytomous=False)
    chosen = status == OK
    rows = _rows(data, chosen)
    base, uniform, full = (fit_rows(rows, model, data.fitting) for model in _MODELS)
    status[chosen] = np.where(uniform.status == OK, full.status, uniform.status)

    chi2 = {"uniform": base.deviance - uniform.deviance, "nonuniform": uniform.deviance - full.deviance}
    with np.errstate(all="ignore"):
        spread = np.sqrt(rows.total(rows.variables["score"] ** 2) / rows.sizes)
        extra = {
            # The root mean square gap in log odds, which sees curves that cross.
            "effect": np.hypot(full.estimate[:, 1], full.estimate[:, 3] * spread),
            "delta_r2": _nagelkerke_gain(rows, base, full),
            **{f"chi2_{name}": values for name, values in chi2.items()},
            **{f"p_{name}": chdtrc(1, values.clip(0)) for name, values in chi2.items()},
        }
    both = (base.deviance - full.deviance).clip(0)
    numbers = uniform.estimate[:, 1], uniform.se[:, 1], both, chdtrc(2, both)
    estimate, se, statistic, p = (over_pool(values, chosen) for values in numbers)
    extra = {name: np.where(status == OK, over_pool(values, chosen), np.nan) for name, values in extra.items()}
    return Result(status, data.n, estimate, se, statistic, p, extra)
