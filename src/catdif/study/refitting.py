"""Refits a random sample of a condition's items in lme4, for the audit."""

import numpy as np
import pandas as pd

from catdif.cat.simulation import streams
from catdif.dif.data import DifData
from catdif.dif.methods.paper import wald_test

_COMPARED = ["item", "method", "status", "estimate", "se", "p", "deviance", "singular"]


def refit_sample(
    data: DifData, native: pd.DataFrame, methods: list[str], size: int, key: tuple[int, int]
) -> pd.DataFrame:
    """A row an item and method, with `data`'s engine's columns beside the stored native ones."""
    kept = np.flatnonzero(data.cleaned.kept)
    chosen = np.isin(np.arange(len(data.pool)), streams(*key)("audit").permutation(kept)[:size])
    refits = pd.concat(
        pd.DataFrame({"item": data.pool.names, "method": method, **wald_test(method, data, chosen).columns()})[chosen]
        for method in methods
    )
    refits = refits[_COMPARED].assign(responses=refits["n_reference"] + refits["n_focal"])
    return refits.merge(native[_COMPARED], on=["item", "method"], suffixes=("_lme4", "_native"), validate="1:1")
