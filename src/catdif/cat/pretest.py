"""Pretest items, seeded into each test at random. They enter no estimate, and so no choice of items."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import kernel
from catdif.cat.answers import Answers, draw
from catdif.cat.selection.fixed_form import spread_over_difficulty
from catdif.cat.settings import Seeding
from catdif.data.log import Log
from catdif.data.pool import WITH_STEPS, Pool, step_columns
from catdif.errors import InputError, option
from catdif.irt.items import Items
from catdif.irt.responses import Responses


def with_pretest_hidden(pool: Pool, seeding: Seeding) -> Pool:
    """The pool as the test and the analysis know it: a share, spread over difficulty, has lost its parameters."""
    if not seeding.pretest_share:
        return pool
    scored = pool.scored
    count = round(seeding.pretest_share * len(scored))
    if not 0 < count < len(scored):
        raise InputError(
            f"{pool.name}: {option('pretest_share', seeding.pretest_share)} would make {count} of its "
            f"{len(scored):,} items pretest items."
        )
    is_hidden = np.isin(pool.names, scored.names[spread_over_difficulty(scored, count)])
    table = pool.table.copy()
    table.loc[is_hidden, table.columns.intersection(["a", "b", "c", "upper", *step_columns(table.columns)])] = np.nan
    return replace(pool, table=table)


def lenders(pool: Pool) -> dict[int, np.ndarray]:
    """For each row with no parameters, the items that may lend it true ones.

    They are those of its model or else of its kind, with or without steps; if it states no model, all.
    Raises InputError if there are none.
    """
    models, found = pool.table["model"].to_numpy(object), {}
    has_steps = np.isin(models, WITH_STEPS)
    for item in np.flatnonzero(~pool.has_parameters).tolist():
        same_model, same_kind = models == models[item], (has_steps == has_steps[item]) | (not models[item])
        found[item] = np.flatnonzero(pool.has_parameters & same_model)
        if not len(found[item]):
            found[item] = np.flatnonzero(pool.has_parameters & same_kind)
        if not len(found[item]):
            raise InputError(
                f"{pool.name}: responses to the pretest item {pool.names[item]} cannot be generated, since no item "
                f"like a {models[item]} item has parameters."
            )
    return found


def true_items(pool: Pool, rng: np.random.Generator) -> Items:
    """The pool's items. A row with no parameters behaves like one of its `lenders`, drawn at random."""
    if pool.has_parameters.all():
        return pool.items
    source = np.arange(len(pool))
    for item, candidates in lenders(pool).items():
        source[item] = rng.choice(candidates)
    return pool.items.take(source)


class _Seeded(NamedTuple):
    """Arrays [examinee, pretest item given]."""

    item: np.ndarray
    row: np.ndarray  # of the scored response that it comes before
    response: np.ndarray


@kernel
def _seed(
    answers: Answers, start: np.ndarray, deck: np.ndarray, uniforms: np.ndarray, probability: np.ndarray, out: _Seeded
) -> None:
    for examinee in range(len(out.item)):
        for turn in range(out.item.shape[1]):
            which, where, answer = uniforms[examinee, turn, 0], uniforms[examinee, turn, 1], uniforms[examinee, turn, 2]
            drawn = turn + int(which * (len(deck) - turn))  # a shuffle of just the top of the deck
            deck[turn], deck[drawn] = deck[drawn], deck[turn]
            position = int(where * (start[examinee + 1] - start[examinee]))
            out.item[examinee, turn], out.row[examinee, turn] = deck[turn], start[examinee] + position
            out.response[examinee, turn] = draw(answers, examinee, deck[turn], position, answer, probability)


def seeded(log: Log, answers: Answers, is_pretest: np.ndarray, seeding: Seeding, rng: np.random.Generator) -> Log:
    """The log of the scored items with pretest items put in at random places, and all numbered as in the whole pool.

    A pretest item has the provisional estimate of the scored item that follows it.
    """
    if not is_pretest.any():
        return log
    assert log.theta_before is not None
    scored, deck = log.responses, np.flatnonzero(is_pretest)
    shape = scored.n_examinees, min(seeding.pretest_length, len(deck))
    out = _Seeded(np.empty(shape, np.int32), np.empty(shape, np.int64), np.empty(shape, np.int8))
    _seed(answers, scored.start, deck, rng.random((*shape, 3)), np.empty(answers.true_items.n_categories), out)
    rows = out.row.ravel()
    item = np.insert(np.flatnonzero(~is_pretest).astype(np.int32)[scored.item], rows, out.item.ravel())
    responses = Responses.of(scored.lengths + shape[1], item, np.insert(scored.response, rows, out.response.ravel()))
    return replace(log, responses=responses, theta_before=np.insert(log.theta_before, rows, log.theta_before[rows]))
