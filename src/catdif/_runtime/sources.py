"""Fingerprints of source code. Neither numba nor Snakemake notices an edit to an imported module."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at its root.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]

_MODULE = re.compile(r"\bcatdif\.([a-z_][\w.]*\w)")
_IMPORTED_NAMES = re.compile(r"from catdif\.?([\w.]*) import ([\w, ]+)")


@cache
def _mentioned(file: Path) -> frozenset[Path]:
    """The package's files that `file` imports or names in a registry, and the R code beside it."""
    text = file.read_text(encoding="utf-8")
    modules = _MODULE.findall(text)
    for parent, names in _IMPORTED_NAMES.findall(text):
        modules += [f"{parent}.{name.strip()}" for name in names.split(",")]
    stems = [PACKAGE.joinpath(*module.split(".")) for module in modules]
    files = [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py")]
    return frozenset(path for path in [*files, file.with_suffix(".R")] if path.is_file())


@cache
def source_digest(file: Path) -> str:
    """A hash of a Python file and of all catdif code that it can reach."""
    reached, waiting = set(), {file}
    while waiting:
        reached |= waiting
        waiting = {path for source in waiting for path in _mentioned(source)} - reached
    return file_digest(*reached)


def file_digest(*files: Path) -> str:
    """A hash of the files' contents, whatever their names and order."""
    digests = []
    for file in files:
        with file.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]
