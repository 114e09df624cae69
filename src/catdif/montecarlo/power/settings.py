"""What can be set about a power analysis, besides the test and the flag rule."""

from dataclasses import dataclass

from catdif.data.limits import MAX_EXAMINEES
from catdif.settings.declaring import Settings, setting
from catdif.settings.kinds import RATE, Several, Whole

POWER_FILES = ("power.csv", "report.html")
MOST_LOGS = 5000  # in one run; every item's outcome in every log is kept in memory


@dataclass(frozen=True)
class PowerSettings(Settings):
    """The sizes to try, and how much work to spend on each."""

    focal_examinees: tuple[int, ...] = setting(
        (),
        Several(Whole(1, MAX_EXAMINEES), "a list of whole numbers"),
        "The sizes of the focal group to try, each out of `examinees` in all. By default six, up to equal groups.",
    )
    target_power: float = setting(0.8, RATE, "The power for which a size is sought.")
    replications: int | None = setting(
        None, Whole(2, MOST_LOGS), "Logs at each size. By default 30, or as few as 10 with many `examinees`."
    )
    cores: int | None = setting(
        None, Whole(1), "The most processes to use. By default one a core. It changes no number."
    )
