"""What a `pool` setting can name: the stand-in, a pool file, or a folder with the TIMSS workbooks."""

from pathlib import Path

from catdif.errors import InputError

STAND_IN = "stand-in"


def pool_files(source: str) -> list[Path]:
    """No file for the stand-in, one for a pool file, and two for the workbooks."""
    path = Path(source).expanduser()
    if source == STAND_IN:
        return []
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
    files = pool_files(source)
    if len(files) == 1:
        return f"the pool file {files[0].name}"
    return "the TIMSS 2019 grade 8 mathematics items (IEA)" if files else "the generated stand-in pool"
