"""What a `pool` setting can name: the stand-in, a generated pool, a pool file, or a folder with the TIMSS workbooks."""

from pathlib import Path
from typing import Any

from catdif.data.generated import describe_generated, is_generated
from catdif.errors import InputError
from catdif.io.settings import STAND_IN

TIMSS_POOL = "the TIMSS 2019 grade 8 mathematics items (IEA)"


def pool_files(source: Any) -> list[Path]:
    """No file for a built-in pool or a data frame, one for a pool file, and two for the workbooks."""
    if not isinstance(source, str | Path) or source == STAND_IN or is_generated(source):
        return []
    path = Path(source).expanduser()
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{source}: no such pool file or folder.")
    found = [sorted(path.glob(f"[!~]*{part}*Math*.xlsx")) for part in ("Parameters", "ItemInfo")]
    if [len(matches) for matches in found] != [1, 1]:
        raise InputError(
            f"{source}: a pool folder must hold exactly one '*Parameters*Math*.xlsx' and one '*ItemInfo*Math*.xlsx', "
            "the TIMSS 2019 grade 8 workbooks."
        )
    return [matches[0] for matches in found]


def describe_pool(source: str) -> str:
    """The pool in a few words, for a caption."""
    if is_generated(source):
        return describe_generated(source)
    if source == STAND_IN:
        return "the generated stand-in pool"
    return TIMSS_POOL if Path(source).expanduser().is_dir() else f"the pool file {Path(source).name}"
