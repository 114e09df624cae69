"""A multistage test: modules assembled from the pool, and between stages a route to the one nearest the estimate."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from catdif._runtime.compiled import inlined
from catdif.cat.selection.shortlist import Shortlist, SoFar, offer
from catdif.cat.settings import Rules
from catdif.data.pool import Pool
from catdif.irt.ability_scale import AbilityScale
from catdif.irt.curves import information_table


class Panel(NamedTuple):
    """The modules, stage after stage."""

    item: np.ndarray  # module m has item[module_start[m]:module_start[m + 1]], in that order
    module_start: np.ndarray
    target: np.ndarray  # the ability that each module is made for
    stage_start: np.ndarray  # stage s has the modules from stage_start[s] up to stage_start[s + 1]
    route: np.ndarray  # working space: the examinee's stage and module


def panel_of(modules: list[np.ndarray], targets: np.ndarray, per_stage: list[int]) -> Panel:
    """From each module's items and target, and the number of modules in each stage."""
    module_start, stage_start = (np.cumsum([0, *sizes]) for sizes in (map(len, modules), per_stage))
    return Panel(np.concatenate(modules), module_start, np.array(targets, float), stage_start, np.zeros(2, np.int64))


def prepare(pool: Pool, rules: Rules, scale: AbilityScale) -> Panel:
    """Assemble the modules. They take turns at the item left that is most informative at their target.

    A stage's targets are the medians of equal parts of the prior, so that its modules are used about equally.
    """
    per_stage, sizes = rules.modules_per_stage, np.array(rules.module_lengths)
    quantiles = np.concatenate([(np.arange(count) + 0.5) / count for count in per_stage])
    targets = scale.mean + scale.sd * ndtri(quantiles)
    information = information_table(pool.items, targets)
    modules = [np.empty(size, np.int64) for size in sizes]
    for turn in range(sizes.max()):
        for module in np.flatnonzero(sizes > turn):
            item = modules[module][turn] = information[module].argmax()
            information[:, item] = -1.0
    return panel_of(modules, targets, per_stage)


@inlined
def _nearest_module(panel: Panel, stage: int, theta: float) -> int:
    nearest = panel.stage_start[stage]
    for module in range(nearest + 1, panel.stage_start[stage + 1]):
        if abs(panel.target[module] - theta) < abs(panel.target[nearest] - theta):
            nearest = module
    return nearest


@inlined
def rank(panel: Panel, test: SoFar, theta: float, best: Shortlist) -> None:
    """Offer the next eligible item of the examinee's module, routing once it has none. After the last stage, none."""
    route = panel.route
    if len(test.given) == 0:
        route[0], route[1] = 0, _nearest_module(panel, 0, theta)
    while True:
        for place in range(panel.module_start[route[1]], panel.module_start[route[1] + 1]):
            if test.eligible[panel.item[place]]:
                offer(best, panel.item[place], 0.0)
                return
        route[0] += 1
        if route[0] == len(panel.stage_start) - 1:
            return
        route[1] = _nearest_module(panel, route[0], theta)
