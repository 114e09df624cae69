"""What DIF does to scores and to decisions."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.data.labels import mask_of
from catdif.dif.controls import matched_clean_items
from catdif.dif.data import DifData
from catdif.dif.marginal.mml import final_state
from catdif.dif.marginal.terms import dif
from catdif.errors import InputError, option
from catdif.irt.responses import Responses
from catdif.screening.analysis import Comparison, Screening

_NO_ESTIMATE = 1.0  # a variance in log odds. An item that one group hardly met counts as having no DIF


class TotalEffect(NamedTuple):
    """How many logits higher a focal group's scores are than they would be if no item had any DIF."""

    estimate: float
    se: float


def total_effect(data: DifData) -> TotalEffect | None:
    """The mean of the scored items' shifts, flagged or not, each weighted by its information in the focal group.

    The origin is itself a mean of the clean items' shifts, so only the difference of the two weightings brings
    sampling error. The doubt about the origin is added whole, which errs on the wide side, since DIF that is too
    small to see in any one item moves the origin.
    """
    if (found := final_state(data)) is None:
        return None
    joint, state, focal = found
    observed, anchoring = state.learnt.opened.observed(dif(focal)), state.learnt.anchorings[dif(focal)]
    is_scored = ~data.pool.is_pretest[joint.is_fitted]
    in_score = state.terms.information[focal] * state.slope * is_scored
    in_origin = state.slope / (observed.variance + anchoring.prior.variance)
    in_score, in_origin = (weight / (weight @ state.slope) for weight in (in_score, in_origin))
    in_score[observed.variance > _NO_ESTIMATE] = 0.0
    variance = (in_score - in_origin) ** 2 @ observed.variance + anchoring.untrimmed_variance
    return TotalEffect(float(in_score @ (observed.value - anchoring.clean_mean)), float(np.sqrt(variance)))


@dataclass(frozen=True, eq=False)
class Consequences:
    """Everyone's maximum likelihood score with all scored items, and without some."""

    screening: Screening

    def __post_init__(self) -> None:
        if self.screening.settings.drop and not (self._is_scored & ~self.dropped).any():
            raise InputError(f"{option('drop')} names every scored item, so none is left to give a score.")

    @cached_property
    def _n(self) -> np.ndarray:
        return np.bincount(self.screening.record.log.responses.item, minlength=len(self.screening.pool))

    @cached_property
    def _is_scored(self) -> np.ndarray:
        unscored = [one.data.unscored for one in self.screening.comparisons if one.data.unscored is not None]
        return (self._n > 0) & ~np.any(unscored, axis=0)

    @cached_property
    def _is_flagged(self) -> np.ndarray:
        return np.any([one.main["flagged"] for one in self.screening.comparisons], axis=0)

    @cached_property
    def dropped(self) -> np.ndarray:
        """A mask of the scored items on the user's list, or else of those flagged for any group."""
        listed = self.screening.settings.drop
        chosen = mask_of(listed, self.screening.pool.names, "items to drop") if listed else self._is_flagged
        return chosen & self._is_scored

    @cached_property
    def control(self) -> np.ndarray:
        """A mask of as many other items that are not flagged, as like them as can be in difficulty and in use."""
        # A logit of difficulty weighs as much as a factor of e in the number of responses.
        features = np.column_stack([self.screening.pool.items.location, np.log1p(self._n)])
        return matched_clean_items(features, self.dropped, self._is_scored & ~self.dropped & ~self._is_flagged)

    @cached_property
    def _responses(self) -> Responses:
        return self.screening.record.log.responses.of_items(self._is_scored)

    @cached_property
    def theta(self) -> np.ndarray:
        return self.screening.comparisons[0].data.scorer.mle(self._responses).theta

    def _n_met(self, items: np.ndarray) -> np.ndarray:
        return self._responses.total(items[self._responses.item])

    def _without(self, items: np.ndarray) -> np.ndarray:
        """NaN for an examinee who had no other item."""
        theta, has_met = self.theta.copy(), self._n_met(items) > 0
        others = self._responses.of_examinees(has_met).of_items(~items)
        theta[has_met] = self.screening.comparisons[0].data.scorer.mle(others).theta
        return theta

    @cached_property
    def theta_without(self) -> np.ndarray:
        return self._without(self.dropped)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each examinee's group in each variable; blank for one who is in no compared group."""
        everyone = pd.Index(self.screening.record.log.examinees["examinee"])
        people = {name: groups.compared.log.examinees for name, groups in self.screening.variables}
        columns = {
            name: own.set_index("examinee")["group"].astype(str).reindex(everyone) for name, own in people.items()
        }
        return pd.DataFrame(columns).reset_index(drop=True)

    @cached_property
    def _changes(self) -> pd.DataFrame:
        return pd.DataFrame({"met": self._n_met(self.dropped), "change": self.theta - self.theta_without})

    def score_effects(self, comparison: Comparison) -> pd.DataFrame:
        """For the reference group and the focal one: the dropped items met, and the score with them less without."""
        people = self._changes.groupby(self.groups[comparison.variable])
        effects = people.agg(items_met=("met", "mean"), change=("change", "mean"), se=("change", "sem"))
        return effects.loc[[comparison.reference, comparison.focal]]

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """A row for each cut and group: how many pass, and how many would then pass or fail instead.

        An examinee passes at or above the cut. One who is left with no item keeps the decision.
        """
        parts = []
        versions = (
            {"": self.theta_without, "control_": self._without(self.control)} if self.screening.settings.cut else {}
        )
        for cut in self.screening.settings.cut:
            passes = self.theta >= cut
            counts = pd.DataFrame({"examinees": ~np.isnan(self.theta), "passing": passes})
            for prefix, theta in versions.items():
                counts[f"{prefix}now_pass"], counts[f"{prefix}now_fail"] = (
                    ~passes & (theta >= cut),
                    passes & (theta < cut),
                )
            parts.append(counts.sum().to_frame().T.assign(cut=cut, variable="", group="everyone"))
            for name, groups in self.screening.variables:
                by_group = counts.groupby(self.groups[name]).sum().loc[[groups.reference, *groups.focals]]
                parts.append(by_group.assign(cut=cut, variable=name, group=by_group.index))
        columns = ["cut", "variable", "group", "examinees", "passing"]
        columns += [f"{prefix}now_{outcome}" for prefix in ("", "control_") for outcome in ("pass", "fail")]
        return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)

    @property
    def examinees(self) -> pd.DataFrame:
        """The table of examinees.csv."""
        cuts = np.array(self.screening.settings.cut)
        before, after = ((theta[:, None] >= cuts).sum(axis=1) for theta in (self.theta, self.theta_without))
        table = self.screening.record.log.examinees[["examinee"]].assign(
            theta=self.theta,
            theta_without_flagged=self.theta_without,
            cuts_passed=before,
            cuts_passed_without_flagged=np.where(np.isnan(self.theta_without), before, after),
        )
        return table.join(self.groups, rsuffix="_group")
