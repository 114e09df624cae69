"""Fits a log with whatever chose its items apart from the responses: the form assigned, or an earlier score."""

from dataclasses import replace

from catdif.calibration.earlier_score import earlier_scores, may_hide_earlier_scores
from catdif.calibration.fitting import PoolFit, fit_pool
from catdif.data.booklets import booklets_of
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.irt.calibration.estimation import TOLERANCE


def fit_design(log: Log, pool: Pool, model: str | None, has_order: bool, tolerance: float = TOLERANCE) -> PoolFit:
    """As `fit_pool`. `has_order` is whether each test is in the order given, so that its start can be seen."""
    booklets = booklets_of(log, pool.has_parameters)
    # A form's first item says no more than the form does.
    seeks_start = has_order and booklets is None
    earlier = earlier_scores(log, pool) if seeks_start else None
    fit = fit_pool(log.responses, pool, model, earlier, tolerance, booklets=booklets)
    has_doubt = seeks_start and not pool.has_parameters.any() and may_hide_earlier_scores(log)
    return replace(fit, may_hide_earlier_scores=has_doubt)
