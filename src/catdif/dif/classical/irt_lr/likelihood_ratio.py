"""The IRT likelihood-ratio test of a shift in b (Thissen, Steinberg and Wainer 1993), from one fit for all items."""

import numpy as np
from scipy.special import chdtrc

from catdif.dif.classical.abilities import posterior_means
from catdif.dif.classical.irt_lr.anchors import Shifts, anchored, chosen_anchors
from catdif.dif.classical.irt_lr.information import observed_information
from catdif.dif.classical.irt_lr.model import SHIFT, Model, Point, fit
from catdif.dif.data import DifData
from catdif.dif.result import OK, Result, over_pool
from catdif.irt.posteriors import posteriors

_FEWEST_ITEMS = 3  # with fewer, a slope and the spread of ability cannot be told apart
_MOST_PARAMETERS = 12_000  # their information matrix then takes 1.2 GB


def _after_moves(point: Point, tested: np.ndarray, moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """If each tested item alone makes its move: how far the log posterior falls, and its gradient by that item.

    Both are less what comes from the small gradient that the search left at `point`.
    """
    model, before, move = point.model, point.parameters.of_items, np.zeros_like(point.parameters.of_items)
    move[tested] = moves
    after = before + move
    fall = (point.gradient.of_items * move + model.precision.of_items * (after**2 - before**2) / 2).sum(axis=1)
    gradient = -point.gradient.of_items - model.precision.of_items * after
    for group, tables in enumerate(point.groups):
        moved = model.tables(group, point.parameters._replace(of_items=after))
        ratio = np.exp(moved.log_probability - tables.log_probability)
        ratio_derivatives = np.ascontiguousarray(moved.score.swapaxes(0, 1) * ratio)
        for _, tests in tables.responses.blocks():
            weights, _ = posteriors(tables.log_probability, tables.ability.log_weights, tests)
            own_ratio = posterior_means(ratio, tests, weights)  # of the examinee's two marginal likelihoods
            fall -= np.bincount(tests.item, np.log(own_ratio), len(fall))
            for total, derivative in zip(gradient.T, ratio_derivatives, strict=True):
                total += np.bincount(tests.item, posterior_means(derivative, tests, weights) / own_ratio, len(fall))
    return fall[tested], gradient[tested]


def _chi_square(point: Point, tested: np.ndarray, own_information: np.ndarray, shifts: Shifts) -> np.ndarray:
    """Twice the log likelihood that is lost when an item's shift is taken away.

    Were the likelihood quadratic, that would be Wald's statistic: the item would move part of the way, and the
    groups' link the rest, each by its share of the variance. Here the item's part is taken from the likelihood itself.
    """
    towards = np.linalg.inv(own_information)[:, SHIFT]  # the item's other parameters follow its shift
    moves = -np.nan_to_num(shifts.estimate / shifts.variance)[:, None] * towards
    fall, gradient = _after_moves(point, tested, moves)
    # Their best path is not quite straight. One Newton step finds it to a few parts in a thousand.
    others = slice(SHIFT + 1, None)
    moves[:, others] += np.linalg.solve(own_information[:, others, others], gradient[:, others, None])[..., 0]
    fall = np.fmin(fall, _after_moves(point, tested, moves)[0])
    share_of_link = 1 - towards[:, SHIFT] / shifts.variance
    return (2 * fall + share_of_link * shifts.wald).clip(0)


def _reason_for_no_tests(data: DifData, tested: np.ndarray, candidates: np.ndarray) -> str | None:
    if np.count_nonzero(tested) < _FEWEST_ITEMS:
        return "too few items"
    if (data.pool.items.top_score[tested] + 2).sum() > _MOST_PARAMETERS:
        return "too many items"
    return None if candidates.any() else "no anchors"


def _without_tests(data: DifData, status: np.ndarray, reason: str) -> Result:
    status[status == OK] = reason
    estimate, se, statistic, p = np.full((4, len(status)), np.nan)
    return Result(status, data.n, estimate, se, statistic, p, {"anchor": np.zeros(len(status), bool)})


def test(data: DifData) -> Result:
    """χ² on one degree of freedom. The estimate is the reference group's b less the focal group's."""
    status = data.status()
    tested = status == OK
    candidates = tested & (~data.outside_score if data.anchors is None else data.anchors)
    if reason := _reason_for_no_tests(data, tested, candidates):
        return _without_tests(data, status, reason)

    with np.errstate(all="ignore"):
        point, converged = fit(Model(data))
        in_model = tested[point.model.given]
        try:
            information = observed_information(point, in_model)
        except np.linalg.LinAlgError:
            converged = False
        if not converged:
            return _without_tests(data, status, "not converged")
        free, anchors = point.parameters.of_items[in_model, SHIFT], candidates[tested]
        if data.anchors is None:
            anchors = chosen_anchors(free, information.shift_covariance, anchors)
        shifts = anchored(free, information.shift_covariance, anchors)
        chi2 = _chi_square(point, in_model, information.own, shifts)

    estimate, se, chi2 = (over_pool(values, tested) for values in (-shifts.estimate, np.sqrt(shifts.variance), chi2))
    status[tested & ~np.isfinite(chi2)] = "no variance"
    if anchors.sum() == 1:
        status[over_pool(anchors, tested, False)] = "the only anchor"
    return Result(status, data.n, estimate, se, chi2, chdtrc(1, chi2), {"anchor": over_pool(anchors, tested, False)})
