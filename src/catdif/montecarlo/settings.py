"""The settings that decide a simulated log, and the random streams that follow from them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, TypeVar

from catdif.cat.settings import Population, Rules
from catdif.io.pool_source import STAND_IN

Settings = Mapping[str, Any]
Group = TypeVar("Group")


@dataclass(frozen=True)
class Materials:
    pool: str = STAND_IN
    copies: int = 1
    scaling: float = 1.0
    responses: str | None = None  # recorded responses to replay, in place of generated ones
    focal: str | None = None  # their focal group


def pick(kind: type[Group], settings: Settings) -> Group:
    """One group of settings out of many; those not given keep their defaults."""
    return kind(**{field.name: settings[field.name] for field in fields(kind) if field.name in settings})  # type: ignore[arg-type]


SIMULATION_DEFAULTS = asdict(Materials()) | asdict(Rules()) | asdict(Population())


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def stream_key(settings: Settings) -> int:
    """A condition's part of its seeds. It follows from what is simulated, not from names, paths or order."""
    telling = {
        name: settings[name]
        for name, default in SIMULATION_DEFAULTS.items()
        if settings.get(name, default) != default and name not in ("pool", "responses", "focal")
    }
    return int(digest(telling), 16)
