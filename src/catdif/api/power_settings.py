"""The settings of `power`, apart from it so that the command line starts quickly."""

from dataclasses import replace

from catdif.api.settings import SCREEN, SIMULATE
from catdif.io.settings import PoolFormat, ResponseFormat
from catdif.montecarlo.power.settings import PowerSettings
from catdif.montecarlo.settings import Recorded
from catdif.settings.declaring import declared_by

# Settings of `simulate` that a user may well try here, each with why it is not taken.
REFUSED = {
    "focal_share": "`focal_share` follows from `focal_examinees` and the total, `examinees`. Leave it out.",
    "responses": "`responses` cannot be used here: power needs generated responses, whose biased items are known.",
}
_OF_RESPONSES = declared_by(Recorded, ResponseFormat).keys() - PoolFormat.declared().keys()
_DIF_SHARE = 0.1  # enough biased items in each log to count, and few enough to be a real bank's

POWER = {
    **PowerSettings.declared(),
    "alpha": SCREEN["alpha"],
    "min_effect": SCREEN["min_effect"],
    **{name: one for name, one in SIMULATE.items() if name not in {*REFUSED, *_OF_RESPONSES}},
    "examinees": replace(SIMULATE["examinees"], help="How many take the test, in all groups together."),
    "dif_share": replace(SIMULATE["dif_share"], default=_DIF_SHARE),
}
