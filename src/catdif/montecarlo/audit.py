"""Whether the native engine agrees with lme4 on a sample of fits."""

import numpy as np
import pandas as pd
from scipy.special import bdtr

from catdif.cat.streams import streams
from catdif.dif.data import DifData
from catdif.dif.registry import method_called
from catdif.dif.result import OK
from catdif.montecarlo.summaries import LARGE

_SAME_DEVIANCE = 0.01
_CHANCE = 0.01  # a shortfall that sampling would give less often than this fails the run
_COMPARED = ["item", "method", "status", "estimate", "se", "p", "deviance", "singular"]


def refit_sample(
    data: DifData, native: pd.DataFrame, methods: list[str], size: int, key: tuple[int, int]
) -> pd.DataFrame:
    """A row an item and method, with `data`'s engine's columns beside the stored native ones."""
    kept = np.flatnonzero(data.cleaned.kept)
    chosen = np.isin(np.arange(len(data.pool)), streams(*key)("audit").permutation(kept)[:size])
    refits = pd.concat(
        pd.DataFrame(
            {"item": data.pool.names, "method": method, **method_called(method).load()(data, chosen).columns()}
        )[chosen]
        for method in methods
    )
    refits = refits[_COMPARED].assign(responses=refits["n_reference"] + refits["n_focal"])
    return refits.merge(native[_COMPARED], on=["item", "method"], suffixes=("_lme4", "_native"), validate="1:1")


def agreement(fits: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """A row a check: its target share, the share found, and the verdict."""

    def gap(name: str) -> pd.Series:
        return fits[f"{name}_native"] - fits[f"{name}_lme4"]

    in_lme4, in_native = fits["status_lme4"] == OK, fits["status_native"] == OK
    both, large = in_lme4 & in_native, fits["responses"] >= LARGE
    is_two_level = fits["method"].map(lambda name: method_called(name).is_two_level).astype(bool)
    same_optimum = both & is_two_level & large & (gap("deviance").abs() <= _SAME_DEVIANCE)
    close_se = (gap("se") / fits["se_lme4"]).abs() <= 0.02
    same_flag = (fits["p_native"] < alpha) == (fits["p_lme4"] < alpha)
    checks = {
        f"M6, {LARGE}+ responses: usable, and deviance at most 0.01 above lme4's": (
            in_lme4 & is_two_level & large,
            in_native & (gap("deviance") <= _SAME_DEVIANCE),
            0.99,
        ),
        "M6, same deviance: g within 0.005 and its SE within 2%": (
            same_optimum,
            (gap("estimate").abs() <= 0.005) & close_se,
            0.95,
        ),
        "M6, usable in both: same flag": (both & is_two_level, same_flag, 0.98),
        "S1 to S3, usable in both: same flag": (both & ~is_two_level, same_flag, 0.98),
        "S1 to S3, usable in R: g and its SE within 1e-6": (
            in_lme4 & ~is_two_level,
            (gap("estimate").abs() <= 1e-6) & (gap("se").abs() <= 1e-6),
            1.0,
        ),
        f"All models, {LARGE}+ responses: usable in both or in neither": (large, in_lme4 == in_native, 0.95),
    }
    table = pd.DataFrame(
        [(name, among.sum(), (among & agrees).sum(), target) for name, (among, agrees, target) in checks.items()],
        columns=["check", "n_fits", "n_agree", "target"],
    )
    table.insert(3, "share", table["n_agree"] / table["n_fits"])
    by_chance = bdtr(table["n_agree"], table["n_fits"], table["target"]) >= _CHANCE
    verdicts = {
        "no such fits": table["n_fits"] == 0,
        "met": table["share"] >= table["target"],
        "short, within sampling error": by_chance,
    }
    return table.assign(verdict=np.select(list(verdicts.values()), list(verdicts), "failed"))
