"""What can be set about the post-hoc study. The defaults are the second paper's."""

from dataclasses import dataclass

from catdif.cat.settings import NODES, SE_KIND, Seed
from catdif.dif.settings import MethodName
from catdif.settings.declaring import Needs, setting
from catdif.settings.kinds import NAMES, POSITIVE, RATE, Choice, Number, Text, Whole

TABLES = [f"posthoc_{name}" for name in ("table1", "table2", "table3", "table4", "differences", "published", "items")]
FIGURES = [f"posthoc_figure{number}" for number in range(1, 6)]
_MOST_RESAMPLES = 100_000  # an interval's ends are then exact to the third decimal


@dataclass(frozen=True)
class PosthocSettings(Seed):
    """The groups, what chooses the items to remove, and the adaptive test."""

    focal: str | None = setting(None, Text(), "The focal group.")
    reference: str | None = setting(None, Text(), "The reference group. Needed with more than two groups.")
    method: str = setting("rdif-r", MethodName(), "The DIF method that chooses the items to remove.")
    alpha: float = setting(0.05, RATE, "The level for its unadjusted p.")
    drop: tuple[str, ...] = setting(
        (), NAMES, "Items to remove in place of the flagged ones. Outside a study, also a committee's worksheet."
    )
    stop_se: float = setting(0.3, POSITIVE, "The adaptive test stops at this SE.")
    se_kind: str = setting("posterior", SE_KIND, "The posterior SD, or 1 / sqrt(information).")
    nodes: int = setting(33, NODES, "Quadrature nodes on [-4, 4].")
    source: str = setting(
        "replay", Choice("replay", "generate"), "Whether the adaptive test's responses are the recorded ones, or drawn."
    )
    ability_mean: float = setting(
        0.0,
        Number(-3, 3),
        "The origin of the calibrated scale, which decides where the adaptive test's prior stands.",
        Needs("with `pool`", lambda values: values["pool"] is None),
    )
    resamples: int = setting(1000, Whole(100, _MOST_RESAMPLES), "For the bootstrap intervals.")
