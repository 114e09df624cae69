"""The rule by which `screen` flags an item, and by which studies judge it."""

import numpy as np


def adjusted_p(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p values of one family of tests. NaN is no test, and stays NaN.

    Importing SciPy's or statsmodels's would be a quarter of a usual screening's time.
    """
    p = np.asarray(p, float)
    n_tests = np.count_nonzero(~np.isnan(p))
    largest_first = np.argsort(-p)[:n_tests]  # NaN sorts last
    rank = np.arange(n_tests, 0, -1)
    adjusted = np.full(len(p), np.nan)
    adjusted[largest_first] = np.minimum.accumulate(p[largest_first] / (rank / n_tests))
    return adjusted


def effect_size(estimate: np.ndarray, effect: np.ndarray | None = None) -> np.ndarray:
    """What is held against a method's threshold: the `effect` that it gives, or else its estimate's size."""
    return np.abs(np.asarray(estimate, float)) if effect is None else np.asarray(effect, float)


def is_flagged(p_adjusted: np.ndarray, effect: np.ndarray, alpha: float, threshold: float) -> np.ndarray:
    """A flag needs an adjusted p below alpha and an effect that matters. With no effect (NaN), p alone decides."""
    return (p_adjusted < alpha) & ~(effect < threshold)
