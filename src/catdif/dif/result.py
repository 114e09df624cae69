"""What every DIF method returns."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr, ndtri

OK = "ok"
Z_95 = float(ndtri(0.975))  # standard errors on each side of a 95% interval
ERROR = "error"  # in a user's method
FAILURES = (
    ERROR,
    "R error",
    "timed out",
    "crashed",
    "R crashed",
)  # statuses that the code, not the data, is to blame for


@dataclass
class Result:
    """Arrays with one value for each item of the pool. A positive estimate favours the focal group."""

    status: np.ndarray  # OK, or why the item has no test
    n: np.ndarray  # [item, group]: the responses used; group 1 is focal
    estimate: np.ndarray
    se: np.ndarray
    statistic: np.ndarray
    p: np.ndarray
    extra: dict[str, np.ndarray] = field(default_factory=dict)  # "effect", if |estimate| is not the size
    notes: list[str] = field(default_factory=list)  # what a reader must know before the results

    def columns(self) -> dict[str, np.ndarray]:
        """The table of results. An item that has no test has no numbers."""
        tested = self.status == OK
        numbers = {"estimate": self.estimate, "se": self.se, "statistic": self.statistic, "p": self.p}
        return {
            "status": self.status,
            "n_reference": self.n[:, 0],
            "n_focal": self.n[:, 1],
            **{name: np.where(tested, values, np.nan) for name, values in numbers.items()},
            **self.extra,
        }


def over_pool(values: np.ndarray, chosen: np.ndarray, elsewhere: object = np.nan) -> np.ndarray:
    """Values of the items that the mask `chosen` marks, as one value for each item of the pool."""
    whole = np.full(len(chosen), elsewhere, values.dtype)
    whole[chosen] = values
    return whole


def two_sided_p(z: np.ndarray) -> np.ndarray:
    """The p value of a standard normal statistic."""
    return 2 * ndtr(-np.abs(z))


def z_test(status: np.ndarray, n: np.ndarray, estimate: np.ndarray, se: np.ndarray, **extra: np.ndarray) -> Result:
    """The two-sided test of estimate / se."""
    with np.errstate(all="ignore"):
        z = estimate / se
    status = np.where((status == OK) & ~np.isfinite(z), "no variance", status)
    return Result(status, n, estimate, se, z, two_sided_p(z), extra)
