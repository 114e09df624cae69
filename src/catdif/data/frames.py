"""A data frame as a field of a frozen dataclass."""

from typing import Any

import pandas as pd


class OwnFrame:
    """Keeps a frame to itself and hands out copies, so that no caller can change it.

    pandas copies the data only when someone writes to them, so the copies cost next to nothing.
    """

    def __init__(self, is_optional: bool = False) -> None:
        self._is_optional = is_optional  # then its default is an empty frame

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = f"_{name}"

    def __get__(self, instance: Any, owner: type) -> pd.DataFrame:
        if instance is None and self._is_optional:
            return self  # a dataclass refuses a frame as a default
        if instance is None:
            raise AttributeError(self._key)  # which tells the dataclass that the field has no default
        return vars(instance)[self._key].copy(deep=False)

    def __set__(self, instance: Any, frame: pd.DataFrame) -> None:
        vars(instance)[self._key] = pd.DataFrame() if frame is self else frame.copy(deep=False)
