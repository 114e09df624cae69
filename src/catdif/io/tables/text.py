"""Opens a text file, compressed or not."""

import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from pandas.io.common import get_handle

from catdif.errors import InputError, listed, option
from catdif.io.tables.sheet import HEAD_ROWS

_LONGEST_LINE = 1 << 22  # characters: 200 for each of the most items that a file may have


def _only_member(archive: ZipFile, path: Path) -> str:
    """macOS adds hidden files of its own to an archive, which pandas would count."""
    names = [name for name in archive.namelist() if not name.endswith("/") and not Path(name).name.startswith(".")]
    if len(names) != 1:
        raise InputError(f"{path}: must hold one file, but holds {listed(names) or 'none'}.")
    return names[0]


@contextmanager
def opened_bytes(path: Path, encoding: str) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked as its extension says. Any failure to read, in the block too, names the file."""
    try:
        if path.suffix.lower() == ".zip":
            with ZipFile(path) as archive, archive.open(_only_member(archive, path)) as member:
                yield member
        else:
            with get_handle(path, "rb", compression="infer", is_text=False) as handles:
                yield handles.handle
    except InputError:
        raise
    except (OSError, EOFError, ValueError, ImportError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise InputError(
                f"{path}: not {encoding} text. Save it as UTF-8, or name its encoding, as in "
                f"{option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}. If it is not text at all: a "
                "workbook, Parquet, SPSS, Stata or SAS file needs its usual extension, and must be unpacked."
            ) from None
        raise InputError(f"{path}: cannot be read ({str(error)[:300]}).") from None


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    """The file's lines, each ending in a line feed whatever the system that wrote it."""
    with opened_bytes(path, encoding) as stream, io.TextIOWrapper(stream, encoding) as text:
        while line := text.readline(_LONGEST_LINE):
            if "\0" in line:  # no text has one, but UTF-16 read as UTF-8 does
                raise UnicodeError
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
