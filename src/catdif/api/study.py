"""A study's stored results, as tidy data frames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from catdif.api.result import Result
from catdif.dif.settings import ENGINES
from catdif.errors import InputError, counted, listed
from catdif.io.parquet import read_parquet
from catdif.montecarlo.report.figures import error_rates
from catdif.montecarlo.report.findings import study_findings
from catdif.montecarlo.report.results import AS_SETTING, HEADING, Design, Results
from catdif.montecarlo.report.tables import UNCONDITIONAL, study_tables
from catdif.montecarlo.storage import TRUTH
from catdif.montecarlo.stored import StudyFolder
from catdif.report.html import parts_page
from catdif.report.parts import publish
from catdif.report.style import styled


@dataclass(frozen=True, eq=False, repr=False)
class StudyResults(Result):
    """A study's results. Each frame is read when first used, and starts with the condition and its factors.

    A factor with the name of one of a frame's own columns, such as length, gets the ending _setting there.

    Attributes:
        conditions: A row a condition: its name and its level of each factor.
        engine: Whose fits these are, native or lme4.
    """

    conditions: pd.DataFrame
    engine: str
    _stored: StudyFolder

    def _with_factors(self, parts: Iterable[tuple[str, pd.DataFrame]], what: str) -> pd.DataFrame:
        frames = [frame.assign(condition=condition) for condition, frame in parts]
        if not frames:
            raise InputError(f"{self._stored.folder}: has no {what} of the engine {self.engine} yet.")
        return self.conditions.merge(pd.concat(frames, ignore_index=True), on="condition", suffixes=AS_SETTING)

    def _simulated(self, kind: str) -> Iterator[tuple[str, pd.DataFrame]]:
        for condition in self.conditions["condition"]:
            for batch in self._stored.batches(condition):
                yield condition, read_parquet(self._stored.simulated(condition, batch, kind))

    def _fits_with_truth(self) -> Iterator[tuple[str, pd.DataFrame]]:
        for condition in self.conditions["condition"]:
            for batch in self._stored.batches(condition):
                if path := self._stored.fits_file(condition, batch, self.engine):
                    truth = read_parquet(self._stored.simulated(condition, batch, "items"))
                    yield condition, read_parquet(path).merge(truth.filter(["replication", "item", *TRUTH]))

    @cached_property
    def fits(self) -> pd.DataFrame:
        """A row for each replication, method and administered item: its test, and the truth in biased and uses."""
        return self._with_factors(self._fits_with_truth(), "fits")

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row for each replication and item of the pool: biased, uses and, if any, miskeyed, drift and pretest."""
        return self._with_factors(self._simulated("items"), "logs")

    @cached_property
    def examinees(self) -> pd.DataFrame:
        """A row for each replication and examinee: group, length, theta_true, theta_final and se_final."""
        return self._with_factors(self._simulated("examinees"), "logs")

    @cached_property
    def _summaries(self) -> dict[str, Path]:
        files = {name: self._stored.summary_file(name, self.engine) for name in self.conditions["condition"]}
        return {name: path for name, path in files.items() if path is not None}

    @cached_property
    def rates(self) -> pd.DataFrame:
        """Each method's Type I error and power with their Monte Carlo SEs, as in unconditional.csv."""
        summaries = ((name, read_parquet(path)) for name, path in self._summaries.items())
        rows = (
            (name, rows[rows["table"] == "unconditional"].reindex(columns=UNCONDITIONAL)) for name, rows in summaries
        )
        return self._with_factors(rows, "summaries").astype({"min_responses": int})

    @cached_property
    def _results(self) -> Results:
        if not (self._stored.manifest and self._summaries):
            raise InputError(
                f"{self._stored.folder}: a plot or a report needs a finished run of this version of catdif."
            )
        design = Design(**self._stored.manifest["design"])
        finished = design._replace(
            conditions={name: design.conditions[name] for name in self._summaries},
            fingerprints=[self._stored.manifest["stages"][name]["summarize"] for name in self._summaries],
        )
        return Results(finished, list(self._summaries.values()))

    def log(self, condition: str, replication: int) -> pd.DataFrame:
        """One replication's responses, as `catdif extract` writes them."""
        return self._stored.replication_tables(condition, replication)["log"]

    def _findings(self) -> Iterator[str]:
        count = counted(len(self.conditions), "condition")
        yield f"{self._stored.folder}: {count}, {len(self._summaries)} of them summarized ({self.engine})."
        if self._stored.manifest and self._summaries:
            yield from study_findings(study_tables(self._results), self._results.study.alpha)

    def _main_table(self) -> pd.DataFrame:
        return self.conditions

    def _page(self) -> str:
        with styled():
            tables, figures = study_tables(self._results).values(), [("error_rates", self.plot())]
            part = publish(None, HEADING, self._results.source, self._findings(), tables, figures)
        return parts_page(HEADING, [part], {"Engine": self.engine}, read=self.read)

    def plot(self) -> Figure:
        """Each method's Type I error and power in each condition."""
        with styled():
            return error_rates(self._results)


def load_study(folder: str | Path, engine: str | None = None, conditions: Iterable[str] | None = None) -> StudyResults:
    """Open the results of a run of the workflow, finished or not.

    Args:
        folder: The study's folder, such as results/paper.
        engine: native or lme4. By default the first of those that has fits.
        conditions: The names of the conditions to read, to save memory. By default all.

    Returns:
        The fits, items, examinees and rates, with the factors and the truth. A folder that catdif 0.1.0
        wrote has the conditions' names but not their factors.
    """
    stored = StudyFolder(Path(folder).expanduser())
    if engine not in (None, *ENGINES):
        raise InputError(f"There is no engine '{engine}'. The engines are {listed(ENGINES)}.")
    engine = engine or next((name for name in ENGINES if (stored.folder / name / "fits").is_dir()), ENGINES[0])
    names = (
        stored.conditions if conditions is None else [conditions] if isinstance(conditions, str) else list(conditions)
    )
    stored.check_conditions(names or [path.name for path in (stored.folder / "simulated").iterdir()])
    table = pd.DataFrame({"condition": names})
    if stored.manifest:
        design = Design(**stored.manifest["design"])
        table = table.merge(design.levels(design.factors))
    return StudyResults(stored.manifest.get("read", []), table, engine, stored)
