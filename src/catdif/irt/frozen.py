"""Arrays that cannot be changed."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def frozen(values: ArrayLike, dtype: DTypeLike) -> np.ndarray:
    """A read-only, contiguous view of the values, copied only if their type or layout needs it.

    Giving kernels one type for each array also spares compiling them again.
    """
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view
