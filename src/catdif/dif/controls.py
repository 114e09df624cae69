"""Clean items to drop in place of flagged ones, which shows what dropping any items would do."""

import numpy as np


def matched_clean_items(features: np.ndarray, flagged: np.ndarray, clean: np.ndarray) -> np.ndarray:
    """A mask of as many clean items as are flagged, as close to them as can be in features[item] or [item, feature]."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and most screenings do not need it

    features = features.reshape(len(features), -1)
    _, partners = linear_sum_assignment(((features[flagged, None] - features[clean]) ** 2).sum(axis=2))
    return np.isin(np.arange(len(features)), np.flatnonzero(clean)[partners])
