"""Where abilities are expected: the range that is searched and the normal prior, and how both follow a pool."""

import math
from typing import NamedTuple

import numpy as np

from catdif.irt.items import Items

BOUND = 4.0  # either side of the centre: all but one in 15,000 of a population with an SD of 1

# Pools written for a N(0, 1) population mostly have their median item within this of 0.
_NEAR = 1.5
# Beyond this both in θ and in log odds, over 92% of examinees at 0 give the median item the same end score. Nobody
# builds such a test, so its examinees are not near 0.
_FAR = 2.5
_TAIL = 0.1  # of a pool's information. Less than this beyond a bound is a few odd items
_MARGIN = 2.0  # past such items: someone this much abler answers 88% of them right
_TAIL_TO_TAIL = 2.563  # SDs, from a normal distribution's 10th percentile to its 90th


class AbilityScale(NamedTuple):
    """The range of ability estimates, and the normal prior."""

    low: float = -BOUND
    high: float = BOUND
    mean: float = 0.0
    sd: float = 1.0
    is_truncated: bool = False  # whether the prior ends at the range, so that posterior means stay within it too

    @property
    def range(self) -> tuple[float, float]:
        return self.low, self.high

    def is_at_bound(self, theta: np.ndarray) -> np.ndarray:
        """Marks the estimates that stopped at an end of the range."""
        return (theta == self.low) | (theta == self.high)


STANDARD = AbilityScale()


def scale_for(items: Items) -> AbilityScale:
    """[-4, 4] and N(0, 1), unless the items show that their examinees may be elsewhere."""
    # A symptom's higher categories lie far above most people, so an item is as near as its nearest step.
    nearest = np.clip(0.0, np.nanmin(items.steps, axis=1), np.nanmax(items.steps, axis=1))
    distance, log_odds = abs(np.median(nearest)), abs(np.median(items.slope * nearest))
    centre = float(round(np.median(items.location)))
    if min(distance, log_odds) >= _FAR:
        scale = AbilityScale(centre - BOUND, centre + BOUND, centre)
    elif distance > _NEAR:  # a hard test of people near 0, or a fitting one of people near its items: allow for both
        scale = AbilityScale(min(centre, 0) - BOUND, max(centre, 0) + BOUND)
    else:
        scale = STANDARD
    return _widened(scale, items)


def _widened(scale: AbilityScale, items: Items) -> AbilityScale:
    """For a pool that spans many grades. Flat items, whose difficulties say little, count for little."""
    easy, hard = np.quantile(items.location, [_TAIL, 1 - _TAIL], weights=items.slope**2, method="inverted_cdf")
    if scale.low <= easy and hard <= scale.high:
        return scale
    return scale._replace(
        low=min(scale.low, float(math.floor(easy - _MARGIN))),
        high=max(scale.high, float(math.ceil(hard + _MARGIN))),
        sd=max(scale.sd, round(float(hard - easy) / _TAIL_TO_TAIL, 1)),
    )
