"""Checks that abilities which come with a log are on the pool's scale."""

import numpy as np

from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.errors import InputError, option
from catdif.irt.scoring import Scorer

_SAMPLE = 2000  # examinees, evenly spaced: their median is known to a few hundredths
_FEWEST_FOR_SPREAD = 30
# Estimators differ by a few tenths of a logit in the median, and EAP and MLE bound their spread. A reporting
# scale is off by far more: stanines, the nearest, by 5 in the median and a factor of 2 in spread.
_LARGEST_SHIFT, _LARGEST_STRETCH = 2.5, 2.5


def _middle_half(values: np.ndarray) -> tuple[float, float, float]:
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    return low, median, high


def check_abilities(record: Record, pool: Pool, columns: tuple[str, ...]) -> None:
    """Raise InputError if any of the `columns` that the record has is far from what its responses give on `pool`."""
    log = record.log
    if not any(name in log.examinees for name in columns) and (
        log.theta_before is None or "theta_before" not in columns
    ):
        return
    n_examinees = log.responses.n_examinees
    sample = log.of_examinees(np.arange(n_examinees) % (n_examinees // _SAMPLE + 1) == 0)
    given = {name: sample.examinees[name].to_numpy() for name in columns if name in sample.examinees}
    if sample.theta_before is not None and "theta_before" in columns:
        given["theta_before"] = sample.theta_before[sample.responses.start[1:] - 1]  # before each last item
    scorer = Scorer(pool.items)
    mle, eap = scorer.mle(sample.responses), scorer.eap(sample.responses)
    for name, values in given.items():
        known = ~np.isnan(values)
        if not known.any():
            continue
        low, median, high = _middle_half(values[known])
        our_low, our_median, our_high = _middle_half((mle.se if name == "se_final" else mle.theta)[known])
        if name == "se_final":
            is_off = median > _LARGEST_STRETCH * our_median
        else:
            narrowest = np.ptp(_middle_half(eap.theta[known])) / _LARGEST_STRETCH
            has_other_unit = not narrowest <= high - low <= _LARGEST_STRETCH * (our_high - our_low)
            can_judge_unit = known.sum() >= _FEWEST_FOR_SPREAD and our_high > our_low and name != "theta_before"
            is_off = abs(median - our_median) > _LARGEST_SHIFT or (can_judge_unit and has_other_unit)
        if is_off:
            raise InputError(
                f"{record.name}: {name} seems to be on a reporting scale, or the responses do not fit the pool. Its "
                f"middle half runs from {low:.3g} to {high:.3g}, where the responses give {our_low:.3g} to "
                f"{our_high:.3g} logits. Convert it, or have it computed by leaving it out with {option('ignore')}."
            )
