"""The error that users see without a traceback, and the words that its messages share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import SupportsInt

Spelling = Callable[[str, object], str]


class InputError(ValueError):
    """A file, option or setting that cannot be used. The message names the place and the cause."""


def as_argument(name: str, value: object) -> str:
    """A setting as a Python caller writes it."""
    return f"the argument {name}" if value is None else f"{name}={value!r}"


def as_config_key(name: str, value: object) -> str:
    """A setting as a study's config has it."""
    return f"the key {name}" if value is None else f"`{name}: {value}`"


def as_flag(name: str, value: object) -> str:
    """A setting as the command line takes it."""
    if isinstance(value, dict):
        if name == "columns":  # each column has an option of its own
            return " ".join(as_flag(f"{ours}_column", theirs) for ours, theirs in value.items())
        value = ",".join(f"{key}={entry}" for key, entry in value.items())
    if isinstance(value, list):
        value = ",".join(map(str, value))
    flag = name.replace("_", "-")
    if value is False:
        return f"--no-{flag}"
    return f"--{flag}" if value is None or value is True else f"--{flag} {value}"


_SPELLING: ContextVar[Spelling] = ContextVar("spelling", default=as_argument)


@contextmanager
def spelling(spell: Spelling) -> Iterator[None]:
    """Within the block, messages name settings as `spell` does."""
    token = _SPELLING.set(spell)
    try:
        yield
    finally:
        _SPELLING.reset(token)


def option(name: str, value: object = None) -> str:
    """A setting for a message, with a value if one is given, as the present caller would write it."""
    return _SPELLING.get()(name, value)


def listed(values: Iterable[object], most: int = 12) -> str:
    """Values for a message, cut short when there are many."""
    names = [str(value) for value in values]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(count: SupportsInt, noun: str) -> str:
    """Such as "1 item" or "1,200 items"."""
    return f"{int(count):,} {noun}" + ("" if int(count) == 1 else "s")
