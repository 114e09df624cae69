"""Writes a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from catdif.errors import InputError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` once the block has ended well."""
    partial = path.with_name(f".partial-{path.name}")  # one name, so a rerun clears what a kill left
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: could not be written ({error.strerror or error}).") from None


def write_text(text: str, path: Path) -> None:
    """Write UTF-8 text."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")
