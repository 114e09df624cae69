"""Writes what follows from the declared settings and the docstrings: ./run python docs/generate.py"""

import inspect
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

import catdif
from catdif.api import settings as functions
from catdif.api.power_settings import POWER
from catdif.io.settings import PoolFormat, ResponseFormat
from catdif.montecarlo.keys import CONDITION, STUDY
from catdif.papers.settings import SECTIONS
from catdif.settings.declaring import Declared, Setting, declared_by
from catdif.settings.kinds import Switch

ROOT = Path(__file__).parents[1]
FILES = declared_by(PoolFormat, ResponseFormat)
FILES_ARE_ELSEWHERE = "It also takes the [settings for reading files](files.md#settings)."
SETTINGS_OF = {
    "simulate": functions.SIMULATE,
    "replay": functions.REPLAY,
    "score": functions.SCORE,
    "calibrate": functions.CALIBRATE,
    "review": functions.SCREEN,
    "drift": functions.DRIFT,
    "power": POWER,
    "posthoc_analysis": functions.POSTHOC,
}
IN_ORDER = [
    *("simulate", "replay", "Administration", "score", "Scores", "calibrate", "Calibration"),
    *("review", "screen", "Review", "drift", "Drift", "power", "Power"),
    *("posthoc_analysis", "PosthocAnalysis", "load_study", "StudyResults", "InputError"),
]


def _default(setting: Setting) -> str:
    value = setting.default
    if setting.is_empty_by_default:
        return ""
    if isinstance(value, tuple):
        return f"`[{', '.join(value)}]`"
    return f"`{value:g}`" if isinstance(value, float) else f"`{str(value).lower()}`"


def settings_table(declared: Declared, without: Collection[str] = ()) -> str:
    """A Markdown table with a row for each setting."""
    lines = ["| Name | Default | Meaning |", "|---|---|---|"]
    for name, one in declared.items():
        if name not in without:
            takes = f" Takes {one.kind.words}." if one.kind.says_more and not isinstance(one.kind, Switch) else ""
            meaning = f"{one.help}{takes}".replace("*", r"\*")
            lines.append(f"| `{name}` | {_default(one)} | {meaning} |")
    return "\n".join(lines)


def _key_schema(setting: Setting) -> dict[str, Any]:
    return {"anyOf": [setting.kind.schema, {"type": "null"}]} if setting.is_empty_by_default else setting.kind.schema


def _object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": False, "properties": properties}


def config_schema() -> dict[str, Any]:
    """The config as JSON Schema, for editors."""

    def keys(declared: Declared) -> dict[str, Any]:
        return {name: {"description": one.help, **_key_schema(one)} for name, one in declared.items()}

    levels: dict[str, Any] = {
        name: {"type": "array", "minItems": 1, "items": {"$ref": f"#/properties/{name}"}} for name in CONDITION
    }
    levels |= {"replications": {"$ref": "#/properties/replications"}}
    design = {"$ref": "#/$defs/design"}
    bundle_level = _object_schema({name: {"$ref": f"#/properties/{name}"} for name in CONDITION})
    bundle = {"type": "object", "additionalProperties": bundle_level}
    factors = {"factors": {"anyOf": [design, {"type": "array", "minItems": 1, "items": design}]}}
    factors |= {"bundles": {"type": "object", "additionalProperties": bundle}}
    sections = {name: _object_schema(keys(declared)) for name, declared in SECTIONS.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "description": "A catdif study. docs/generate.py writes this file from the declared settings.",
        **_object_schema(keys(STUDY) | factors | keys(CONDITION) | sections),
        "$defs": {"design": _object_schema(levels) | {"additionalProperties": {"type": "array", "minItems": 1}}},
    }


def _as_markdown(docstring: str) -> str:
    """The Args, Returns and Attributes of a docstring as lists. Its Settings are given as a table instead."""
    text = inspect.cleandoc(docstring).partition("\n\nSettings:")[0].replace("\n        ", " ")
    text = re.sub(r"^    (\w+): ", r"- `\1`: ", text, flags=re.MULTILINE)
    text = re.sub(r"^(Args|Attributes):$\n", "", text, flags=re.MULTILINE)
    return text.replace("Returns:\n    ", "Returns: ").replace("\n    ", " ")


def _call(name: str, function: Any, hidden: Declared) -> str:
    parameters = inspect.signature(function).parameters.values()
    own = [
        one for one in parameters if one.name != "self" and not (one.kind == one.KEYWORD_ONLY and one.name in hidden)
    ]
    words = [one.name if one.default is one.empty else f"{one.name}={one.default!r}" for one in own]
    return f"{name}({', '.join([*words, *(['**settings'] if hidden else [])])})"


def _members(result: type) -> Iterator[str]:
    for name, member in inspect.getmembers(result):
        if name.startswith("_"):
            continue
        if isinstance(member, property | cached_property):
            yield f"- `{name}`: {member.__doc__}"
        elif inspect.isfunction(member):
            yield f"- `{_call(name, member, {})}`: {inspect.getdoc(member)}"


def api_reference() -> str:
    """Every public name, from its docstring."""
    assert sorted(IN_ORDER) == catdif.__all__
    parts = [
        "# Python reference",
        "`docs/generate.py` writes this page from the docstrings. [Python](python.md) is the guide.",
    ]
    for name in IN_ORDER:
        public, declared = getattr(catdif, name), SETTINGS_OF.get(name)
        if inspect.isclass(public):
            members = [] if name == "InputError" else list(_members(public))
            parts += [f"## `{name}`", "\n".join([_as_markdown(public.__doc__ or ""), *members])]
            continue
        hidden = declared or (functions.SCREEN if name == "screen" else {})
        parts += [f"## `{_call(name, public, hidden)}`", _as_markdown(public.__doc__)]
        if name == "power":
            own = settings_table(POWER, without=[one for one in POWER if POWER[one] == functions.SIMULATE.get(one)])
            parts += [own, "It also takes the settings of `simulate`, except `focal_share` and those for `responses`."]
        elif declared:
            parts += [settings_table(declared, without=[*FILES, "pool"]), FILES_ARE_ELSEWHERE]
    return "\n\n".join(parts) + "\n"


def _with_tables(page: Path, tables: dict[str, str]) -> str:
    """The page with each table between its marks <!-- NAME --> and <!-- end -->."""
    text = page.read_text(encoding="utf-8")
    for name, table in tables.items():
        before, mark, rest = text.partition(f"<!-- {name} -->\n")
        text = f"{before}{mark}{table}\n{rest[rest.index('<!-- end -->') :]}"
    return text


def generated() -> dict[Path, str]:
    """Each generated file, with the text that it should have."""
    config_tables = {
        "study": settings_table(STUDY),
        "settings": settings_table(CONDITION, without=FILES),
        **{name: settings_table(declared, without=FILES) for name, declared in SECTIONS.items()},
    }
    configs, files = ROOT / "config/README.md", ROOT / "docs/files.md"
    return {
        ROOT / "workflow/schemas/config.schema.yaml": yaml.safe_dump(
            config_schema(), sort_keys=False, default_flow_style=None, allow_unicode=True, width=120
        ),
        ROOT / "docs/api.md": api_reference(),
        configs: _with_tables(configs, config_tables),
        files: _with_tables(files, {"files": settings_table(FILES)}),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
