"""DIF screening of a testing programme's own responses."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from catdif.data.groups import choose_groups, two_groups
from catdif.data.labels import locate
from catdif.data.pool import Pool
from catdif.data.record import Record
from catdif.data.scales import check_abilities
from catdif.dif.data import DifData
from catdif.dif.marginal.mml import can_fit, fit_pool
from catdif.dif.marginal.pool_checks import calibrated_pool, checked_scale
from catdif.dif.method import Method
from catdif.dif.result import OK, Result
from catdif.dif.settings import Fitting
from catdif.errors import InputError, listed
from catdif.screening.settings import ScreeningSettings

_IMPACT_THAT_MISLEADS = 0.2  # SDs; by 0.5, M6 flags three times its level
_COLUMNS = (
    *("item", "method", "status", "n_reference", "n_focal", "estimate", "se", "statistic", "p", "p_adjusted"),
    *("flagged", "lower", "upper", "effect", "favours", "reference", "focal", "note"),
)


class Comparison(NamedTuple):
    """One focal group against the reference group."""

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


class Screening(NamedTuple):
    """All comparisons of one run."""

    comparisons: list[Comparison]
    notes: list[str]  # what a reader must know first
    record: Record  # the examinees who were compared
    settings: ScreeningSettings
    fitting: Fitting

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([comparison.table for comparison in self.comparisons], ignore_index=True)


def _gap(abilities: pd.DataFrame) -> float:
    return abilities["mean"].diff().iloc[1] / max(abilities["sd"].iloc[0], 1e-9)


def _abilities(data: DifData) -> pd.DataFrame:
    """The distributions that mml fits, which DIF does not distort; with too few items, the estimates'."""
    rows = {}
    for group, members in {"reference": ~data.is_focal, "focal": data.is_focal}.items():
        if can_fit(data):
            mean, sd = (fit_pool(data).fit.facts[f"{group}_{moment}"] for moment in ("mean", "sd"))
        else:
            mean, sd = pd.Series(data.ability.theta[members]).agg(["mean", "std"])
        rows[group] = members.sum(), mean, sd
    return pd.DataFrame.from_dict(rows, "index", columns=["n", "mean", "sd"])


def _benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """Adjusted p values. Importing SciPy's or statsmodels's would be a quarter of a usual screening's time."""
    largest_first = np.argsort(-p)
    rank = np.arange(len(p), 0, -1)
    adjusted = np.empty(len(p))
    adjusted[largest_first] = np.minimum.accumulate(p[largest_first] / (rank / len(p)))
    return adjusted


def _judged(
    method: Method, result: Result, names: np.ndarray, labels: tuple[str, str], settings: ScreeningSettings
) -> pd.DataFrame:
    """Flagged needs both an adjusted p below alpha and an effect that matters."""
    table = pd.DataFrame({"item": names, "method": method.name, **result.columns(), "p_adjusted": np.nan})
    tested = table["status"] == OK
    if tested.any():
        table.loc[tested, "p_adjusted"] = _benjamini_hochberg(table["p"][tested].to_numpy())
    table["effect"] = table.get("effect", table["estimate"].abs()).where(tested)
    is_too_small = table["effect"] < settings.threshold(method)  # never, for a method that gives no effect
    table["flagged"] = (table["p_adjusted"] < settings.alpha) & ~is_too_small
    margin = ndtri(0.975) * table["se"]
    table["lower"], table["upper"] = table["estimate"] - margin, table["estimate"] + margin
    # A steeper curve, or curves that cross, help some members of each group.
    is_two_sided = (table["lower"] * table["upper"] <= 0) | (not method.has_direction)
    table["favours"] = np.select(
        [~table["flagged"] | table["estimate"].isna(), is_two_sided, table["estimate"] > 0],
        ["", "neither", labels[1]],
        labels[0],
    )
    table["reference"], table["focal"], table["note"] = *labels, " ".join(result.notes)
    return table[[*_COLUMNS, *(name for name in result.extra if name not in _COLUMNS)]]


def _compare(
    data: DifData, labels: tuple[str, str], settings: ScreeningSettings, begin: Callable[[str], None]
) -> Comparison:
    begin(f"Fitting {labels[1]} against {labels[0]}")
    data, pool_notes = (data, []) if data.pool.fitted_to_responses else checked_scale(data)
    abilities = _abilities(data)
    tables, notes = [], list[str]()
    main = settings.all_methods[0]
    for method in settings.all_methods:
        begin(f"Testing with {method.name}")
        result = method.run(data)
        if method.needs_equal_groups and abs(_gap(abilities)) > _IMPACT_THAT_MISLEADS:
            result.notes.append(
                f"The groups differ in ability by {abs(_gap(abilities)):.2f} SD. That is enough to mislead "
                f"{method.label}, which then flags clean items as favouring the stronger group. Rely on {main.label}."
            )
        notes += [note if method == main else f"{method.name}: {note}" for note in result.notes if note not in notes]
        result.notes += pool_notes
        tables.append(_judged(method, result, data.pool.names, labels, settings))
    if not (tables[0]["status"] == OK).any():
        reasons = listed(f"{reason}: {count}" for reason, count in tables[0]["status"].value_counts().items())
        notes.insert(0, f"No item could be tested with {main.label} ({reasons}).")
    notes = list(dict.fromkeys(notes + pool_notes))
    return Comparison(*labels, data, pd.concat(tables, ignore_index=True), abilities, notes)


def _anchor_mask(anchors: tuple[str, ...], names: np.ndarray) -> np.ndarray | None:
    index = locate(anchors, names)
    if (index < 0).any():
        raise InputError(f"These anchors are not among the items: {listed(np.array(anchors)[index < 0])}.")
    return np.isin(np.arange(len(names)), index) if anchors else None


def run_screening(
    record: Record,
    pool: Pool | None,
    settings: ScreeningSettings,
    fitting: Fitting,
    begin: Callable[[str], None] = lambda step: None,
) -> Screening:
    """Compare each focal group with the reference group. With no pool, calibrate one. `begin` is told of each step."""
    groups = choose_groups(record, settings.focal, settings.reference)
    anchors, log = _anchor_mask(settings.anchors, record.item_names), groups.record.log
    fitting = replace(fitting, purification_alpha=settings.alpha)
    notes: list[str] = []
    if pool is None:
        begin("Calibrating")
        pool, notes = calibrated_pool(log.responses, record.item_names, settings.calibrate)
    check_abilities(groups.record, pool, ("theta_final", "se_final", "theta_before"))
    ordered = [method.name for method in settings.all_methods if method.needs_order]
    if ordered and not record.has_positions:
        notes.append(f"With no position column, {listed(ordered)} took the file's order for the order of the items.")
    comparisons = []
    for focal in groups.focals:
        pair, is_focal = two_groups(log, groups.reference, focal)
        data = DifData(pair, pool, is_focal, fitting=fitting, estimator=settings.estimator, anchors=anchors)
        comparisons.append(_compare(data, (groups.reference, focal), settings, begin))
        notes += [f"{focal}: {note}" if len(groups.focals) > 1 else note for note in comparisons[-1].notes]
    return Screening(comparisons, notes, groups.compared, settings, fitting)
