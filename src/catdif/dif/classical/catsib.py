"""CATSIB (Nandakumar and Roussos 2004), binned as in irtQ.

It matches on the regression of true ability on the responses to the other items, in each group. The published linear
form of that regression, applied to a θ that includes the studied item, holds its level only if the groups are alike.
docs/classical.md has the evidence.
"""

import math

import numpy as np

from catdif._runtime.compiled import inner, kernel
from catdif.dif.classical.abilities import group_abilities, posterior_means
from catdif.dif.data import ByItem, DifData
from catdif.dif.result import OK, Result, z_test
from catdif.irt.curves import curves
from catdif.irt.posteriors import posteriors

_MOST_BINS, _FEWEST_BINS = 80, 10
_LEAST_IN_BIN = 3
_SHARE_RETAINED = 0.925
_LEAST_RELIABILITY = 0.05  # a negative one would reverse the correction
_KOLMOGOROV_5_PERCENT = 1.358  # the critical value of the largest gap between two distribution functions, scaled


def _has_own_theta(data: DifData) -> bool:
    """Whether the log came with final abilities."""
    examinees = data.log.examinees
    return "theta_final" in examinees and bool(examinees["theta_final"].notna().any())


def _at_bounds(theta: np.ndarray) -> np.ndarray:
    """A mask of the abilities that pile up at either end, wherever the program that scored them put its bounds."""
    ends = [theta == end for end in (np.nanmin(theta, initial=np.inf), np.nanmax(theta, initial=-np.inf))]
    return np.any([is_at_end & (is_at_end.sum() > 1) for is_at_end in ends], axis=0)


def _groups_are_alike(data: DifData) -> bool:
    """Whether Kolmogorov and Smirnov's test finds no difference in θ."""
    theta = data.ability.theta
    reference, focal = (np.sort(theta[group & ~np.isnan(theta)]) for group in (~data.is_focal, data.is_focal))
    if not (len(reference) and len(focal)):
        return False
    below = [np.searchsorted(group, theta, "right") / len(group) for group in (reference, focal)]
    return np.abs(below[0] - below[1]).max() < _KOLMOGOROV_5_PERCENT * math.sqrt(1 / len(reference) + 1 / len(focal))


def by_reliability(data: DifData, estimates: np.ndarray) -> np.ndarray:
    """An estimate of θ for each entry of `data.by_item`, shrunk to its group's mean by that group's reliability."""
    theta, se = data.ability
    # An SE as wide as the whole scale is a program's mark for none, such as irtQ's 99.9999.
    is_measured = ~_at_bounds(theta) & (se < np.nanmax(theta) - np.nanmin(theta))
    corrected = estimates.copy()
    for group in (~data.is_focal, data.is_focal):
        inside = group & is_measured
        if inside.sum() > 1 and (variance := theta[inside].var(ddof=1)) > 0:
            mean, reliability = theta[inside].mean(), 1 - np.mean(se[inside] ** 2) / variance
            own = group[data.by_item.examinee]
            corrected[own] = mean + max(reliability, _LEAST_RELIABILITY) * (estimates[own] - mean)
    return corrected


def by_other_responses(data: DifData) -> np.ndarray:
    """For each entry of `data.by_item`, the posterior mean of θ given the group and the other scored responses."""
    expected, outside = np.empty(len(data.responses.item)), data.outside_score
    for members, ability in zip((~data.is_focal, data.is_focal), group_abilities(data), strict=True):
        log_probability = curves(data.pool.items, ability.nodes).log_probability
        log_probability[outside] = 0.0
        taking_out = np.exp(-log_probability)  # a posterior times this is the posterior without the response
        with_theta, parts = taking_out * ability.nodes, [np.empty(0)]
        for _, tests in data.responses.of_examinees(members).blocks():
            weights, _ = posteriors(log_probability, ability.log_weights, tests)
            parts.append(posterior_means(with_theta, tests, weights) / posterior_means(taking_out, tests, weights))
        expected[data.responses.spread(members)] = np.concatenate(parts)
    return expected[data.by_item.row]


@inner
def _fill_bins(entries: ByItem, item: int, place: np.ndarray, is_focal: np.ndarray, bins: np.ndarray) -> bool:
    """bins[bin, group] gets the count, sum and sum of squares. True if the usable bins hold enough of both groups."""
    for index in range(len(bins)):
        for group in range(2):
            bins[index, group, 0] = bins[index, group, 1] = bins[index, group, 2] = 0.0
    for entry in range(entries.start[item], entries.start[item + 1]):
        examinee, response = entries.examinee[entry], entries.response[entry]
        if not math.isnan(place[entry]):
            index, group = max(math.ceil(place[entry] * len(bins)) - 1, 0), int(is_focal[examinee])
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


def matched_on(data: DifData, score: np.ndarray) -> Result:
    """CATSIB's comparison within bins of `score`, which has a value for each entry of `data.by_item`."""
    lowest, highest = np.nanmin(score, initial=np.inf), np.nanmax(score, initial=-np.inf)
    place = (score - lowest) / max(highest - lowest, 1e-12)
    status, bins = data.status(), np.zeros((len(data.pool), _MOST_BINS, 2, 3))
    _bin_items(data.by_item, status == OK, place, data.is_focal, bins)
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


def test(data: DifData) -> Result:
    """The estimate is focal minus reference, the opposite of irtQ's β."""
    is_linear = data.on_final_theta or (_has_own_theta(data) and _groups_are_alike(data))
    score = by_reliability(data, data.ability.theta[data.by_item.examinee]) if is_linear else by_other_responses(data)
    return matched_on(data, score)
