"""CATSIB (Nandakumar and Roussos 2004), binned as in irtQ."""

import math

import numpy as np

from catdif._runtime.compiled import inner, kernel
from catdif.dif.data import ByItem, DifData
from catdif.dif.result import OK, Result, z_test
from catdif.irt.scoring import BOUND

_MOST_BINS, _FEWEST_BINS = 80, 10
_LEAST_IN_BIN = 3
_SHARE_RETAINED = 0.925
_LEAST_RELIABILITY = 0.05  # a negative one would reverse the correction


def _corrected_abilities(data: DifData) -> np.ndarray:
    """θ shrunk to its group's mean, then scaled to [0, 1]."""
    theta, se = data.ability
    corrected = theta.copy()
    for group in (~data.is_focal, data.is_focal):
        inside = group & (np.abs(theta) != BOUND) & ~np.isnan(theta)
        if inside.sum() > 1 and (variance := theta[inside].var(ddof=1)) > 0:
            mean, reliability = theta[inside].mean(), 1 - np.mean(se[inside] ** 2) / variance
            corrected[group] = mean + max(reliability, _LEAST_RELIABILITY) * (theta[group] - mean)
    return (corrected - np.nanmin(corrected)) / max(np.nanmax(corrected) - np.nanmin(corrected), 1e-12)


@inner
def _fill_bins(entries: ByItem, item: int, place: np.ndarray, is_focal: np.ndarray, bins: np.ndarray) -> bool:
    """bins[bin, group] gets the count, sum and sum of squares. True if the usable bins hold enough of both groups."""
    for index in range(len(bins)):
        for group in range(2):
            bins[index, group, 0] = bins[index, group, 1] = bins[index, group, 2] = 0.0
    for entry in range(entries.start[item], entries.start[item + 1]):
        examinee, response = entries.examinee[entry], entries.response[entry]
        if not math.isnan(place[examinee]):
            index, group = max(math.ceil(place[examinee] * len(bins)) - 1, 0), int(is_focal[examinee])
            bins[index, group, 0] += 1
            bins[index, group, 1] += response
            bins[index, group, 2] += response**2
    for group in range(2):
        everyone = retained = 0.0
        for index in range(len(bins)):
            everyone += bins[index, group, 0]
            retained += bins[index, group, 0] * (min(bins[index, 0, 0], bins[index, 1, 0]) >= _LEAST_IN_BIN)
        if retained < _SHARE_RETAINED * everyone:
            return False
    return True


@kernel
def _bin_items(
    entries: ByItem, is_tested: np.ndarray, place: np.ndarray, is_focal: np.ndarray, out: np.ndarray
) -> None:
    for item in range(len(out)):
        for n_bins in range(_MOST_BINS, _FEWEST_BINS - 1, -1):
            if n_bins < _MOST_BINS:  # the last try's extra bin
                out[item, n_bins, 0, 0] = out[item, n_bins, 1, 0] = 0.0
            if not is_tested[item] or _fill_bins(entries, item, place, is_focal, out[item, :n_bins]):
                break


def test(data: DifData) -> Result:
    """The estimate is focal minus reference, the opposite of irtQ's β."""
    status, bins = data.status(), np.zeros((len(data.pool), _MOST_BINS, 2, 3))
    _bin_items(data.by_item, status == OK, _corrected_abilities(data), data.is_focal, bins)
    item, index = np.nonzero(np.minimum(bins[:, :, 0, 0], bins[:, :, 1, 0]) >= _LEAST_IN_BIN)
    n, total, squares = bins[item, index].T  # each [group, usable bin]

    def per_item(values: np.ndarray) -> np.ndarray:
        return np.bincount(item, values, len(status))

    retained = np.column_stack([per_item(n[0]), per_item(n[1])]).astype(int)
    weight, mean = n.sum(axis=0) / retained.sum(axis=1)[item], total / n
    variance = ((squares - n * mean**2) / (n - 1) / n).sum(axis=0)
    status[(status == OK) & (retained[:, 0] == 0)] = "groups do not overlap"
    n_used = np.where(retained > 0, retained, data.n)
    return z_test(status, n_used, per_item(weight * (mean[1] - mean[0])), np.sqrt(per_item(weight**2 * variance)))
