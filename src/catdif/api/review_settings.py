"""A review's settings, from its arguments and from a YAML file that keeps them for next time."""

from pathlib import Path
from typing import Any, NamedTuple

from catdif.api.settings import SCREEN
from catdif.dif.registry import OWN_SUFFIXES
from catdif.errors import InputError, as_config_key, option, spelling
from catdif.io.item_list import list_file
from catdif.io.settings import STAND_IN
from catdif.io.tables.opening import Source
from catdif.io.tables.sheet import column_key
from catdif.settings.declaring import Setting, convert_each, converted, settled
from catdif.settings.kinds import File

_IN_A_FILE = {name: one for name, one in SCREEN.items() if name != "settings_file"} | {
    "pool": Setting(None, File(), "")
}


class ReviewValues(NamedTuple):
    """All that decides a review but its responses."""

    values: dict[str, Any]
    pool: Source | None
    scaling_was_given: bool


def _from_file(path: Path) -> dict[str, Any]:
    """The file's settings. Its paths count from its own folder, so that it works from anywhere."""
    from catdif.settings.yaml_file import read_yaml

    with spelling(as_config_key):
        given = read_yaml(path, as_text=True)
        methods = given.get("methods", [])
        given["methods"] = [
            str(path.parent / name) if str(name).lower().endswith(OWN_SUFFIXES) else name
            for name in (methods if isinstance(methods, list) else [methods])
        ]
        values, faults = convert_each(given, _IN_A_FILE)
    if faults:
        raise InputError("\n".join(f"{path}, {name}: {fault}" for name, fault in faults.items()))
    for name in ("pool", "groups"):
        if values.get(name) not in (None, STAND_IN):
            values[name] = str(path.parent / Path(values[name]).expanduser())
    if worksheet := list_file(values.get("drop", ())):
        values["drop"] = (str(path.parent / worksheet),)
    return values


def _with_first_variable(values: dict[str, Any]) -> dict[str, Any]:
    """The first variable is read as the column group, which `columns` may name too."""
    named, variables = values["columns"].get("group"), values["variables"]
    if len(set(map(column_key, variables))) < len(variables):
        raise InputError(f"{option('variables')} names a column twice.")
    if named and variables and column_key(named) != column_key(variables[0]):
        raise InputError(f"Name the group columns in {option('variables')} or in {option('columns')}, not in both.")
    if variables:
        return values | {"columns": values["columns"] | {"group": variables[0]}}
    return values | {"variables": (named,) if named else ()}


def review_values(settings: dict[str, Any], responses: Source, pool: Source | None) -> ReviewValues:
    """Every setting of a review. Those in `settings` go before those of its settings file, and so does `pool`."""
    file = converted({"settings_file": settings.get("settings_file")}, SCREEN)["settings_file"]
    stored = {} if file is None else _from_file(Path(file).expanduser())
    stored_pool = stored.pop("pool", None)
    pool, given = stored_pool if pool is None else pool, stored | settings
    if "columns" in stored and "columns" in settings:
        given["columns"] = stored["columns"] | settings["columns"]
    values = settled(given, SCREEN, responses=responses, pool=pool)
    return ReviewValues(_with_first_variable(values), pool, "scaling" in given)
