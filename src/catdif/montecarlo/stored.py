"""Reads a study back from its folder."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from catdif.dif.settings import ENGINES
from catdif.errors import InputError, listed
from catdif.io.parquet import read_parquet, read_row_groups, read_stamp
from catdif.montecarlo.storage import TRUTH, Stamp, read_logs

MANIFEST = "study.json"  # written as each run starts: the fields of a report's Design, the stamps and what was read


class StudyFolder:
    """The stored files of a study, such as results/paper. Only those of its latest config are read."""

    def __init__(self, folder: Path) -> None:
        if not (folder / "simulated").is_dir():
            raise InputError(
                f"{folder}: is not a study's folder, such as results/paper, or nothing has been simulated."
            )
        self.folder = folder
        manifest = folder / MANIFEST
        self.manifest: dict[str, Any] = json.loads(manifest.read_text(encoding="utf-8")) if manifest.is_file() else {}

    @property
    def conditions(self) -> list[str]:
        """Those that have been simulated."""
        stored = sorted(path.name for path in (self.folder / "simulated").iterdir())
        return [name for name in self.manifest.get("stages", stored) if name in stored and self.batches(name)]

    def _is_current(self, path: Path, condition: str, stage: str) -> bool:
        if not self.manifest:
            return path.is_file()
        stamp = self.manifest["stages"].get(condition, {}).get(stage)
        return path.is_file() and read_stamp(path)["digest"] == stamp

    def simulated(self, condition: str, batch: Stamp, kind: str) -> Path:
        """The batch's file of "responses", "examinees" or "items"."""
        return self.folder / "simulated" / condition / f"{batch.batch}.{kind}.parquet"

    def batches(self, condition: str) -> list[Stamp]:
        """In order. Where batches of different sizes overlap, the later written counts."""
        files = (self.folder / "simulated" / condition).glob("[0-9]*.items.parquet")
        chosen: list[Stamp] = []
        covered: set[int] = set()
        for path in sorted(files, key=lambda path: path.stat().st_mtime, reverse=True):
            batch = Stamp(read_stamp(path)["digest"], path.name.split(".")[0])
            if self._is_current(path, condition, "simulate") and covered.isdisjoint(batch.replications):
                chosen.append(batch)
                covered.update(batch.replications)
        return sorted(chosen, key=lambda batch: batch.replications.start)

    def fits_file(self, condition: str, batch: Stamp, engine: str) -> Path | None:
        """The engine's fits of this very batch of logs, if it has any."""
        path = self.folder / engine / "fits" / condition / f"{batch.batch}.parquet"
        return path if self._is_current(path, condition, "fit") and read_stamp(path)["log"] == batch.digest else None

    def summary_file(self, condition: str, engine: str) -> Path | None:
        path = self.folder / engine / "summaries" / f"{condition}.parquet"
        return path if self._is_current(path, condition, "summarize") else None

    def check_conditions(self, conditions: Iterable[str]) -> None:
        """Raise InputError for a condition that has not been simulated."""
        for condition in conditions:
            if self.batches(condition):
                continue
            if any((self.folder / "simulated" / condition).glob("[0-9]*.items.parquet")):
                raise InputError(
                    f"{self.folder}: the logs of {condition} are from another config or version than its last run, "
                    f"which did not end. Run it again, or delete {MANIFEST} to read them as they are."
                )
            present = listed(self.conditions, 50) or "none"
            raise InputError(f"{self.folder}: has no condition '{condition}'. It has: {present}")

    def replication_tables(self, condition: str, replication: int) -> dict[str, pd.DataFrame]:
        """The "log", the items with their "truth", and "fits-ENGINE" for each engine that has fitted this very log."""
        self.check_conditions([condition])
        batches = self.batches(condition)
        batch = next((batch for batch in batches if replication in batch.replications), None)
        if batch is None:
            present = listed(batch.batch for batch in batches)
            raise InputError(f"{self.folder}: {condition} has no replication {replication}. It has {present}.")
        index = batch.replications.index(replication)
        responses, examinees, item_file = (
            self.simulated(condition, batch, kind) for kind in ("responses", "examinees", "items")
        )
        items = next(read_row_groups(item_file, index)).to_pandas().filter(["item", *TRUTH])
        log = next(read_logs(responses, examinees, index)).numbered()
        tables = {"log": log.to_frame(items["item"].to_numpy()), "truth": items}
        for engine in ENGINES:
            if fits := self.fits_file(condition, batch, engine):
                tables[f"fits-{engine}"] = read_parquet(fits).query("replication == @replication")
        return tables
