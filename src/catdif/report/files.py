"""The files that a table or a figure is written to."""

from collections.abc import Iterable
from pathlib import Path

FORMATS = {"tables": ("csv", "md", "tex"), "figures": ("png", "pdf")}


def files_of(folder: Path, kind: str, names: Iterable[str]) -> list[Path]:
    """The files in `folder` of some "tables" or "figures"."""
    return [folder / kind / f"{name}.{suffix}" for name in names for suffix in FORMATS[kind]]
