"""The first paper's logistic models. Their terms stand here once, for both engines."""

from typing import NamedTuple

INTERCEPT = "(Intercept)"


class Model(NamedTuple):
    """A term is a variable, or two joined by a colon. `random` varies by interval."""

    fixed: tuple[str, ...]
    random: tuple[str, ...] = ()

    @property
    def terms(self) -> tuple[str, ...]:
        return (INTERCEPT, *self.fixed)

    @property
    def collapses(self) -> bool:
        """Whether the data reduce to binomial counts by interval and group."""
        return bool(self.random) and set(self.fixed) <= {"g", "n_j"}


_FINAL = ("theta_K", "theta_K:g")
_TWO_LEVEL = [
    Model(fixed, random)
    for random in [(INTERCEPT,), (INTERCEPT, "g")]
    for fixed in [("g",), ("g", "n_j"), ("g", *_FINAL), ("g", "n_j", *_FINAL)]
]
MODELS = {
    "s1": Model(("g", *_FINAL)),
    "s2": Model(("g", *_FINAL, "theta_s")),
    "s3": Model(("g", "theta_s", "theta_s:g")),
    **{f"m{number + 1}": model for number, model in enumerate(_TWO_LEVEL)},
    "empty": Model((), (INTERCEPT,)),
}
