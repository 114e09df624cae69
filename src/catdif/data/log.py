"""Responses in memory. A simulated test and a user's file become the same `Log`."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from catdif.irt.responses import Responses


@dataclass(frozen=True)
class Log:
    """`examinees` has a row an examinee: any of examinee, group, theta_final, se_final, theta_true."""

    responses: Responses
    examinees: pd.DataFrame
    theta_before: np.ndarray | None = None  # one a response

    def of_examinees(self, chosen: np.ndarray) -> "Log":
        if chosen.all():
            return self
        before = None if self.theta_before is None else self.theta_before[self.responses.spread(chosen)]
        return Log(self.responses.of_examinees(chosen), self.examinees[chosen].reset_index(drop=True), before)

    def with_columns(self, **columns: np.ndarray) -> "Log":
        return replace(self, examinees=self.examinees.assign(**columns))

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
