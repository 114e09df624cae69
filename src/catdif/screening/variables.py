"""The demographics of a review: each with its values left out, merged or cut into bands, and its groups chosen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.data.groups import Groups, choose_groups
from catdif.data.labels import folded, is_not_available, locate, relabelled
from catdif.data.log import FURTHER_GROUP
from catdif.data.record import Record
from catdif.errors import InputError, listed, option
from catdif.screening.settings import ScreeningSettings

_MOST_GROUPS = 50  # of one variable; more are a number or an ID
_OR, _AS = "|", "->"  # in a merge


class Variable(NamedTuple):
    """One demographic. The column group of its record holds its groups."""

    name: str
    groups: Groups


def _by_variable(settings: ScreeningSettings, name: str, variables: Sequence[str]) -> list[list[str]]:
    """The entries of the setting `name` for each variable. Only a value to leave out may be meant for all."""
    found: list[list[str]] = [[] for _ in variables]
    for entry in getattr(settings, name):
        column, has_sign, text = entry.partition("=")
        [index] = locate([column.strip()], variables)
        if has_sign and index >= 0:
            found[index].append(text.strip())
        elif len(variables) == 1 or name == "leave_out":
            for own in found:
                own.append(entry)
        else:
            raise InputError(
                f"{option(name, entry)} does not say which column it is for. Begin it with one of "
                f"{listed(f'{variable}=' for variable in variables)}"
            )
    return found


def _number(text: str) -> float:
    return float(pd.to_numeric(text.strip(), errors="coerce"))


class _Bands(NamedTuple):
    """A number cut into groups. Each band begins at its edge."""

    edges: np.ndarray

    @classmethod
    def of(cls, entries: list[str], variable: str) -> "_Bands":
        edges = np.array([_number(part) for entry in entries for part in entry.split(",")])
        if not (np.isfinite(edges).all() and (np.diff(edges) > 0).all()):
            raise InputError(
                f"The bands of {variable} must be rising numbers, as in {option('bands', f'{variable}=30,50')}."
            )
        return cls(edges)

    @property
    def labels(self) -> list[str]:
        between = [f"{low:g} to under {high:g}" for low, high in zip(self.edges, self.edges[1:], strict=False)]
        return [f"under {self.edges[0]:g}", *between, f"{self.edges[-1]:g} or over"]

    def place_of(self, label: str) -> int:
        """For sorting. Bands that were merged come last."""
        return self.labels.index(label) if label in self.labels else len(self.labels)

    def label_of(self, text: str) -> str:
        """The band of a number. Any other text stays as it is."""
        number = _number(text.replace(",", "."))
        return text if np.isnan(number) else self.labels[np.searchsorted(self.edges, number, side="right")]


def _merged(labels: list[str], merges: list[str], where: str) -> list[str]:
    """Each label's name after the merges."""
    present, new_names = sorted(set(labels) - {""}), dict[str, str]()
    for merge in merges:
        parts, _, name = merge.partition(_AS)
        members = [part.strip() for part in parts.split(_OR)]
        index = locate(members, present)
        if (index < 0).any():
            absent = listed(f"'{member}'" for member, place in zip(members, index, strict=True) if place < 0)
            raise InputError(
                f"{where}: nobody is in {absent}, from {option('merge')}. The groups are {listed(present, 30)}."
            )
        if repeated := {present[place] for place in index} & set(new_names):
            raise InputError(f"{where}: {listed(sorted(repeated))} is in more than one {option('merge')}.")
        new_names |= {present[place]: name.strip() or " or ".join(present[one] for one in index) for place in index}
    return [new_names.get(label, label) for label in labels]


class _Wishes(NamedTuple):
    """The entries of each setting that are for one variable."""

    focal: list[str]
    reference: list[str]
    leave_out: list[str]
    merge: list[str]
    bands: list[str]


def _groups(record: Record, variable: str, wishes: _Wishes, where: str) -> Groups:
    """`record` has the variable's values as its groups. `where` names them in messages."""
    if "group" not in record.log.examinees:
        return choose_groups(record, wishes.focal, None)  # which says what is missing
    unwanted = {folded(record.group_codes.get(folded(value), value)) for value in wishes.leave_out}
    values = pd.Categorical(record.log.examinees["group"])
    left_out = [label for label in values.categories if folded(label) in unwanted]
    record = record.without(np.asarray(values.isin(left_out)), f"in {listed(left_out)}")
    values = pd.Categorical(record.log.examinees["group"]).remove_unused_categories()

    labels, focal, reference = list(values.categories), wishes.focal, wishes.reference
    bands = _Bands.of(wishes.bands, variable) if wishes.bands else None
    if bands is not None:
        labels, focal, reference = ([bands.label_of(text) for text in texts] for texts in (labels, focal, reference))
        if texts := [label for label in labels if label not in bands.labels and not is_not_available([label])[0]]:
            raise InputError(
                f"{where}: {listed(map(repr, texts))} cannot be put in a band. Name it in {option('leave_out')}."
            )
    labels = _merged(labels, wishes.merge, where)
    if len(set(labels)) > _MOST_GROUPS and not focal:
        raise InputError(
            f"{where}: has {len(set(labels)):,} groups, over the limit of {_MOST_GROUPS}. If it is a number, cut it "
            f"into bands, as in {option('bands', f'{variable}=30,50')}."
        )
    if len(reference) > 1:
        raise InputError(f"{where}: has more than one reference group: {listed(reference)}. Name one, or merge them.")
    regrouped = replace(record, log=record.log.with_columns(group=relabelled(values, labels)), name=where)
    groups = choose_groups(regrouped, focal, next(iter(reference), None))
    focals = sorted(groups.focals, key=bands.place_of) if bands is not None else groups.focals
    return Groups(replace(groups.record, name=record.name), groups.reference, focals)


def _with_groups_of(record: Record, variable: str | None) -> Record:
    """With the groups of a further variable, or else of the first, and with no other demographics."""
    people = record.log.examinees
    if variable is not None:
        people["group"] = people[FURTHER_GROUP + variable].cat.add_categories("").fillna("")
        record = replace(record, group_codes={})
    people = people[[name for name in people if not name.startswith(FURTHER_GROUP)]]
    return replace(record, log=replace(record.log, examinees=people))


def choose_variables(record: Record, settings: ScreeningSettings) -> list[Variable]:
    """Each variable of `settings`, from a record that was read with the first as its groups and the rest beside.

    Raises InputError for a setting that names no variable, or a value that nobody has.
    """
    names = list(settings.variables) or ["group"]
    records = [_with_groups_of(record, name if index else None) for index, name in enumerate(names)]
    entries = [_by_variable(settings, setting, names) for setting in _Wishes._fields]
    variables, wanted, found = [], set[str](), set[str]()
    for name, own, wishes in zip(names, records, map(_Wishes, *entries), strict=True):
        where = f"{record.name}, column {name}" if len(names) > 1 else record.name
        variables.append(Variable(name, _groups(own, name, wishes, where)))
        wanted |= set(wishes.leave_out)
        present = {*map(folded, own.log.examinees["group"].unique()), *own.group_codes}
        found |= {value for value in wishes.leave_out if folded(value) in present}
    if wanted - found:
        raise InputError(
            f"{record.name}: nobody has {listed(map(repr, sorted(wanted - found)))}, from {option('leave_out')}."
        )
    return variables
