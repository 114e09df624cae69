"""Checks by the responses that a pool is in logits, and that abilities which come with a log are on its scale."""

from typing import NamedTuple

import numpy as np

from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.errors import InputError, option
from catdif.irt.ability_scale import BOUND, STANDARD
from catdif.irt.scoring import Scorer, normal_quadrature

_SAMPLE = 2000  # examinees, evenly spaced: their median is known to a few hundredths
_FEWEST = 30  # examinees, to judge a spread
# A scale whose unit is half a logit or less gives abilities an SD of 2 or more, and puts many beyond the bounds.
_WIDEST_SD, _MOST_AT_BOUNDS = 1.6, 0.15
_EM_STEPS = 15  # from N(0, 4²) to within a few percent


class _Leeway(NamedTuple):
    """How far abilities may be from EAP and MLE: in their median, and as a factor on their spread."""

    shift: float
    stretch: float


_CLOSE = _Leeway(1.0, 1.6)  # estimators differ by a few tenths of a logit
_LOOSE = _Leeway(2.5, 2.5)  # for a few examinees, or beside a scale calibrated here, whose origin and unit are its own


def _sample_of(log: Log) -> Log:
    n_examinees = log.responses.n_examinees
    return log.of_examinees(np.arange(n_examinees) % (n_examinees // _SAMPLE + 1) == 0)


def _scored_sample(record: Record, pool: Pool) -> Log:
    """Some examinees' responses to the items of `pool.scored`."""
    sample = _sample_of(record.log).of_items(~pool.is_pretest)
    return sample.of_examinees(sample.responses.lengths > 0)


def check_pool_unit(record: Record, pool: Pool) -> None:
    """Raise InputError if, on this pool, abilities spread too widely to be logits and many lie beyond ±4."""
    if pool.is_pretest.all():
        return
    responses, pool = _scored_sample(record, pool).responses, pool.scored
    points, most_points = responses.total(responses.response), responses.total(pool.items.top_score[responses.item])
    is_mixed, scorer = (points > 0) & (points < most_points), Scorer(pool.items, STANDARD)
    if is_mixed.sum() < _FEWEST or np.mean(np.abs(scorer.mle(responses).theta[is_mixed]) == BOUND) < _MOST_AT_BOUNDS:
        return
    mean, sd, standard = 0.0, 4.0, normal_quadrature(61)
    for _ in range(_EM_STEPS):
        theta, se = scorer.eap(responses, standard._replace(nodes=mean + sd * standard.nodes))
        mean, sd = theta.mean(), np.sqrt(theta.var() + np.mean(se**2))
    if sd > _WIDEST_SD and np.mean(np.abs(theta) > BOUND) > _MOST_AT_BOUNDS:
        raise InputError(
            f"{pool.name}: the pool seems to be on a reporting scale, or the responses do not fit the pool. On it, the "
            f"abilities in {record.name} have a mean of {mean:.2g} and an SD of {sd:.2g}, where abilities in logits "
            f"have an SD near 1. For a scale M + S θ, give (b - M) / S as b, and S × a as a."
        )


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
    if pool.is_pretest.all():
        return
    sample, pool = _scored_sample(record, pool), pool.scored
    given = {name: sample.examinees[name].to_numpy() for name in columns if name in sample.examinees}
    if sample.theta_before is not None and "theta_before" in columns:
        given["theta_before"] = sample.theta_before[sample.responses.start[1:] - 1]  # before each last item
    scorer = Scorer(pool.items, pool.ability_scale)
    mle, eap = scorer.mle(sample.responses), scorer.eap(sample.responses)
    for name, values in given.items():
        known = ~np.isnan(values)
        if not known.any():
            continue
        low, median, high = _middle_half(values[known])
        our_low, our_median, our_high = _middle_half((mle.se if name == "se_final" else mle.theta)[known])
        is_final_and_many = known.sum() >= _FEWEST and name != "theta_before"
        leeway = _CLOSE if is_final_and_many and not pool.fitted_to_responses else _LOOSE
        if name == "se_final":
            is_off = median > _LOOSE.stretch * our_median
        else:
            eap_low, eap_median, eap_high = _middle_half(eap.theta[known])
            nearest = np.median([eap_median, median, our_median])  # to the given median, between those two
            is_clipped = scorer.scale.is_at_bound(np.array([our_low, our_high])).any()  # ours then say little
            is_shifted = abs(np.clip(median, *scorer.range) - nearest) > leeway.shift
            is_narrow = high - low < (eap_high - eap_low) / _LOOSE.stretch
            is_wide = high - low > leeway.stretch * (our_high - our_low) > 0
            is_off = is_shifted or (is_final_and_many and not is_clipped and (is_narrow or is_wide))
        if is_off:
            raise InputError(
                f"{record.name}: {name} seems to be on a reporting scale, or the responses do not fit the pool. Its "
                f"middle half runs from {low:.3g} to {high:.3g}, where the responses give {our_low:.3g} to "
                f"{our_high:.3g} logits. Convert it, or have it computed by leaving it out with {option('ignore')}."
            )
