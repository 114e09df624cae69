"""Residual-based DIF (Lim, Choe and Han 2022): group differences in raw and in squared residuals."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from catdif._runtime.compiled import kernel
from catdif.dif.classical.matching import theta_with_own_response
from catdif.dif.data import ByItem, DifData
from catdif.dif.result import OK, Result, z_test
from catdif.irt.items import Items
from catdif.irt.models import probabilities

_COUNT, _RAW, _SQUARED, _SECOND, _THIRD, _FOURTH = range(6)


class _Residuals(NamedTuple):
    """Focal minus reference, each less its expectation under no DIF."""

    n: np.ndarray
    raw: np.ndarray
    squared: np.ndarray
    raw_variance: np.ndarray
    squared_variance: np.ndarray
    covariance: np.ndarray
    rdif_s: np.ndarray  # not centred, as irtQ prints it


@kernel
def _sum_residuals(
    items: Items, entries: ByItem, theta: np.ndarray, is_focal: np.ndarray, probability: np.ndarray, sums: np.ndarray
) -> None:
    for item in range(len(sums)):
        for entry in range(entries.start[item], entries.start[item + 1]):
            examinee = entries.examinee[entry]
            if np.isnan(theta[entry]):
                continue
            probabilities(items, item, theta[entry], probability)
            expected = second = third = fourth = 0.0
            for k in range(items.top_score[item] + 1):
                expected += k * probability[k]
            for k in range(items.top_score[item] + 1):
                second += probability[k] * (k - expected) ** 2
                third += probability[k] * (k - expected) ** 3
                fourth += probability[k] * (k - expected) ** 4
            residual, group = entries.response[entry] - expected, int(is_focal[examinee])
            sums[item, group, _COUNT] += 1
            sums[item, group, _RAW] += residual
            sums[item, group, _SQUARED] += residual**2
            sums[item, group, _SECOND] += second
            sums[item, group, _THIRD] += third
            sums[item, group, _FOURTH] += fourth - second**2


def _residuals(data: DifData) -> _Residuals:
    items, sums = data.pool.items, np.zeros((len(data.pool), 2, 6))
    theta = theta_with_own_response(data, data.ability_on_pool_scale)
    _sum_residuals(items, data.by_item, theta, data.is_focal, np.empty(items.n_categories), sums)
    n = sums[:, :, _COUNT, None]
    with np.errstate(all="ignore"):
        difference, variance = np.diff(sums / n, axis=1)[:, 0].T, (sums / n**2).sum(axis=1).T
    return _Residuals(
        n=n[..., 0].astype(int),
        raw=difference[_RAW],
        squared=difference[_SQUARED] - difference[_SECOND],
        raw_variance=variance[_SECOND],
        squared_variance=variance[_FOURTH],
        covariance=variance[_THIRD],
        rdif_s=difference[_SQUARED],
    )


def raw(data: DifData) -> Result:
    """RDIF_R: the focal group's mean residual less the reference group's."""
    found = _residuals(data)
    return z_test(data.status(), found.n, found.raw, np.sqrt(found.raw_variance))


def squared(data: DifData) -> Result:
    """RDIF_S favours no group, so the estimate is RDIF_R."""
    found = _residuals(data)
    result = z_test(data.status(), found.n, found.squared, np.sqrt(found.squared_variance))
    result.estimate, result.se = found.raw, np.sqrt(found.raw_variance)
    result.extra = {"effect": np.abs(found.squared), "rdif_s": found.rdif_s}
    return result


def joint(data: DifData) -> Result:
    """χ² on two degrees of freedom. The estimate is RDIF_R."""
    found = _residuals(data)
    with np.errstate(all="ignore"):
        slope = found.covariance / found.raw_variance
        left = found.squared_variance - slope * found.covariance
        chi2 = found.raw**2 / found.raw_variance + (found.squared - slope * found.raw) ** 2 / left
    status = data.status()
    status[(status == OK) & ~(left > 1e-10 * found.squared_variance)] = "no variance"
    extra = {"effect": np.hypot(found.raw, found.squared), "rdif_s": found.rdif_s}
    return Result(status, found.n, found.raw, np.sqrt(found.raw_variance), chi2, chdtrc(2, chi2), extra)
