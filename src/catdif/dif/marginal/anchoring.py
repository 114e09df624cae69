"""Where no DIF lies. The likelihood fixes a group's DIF only up to a shift of its abilities; most items lie there.

The observed log odds are a mixture: clean items around the origin, fewer biased items around another place, and a
few outliers. The two places, the two widths and the share are unknown, so everything is averaged over a grid of them.
"""

import math
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import kernel
from catdif.dif.marginal.evidence import Estimates
from catdif.dif.marginal.shrinkage import half_on_none, normal_density

# Widths are SDs in log odds. The clean ones are none, and even steps in the logarithm from under the SE that
# 100,000 examinees give to over two ETS deltas. None stands for the three steps below that too.
_CLEAN_WIDTHS = np.concatenate([[0.0], np.geomspace(0.01, 1.0, 11)])
_CLEAN_WIDTH_PRIOR = np.where(_CLEAN_WIDTHS == 0, 3.0, 1.0)
_FURTHER_WIDTHS = np.array([0.0, 0.2, 0.6])  # of the biased items: all alike, of varied size, or in both directions
_BIASED_SHARES = np.array([0.0, 0.05, 0.15, 0.25, 0.35, 0.45])  # under one half: that is what makes the others clean
_OUTLIER_SHARE, OUTLIER_SD = 0.01, 1.5
NEGLIGIBLE_WIDTH = 0.1  # a quarter of an ETS delta. Clean items' scatter up to this is no DIF, and enters every test
_CLEARANCE = 2 * NEGLIGIBLE_WIDTH  # nearer than this, biased items could not be told from that scatter
_DISTANCE_SD = 0.44  # the prior of the distance between the places then peaks at 0.64, where ETS's class C begins
_NOTABLE_DOUBT = 0.1  # an SD in logits, which alone makes an interval nearly as wide as the least shift that is flagged
_TRIMMED, _VARIANCE_LEFT = 0.1, 0.438  # the second is the variance of a standard normal so trimmed
_WIDTH_TRIMMED = 0.25  # with few items a width's posterior has a long upper tail, which would decide its mean
_N_PLACES, _STRIDES = 25, (1, 3, 6)  # biased items of each further width need only every so many of the places
_NEGLIGIBLE_WEIGHT = 1e-6  # of a point of the grid, of which some 30,000 have any
_RUN = 64  # so many densities can be multiplied before their product leaves the range of a float


class Anchoring(NamedTuple):
    """The mixture's posterior. Places are in logits of ability, and the rest in log odds."""

    origin: float
    origin_variance: float
    untrimmed_variance: float  # of the origin, with every remote reading of the data
    is_undecided: bool  # whether doubt about which items are clean notably widens every interval
    clean_width: float
    clean_mean: np.ndarray  # the origin in each item's log odds
    prior: Estimates  # for each item, the one normal prior that moves it as the mixture does
    null: Estimates  # for each item, what the other items say that it would be if it were clean


class _Grid(NamedTuple):
    density: np.ndarray  # [place, clean width, further width, item], over the outliers' density
    shares: np.ndarray
    weight: np.ndarray  # [clean place, biased place, clean width, further width, share]


class _Memberships(NamedTuple):
    """Sums of each point's weight over the item's density there, which is the posterior without that item."""

    anywhere: np.ndarray  # [clean place, clean width, item]
    biased_by_origin: np.ndarray  # the same, times the biased share
    biased: np.ndarray  # that again, as [biased place, clean width, further width, item]


@kernel
def _add_log_likelihoods(grid: _Grid) -> None:
    for origin, other, width, further, index in np.ndindex(grid.weight.shape):
        share, clean, biased = grid.shares[index], grid.density[origin, width, 0], grid.density[other, width, further]
        if grid.weight[origin, other, width, further, index] == -np.inf:
            continue
        total = 0.0
        for first in range(0, len(clean), _RUN):  # one logarithm for each item would be most of the time
            some_clean, some_biased, product = clean[first : first + _RUN], biased[first : first + _RUN], 1.0
            for item in range(len(some_clean)):
                product *= (1 - share) * some_clean[item] + share * some_biased[item] + _OUTLIER_SHARE
            total += math.log(product)
        grid.weight[origin, other, width, further, index] += total


@kernel
def _add_memberships(grid: _Grid, out: _Memberships) -> None:
    for origin, other, width, further, index in np.ndindex(grid.weight.shape):
        weight = grid.weight[origin, other, width, further, index]
        if weight < _NEGLIGIBLE_WEIGHT:
            continue
        share, clean, biased = grid.shares[index], grid.density[origin, width, 0], grid.density[other, width, further]
        anywhere, by_origin = out.anywhere[origin, width], out.biased_by_origin[origin, width]
        by_place = out.biased[other, width, further]
        for item in range(len(clean)):
            without_item = weight / ((1 - share) * clean[item] + share * biased[item] + _OUTLIER_SHARE)
            anywhere[item] += without_item
            by_origin[item] += share * without_item
            by_place[item] += share * without_item


def _places(observed: Estimates, slope: np.ndarray) -> np.ndarray:
    """Candidates for both places. They are densest where precise items are, so the grid suits any sample size."""
    shift = observed.value / slope
    precision = slope**2 / (observed.variance + NEGLIGIBLE_WIDTH**2)
    order = shift.argsort()
    ranks = (precision[order].cumsum() - precision[order] / 2) / precision.sum()
    quantiles = np.interp(np.linspace(0.04, 0.96, _N_PLACES), ranks, shift[order])
    se_of_mean = np.sum(slope**2 / observed.variance) ** -0.5
    return quantiles + np.linspace(-3, 3, _N_PLACES) * se_of_mean  # which keeps them apart, and covers the tails


def _log_prior(places: np.ndarray, typical_slope: float, shares: np.ndarray) -> np.ndarray:
    """Over the grid. The origin's own prior is flat."""
    distance = np.abs(places[:, None] - places) * typical_slope
    # Biased items of one sign lie clear of the clean ones, at a distance that has a Rayleigh prior beyond that.
    beyond = (distance - _CLEARANCE).clip(0) / _DISTANCE_SD
    apart = beyond * np.exp(-(beyond**2) / 2) / 2
    around = np.exp(-((distance / _DISTANCE_SD) ** 2) / 2) / np.sqrt(2 * np.pi)  # those of both signs
    covered = np.zeros((_N_PLACES, len(_FURTHER_WIDTHS)))
    for further, stride in enumerate(_STRIDES):
        covered[::stride, further] = np.gradient(places[::stride]) * typical_slope / _DISTANCE_SD
    other_place = np.stack([apart, apart, around], axis=2) * covered
    prior = np.zeros((_N_PLACES, _N_PLACES, 1, len(_FURTHER_WIDTHS), len(shares)))
    share_prior = half_on_none(len(_BIASED_SHARES))
    prior[..., 1:] = other_place[:, :, None, :, None] * share_prior[1 : len(shares)] / len(_FURTHER_WIDTHS)
    prior[:, 0, :, 0, 0] = share_prior[0]  # with no biased items, their place and width mean nothing
    prior *= np.gradient(places)[:, None, None, None, None]
    with np.errstate(divide="ignore"):
        return np.log(prior) + np.log(_CLEAN_WIDTH_PRIOR)[:, None, None]


def _mean_and_variance(values: np.ndarray, weights: np.ndarray) -> Estimates:
    """Of values[place] under weights[place, ...] that sum to 1."""
    mean = values @ weights
    return Estimates(mean, (values**2 @ weights - mean**2).clip(0))


def _middle(weights: np.ndarray, trimmed: float) -> np.ndarray:
    """Weights[value, ...] without a share at each end, scaled to sum to 1 again."""
    return np.diff(weights.cumsum(axis=0).clip(trimmed, 1 - trimmed), axis=0, prepend=trimmed) / (1 - 2 * trimmed)


def _summary(places: np.ndarray, weights: np.ndarray) -> Estimates:
    """The origin's posterior as a mean and a variance, without the tenth at each end.

    A remote reading of the data, with a probability of a few percent, would otherwise decide every interval.
    """
    trimmed = _mean_and_variance(places, _middle(weights, _TRIMMED))
    whole = _mean_and_variance(places, weights)
    return Estimates(trimmed.value, np.minimum(trimmed.variance / _VARIANCE_LEFT, whole.variance))


def _locate(observed: Estimates, slope: np.ndarray, all_clean: bool) -> Anchoring:
    places, shares = _places(observed, slope), _BIASED_SHARES[: 1 if all_clean else None]
    middle = places[_N_PLACES // 2]
    centres = np.outer(places, slope)[:, None, None]
    variances = observed.variance + (_CLEAN_WIDTHS[:, None] ** 2 + _FURTHER_WIDTHS**2)[..., None]
    outlier_variance = observed.variance + OUTLIER_SD**2
    outlier_density = normal_density(observed.value - middle * slope, outlier_variance)
    density = normal_density(observed.value - centres, variances) / outlier_density
    density = density.clip(1e-12, 1e4)  # which `_RUN` relies on

    grid = _Grid(density, shares, _log_prior(places, float(np.median(slope)), shares))
    _add_log_likelihoods(grid)
    np.exp(grid.weight - grid.weight.max(), out=grid.weight)
    np.divide(grid.weight, grid.weight.sum(), out=grid.weight)
    sums = _Memberships(np.zeros(density[:, :, 0].shape), np.zeros(density[:, :, 0].shape), np.zeros(density.shape))
    _add_memberships(grid, sums)

    membership = sums.biased * density
    membership[:, :, 0] += (sums.anywhere - sums.biased_by_origin) * density[:, :, 0]
    outlying = _OUTLIER_SHARE * sums.anywhere.sum(axis=(0, 1))
    total = membership.sum(axis=(0, 1, 2)) + outlying  # 1, but for the points that were passed over
    by_place = (membership / variances).sum(axis=(1, 2))
    precision = (by_place.sum(axis=0) + outlying / outlier_variance) / total
    prior_mean = slope * (places @ by_place + middle * outlying / outlier_variance) / total / precision

    without_item = sums.anywhere / sums.anywhere.sum(axis=(0, 1))
    origin_without = _summary(places, without_item.sum(axis=1))
    scatter = np.minimum(_CLEAN_WIDTHS, NEGLIGIBLE_WIDTH) ** 2 @ _middle(without_item.sum(axis=0), _WIDTH_TRIMMED)
    by_origin_and_width = grid.weight.sum(axis=(1, 3, 4))
    origin = _summary(places, by_origin_and_width.sum(axis=1))
    further_doubt = origin.variance - 1 / (slope**2 @ precision)
    return Anchoring(
        origin=float(origin.value),
        origin_variance=float(origin.variance),
        untrimmed_variance=float(_mean_and_variance(places, by_origin_and_width.sum(axis=1)).variance),
        is_undecided=bool(further_doubt > _NOTABLE_DOUBT**2),
        clean_width=float(by_origin_and_width.sum(axis=0) @ _CLEAN_WIDTHS),
        clean_mean=slope * origin.value,
        prior=Estimates(prior_mean, (1 / precision - observed.variance).clip(0)),
        null=Estimates(slope * origin_without.value, slope**2 * origin_without.variance + scatter),
    )


def locate(observed: Estimates, slope: np.ndarray, members: np.ndarray, all_clean: bool) -> Anchoring:
    """Find the origin from the `observed` log odds of the items that `members` marks.

    `slope` turns a place into log odds. With `all_clean`, the members are known anchors. Any other item has the
    outliers' prior.
    """
    members = members if members.any() else np.ones_like(members)  # then nothing is tested, but the fit goes on
    # An item with a hundredth of the best ones' information says nothing of the origin, and only costs time.
    members = members & (observed.variance <= 100 * np.quantile(observed.variance[members], 0.1))
    found = _locate(observed.of(members), slope[members], all_clean)
    clean_mean = slope * found.origin
    prior = Estimates(clean_mean.copy(), np.full(len(slope), OUTLIER_SD**2))
    scatter = min(found.clean_width, NEGLIGIBLE_WIDTH) ** 2
    null = Estimates(clean_mean.copy(), slope**2 * found.origin_variance + scatter)
    prior.value[members], prior.variance[members] = found.prior
    null.value[members], null.variance[members] = found.null
    return found._replace(clean_mean=clean_mean, prior=prior, null=null)
