"""Differential item functioning in computerized adaptive tests."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import InputError, screen

__all__ = ["InputError", "screen"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts quickly.
    if name in __all__:
        from . import api

        return getattr(api, name)
    raise AttributeError(name)
