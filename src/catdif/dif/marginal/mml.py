"""DIF by marginal likelihood: no matching on any estimate of θ. docs/mml.md has the model."""

import numpy as np
from scipy.special import chdtrc

from catdif.dif.data import DifData
from catdif.dif.groups import AllGroups
from catdif.dif.marginal import shared_terms
from catdif.dif.marginal.anchoring import NEGLIGIBLE_WIDTH, Anchoring
from catdif.dif.marginal.evidence import Estimates
from catdif.dif.marginal.fit import State
from catdif.dif.marginal.item_tests import against_spread, correlations
from catdif.dif.marginal.log_fit import FEWEST_ITEMS, TOO_FEW_ITEMS, LogFit, fit_log
from catdif.dif.marginal.terms import dif, slope_dif
from catdif.dif.result import OK, Z_95, Result, over_pool, z_test
from catdif.errors import InputError

# A shift in b is log odds over a slope, so it grows without bound on weak items, whose slope is also least sure.
# Those flatter than this are given the shift that an item of this slope would need.
_WEAK_SLOPE = 0.4
_NO_TEST = 3.0  # an SE in log odds, above which a group adds nothing to an item's test over all groups


def joint_fit(data: DifData) -> LogFit | None:
    """The one fit that both tests, every comparison of a variable, and screening share. None if it cannot be made."""
    if np.count_nonzero(data.status() == OK) < FEWEST_ITEMS:
        return None
    if data.anchors is not None and not (data.anchors & (data.status() == OK)).any():
        raise InputError("None of the anchor items has enough responses from both groups.")
    everyone = data.all_groups or data.derived(AllGroups, lambda: AllGroups(data.log, data.is_focal.astype(int)))
    key = LogFit, data.pool, None if data.anchors is None else data.anchors.tobytes()
    if key not in everyone.shared:
        everyone.shared[key] = fit_log(everyone.log, everyone.group, data.pool, data.anchors, data.has_order)
    return everyone.shared[key]


def final_state(data: DifData) -> tuple[LogFit, State, int] | None:
    """The joint fit, its end, and the focal group's place in it. None if that group was not fitted."""
    joint = joint_fit(data)
    if joint is None or joint.settled is None or data.focal not in joint.groups:
        return None
    return joint, joint.settled.final, joint.groups.index(data.focal)


def origin_notes(anchoring: Anchoring, what: str) -> list[str]:
    """What a reader must know of the clean items. `what` is what the others do, such as "differ between the groups"."""
    margin = Z_95 * np.sqrt(anchoring.origin_variance)
    doubt = f"That leaves every effect in doubt by ±{margin:.2f} logits, which the intervals include."
    advice = "Name items that you trust as anchors."
    if anchoring.clean_width > 2 * NEGLIGIBLE_WIDTH:
        width = f"with an SD of {anchoring.clean_width:.2f} in log odds"
        return [f"Nearly all items {what}, {width}. Effects are measured from the typical item. {doubt} {advice}"]
    if anchoring.is_undecided:
        return [f"The data do not settle which items are the clean ones. {doubt} {advice}"]
    return []


def _over_all_groups(state: State) -> dict[str, np.ndarray]:
    """Wald's test that an item has no DIF in any group."""
    z, is_tested = state.z.T, np.array([test.variance < _NO_TEST**2 for test in state.tests]).T
    correlation = correlations(state.learnt, [dif(focal) for focal in range(1, len(state.scales))])
    correlation = np.where(is_tested[:, :, None] & is_tested[:, None], correlation, np.eye(z.shape[1]))
    z = z * is_tested
    chi2, df = np.vecdot(z, np.linalg.solve(correlation, z[..., None])[..., 0]), is_tested.sum(axis=1)
    return {"chi2_all_groups": chi2, "df_all_groups": df.astype(float), "p_all_groups": chdtrc(df, chi2)}


def _untested(data: DifData) -> Result:
    status, joint = data.status(), joint_fit(data)
    status[status == OK] = TOO_FEW_ITEMS if joint is None else joint.status[status == OK]
    nothing = np.full(len(status), np.nan)
    result = z_test(status, data.n, nothing, nothing)
    result.notes = [] if joint is None else list(joint.notes)
    return result


def _result(data: DifData, joint: LogFit, found: Estimates, extra: dict[str, np.ndarray]) -> Result:
    status = data.status()
    status[status == OK] = joint.status[status == OK]
    estimate, se = (over_pool(values, joint.is_fitted) for values in (found.value, np.sqrt(found.variance)))
    columns = {name: np.where(status == OK, over_pool(own, joint.is_fitted), np.nan) for name, own in extra.items()}
    result = z_test(status, data.n, estimate, se, **columns)
    result.notes = list(joint.notes)
    return result


def in_unit(log_odds: Estimates, slope: np.ndarray) -> Estimates:
    """Log odds as a shift in b, or a change of slope as a share of the slope."""
    slope = np.maximum(slope, _WEAK_SLOPE)
    return Estimates(log_odds.value / slope, log_odds.variance / slope**2)


def _pair_slope(state: State, focal: int) -> np.ndarray:
    """The mean of the two groups' slopes, which is the same whichever is called focal."""
    return (state.group_slopes[0] + state.group_slopes[focal]) / 2


def shift(data: DifData) -> Result:
    """How many logits easier the item is for the focal group."""
    if (found := final_state(data)) is None:
        return _with_log_odds(_untested(data), data)
    joint, state, focal = found
    log_odds = state.tests[focal - 1]
    extra = {"log_odds": log_odds.value, "log_odds_se": np.sqrt(log_odds.variance)}
    if len(state.tests) > 1:
        extra |= _over_all_groups(state)
    result = _result(data, joint, in_unit(log_odds, _pair_slope(state, focal)), extra)
    if data.anchors is None:
        result.notes += origin_notes(state.learnt.anchorings[dif(focal)], "differ between the groups")
    elif not (data.anchors & (result.status == OK)).any():
        raise InputError(f"None of the anchor items can be used. {' '.join(joint.notes)}")
    else:
        result.status[data.anchors & (result.status == OK)] = "anchor"
    return _with_log_odds(result, data)


def _with_log_odds(result: Result, data: DifData) -> Result:
    """With all of `shift`'s columns, so that they are the same for every log of a study."""
    names = ["log_odds", "log_odds_se"]
    if data.all_groups is not None and data.all_groups.group.max() > 1:
        names += ["chi2_all_groups", "df_all_groups", "p_all_groups"]
    result.extra = {name: np.where(result.status == OK, result.extra.get(name, np.nan), np.nan) for name in names}
    return result


def slope(data: DifData) -> Result:
    """The log of the focal slope over the reference slope, taken as their difference over their mean."""
    if (found := final_state(data)) is None:
        return _untested(data)
    joint, state, focal = found
    difference = against_spread(state.learnt, slope_dif(focal), shared_terms.mean_slope_dif(focal))
    return _result(data, joint, in_unit(difference, _pair_slope(state, focal)), {})
