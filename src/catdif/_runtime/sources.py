"""Fingerprints of source code. Neither numba nor Snakemake notices an edit to an imported module."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at its root.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
_DIGITS = 16  # of a hash: enough that no two will ever be the same by chance


def module_file(module: str) -> Path | None:
    """The source of one of catdif's modules, or None if there is no such module."""
    package, *parts = module.split(".")
    if package != PACKAGE.name or not parts or not all(map(str.isidentifier, parts)):
        return None
    stem = PACKAGE.joinpath(*parts)
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


def _statements(body: list[Any]) -> Iterator[ast.AST]:
    """Every statement that can run, at any depth."""
    for statement in body:
        if isinstance(statement, ast.If) and ast.unparse(statement.test).endswith("TYPE_CHECKING"):
            continue
        yield statement
        for part in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(statement, part, []))


def _modules_named(file: Path) -> Iterator[str]:
    """What a file imports, and any text in its constants, which may be a module that it loads by name."""
    tree = ast.parse(file.read_bytes())
    package = ".".join(file.parent.relative_to(PACKAGE.parent).parts) if file.is_relative_to(PACKAGE) else ""
    for statement in _statements(tree.body):
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            yield from [module, *(f"{module}.{alias.name}" for alias in statement.names)]
    for statement in tree.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            yield from (str(node.value) for node in ast.walk(statement) if isinstance(node, ast.Constant))


@cache
def _used_by(file: Path) -> frozenset[Path]:
    """The package's files that a Python file uses directly, with the R files whose names start with its own."""
    if file.suffix != ".py":
        return frozenset()
    modules = filter(None, map(module_file, _modules_named(file)))
    return frozenset([*modules, *file.parent.glob(f"{file.stem}*.R")])


def sources_of(file: Path, leaving_out: tuple[str, ...] = ()) -> set[Path]:
    """A Python file and all catdif code that it can reach, other than through the modules `leaving_out`."""
    left_out = {module_file(module) for module in leaving_out}
    reached, waiting = set(), {file}
    while waiting:
        reached |= waiting
        waiting = {path for source in waiting for path in _used_by(source) if path not in left_out} - reached
    return reached


@cache
def source_digest(file: Path, leaving_out: tuple[str, ...] = ()) -> str:
    """A hash of the files that `sources_of` finds."""
    return file_digest(*sources_of(file, leaving_out))


def file_digest(*files: Path) -> str:
    """A hash of the files' contents, whatever their names and order."""
    digests = []
    for file in files:
        with file.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").digest())
    return bytes_digest(*sorted(digests))


def bytes_digest(*parts: Any) -> str:
    """A hash of bytes or of arrays' contents."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(part)
    return hashed.hexdigest()[:_DIGITS]


def digest(value: Any) -> str:
    """A hash of plain values, such as settings. Random streams follow from it, so it must never change."""
    return bytes_digest(json.dumps(value, sort_keys=True, default=str).encode())
