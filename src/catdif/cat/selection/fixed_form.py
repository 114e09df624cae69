"""A fixed form: everyone takes the same items in the same order. It is a multistage test of one module."""

import numpy as np

from catdif.cat.selection.multistage import Panel, panel_of
from catdif.cat.settings import Rules
from catdif.data.pool import Pool
from catdif.irt.ability_scale import AbilityScale


def prepare(pool: Pool, rules: Rules, scale: AbilityScale) -> Panel:
    """The form has the pool's spread of difficulty, and keeps the pool's order."""
    form = np.flatnonzero(spread_over_difficulty(pool, rules.length))
    return panel_of([form], targets=np.zeros(1), per_stage=[1])


def spread_over_difficulty(pool: Pool, count: int) -> np.ndarray:
    """A mask of the middle item in each of `count` equal parts of the pool, from easy to hard."""
    easiest_first = np.argsort(pool.items.location, kind="stable")
    chosen = np.zeros(len(pool), bool)
    chosen[easiest_first[((np.arange(count) + 0.5) * len(pool) / count).astype(int)]] = True
    return chosen
