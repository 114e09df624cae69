"""The weighted penalty model (Shin, Chien, Way and Swanson 2009).

Items with the same content properties form a cell and share a content penalty, so within a cell
only the most informative few need a look.
"""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined
from catdif.cat.blueprint import constraints
from catdif.cat.selection import max_information
from catdif.cat.selection.max_information import ByInformation, grid_point
from catdif.cat.selection.shortlist import Shortlist, SoFar, as_good, offer
from catdif.cat.settings import Rules
from catdif.data.pool import Pool
from catdif.irt.ability_scale import AbilityScale

_TIE = 1e-9


class WeightedPenalty(NamedTuple):
    """What the rule tabulates once, and its working space."""

    overall: ByInformation
    by_cell: ByInformation  # cell after cell, each from most to least informative
    most_information: np.ndarray  # [point, cell]
    cell_start: np.ndarray
    cell_of: np.ndarray
    cells_with: np.ndarray  # [constraint, cell]: 1 where the cell has the property
    penalty: np.ndarray  # [items given, constraint, items given that have it]
    most_items: np.ndarray  # that each constraint's upper bound allows
    content_weight: float
    information_weight: float
    tally: np.ndarray  # working space from here on
    content: np.ndarray
    overfull: np.ndarray


def constraint_penalty(share: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Linear in the projected share's distance from the midpoint within the bounds, quadratic outside."""
    distance, half_width = share - (lower + upper) / 2, (upper - lower) / 2
    edge = np.copysign(half_width, distance)
    return np.where(np.abs(distance) <= half_width, distance, distance**2 / (2 * edge) + edge / 2)


def prepare(pool: Pool, rules: Rules, scale: AbilityScale) -> WeightedPenalty:
    """Sort the pool into cells, and tabulate each constraint's penalty for every count."""
    _, has, lower, upper = constraints(pool, rules.blueprint)
    cells, cell_of = np.unique(has, axis=0, return_inverse=True)

    overall = max_information.prepare(pool, rules, scale)
    order = np.argsort(cell_of.astype(np.min_scalar_type(len(cells)))[overall.item], axis=1, kind="stable")
    item, information = (np.take_along_axis(values, order, axis=1) for values in (overall.item, overall.information))
    by_cell = ByInformation(item, information, overall.lowest)
    cell_start = np.concatenate([[0], np.cumsum(np.bincount(cell_of))])
    given, count = np.arange(rules.length)[:, None, None], np.arange(rules.length)
    projected = (count + has.mean(axis=0)[:, None] * (rules.length - given)) / rules.length
    penalty = constraint_penalty(projected, lower[:, None], upper[:, None])
    return WeightedPenalty(
        overall=overall,
        by_cell=by_cell,
        most_information=by_cell.information.take(cell_start[:-1], axis=1),
        cell_start=cell_start,
        cell_of=cell_of,
        cells_with=np.ascontiguousarray(cells.T, np.float32),
        penalty=np.ascontiguousarray(penalty),
        most_items=np.floor(upper * rules.length + _TIE).astype(np.int64),
        content_weight=float(rules.content_weight),
        information_weight=float(rules.information_weight),
        tally=np.zeros(len(lower), np.int64),
        content=np.zeros(len(cells)),
        overfull=np.zeros(len(cells)),
    )


@inlined
def _count_latest(rule: WeightedPenalty, test: SoFar) -> None:
    for constraint in range(len(rule.tally)):
        if len(test.given) == 0:
            rule.tally[constraint] = 0
        else:
            rule.tally[constraint] += int(rule.cells_with[constraint, rule.cell_of[test.given[-1]]])


@inlined
def _has_eligible(rule: WeightedPenalty, test: SoFar, cell: int) -> bool:
    for place in range(rule.cell_start[cell + 1] - 1, rule.cell_start[cell] - 1, -1):
        if test.eligible[rule.by_cell.item[0, place]]:
            return True
    return False


@inlined
def _extreme_cells(rule: WeightedPenalty, test: SoFar) -> tuple[int, int]:
    """The cells with the lowest and highest penalty. One that turns out to have no eligible item becomes NaN."""
    while True:
        lowest, highest, best, worst = np.inf, -np.inf, 0, 0
        for cell in range(len(rule.content)):
            total = rule.content[cell]
            best, lowest = (cell, total) if total < lowest else (best, lowest)
            worst, highest = (cell, total) if total > highest else (worst, highest)
        if not _has_eligible(rule, test, best):
            rule.content[best] = np.nan
        elif not _has_eligible(rule, test, worst):
            rule.content[worst] = np.nan
        else:
            return best, worst


@inlined
def _content_penalties(rule: WeightedPenalty, test: SoFar) -> int:
    """Set each cell's weighted penalty, rescaled over the cells with an eligible item; return the best cell."""
    for cell in range(len(rule.content)):
        rule.content[cell] = rule.overfull[cell] = 0.0
    for constraint in range(len(rule.tally)):
        has, count = rule.cells_with[constraint], rule.tally[constraint]
        penalty = rule.penalty[len(test.given), constraint, count]
        for cell in range(len(has)):
            rule.content[cell] += penalty * has[cell]
        if count >= rule.most_items[constraint]:
            for cell in range(len(has)):
                rule.overfull[cell] += has[cell]
    best_cell, worst_cell = _extreme_cells(rule, test)
    lowest, highest = rule.content[best_cell], rule.content[worst_cell]
    scale = rule.content_weight / (highest - lowest) if highest - lowest > _TIE else 0.0
    behind_all = 2 * (rule.content_weight + rule.information_weight)
    # A cell that would pass an upper bound gets `behind_all` twice, and any other cell once. That keeps all
    # penalties away from zero, where the shortlist's relative tolerance could not tell a tie from rounding.
    for cell in range(len(rule.content)):
        rule.content[cell] = (rule.content[cell] - lowest) * scale + behind_all * (1 + (rule.overfull[cell] > 0))
    return best_cell


@inlined
def _cell_in_turn(turn: int, best_cell: int) -> int:
    """The best cell first, since its items rule most others out; then the rest in order."""
    if turn == 0:
        return best_cell
    return turn - 1 if turn <= best_cell else turn


@inlined
def rank(rule: WeightedPenalty, test: SoFar, theta: float, best: Shortlist) -> None:
    """Offer the eligible items that could be among the best to `best`, with their penalties."""
    _count_latest(rule, test)
    point, place = grid_point(rule.overall, theta), 0
    while not test.eligible[rule.overall.item[point, place]]:
        place += 1
    weight = rule.information_weight / max(rule.overall.information[point, place] ** 2, 1e-300)
    best_cell = _content_penalties(rule, test)
    for turn in range(len(rule.content)):
        cell = _cell_in_turn(turn, best_cell)
        if not as_good(rule.content[cell] - weight * rule.most_information[point, cell] ** 2, best.penalty[-1]):
            continue
        for place in range(rule.cell_start[cell], rule.cell_start[cell + 1]):
            item = rule.by_cell.item[point, place]
            penalty = rule.content[cell] - weight * rule.by_cell.information[point, place] ** 2
            if not as_good(penalty, best.penalty[-1]):
                break
            if test.eligible[item]:
                offer(best, item, penalty)
