"""Opens a text file, compressed or not."""

import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

from pandas.io.common import get_handle

from catdif.errors import InputError, option
from catdif.io.tables.sheet import HEAD_ROWS

_LONGEST_LINE = 1 << 22  # characters: 200 for each of the most items that a file may have


@contextmanager
def opened_bytes(path: Path, encoding: str) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked as its extension says. Any failure to read, in the block too, names the file."""
    try:
        with get_handle(path, "rb", compression="infer", is_text=False) as handles:
            yield handles.handle
    except InputError:
        raise
    except (OSError, EOFError, ValueError, ImportError, BadZipFile, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise InputError(
                f"{path}: not {encoding} text. Save it as UTF-8, or name its encoding, as in "
                f"{option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}."
            ) from None
        raise InputError(f"{path}: cannot be read ({str(error)[:300]}).") from None


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    """The file's lines, each ending in a line feed whatever the system that wrote it."""
    with opened_bytes(path, encoding) as stream, io.TextIOWrapper(stream, encoding) as text:
        while line := text.readline(_LONGEST_LINE):
            yield line.lstrip("\ufeff")


def first_lines(path: Path, encoding: str) -> list[str]:
    """Enough lines to hold any title, the header and some data."""
    return [line for _, line in zip(range(2 * HEAD_ROWS), text_lines(path, encoding), strict=False)]


def side_file_encoding(path: Path, encoding: str) -> str:
    """The encoding of a pool or groups file: the one named for the run, or UTF-8."""
    if encoding == "utf-8":
        return encoding
    from charset_normalizer import from_bytes

    with opened_bytes(path, encoding) as stream:
        match = from_bytes(stream.read(), cp_isolation=["utf-8", encoding]).best()
    return "utf-8" if match and match.encoding == "utf_8" else encoding
