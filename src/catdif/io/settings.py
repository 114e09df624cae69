"""What can be said about how a user's files are laid out."""

import codecs
from dataclasses import dataclass
from typing import Any

from catdif.data.limits import MAX_STEPS
from catdif.errors import InputError, option
from catdif.settings.declaring import Needs, Settings, needs_given, setting
from catdif.settings.kinds import NAMES, Choice, File, Number, Pairs, Switch, Text, UnfitError, Whole

STAND_IN = "stand-in"
RESPONSE_COLUMNS = (
    *("examinee", "item", "response", "responses", "group", "position", "attempt"),
    *("theta_before", "theta_final", "se_final", "theta_true"),
)


class _Encoding(Text):
    words = "an encoding"

    def convert(self, value: Any) -> str:
        try:
            "".encode(str(value))  # this refuses codecs that are not for text, too
        except LookupError:
            raise self.unfit(value) from None
        return codecs.lookup(str(value)).name


class _ResponseColumns(Pairs):
    def convert(self, value: Any) -> dict[str, str]:
        pairs = super().convert(value)
        for ours in pairs.keys() - RESPONSE_COLUMNS:
            raise UnfitError(f"there is no column '{ours}' to map. The columns are {', '.join(RESPONSE_COLUMNS)}.")
        return pairs


@dataclass(frozen=True)
class TextFiles(Settings):
    """What holds for every text file of a run."""

    encoding: str = setting(
        "utf-8", _Encoding(), "Of text files, such as cp1252 or utf-16. A pool or groups file may still be UTF-8."
    )


_POOL_FILE = Needs(
    "without a `pool` file",
    lambda values: values["pool"] is not None and not (isinstance(values["pool"], str) and values["pool"] == STAND_IN),
)


@dataclass(frozen=True)
class PoolFormat(TextFiles):
    """How to read a pool."""

    scaling: float = setting(
        1.0, Number(above=0, most=10), "D in the pool's response functions, such as 1.7.", needs_given("pool")
    )
    item_model: str | None = setting(
        None,
        Choice("grm", "gpcm"),
        "The model of items with steps b1, b2, ..., where the pool does not say.",
        _POOL_FILE,
    )
    pool_columns: dict[str, str] = setting(
        {}, Pairs(), "Your names for the pool's columns, such as a=Steepness.", _POOL_FILE, ("--pool-column",)
    )
    pool_attributes: tuple[str, ...] = setting(
        (), NAMES, "Columns of the pool that are neither a parameter nor the ID.", _POOL_FILE
    )


_RESPONSES = needs_given("responses")


@dataclass(frozen=True)
class ResponseFormat(TextFiles):
    """How to read responses."""

    columns: dict[str, str] = setting(
        {}, _ResponseColumns(), f"Your names for the columns {', '.join(RESPONSE_COLUMNS)}.", _RESPONSES
    )
    groups: Any = setting(
        None,
        File(),
        "A second file: an ID and a group or covariates, or one column of groups in the examinees' order.",
        _RESPONSES,
    )
    missing: tuple[str, ...] = setting((), NAMES, "Responses that mean not answered, such as 8,9.", _RESPONSES)
    right: tuple[str, ...] = setting((), NAMES, "Responses that mean right, such as Y.", _RESPONSES)
    wrong: tuple[str, ...] = setting(
        (), NAMES, "Responses that get the lowest score, such as N, or 9 for an omission.", _RESPONSES
    )
    blank_as_wrong: bool = setting(False, Switch(), "Give blank and NA responses the lowest score.", _RESPONSES)
    lowest_score: int = setting(0, Whole(-MAX_STEPS, MAX_STEPS), "What responses count from, such as 1.", _RESPONSES)
    highest_score: int | None = setting(
        None,
        Whole(1 - MAX_STEPS, MAX_STEPS),
        "The highest score of items with no parameters. By default the responses tell, and odd ones are refused.",
        _RESPONSES,
    )
    attempt: str | None = setting(
        None, Choice("first", "last"), "Which sitting of a retaker to keep, by the attempt column.", _RESPONSES
    )
    items: tuple[str, ...] = setting((), NAMES, "Patterns for a matrix's item columns, such as Q*.", _RESPONSES)
    ignore: tuple[str, ...] = setting((), NAMES, "Columns to leave out, by name or pattern.", _RESPONSES)
    header: bool = setting(
        True, Switch(), "A matrix may have no header row. Its columns are then called 1, 2, ...", _RESPONSES
    )
    sheet: str | None = setting(None, Text(), "The sheet of a workbook that holds the responses.", _RESPONSES)
    fixed_width: dict[str, str] = setting(
        {},
        Pairs(),
        "The characters of each line that hold each column, such as examinee=1-5,group=7,responses=9-48.",
        _RESPONSES,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.highest_score is not None and not 1 <= self.highest_score - self.lowest_score <= MAX_STEPS:
            raise InputError(f"{option('highest_score')} must be 1 to {MAX_STEPS} above {option('lowest_score')}.")


@dataclass(frozen=True)
class Covariates(Settings):
    """What else is known of the examinees."""

    covariates: tuple[str, ...] = setting(
        (),
        NAMES,
        "Columns that predict ability, such as an earlier score. They may be in the responses or in `groups`.",
        _RESPONSES,
    )
