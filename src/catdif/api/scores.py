"""Estimating abilities."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from catdif.api.result import Result, input_files, read_with_pool
from catdif.api.settings import SCORE, takes
from catdif.errors import counted
from catdif.io.tables.opening import Source
from catdif.irt.ability_scale import STANDARD, AbilityScale
from catdif.irt.scoring import Scorer
from catdif.irt.settings import ESTIMATORS, Estimator, Scoring
from catdif.settings.declaring import settled

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Result):
    """Each examinee's ability.

    Attributes:
        table: A row an examinee: examinee, theta and se.
    """

    table: pd.DataFrame
    _estimator: Estimator
    _scale: AbilityScale

    def _findings(self) -> Iterator[str]:
        theta = self.table["theta"]
        yield f"Mean ability {theta.mean():z.2f}, with a median SE of {self.table['se'].median():.2f}."
        scale = self._scale
        if scale != STANDARD:
            is_bounded = scale.is_truncated or not self._estimator.is_mean
            prior = f", under a normal prior of mean {scale.mean:g} and SD {scale.sd:g}"
            yield (
                f"Estimator: {self._estimator.label}{f' from {scale.low:g} to {scale.high:g}' if is_bounded else ''}"
                f"{prior if self._estimator.uses_prior else ''}."
            )
        if n_bounded := scale.is_at_bound(theta.to_numpy()).sum():
            yield f"At the bound of {scale.high:g} or {scale.low:g}: {counted(n_bounded, 'examinee')}."

    def _main_table(self) -> pd.DataFrame:
        return self.table

    def _page(self) -> str:
        from catdif.api.figures import examinees_page

        return examinees_page("Ability estimates", self.read, self._findings(), self.table, self.plot())

    def plot(self) -> "Figure":
        """The estimates and their standard errors."""
        from catdif.api.figures import abilities_figure

        return abilities_figure(self.table["theta"], self.table["se"])

    def write(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the table as .csv or .parquet."""
        self._write_tables([(Path(path), self.table)], overwrite)


@takes(SCORE)
def score(responses: Source, pool: Source, **settings: Any) -> Scores:
    """Estimate each examinee's ability and its standard error.

    Args:
        responses: A log or a matrix, as a data frame or a file.
        pool: The items' parameters, likewise.

    Returns:
        A row for each examinee who has a response. Pretest items do not count.
    """
    values = settled(settings, SCORE, responses=responses, pool=pool)
    record, items = read_with_pool(responses, pool, values)
    scoring = Scoring.among(values)
    scale = scoring.applied_to(items.ability_scale)
    theta, se = Scorer(items.items, scale).score(record.log.responses, scoring.estimator)
    table = record.log.examinees[["examinee"]].assign(theta=theta, se=se)
    return Scores(
        [record.description(), items.description()],
        table,
        ESTIMATORS[scoring.estimator],
        scale,
        _inputs=input_files(responses, pool, values["groups"]),
    )
