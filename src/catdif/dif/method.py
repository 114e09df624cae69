"""What a DIF method declares of itself. Other code goes by these declarations, never by a method's name."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from catdif.dif.data import DifData
    from catdif.dif.result import Result


@dataclass(frozen=True)
class Method:
    """A test of every item: a function from `DifData` to `Result`, and what it needs and gives."""

    name: str  # in configs, options and tables
    label: str  # in reports
    function: str  # "module:name", with the module inside catdif.dif
    unit: str  # of its effect
    threshold: float  # the smallest effect that matters

    # What it needs
    needs_order: bool = False  # each test's order, for the provisional abilities
    needs_equal_groups: bool = False  # it flags clean items when the groups differ in ability
    seconds_in_r: float = 0.0  # for a log of 5,000 × 25, if it fits through an engine and that is lme4
    # If it matches on a score: whether a round of purification takes out the "worst" flagged item, or "all"
    purification: Literal["worst", "all"] | None = None
    chooses_score: bool = False  # its matching score follows the design, unless the user asks for the final θ

    # What it gives
    has_direction: bool = True  # the estimate's sign says which group is favoured
    estimates_shift: bool = False  # the estimate is the shift in b, so its interval can be held against the truth
    is_two_level: bool = False  # it has variances, which can be singular
    is_audited: bool = False  # its function takes a mask of the items to fit, so a sample can be refitted in R

    is_purified: bool = False
    file: str | None = None  # a user's own method
    source: str = ""  # that file's text

    @property
    def module(self) -> str:
        return f"catdif.dif.{self.function.partition(':')[0]}"

    @property
    def uses_engine(self) -> bool:
        return self.seconds_in_r > 0

    def load(self) -> Callable[..., "Result"]:
        """The method's function. It is imported only now, so that listing the methods is quick."""
        return getattr(importlib.import_module(self.module), self.function.partition(":")[2])

    def run(self, data: "DifData") -> "Result":
        """Test every item of the pool."""
        from catdif.dif.purification import purify

        if self.file is not None:
            return self.load()(self, data)
        if self.is_purified:
            return purify(self.load(), data, one_at_a_time=self.purification == "worst")
        return self.load()(data)
