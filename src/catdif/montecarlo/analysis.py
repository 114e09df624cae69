"""A simulated log as the analysis meets it."""

from catdif.calibration.for_analysis import with_all_parameters
from catdif.cat.examinees import group_names
from catdif.cat.pretest import with_pretest_hidden
from catdif.cat.settings import Seeding
from catdif.data.groups import focal_mask
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.dif.data import DifData
from catdif.dif.groups import AllGroups
from catdif.dif.settings import Cleaning, Fitting
from catdif.irt.ability_scale import STANDARD
from catdif.montecarlo.scale import scale_of
from catdif.settings.declaring import Values


def _pool_for_analysis(log: Log, pool: Pool, settings: Values) -> Pool:
    """Whatever the analysis has no parameters for is calibrated on the responses of all groups."""
    if not settings["pool_known"]:
        return with_all_parameters(log, pool.names, None).pool
    known = with_pretest_hidden(pool, Seeding.among(settings)).sized_for(log.responses)
    return known if known.has_parameters.all() else with_all_parameters(log, pool.names, known).pool


def dif_data(log: Log, pool: Pool, settings: Values, fitting: Fitting | None = None) -> DifData:
    """What the methods are given: F against R, with any further groups beside them.

    Args:
        log: One replication, of all groups.
        pool: The pool that it was simulated on, with the parameters of any items that `pretest_share` hides.
        settings: All of the condition's settings.
        fitting: How methods are fitted. By default natively.
    """
    pool = _pool_for_analysis(log, pool, settings)
    all_groups = AllGroups.of(log, group_names(settings["n_groups"])) if settings["n_groups"] > 2 else None
    pair, is_focal = all_groups.pair(focal=1) if all_groups else (log, focal_mask(log))
    cleaning, fitting = Cleaning.among(settings), fitting or Fitting()
    scale = STANDARD if pool.fitted_to_responses else scale_of(pool, settings)
    return DifData(pair, pool, is_focal, cleaning, fitting, settings["estimator"], all_groups=all_groups, scale=scale)
