"""Gives parameters to whichever items of a log lack them, before its DIF is analysed."""

import numpy as np

from catdif.calibration.earlier_score import earlier_scores
from catdif.calibration.pools import Calibrated, calibrated_pool, with_pretest_calibrated
from catdif.data.log import Log
from catdif.data.pool import Pool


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
    """
    earlier = earlier_scores(log, pool) if has_order else None
    if pool is None or not pool.has_parameters.any():
        return calibrated_pool(log.responses, names, model, earlier)
    return with_pretest_calibrated(log.responses, pool, model, earlier)
