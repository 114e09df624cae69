"""Renders the self-contained HTML pages. Everything put into them is escaped."""

import math
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import jinja2

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.tests["known"] = lambda number: not math.isnan(number)


def render(template: str, **values: Any) -> str:
    """The page that a file of templates/ gives."""
    return _ENVIRONMENT.get_template(template).render(version=version("catdif"), **values)


def parts_page(
    title: str,
    parts: list[dict[str, Any]],
    provenance: dict[str, str],
    notes: Sequence[str] = (),
    read: Sequence[str] = (),
) -> str:
    """What was read and the findings, then each part's tables and figures. Parts with one heading become one."""
    sections: dict[str, dict[str, Any]] = {}
    for part in parts:
        section = sections.setdefault(part["heading"], {**part, "findings": [], "tables": [], "figures": []})
        for kind in ("findings", "tables", "figures"):
            section[kind] += part[kind]
    return render(
        "parts.html", title=title, sections=list(sections.values()), provenance=provenance, notes=notes, read=read
    )
