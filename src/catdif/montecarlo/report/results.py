"""The summaries of all of a study's conditions, gathered."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catdif.data.generated import is_generated
from catdif.dif.registry import method_called
from catdif.io.parquet import read_parquet
from catdif.io.pools.naming import describe_pool
from catdif.montecarlo.storage import Stamp
from catdif.settings.declaring import Values

HEADING = "Monte Carlo study"
AS_SETTING = ("_setting", "")  # for a factor, such as min_responses, that has the name of a table's own column
_COUNTS = ["n_items", "n_fits", "min_responses", "n_replications"]


def label(method: str) -> str:
    """A stored method name as reports show it."""
    return method_called(method).label


def level_text(level: Any) -> str:
    """A factor's level as reports show it. A setting that is not given is blank."""
    if isinstance(level, bool | np.bool_):
        return "yes" if level else "no"
    if level is None or (isinstance(level, float) and np.isnan(level)):
        return ""
    return f"{level:g}" if isinstance(level, float) else str(level)


def source_note(pools: Iterable[str]) -> str:
    """The line under each table and figure that says what was simulated on."""
    pools = list(dict.fromkeys(pools))
    generated = [pool for pool in pools if is_generated(pool)]
    if len(generated) < 2:
        return f"Simulated on {' and '.join(dict.fromkeys(map(describe_pool, pools)))}."
    others = dict.fromkeys(describe_pool(pool) for pool in pools if pool not in generated)
    return f"Simulated on {' and '.join([f'{len(generated)} generated pools', *others])}."


class Design(NamedTuple):
    """What a report must know of a study."""

    conditions: dict[str, Values]
    factors: list[str]
    methods: list[str]
    alpha: float
    fingerprints: list[str]  # that each condition's summary must carry
    bundled: dict[str, dict[str, str]] | None = None  # each condition's level of each bundle

    def bundle_levels(self, condition: str) -> dict[str, str]:
        return self.bundled[condition] if self.bundled else {}

    def levels(self, factors: list[str]) -> pd.DataFrame:
        """A row a condition: its name, and its level of each of `factors` as tables show it."""

        def level(name: str, condition: str) -> object:
            settings = {**self.conditions[condition], **self.bundle_levels(condition)}
            if name == "dif_parameter" and not settings["dif_share"]:
                return "none"
            if name in ("pool", "responses") and settings[name]:
                return Path(settings[name]).name
            return str(settings[name]) if isinstance(settings[name], dict | list | tuple) else settings[name]

        return pd.DataFrame(
            {"condition": name, **{key: level(key, name) for key in factors}} for name in self.conditions
        )


class Results:
    """All conditions' summaries, from which tables and figures are cut."""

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
        return self.study.levels(factors).merge(rows, on="condition", suffixes=AS_SETTING)
