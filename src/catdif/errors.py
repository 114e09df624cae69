"""The error that users see without a traceback."""

from collections.abc import Iterable


class InputError(ValueError):
    """A file, option or setting that cannot be used. The message names the place and the cause."""


def listed(values: Iterable[object], most: int = 12) -> str:
    """Values for a message, cut short when there are many."""
    names = [str(value) for value in values]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
