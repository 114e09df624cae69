"""The second paper (Kim, Choi and Seo 2025): what biased items do to the scores of a replayed CAT."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.calibration.pools import rasch_pool
from catdif.cat.administration import AdaptiveTest
from catdif.cat.answers import generated
from catdif.cat.settings import Rules
from catdif.cat.simulation import replay
from catdif.cat.streams import streams
from catdif.data.groups import choose_groups, two_groups
from catdif.data.labels import mask_of
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.data.scales import check_abilities
from catdif.dif.controls import matched_clean_items
from catdif.dif.data import DifData
from catdif.dif.marginal.pool_checks import checked_scale
from catdif.dif.registry import method_named
from catdif.dif.result import OK
from catdif.dif.settings import Fitting
from catdif.errors import InputError, listed, option
from catdif.posthoc.settings import PosthocSettings

ALL, DIF_FREE, CONTROL = "all items", "DIF-free", "control"
TRUTH = "true ability"


class Origin(NamedTuple):
    """What was analysed, for the report."""

    data: str  # what the responses are
    reference: str
    focal: str
    method: str = ""  # its label
    read: Sequence[str] = ()  # a line for each input


class Posthoc(NamedTuple):
    """The analysis, before any table is made of it."""

    items: pd.DataFrame  # item, b, the method's results, flagged, removed_in_control
    is_focal: np.ndarray
    fixed_form: dict[str, np.ndarray]  # abilities from each item set, and the truth if it is known
    adaptive: dict[str, pd.DataFrame]  # theta_final, se_final and length under each condition
    notes: list[str]
    settings: PosthocSettings
    origin: Origin


def _adaptive_test(
    log: Log, pool: Pool, used: np.ndarray, reference: np.ndarray, settings: PosthocSettings
) -> pd.DataFrame:
    rules = Rules(
        length=int(used.sum()),
        estimator="eap",
        final_estimator="eap",
        selection="mepv",
        randomesque=1,
        stop_se=settings.stop_se,
        se_kind=settings.se_kind,
        nodes=settings.nodes,
    )
    stream, scale = streams(settings.seed), pool.ability_scale
    if settings.source == "replay":
        given = replay(AdaptiveTest(pool, rules, scale), Log(log.responses.of_items(used), log.examinees), stream)
    else:
        part = Pool(pool.table[used], pool.scaling)
        answers = generated(np.nan_to_num(reference), np.zeros(len(reference), bool), part.items, part.items)
        given = AdaptiveTest(part, rules, scale).administer(answers, stream("test"))
    return given.examinees[["theta_final", "se_final"]].assign(length=given.responses.lengths)


def run_posthoc(given: Record, pool: Pool | None, settings: PosthocSettings, fitting: Fitting) -> Posthoc:
    """Flag items, and replay an adaptive test with and without them. With no pool, they are Rasch items."""
    if settings.focal is None:
        raise InputError(f"The post-hoc analysis needs {option('focal')}, the focal group.")
    if pool is not None:
        given, pool = given.without_pretest(pool), pool.scored
    elif (is_partial := given.log.responses.response > 1).any():
        names = listed(given.item_names[np.unique(given.log.responses.item[is_partial])], 5)
        raise InputError(
            f"{given.name}: the items {names} have more than two scores. Without {option('pool')}, the post-hoc "
            "analysis takes only items that are right or wrong. Calibrate them first, and give that pool."
        )
    groups, method = choose_groups(given, [settings.focal], settings.reference), method_named(settings.method)
    given, reference, [focal] = groups.compared, groups.reference, groups.focals
    log, is_focal = two_groups(given.log, reference, focal)
    truth, item_names = log.examinees.get("theta_true"), given.item_names
    log = Log(log.responses, log.examinees[["examinee"]])  # abilities come from the responses alone
    fitting = replace(fitting, purification_alpha=settings.alpha)
    if pool is None:
        pool, _, notes = rasch_pool(log.responses, item_names)
        pool = replace(pool, table=pool.table.assign(b=pool.table["b"] + settings.ability_mean))
        data = DifData(log, pool, is_focal, fitting=fitting, has_order=given.has_positions)
    else:
        data, notes = checked_scale(DifData(log, pool, is_focal, fitting=fitting, has_order=given.has_positions))
    check_abilities(given, data.pool, ("theta_true",))
    result = method.run(data)
    if not (result.status == OK).any():
        reasons = " ".join(result.notes) or listed(set(result.status))
        raise InputError(f"{method.label} could test no item. {reasons}")
    taken, difficulty = data.n.sum(axis=1) > 0, data.pool.items.location
    if settings.drop:
        flagged = taken & mask_of(settings.drop, item_names, "items to drop")
    else:
        flagged = (result.status == OK) & (result.p < settings.alpha)
    if flagged.sum() == taken.sum():
        chooser = f"{option('drop')} names" if settings.drop else f"{method.label} flags"
        raise InputError(f"{chooser} every item, so none is left for the reference abilities.")
    control = matched_clean_items(difficulty, flagged, taken & ~flagged)
    if control.sum() < flagged.sum():
        notes.append(f"More items are flagged than not, so the control removes only {control.sum()}.")

    item_sets = {ALL: taken, DIF_FREE: taken & ~flagged, CONTROL: taken & ~control}
    fixed_form = {name: data.scorer.mle(log.responses.of_items(used)).theta for name, used in item_sets.items()}
    adaptive = {
        name: _adaptive_test(log, data.pool, used, fixed_form[DIF_FREE], settings) for name, used in item_sets.items()
    }
    if truth is not None and settings.source == "replay":
        fixed_form[TRUTH] = truth.to_numpy()
    scored = ~np.isnan(list(fixed_form.values())).any(axis=0)
    if min(is_focal[scored].sum(), (~is_focal[scored]).sum()) < 3:
        raise InputError("Fewer than three examinees of a group answered items that every condition keeps.")
    if not scored.all():
        notes.append(f"{(~scored).sum():,} examinees are left out: one of the conditions leaves them no item.")
    items = pd.DataFrame(
        {"item": item_names, "b": difficulty, **result.columns(), "flagged": flagged, "removed_in_control": control}
    )
    return Posthoc(
        items[taken],
        is_focal[scored],
        {name: theta[scored] for name, theta in fixed_form.items()},
        {name: table[scored] for name, table in adaptive.items()},
        notes + result.notes,
        settings,
        Origin(Path(given.name).name, reference, focal, method.label, [given.description(), pool.description()]),
    )
