"""Groups of settings, as frozen dataclasses whose fields come from `setting`."""

import dataclasses
import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

from catdif.errors import InputError, option
from catdif.settings.kinds import Kind, UnfitError

Values = Mapping[str, Any]


class Needs(NamedTuple):
    """When a setting has any effect."""

    words: str  # such as "without `stop_se`": when it does nothing
    is_met: Callable[[Values], object]  # given every setting of the run


def needs_given(name: str) -> Needs:
    """For a setting that does nothing unless the setting or input `name` is given."""
    return Needs(f"without `{name}`", lambda values: values[name] is not None)


@dataclass(frozen=True)
class Setting:
    """One setting. In `help`, a name in backticks is another setting."""

    default: Any
    kind: Kind
    help: str
    needs: Needs | None = None
    flags: tuple[str, ...] = ()  # further names on the command line

    @property
    def is_empty_by_default(self) -> bool:
        """Whether there is no default to show. Such a setting also takes null."""
        return self.default in (None, (), {})

    def convert(self, value: Any) -> Any:
        """The value in its proper type. Raises UnfitError if it has none."""
        # Snakemake's --config leaves null as text.
        is_null = value is None or (isinstance(value, str) and value == "null")
        if is_null and self.is_empty_by_default:
            return self.default
        return self.kind.convert(value)

    def is_default(self, value: Any) -> bool:
        return value is None if self.default is None else value == self.default


Declared = Mapping[str, Setting]


def setting(default: Any, kind: Kind, help: str, needs: Needs | None = None, flags: tuple[str, ...] = ()) -> Any:
    """A field of a `Settings` group. The arguments are those of `Setting`."""
    metadata = {"setting": Setting(default, kind, help, needs, flags)}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    """A group of settings. Building one converts and checks its values."""

    def __post_init__(self) -> None:
        for name, value in converted(vars(self), self.declared()).items():
            object.__setattr__(self, name, value)

    @classmethod
    @cache
    def declared(cls) -> Declared:
        """The group's settings by name."""
        return {field.name: field.metadata["setting"] for field in dataclasses.fields(cls)}

    @classmethod
    def among(cls, values: Values) -> Self:
        """This group out of many settings. Those that `values` lacks keep their defaults."""
        return cls(**{name: values[name] for name in cls.declared() if name in values})


def declared_by(*groups: type[Settings], without: Iterable[str] = (), **defaults: Any) -> Declared:
    """The settings of several groups, less those named in `without`, and with other `defaults`."""
    found = {name: one for group in groups for name, one in group.declared().items() if name not in without}
    return found | {name: dataclasses.replace(found[name], default=value) for name, value in defaults.items()}


def defaults_of(declared: Declared) -> dict[str, Any]:
    """Each setting's default, by name."""
    return {name: one.default for name, one in declared.items()}


def unknown_key(name: object, known: Iterable[str]) -> str:
    """The fault, with the nearest known name if one is near."""
    return "unknown key." + "".join(
        f" Did you mean {near}?" for near in difflib.get_close_matches(str(name), list(known), 1)
    )


def convert_each(given: Values, declared: Declared) -> tuple[dict[str, Any], dict[str, str]]:
    """The values that fit their settings, converted; and for each of the others, why it does not."""
    values, faults = {}, {}
    for name, value in given.items():
        if name not in declared:
            faults[name] = unknown_key(name, declared)
            continue
        try:
            values[name] = declared[name].convert(value)
        except UnfitError as error:
            faults[name] = str(error)
    return values, faults


def converted(given: Values, declared: Declared) -> dict[str, Any]:
    """The given values in their proper types. Raises one InputError with every fault."""
    values, faults = convert_each(given, declared)
    if faults:
        raise InputError("\n".join(f"{name}: {fault}" for name, fault in faults.items()))
    return values


def with_options(text: str) -> str:
    """A help text with each `setting` spelled as the present caller would write it."""
    parts = text.split("`")
    parts[1::2] = map(option, parts[1::2])
    return "".join(parts)


def idle_settings(runs: list[Values], declared: Declared) -> Iterator[str]:
    """A fault for each setting that was changed from its default and has no effect in any of `runs`."""
    for name, one in declared.items():
        if one.needs is None:
            continue
        changed = [values for values in runs if not one.is_default(values[name])]
        if changed and not any(one.needs.is_met(values) for values in changed):
            yield with_options(f"`{name}` does nothing {one.needs.words}. Leave it out.")


def settled(given: Values, declared: Declared, **inputs: Any) -> dict[str, Any]:
    """Every setting of one run, from those `given` and the defaults.

    `inputs` are the run's other arguments, for settings that depend on them. Raises InputError for
    a value that does not fit, or a setting that would do nothing.
    """
    values = defaults_of(declared) | converted(given, declared)
    if idle := list(idle_settings([values | inputs], declared)):
        raise InputError("\n".join(idle))
    return values
