"""The summaries of all of a study's conditions, gathered."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from catdif.dif.registry import method_named
from catdif.io.parquet import read_parquet
from catdif.io.pool_source import describe_pool
from catdif.montecarlo.settings import Settings
from catdif.montecarlo.storage import Stamp

HEADING = "Monte Carlo study"
_COUNTS = ["n_items", "n_fits", "min_responses"]


def label(method: str) -> str:
    return method_named(method).label


def source_note(pools: Iterable[str]) -> str:
    return f"Simulated on {' and '.join(dict.fromkeys(map(describe_pool, pools)))}."


class Design(NamedTuple):
    conditions: dict[str, Settings]
    factors: list[str]
    methods: list[str]
    alpha: float
    fingerprints: list[str]  # that each condition's summary must carry


class Results:
    def __init__(self, study: Design, summaries: list[Path]) -> None:
        """`summaries` are in the order of the study's conditions."""
        self.study = study
        for fingerprint, path in zip(study.fingerprints, summaries, strict=True):
            Stamp(fingerprint, "all").check(path)
        parts = [
            read_parquet(path).assign(condition=name) for name, path in zip(study.conditions, summaries, strict=True)
        ]
        self._rows = pd.concat(parts, ignore_index=True)
        self.source = source_note(settings["pool"] for settings in study.conditions.values())

    def _levels(self, factors: list[str]) -> pd.DataFrame:
        def level(name: str, condition: str) -> object:
            settings = self.study.conditions[condition]
            if name == "dif_parameter" and not settings["dif_share"]:
                return "none"
            if name in ("pool", "responses") and settings[name]:
                return Path(settings[name]).name
            return str(settings[name]) if isinstance(settings[name], dict | list) else settings[name]

        return pd.DataFrame(
            {"condition": name, **{key: level(key, name) for key in factors}} for name in self.study.conditions
        )

    def table(
        self, name: str, columns: list[str], has_dif: bool | None = None, factors: list[str] | None = None
    ) -> pd.DataFrame:
        """The condition's name, its factors, then `columns`; for conditions with DIF, without, or both."""
        factors = self.study.factors if factors is None else factors
        if has_dif is False:
            factors = [factor for factor in factors if not factor.startswith("dif_")]
        wanted = [
            key for key, settings in self.study.conditions.items() if has_dif in (None, settings["dif_share"] > 0)
        ]
        rows = self._rows[(self._rows["table"] == name) & self._rows["condition"].isin(wanted)]
        rows = rows.reindex(columns=["condition", *columns]).astype({key: "Int64" for key in _COUNTS if key in columns})
        return self._levels(factors).merge(rows, on="condition")
