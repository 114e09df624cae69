"""The range and the prior of abilities, which all stages of a condition share."""

from catdif.data.pool import Pool
from catdif.irt.ability_scale import STANDARD, AbilityScale
from catdif.settings.declaring import Values


def scale_of(pool: Pool, settings: Values) -> AbilityScale:
    """Generated examinees are near N(0, 1) whatever the pool. Recorded ones are taken to be where the pool is."""
    return STANDARD if settings["responses"] is None else pool.ability_scale
