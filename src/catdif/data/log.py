"""Responses in memory. A simulated test and a user's file become the same `Log`."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from catdif.data.frames import OwnFrame
from catdif.irt.frozen import frozen
from catdif.irt.responses import Responses

FURTHER_GROUP = "group:"  # before the name of a further demographic, among the examinees' columns


@dataclass(frozen=True, eq=False)
class Log:
    """The tests that some examinees took."""

    responses: Responses
    examinees: OwnFrame = OwnFrame()  # a row each, with any of examinee, group, theta_final, se_final, theta_true
    theta_before: np.ndarray | None = None  # the provisional estimate before each response
    covariates: OwnFrame = OwnFrame(is_optional=True)  # a row an examinee; numbers or categories, NaN if not known

    def __post_init__(self) -> None:
        if len(self.examinees) != self.responses.n_examinees:
            raise ValueError("A log needs one row of `examinees` for each test.")
        if self.covariates.columns.empty:
            object.__setattr__(self, "covariates", pd.DataFrame(index=pd.RangeIndex(len(self.examinees))))
        if len(self.covariates) != len(self.examinees):
            raise ValueError("A log needs one row of `covariates` for each test.")
        if self.theta_before is not None:
            if len(self.theta_before) != len(self.responses.item):
                raise ValueError("A log needs one `theta_before` for each response.")
            object.__setattr__(self, "theta_before", frozen(self.theta_before, self.theta_before.dtype))

    def of_examinees(self, chosen: np.ndarray) -> "Log":
        if chosen.all():
            return self
        before = None if self.theta_before is None else self.theta_before[self.responses.spread(chosen)]
        examinees, covariates = (frame[chosen].reset_index(drop=True) for frame in (self.examinees, self.covariates))
        return Log(self.responses.of_examinees(chosen), examinees, before, covariates)

    def of_items(self, chosen: np.ndarray) -> "Log":
        """Everyone's responses to the items that a mask chooses. The items are numbered among those alone."""
        renumbered = self.responses.of_items(chosen).numbered_among(chosen)
        before = None if self.theta_before is None else self.theta_before[chosen[self.responses.item]]
        return replace(self, responses=renumbered, theta_before=before)

    def with_columns(self, **columns: np.ndarray) -> "Log":
        return replace(self, examinees=self.examinees.assign(**columns))

    def numbered(self) -> "Log":
        """With examinees 1, 2, ..., unless they have names."""
        if "examinee" in self.examinees:
            return self
        return self.with_columns(examinee=np.arange(1, self.responses.n_examinees + 1))

    def to_frame(self, item_names: np.ndarray) -> pd.DataFrame:
        """The long table that users read and write."""
        row = self.responses.spread(np.arange(self.responses.n_examinees))
        people = self.examinees.astype({name: "category" for name in ("examinee", "group") if name in self.examinees})
        frame = (
            people.iloc[row]
            .reset_index(drop=True)
            .assign(
                position=self.responses.position,
                item=pd.Categorical.from_codes(self.responses.item, item_names),
                response=self.responses.response,
            )
        )
        if self.theta_before is not None:
            frame["theta_before"] = self.theta_before
        first = [
            name for name in ("examinee", "group", "position", "item", "response", "theta_before") if name in frame
        ]
        return frame[first + [name for name in frame if name not in first]]
