"""What a calibration found, in words."""

from collections.abc import Iterator

import pandas as pd

from catdif.calibration.fitting import PoolFit
from catdif.dif.flagging import adjusted_p
from catdif.errors import counted, listed, option
from catdif.irt.calibration import statuses

LARGE_RMSD = 0.05  # five points in a hundred, between an item's curve and its takers' mean scores
_FALSE_DISCOVERY_RATE = 0.05


def misfitting(table: pd.DataFrame) -> pd.Series:
    """A mask of the items whose misfit is both sure, at a false discovery rate of 5%, and large."""
    return (table["fit_rmsd"] >= LARGE_RMSD) & (adjusted_p(table["fit_p"].to_numpy()) < _FALSE_DISCOVERY_RATE)


def _scale_in_words(fit: PoolFit) -> str:
    mean, sd, n_fixed = fit.estimates.ability_mean, fit.estimates.ability_sd, fit.is_fixed.sum()
    if n_fixed:
        return f"Held fixed: {counted(n_fixed, 'item')}. On their scale, ability has mean {mean:z.2f} and SD {sd:.2f}."
    if fit.estimates.point.problem.has_given_slopes:
        return f"Ability has mean 0. Rasch and partial credit items have a = 1, so its SD is estimated: {sd:.2f}."
    return "Ability has mean 0 and SD 1."


def findings(fit: PoolFit, table: pd.DataFrame) -> Iterator[str]:
    """What was calibrated and on what scale, then the items that need a look."""
    if fit.is_calibrated.any():
        yield f"Calibrated {fit.models_in_words()}. Log-likelihood {fit.estimates.point.log_likelihood:.2f}."
    elif fit.is_new.any():
        yield "No item could be calibrated."
    else:
        yield "Every item has parameters, so only their fit was tested. Blank an item's parameters to calibrate it."
    yield _scale_in_words(fit)
    if fit.pool.scaling != 1:
        yield f"Slopes are for D = {fit.pool.scaling:g}: read this pool with {option('scaling', fit.pool.scaling)} too."
    for status, rows in table[fit.is_new & (table["status"] != statuses.OK)].groupby("status"):
        outcome = "calibrated" if status in statuses.WITH_PARAMETERS else "left without parameters"
        yield f"{str(status).capitalize()} ({counted(len(rows), 'item')}, {outcome}): {listed(rows['item'])}."
    if len(misfits := table[misfitting(table)].sort_values("fit_rmsd", ascending=False)):
        yield f"Sure and large misfit ({counted(len(misfits), 'item')}), worst first: {listed(misfits['item'])}."
