"""Checks settings against the workflow's schema, and reports every fault at once."""

import difflib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from catdif._runtime.sources import PIPELINE
from catdif.cat.selection import RULES
from catdif.dif.settings import Cleaning
from catdif.errors import InputError
from catdif.montecarlo.settings import SIMULATION_DEFAULTS

SETTING_DEFAULTS = SIMULATION_DEFAULTS | asdict(Cleaning())


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML. {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: must hold keys and their values.")
    return content


@cache
def _schema() -> dict[str, Any]:
    schema = read_yaml(PIPELINE / "workflow" / "schemas" / "config.schema.yaml")
    known = schema["properties"]
    known["selection"] = {"enum": list(RULES)}
    levels = {
        name: {"type": "array", "minItems": 1, "uniqueItems": True, "items": known[name]} for name in SETTING_DEFAULTS
    }
    design = {"properties": levels, "additionalProperties": False}
    known["factors"] |= design | {"items": {"type": "object", **design}}
    return schema


def _faults(config: Mapping[str, Any]) -> Iterator[str]:
    for error in jsonschema.Draft202012Validator(_schema()).iter_errors(config):
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.absolute_path)[1:]
        if error.validator != "additionalProperties":
            yield f"{place}: {error.message}"
            continue
        known = list(error.schema["properties"])
        for key in error.instance:
            if key not in known:
                hint = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(str(key), known, 1))
                yield f"{place + '.' if place else ''}{key}: unknown key.{hint}"
    for key, value in config.items():
        try:
            json.dumps(value, allow_nan=False, default=str)
        except ValueError:
            yield f"{key}: numbers must be finite."


def validate(config: Mapping[str, Any], source: str) -> None:
    if faults := sorted(_faults(config)):
        raise InputError("\n".join(f"{source}, {fault}" for fault in faults))
