"""Every stored batch says which settings and code made it, and the next stage checks that."""

from pathlib import Path
from typing import NamedTuple

from catdif.errors import InputError
from catdif.io.parquet import read_stamp


class Stamp(NamedTuple):
    digest: str  # of the stage's settings and source, and of the stamp before it
    batch: str  # such as "1-100"

    @property
    def replications(self) -> range:
        first, last = map(int, self.batch.split("-"))
        return range(first, last + 1)

    def check(self, *paths: Path) -> None:
        """Refuse a file that other settings made."""
        for path in paths:
            found = read_stamp(path)
            if (found.get("digest"), found.get("batch")) != self:
                raise InputError(
                    f"{path}: was made with other settings or code than this run's, and will not be mixed in. "
                    "Delete it and run again, or add --forceall."
                )
