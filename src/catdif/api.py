"""The Python interface."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Literal

import pandas as pd

from catdif.errors import InputError
from catdif.io.pool_file import read_pool
from catdif.io.response_file import read_responses
from catdif.io.response_layout import ResponseOptions
from catdif.screening.analysis import run_screening
from catdif.screening.settings import ScreeningSettings

__all__ = ["InputError", "screen"]


def _labels(values: object) -> tuple[str, ...]:
    return tuple(map(str, values if pd.api.types.is_list_like(values) else [values]))  # type: ignore[call-overload]


def screen(
    responses: pd.DataFrame,
    pool: pd.DataFrame | None = None,
    *,
    focal: str | Sequence[str] = (),
    reference: str | None = None,
    methods: Sequence[str] = (),
    groups: pd.DataFrame | None = None,
    columns: Mapping[str, str] | None = None,
    missing: Sequence[str | int] = (),
    ignore: Sequence[str] = (),
    anchors: Sequence[str] = (),
    scaling: float = 1.0,
    calibrate: Literal["rasch", "2pl"] = "2pl",
    estimator: Literal["mle", "eap"] = "mle",
    engine: Literal["native", "lme4"] = "native",
    alpha: float = 0.05,
    min_effect: float | None = None,
) -> pd.DataFrame:
    """Test every item for DIF, as `catdif screen` does, and return the table of its items.csv.

    `responses` is a long log or a wide matrix. `columns` maps catdif's column names to yours. What
    the report would say first is issued as a warning. Bad input raises `InputError`.
    """
    options = ResponseOptions(
        columns=dict(columns or {}), missing=_labels(missing), ignore=_labels(ignore), groups=groups
    )
    settings = ScreeningSettings(
        _labels(focal), reference, _labels(methods), _labels(anchors), calibrate, estimator, engine, alpha, min_effect
    )
    known = None if pool is None else read_pool(pool, scaling, options)
    screening = run_screening(read_responses(responses, known, options), known, settings)
    for note in screening.notes:
        warnings.warn(note, stacklevel=2)
    return screening.table
