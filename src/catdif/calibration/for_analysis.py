"""Gives parameters to whichever items of a log lack them, before its DIF is analysed."""

import numpy as np

from catdif.calibration.design import fit_design
from catdif.calibration.fitting import blank_pool
from catdif.calibration.pools import TOLERANCE, Calibrated, completed
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.irt.calibration.statuses import OK


def with_all_parameters(
    log: Log, names: np.ndarray, pool: Pool | None, model: str | None = None, has_order: bool = True
) -> Calibrated:
    """Calibrate the pool's pretest items or, if no item has parameters, all items.

    Args:
        log: The responses of all groups.
        names: Of the items.
        pool: Any parameters that are known.
        model: A key of `MODEL_PAIRS`, or None for one that suits each item.
        has_order: Whether each test is in the order given, so that a start from an earlier score can be seen.

    Raises:
        InputError: If the pool has parameters, but only for items that nobody answered.
    """
    if pool is None or not pool.has_parameters.any():
        pool = blank_pool(names)
    elif pool.has_parameters.all():
        return Calibrated(pool, np.full(len(pool), OK, object), [])
    return completed(fit_design(log, pool, model, has_order, TOLERANCE))
