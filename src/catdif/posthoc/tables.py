"""The post-hoc study's tables: the paper's four, and bootstrap intervals for the differences."""

import itertools

import numpy as np
import pandas as pd

from catdif.cat.streams import streams
from catdif.posthoc.analysis import ALL, CONTROL, DIF_FREE, TRUTH, Posthoc

MEASURES = ("bias", "rmse", "correlation", "length")
_BAND_EDGES = [-np.inf, 0.0, 0.5, 1.0, 1.5, 2.0, np.inf]
_RESAMPLES_AT_ONCE = 50


def _groups(study: Posthoc) -> dict[str, np.ndarray]:
    return {"everyone": np.ones(len(study.is_focal), bool), "reference": ~study.is_focal, "focal": study.is_focal}


def _products(test: pd.DataFrame, reference: np.ndarray) -> np.ndarray:
    """Per examinee, what the measures are made of."""
    theta = test["theta_final"].to_numpy()
    return np.column_stack([theta, reference, theta**2, reference**2, theta * reference, test["length"]])


def _measures(means: np.ndarray) -> np.ndarray:
    """MEASURES from the means of `_products`, along the last axis."""
    x, y, xx, yy, xy, length = np.moveaxis(means, -1, 0)
    with np.errstate(all="ignore"):
        spread = (xx - x**2) * (yy - y**2)
        correlation = np.where(spread > 1e-12, (xy - x * y) / np.sqrt(spread), np.nan)
    return np.stack([x - y, np.sqrt(np.maximum(xx - 2 * xy + yy, 0)), correlation, length], axis=-1)


def _accuracy(study: Posthoc, condition: str, members: np.ndarray) -> dict[str, float]:
    test = study.adaptive[condition]
    values = _measures(_products(test, study.fixed_form[DIF_FREE])[members].mean(axis=0))
    return {"n": members.sum(), **dict(zip(MEASURES, values, strict=True)), "length_sd": test["length"][members].std()}


def _described(values: pd.Series) -> dict[str, float]:
    return {"mean": values.mean(), "sd": values.std(), "min": values.min(), "max": values.max()}


def difficulties(study: Posthoc) -> pd.DataFrame:
    """Table 1: the difficulties of each set of items."""
    b, flagged = study.items["b"], study.items["flagged"]
    sets = {
        ALL: b,
        DIF_FREE: b[~flagged],
        "flagged": b[flagged],
        "removed in the control": b[study.items["removed_in_control"]],
    }
    return pd.DataFrame({"items": name, "n_items": len(values), **_described(values)} for name, values in sets.items())


def fixed_form_abilities(study: Posthoc) -> pd.DataFrame:
    """Table 2: each group's abilities from each set of items."""
    return pd.DataFrame(
        {"items": name, "group": group, "n": members.sum(), **_described(pd.Series(theta[members]))}
        for name, theta in study.fixed_form.items()
        for group, members in _groups(study).items()
    )


def accuracy_by_group(study: Posthoc) -> pd.DataFrame:
    """Table 3: the adaptive test against the reference abilities, by group."""
    return pd.DataFrame(
        {"condition": condition, "group": group, **_accuracy(study, condition, members)}
        for group, members in _groups(study).items()
        for condition in (ALL, DIF_FREE)
    )


def accuracy_by_band(study: Posthoc) -> pd.DataFrame:
    """Bands of half a logit around the mean reference ability; the paper's are 0 to 2."""
    theta = study.fixed_form[DIF_FREE]
    edges = np.array(_BAND_EDGES) + np.round(2 * theta.mean()) / 2 - 1
    rows = []
    for low, high in itertools.pairwise(edges):
        band = f"below {high:g}" if np.isinf(low) else f"{low:g} or more" if np.isinf(high) else f"{low:g} to {high:g}"
        for (group, members), condition in itertools.product(_groups(study).items(), (ALL, DIF_FREE)):
            if (inside := members & (theta >= low) & (theta < high)).any():
                rows.append(
                    {"band": band, "group": group, "condition": condition, **_accuracy(study, condition, inside)}
                )
    return pd.DataFrame(rows)


def differences(study: Posthoc, resamples: int, seed: int) -> pd.DataFrame:
    """Each condition less the CAT on all items, with a paired percentile bootstrap over examinees."""
    pairs = [(DIF_FREE, DIF_FREE), (CONTROL, CONTROL), (DIF_FREE, TRUTH), (CONTROL, TRUTH)]
    pairs = [pair for pair in pairs if pair[1] in study.fixed_form]
    products = np.hstack(
        [
            _products(study.adaptive[name], study.fixed_form[reference])
            for condition, reference in pairs
            for name in (ALL, condition)
        ]
    )
    rng, rows = streams(seed)("bootstrap"), []
    for group, members in _groups(study).items():
        own, n = products[members], members.sum()
        means = [own.mean(axis=0, keepdims=True)]
        for done in range(0, resamples, _RESAMPLES_AT_ONCE):
            draws = rng.integers(n, size=(min(_RESAMPLES_AT_ONCE, resamples - done), n))
            means.append(np.array([np.bincount(draw, minlength=n) for draw in draws], float) @ own / n)
        values = _measures(np.vstack(means).reshape(resamples + 1, len(pairs), 2, -1))
        change = values[:, :, 1] - values[:, :, 0]
        lower, upper = np.quantile(change[1:], [0.025, 0.975], axis=0)
        for (p, (condition, reference)), (m, measure) in itertools.product(enumerate(pairs), enumerate(MEASURES)):
            rows.append(
                (condition, reference, group, measure, *values[0, p, :, m], change[0, p, m], lower[p, m], upper[p, m])
            )
    columns = ["condition", "judged_against", "group", "measure", "all_items", "value", "difference", "lower", "upper"]
    return pd.DataFrame(rows, columns=columns)
