"""The kinds of value that a setting takes.

A kind converts what a user gives, which may be text: the command line has nothing else, and YAML
reads 1e-3 as text. It also describes itself in words and as JSON Schema.
"""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any


class UnfitError(ValueError):
    """Why a value is not of its kind."""


class Kind(ABC):
    """What values a setting takes."""

    @property
    def says_more(self) -> bool:
        """Whether `words` tell a reader more than that a name is wanted."""
        return self.words not in ("a name", "a file", "a list of names", "pairs of names", "an encoding")

    @property
    @abstractmethod
    def words(self) -> str:
        """What a value must be, such as "a number above 0"."""

    @property
    @abstractmethod
    def schema(self) -> dict[str, Any]:
        """The same as JSON Schema."""

    @abstractmethod
    def convert(self, value: Any) -> Any:
        """The value in its proper type. Raises UnfitError if it has none."""

    def unfit(self, value: Any) -> UnfitError:
        return UnfitError(f"{value!r:.80} is not {self.words}.")

    def _number(self, value: Any) -> float:
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            raise self.unfit(value) from None
        if isinstance(value, bool) or not math.isfinite(number):
            raise self.unfit(value)
        return number


@dataclass(frozen=True)
class Whole(Kind):
    """A whole number from `least` to `most`."""

    least: int
    most: int | None = None

    @property
    def words(self) -> str:
        return f"a whole number from {self.least:,}" + ("" if self.most is None else f" to {self.most:,}")

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "integer", "minimum": self.least} | ({} if self.most is None else {"maximum": self.most})

    def convert(self, value: Any) -> int:
        number = self._number(value)
        if not number.is_integer() or number < self.least or (self.most is not None and number > self.most):
            raise self.unfit(value)
        return int(value) if str(value).isdecimal() else int(number)  # a float would round a long seed


@dataclass(frozen=True)
class Number(Kind):
    """A finite number. `least` and `most` are allowed themselves; `above` and `below` are not."""

    least: float | None = None
    most: float | None = None
    above: float | None = None
    below: float | None = None

    @property
    def words(self) -> str:
        if self.least is not None and self.most is not None:
            return f"a number from {self.least:g} to {self.most:g}"
        bounds = {"of at least": self.least, "above": self.above, "at most": self.most, "below": self.below}
        return "a number " + " and ".join(f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None)

    @property
    def schema(self) -> dict[str, Any]:
        bounds = {
            "minimum": self.least,
            "exclusiveMinimum": self.above,
            "maximum": self.most,
            "exclusiveMaximum": self.below,
        }
        return {"type": "number"} | {key: bound for key, bound in bounds.items() if bound is not None}

    def convert(self, value: Any) -> float:
        number = self._number(value)
        too_low = (self.least is not None and number < self.least) or (self.above is not None and number <= self.above)
        too_high = (self.most is not None and number > self.most) or (self.below is not None and number >= self.below)
        if too_low or too_high:
            raise self.unfit(value)
        return number


POSITIVE, RATE = Number(above=0), Number(above=0, below=1)


class Choice(Kind):
    """One of a few names, in any letter case."""

    def __init__(self, *names: str) -> None:
        self.names = names

    @property
    def words(self) -> str:
        return f"{', '.join(self.names[:-1])} or {self.names[-1]}"

    @property
    def schema(self) -> dict[str, Any]:
        return {"enum": list(self.names)}

    def convert(self, value: Any) -> str:
        if str(value).lower() not in self.names:
            raise self.unfit(value)
        return str(value).lower()


class Switch(Kind):
    """True or false."""

    words = "true or false"

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}

    def convert(self, value: Any) -> bool:
        if str(value).lower() not in ("true", "false"):
            raise self.unfit(value)
        return str(value).lower() == "true"


class Text(Kind):
    """A name or a label. A number stands for its digits."""

    words = "a name"

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "number"], "minLength": 1}

    def convert(self, value: Any) -> str:
        if value is None or isinstance(value, Mapping | list | tuple) or str(value) == "":
            raise self.unfit(value)
        return str(value)


class File(Text):
    """A path or, from Python, a data frame."""

    words = "a file"

    def convert(self, value: Any) -> Any:
        if hasattr(value, "columns"):
            return value
        if not isinstance(value, str | os.PathLike) or value == "":
            raise self.unfit(value)
        return os.fspath(value)


@dataclass(frozen=True)
class Several(Kind):
    """Any number of values of one kind. One value stands for a list of one."""

    each: Kind
    words: str = "a list of names"
    commas_separate: bool = True  # on the command line; a group's label may hold a comma

    @property
    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self.each.schema, {"type": "array", "items": self.each.schema}]}

    def convert(self, value: Any) -> tuple[Any, ...]:
        is_list = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
        return tuple(self.each.convert(entry) for entry in (value if is_list else [value]))


NAMES = Several(Text())


class Pairs(Kind):
    """Names, each with a text."""

    words = "pairs of names"

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": Text().schema}

    def convert(self, value: Any) -> dict[str, str]:
        if not isinstance(value, Mapping):
            raise self.unfit(value)
        return {str(name): Text().convert(text) for name, text in value.items()}
