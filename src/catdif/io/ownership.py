"""Makes sure that catdif replaces only files that it wrote, and that nobody has changed since.

The hidden folder .catdif beside each output has a file of the same name, holding its checksum.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from catdif._runtime.sources import file_digest
from catdif.errors import InputError, listed, option
from catdif.io.atomic import write_text

_BEING_WRITTEN = "being written"  # so that a run which is killed does not bar the next


def _receipt(path: Path) -> Path:
    return path.parent / ".catdif" / f"{path.name}.sum"


def is_ours(path: Path) -> bool:
    """Whether catdif wrote the file, which exists, just as it is."""
    receipt = _receipt(path)
    return receipt.is_file() and receipt.read_text(encoding="utf-8") in (_BEING_WRITTEN, file_digest(path))


def check_replaceable(outputs: Iterable[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Raise InputError if an output would replace an input or, unless `overwrite`, a file that is not catdif's."""
    outputs, inputs = list(outputs), [path for path in inputs if path.is_file()]
    if len({output.resolve() for output in outputs}) < len(outputs):
        raise InputError("Two outputs have the same path.")
    existing = [output for output in outputs if output.exists()]
    for output in existing:
        if output.is_dir():
            raise InputError(f"{output}: is a folder, so no file can be written there.")
        if any(map(output.samefile, inputs)):
            raise InputError(f"{output}: is one of the inputs, and would be overwritten. Write somewhere else.")
    foreign = [path for path in existing if path.stat().st_size and not overwrite and not is_ours(path)]
    if foreign:
        raise InputError(
            f"{listed(foreign, 3)}: exists already, and is not as catdif left it. Nothing was written. "
            f"Move it, write somewhere else, or say {option('overwrite', True)}."
        )


@contextmanager
def writing(outputs: Iterable[Path], inputs: Iterable[Path] = (), overwrite: bool = False) -> Iterator[None]:
    """Check that the block may write `outputs`, and afterwards record them as catdif's."""
    outputs = list(outputs)
    check_replaceable(outputs, inputs, overwrite)
    for output in outputs:
        write_text(_BEING_WRITTEN, _receipt(output))
    try:
        yield
    finally:
        for output in outputs:
            if output.is_file():
                write_text(file_digest(output), _receipt(output))
            else:
                _receipt(output).unlink()


def remove_if_ours(path: Path) -> None:
    """Remove an earlier run's output that this run does not write, unless someone has changed it."""
    if path.is_file() and is_ours(path):
        path.unlink()
        _receipt(path).unlink()
