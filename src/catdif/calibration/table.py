"""The pool file that a calibration writes: parameters, standard errors, statuses and item fit."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.calibration.fitting import PoolFit, parameter_columns
from catdif.data.pool import step_columns
from catdif.irt.calibration import statuses
from catdif.irt.calibration.errors import MOST_PARAMETERS, standard_errors
from catdif.irt.calibration.item_fit import item_fit

FIXED = "fixed"  # the status of an item that came with parameters, and set the scale


class CalibrationTable(NamedTuple):
    """A row an item, and what a reader must know of the calibration."""

    table: pd.DataFrame
    notes: list[str]


def _parameters(fit: PoolFit) -> pd.DataFrame:
    """Fixed items as they were given, calibrated ones with their estimates, and the others with no parameters."""
    given = fit.pool.table.reset_index(drop=True)
    found = pd.DataFrame(parameter_columns(fit.estimates.values, fit.models, fit.pool.scaling))
    steps = step_columns(list({*given.columns, *found.columns}))
    names = ["a", "b", "c", *(["upper"] if "upper" in given or "upper" in found else []), *steps]
    table = given.reindex(columns=names).astype(float)
    table.loc[fit.is_calibrated] = found.reindex(columns=names)[fit.is_calibrated]
    table = table.drop(columns=[name for name in steps if table[name].isna().all()])
    models = np.where(fit.is_calibrated, fit.models, given["model"])
    return pd.concat([given[["item"]].assign(model=models), table], axis=1)


def calibration_table(fit: PoolFit) -> CalibrationTable:
    """The table, which loads as a pool, with the columns that docs/calibration.md lists."""
    point, notes = fit.estimates.point, fit.notes()
    parameters, n = _parameters(fit), fit.estimates.totals.sum(axis=1)

    errors = standard_errors(point)
    se = pd.DataFrame(parameter_columns(errors.values.of_first(len(n)), fit.models, fit.pool.scaling))
    se = se.reindex(columns=parameters.columns[2:]).where(pd.Series(fit.is_calibrated), axis=0).add_prefix("se_")
    if not errors.is_joint:
        cause = "is not positive definite"
        if len(point.vector) > MOST_PARAMETERS:
            cause = f"is too large to invert, with over {MOST_PARAMETERS:,} parameters"
        notes.append(f"The information matrix {cause}. Standard errors use each item's part, and may be too small.")

    is_tested = (fit.is_calibrated | fit.is_fixed) & (n >= statuses.FEWEST_RESPONSES)
    fits = pd.DataFrame(item_fit(point)._asdict())[: len(n)].where(pd.Series(is_tested), axis=0).add_prefix("fit_")
    counts = pd.DataFrame({"n": n, "status": np.where(fit.is_fixed, FIXED, fit.estimates.status)})
    own = pd.concat([parameters, se, counts, fits.astype({"fit_df": "Int64"})], axis=1)
    attributes = fit.pool.attributes.reset_index(drop=True)
    # An attribute called n or status, say, keeps its values under another name.
    attributes = attributes.rename(columns={name: f"given_{name}" for name in own})
    return CalibrationTable(pd.concat([own, attributes], axis=1), notes)
