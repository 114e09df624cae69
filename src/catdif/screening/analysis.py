"""DIF screening of a testing programme's own responses."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.calibration.for_analysis import with_all_parameters
from catdif.data.labels import mask_of
from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.data.scales import check_abilities
from catdif.dif.data import DifData
from catdif.dif.flagging import adjusted_p, effect_size, is_flagged
from catdif.dif.groups import AllGroups
from catdif.dif.marginal.mml import final_state, joint_fit
from catdif.dif.marginal.pool_checks import checked_scale
from catdif.dif.method import Method
from catdif.dif.result import OK, Z_95, Result
from catdif.dif.settings import Fitting
from catdif.errors import InputError, listed, option
from catdif.irt.calibration.statuses import EMPTY_CATEGORY, REVERSED
from catdif.screening.settings import MAIN_METHOD, ScreeningSettings
from catdif.screening.variables import Variable, choose_variables
from catdif.screening.verdicts import with_verdicts

_IMPACT_THAT_MISLEADS = 0.2  # SDs; by 0.5, M6 flags three times its level
_COLUMNS = (
    *("item", "method", "status", "n_reference", "n_focal", "estimate", "se", "statistic", "p", "p_adjusted"),
    *("flagged", "lower", "upper", "effect", "favours", "reference", "focal", "note", "pretest", "variable"),
)


class Comparison(NamedTuple):
    """One focal group against the reference group."""

    variable: str
    reference: str
    focal: str
    data: DifData
    table: pd.DataFrame
    abilities: pd.DataFrame  # a row a group: n, mean, sd
    notes: list[str]

    @property
    def gap(self) -> float:
        """The focal mean less the reference mean, in reference SDs."""
        return _gap(self.abilities)

    @property
    def main(self) -> pd.DataFrame:
        """The main method's rows, one for each item of the pool."""
        return self.table[self.table["method"] == MAIN_METHOD.name]


class Screening(NamedTuple):
    """All comparisons of one run."""

    comparisons: list[Comparison]
    notes: list[str]  # what a reader must know first
    record: Record  # everyone who was read
    variables: list[Variable]
    settings: ScreeningSettings
    fitting: Fitting

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([comparison.table for comparison in self.comparisons], ignore_index=True)

    @property
    def pool(self) -> Pool:
        """As used, with parameters for every item."""
        return self.comparisons[0].data.pool

    @property
    def described_record(self) -> Record:
        """With one variable, without the examinees who are in none of its compared groups."""
        return self.variables[0].groups.compared if len(self.variables) == 1 else self.record


class _Labels(NamedTuple):
    variable: str
    reference: str
    focal: str


def _gap(abilities: pd.DataFrame) -> float:
    return abilities["mean"].diff().iloc[1] / max(abilities["sd"].iloc[0], 1e-9)


def _abilities(data: DifData) -> pd.DataFrame:
    """The distributions that mml fits, which DIF does not distort; with too few items, the estimates'."""
    members = [~data.is_focal, data.is_focal]
    if (found := final_state(data)) is None:
        moments = [tuple(pd.Series(data.ability.theta[own]).agg(["mean", "std"])) for own in members]
    else:
        _, state, focal = found
        moments = [state.moments[0], state.moments[focal]]
    rows = [(own.sum(), *mean_and_sd) for own, mean_and_sd in zip(members, moments, strict=True)]
    return pd.DataFrame(rows, ["reference", "focal"], ["n", "mean", "sd"])


def _judged(method: Method, result: Result, pool: Pool, labels: _Labels, settings: ScreeningSettings) -> pd.DataFrame:
    """Flagged needs both an adjusted p below alpha and an effect that matters."""
    table = pd.DataFrame({"item": pool.names, "method": method.name, **result.columns()})
    table["p_adjusted"] = adjusted_p(table["p"].to_numpy())
    effect = np.where(result.status == OK, effect_size(result.estimate, result.extra.get("effect")), np.nan)
    table["effect"] = effect
    table["flagged"] = is_flagged(table["p_adjusted"].to_numpy(), effect, settings.alpha, settings.threshold(method))
    margin = Z_95 * table["se"]
    table["lower"], table["upper"] = table["estimate"] - margin, table["estimate"] + margin
    # A steeper curve, or curves that cross, help some members of each group.
    is_two_sided = (table["lower"] * table["upper"] <= 0) | (not method.has_direction)
    table["favours"] = np.select(
        [~table["flagged"] | table["estimate"].isna(), is_two_sided, table["estimate"] > 0],
        ["", "neither", labels.focal],
        labels.reference,
    )
    table["variable"], table["reference"], table["focal"], table["note"] = *labels, " ".join(result.notes)
    table["pretest"] = pool.is_pretest
    return table[[*_COLUMNS, *(name for name in result.extra if name not in _COLUMNS)]]


def _compare(
    data: DifData,
    labels: _Labels,
    pool_notes: list[str],
    settings: ScreeningSettings,
    begin: Callable[[str], None],
) -> Comparison:
    joint = joint_fit(data)
    is_reversed = np.zeros(len(data.pool), bool) if joint is None else joint.status == REVERSED
    data = replace(data, set_aside=is_reversed)
    abilities = _abilities(data)
    tables, notes = [], list[str]()
    main = settings.all_methods[0]
    for method in settings.all_methods:
        begin(f"Testing {labels.focal} with {method.name}")
        result = method.run(data)
        result.status[is_reversed & (result.status == OK)] = REVERSED
        if method.needs_equal_groups and abs(_gap(abilities)) > _IMPACT_THAT_MISLEADS:
            result.notes.append(
                f"The groups differ in ability by {abs(_gap(abilities)):.2f} SD. That is enough to mislead "
                f"{method.label}, which then flags clean items as favouring the stronger group. Rely on {main.label}."
            )
        notes += [note if method == main else f"{method.name}: {note}" for note in result.notes if note not in notes]
        result.notes += pool_notes
        tables.append(_judged(method, result, data.pool, labels, settings))
    tables[0] = with_verdicts(tables[0], data, settings.alpha, settings.threshold(main))
    if not (tables[0]["status"] == OK).any():
        reasons = listed(f"{reason}: {count}" for reason, count in tables[0]["status"].value_counts().items())
        notes.insert(0, f"No item could be tested with {main.label} ({reasons}).")
    return Comparison(*labels, data, pd.concat(tables, ignore_index=True), abilities, list(dict.fromkeys(notes)))


def anchor_mask(anchors: tuple[str, ...], names: np.ndarray) -> np.ndarray | None:
    """A mask of the items called `anchors`, or None if there are none. Raises InputError for an unknown name."""
    return mask_of(anchors, names, "anchors") if anchors else None


def _with_parameters(record: Record, pool: Pool | None, model: str | None) -> tuple[Pool, list[str]]:
    """A pool in which every item has parameters, and what a reader must know of those that were calibrated here."""
    if pool is not None and pool.has_parameters.all():
        if model is not None:
            raise InputError(f"{option('calibrate')} does nothing with {option('pool')}, unless it has pretest items.")
        return pool, []
    calibrated = with_all_parameters(record.log, record.item_names, pool, model, record.has_positions)
    notes = list(calibrated.notes)
    if (has_gap := calibrated.status == EMPTY_CATEGORY).any():
        notes.append(f"These items have a score that nobody got: {listed(record.item_names[has_gap])}.")
    return calibrated.pool, notes


def _gathered_notes(comparisons: list[Comparison]) -> list[str]:
    """Each note once. One that is not true of every comparison says which focal groups it is of."""
    groups_of: dict[str, list[str]] = {}
    for one, name in zip(comparisons, focal_names(comparisons), strict=True):
        for note in one.notes:
            groups_of.setdefault(note, []).append(name)
    return [note if len(names) == len(comparisons) else f"{listed(names)}: {note}" for note, names in groups_of.items()]


def focal_names(comparisons: list[Comparison]) -> list[str]:
    """Each comparison's focal group, with its variable if there are several."""
    has_several = len({one.variable for one in comparisons}) > 1
    return [f"{one.variable}: {one.focal}" if has_several else one.focal for one in comparisons]


def _pairs(variable: Variable, pool: Pool, settings: ScreeningSettings, fitting: Fitting) -> Callable[[int], DifData]:
    """A function that gives the data of a variable's first, second, ... focal group. They share one fit."""
    record, reference, focals = variable.groups
    everyone, anchors = AllGroups.of(record.log, [reference, *focals]), anchor_mask(settings.anchors, record.item_names)

    def pair(focal: int) -> DifData:
        log, is_focal = everyone.pair(focal)
        return DifData(
            log,
            pool,
            is_focal,
            fitting=fitting,
            estimator=settings.estimator,
            anchors=anchors,
            all_groups=everyone,
            focal=focal,
            has_order=record.has_positions,
            on_final_theta=settings.match_on == "theta",
        )

    return pair


def _in_some_group(record: Record, variables: list[Variable]) -> Record:
    if len(variables) == 1:
        return variables[0].groups.record
    ids = record.log.examinees["examinee"]
    has_group = np.any([ids.isin(groups.record.log.examinees["examinee"]) for _, groups in variables], axis=0)
    return record.without(~has_group, "with no group")


def _largest_focal(variable: Variable) -> int:
    sizes = variable.groups.record.log.examinees["group"].value_counts()
    return 1 + int(sizes[variable.groups.focals].argmax())


def run_screening(
    record: Record,
    pool: Pool | None,
    settings: ScreeningSettings,
    fitting: Fitting,
    begin: Callable[[str], None] = lambda step: None,
) -> Screening:
    """Compare each focal group of each variable with its reference group. `begin` is told of each step.

    Items with no parameters are calibrated first, on everyone who has a group.
    """
    variables = choose_variables(record, settings)
    fitting = replace(fitting, purification_alpha=settings.alpha)
    begin("Calibrating")
    grouped = _in_some_group(record, variables)
    used, notes = _with_parameters(grouped, pool, settings.calibrate)
    check_abilities(grouped, used, ("theta_final", "se_final", "theta_before"))

    begin("Fitting all groups")
    pairs, pool_notes = [_pairs(variable, used, settings, fitting) for variable in variables], list[str]()
    if pool is not None and not used.fitted_to_responses:
        checked, pool_notes = checked_scale(pairs[0](_largest_focal(variables[0])))
        if checked.pool is not used:  # pretest items were calibrated under the wrong D too
            used, notes = _with_parameters(grouped, replace(pool, scaling=checked.pool.scaling), settings.calibrate)
            pairs = [_pairs(variable, used, settings, fitting) for variable in variables]

    ordered = [method.name for method in settings.all_methods if method.needs_order]
    if ordered and not record.has_positions:
        notes.append(f"With no position column, {listed(ordered)} took the file's order for the order of the items.")
    comparisons = [
        _compare(pair(index), _Labels(name, groups.reference, focal), pool_notes, settings, begin)
        for (name, groups), pair in zip(variables, pairs, strict=True)
        for index, focal in enumerate(groups.focals, start=1)
    ]
    notes = list(dict.fromkeys([*notes, *_gathered_notes(comparisons), *pool_notes]))
    return Screening(comparisons, notes, record, variables, settings, fitting)
