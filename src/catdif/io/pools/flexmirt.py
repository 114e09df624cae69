"""flexMIRT's -prm.txt file.

It has no header. An item's line has 1, the label, the group, the number of factors, the model (1 for
3PL, 2 for graded, 3 for nominal and partial credit), the number of categories, and then the parameters
as slopes and intercepts. A line that starts with 0 describes a group.
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from catdif.errors import InputError
from catdif.io.tables.sheet import Sheet
from catdif.io.tables.typed import frame_batches

_ITEM_LINE = re.compile(r"1\t[^\t]+\t\d+\t\d+\t[123]\t\d+\t")
_THREE_PARAMETER, _GRADED = "1", "2"
_TREND = 0  # flexMIRT's default contrasts for a nominal item


def is_flexmirt(lines: list[str]) -> bool:
    """Whether a file that starts with `lines` is one."""
    return bool(lines and _ITEM_LINE.match(lines[0]))


def _trend_contrasts(n_categories: int) -> np.ndarray:
    """[category, contrast]: a straight line, then sines (Thissen, Cai and Bock 2010)."""
    category, wave = np.arange(n_categories)[:, None], np.arange(1, n_categories - 1)
    return np.hstack([category, np.sin(np.pi * wave * category / (n_categories - 1))])


def _parameters(model: str, n_categories: int, values: list[float]) -> dict[str, float]:
    """Under the names that mirt gives the same parameters. Raises ValueError for any other layout."""
    if model == _THREE_PARAMETER:
        logit_of_guessing, intercept, slope = values
        return {"a1": slope, "d": intercept, "g": 1 / (1 + np.exp(-logit_of_guessing))}
    n_steps = n_categories - 1
    if model == _GRADED and len(values) == n_categories:
        names = ["d"] if n_steps == 1 else [f"d{step + 1}" for step in range(n_steps)]
        return {"a1": values[-1], **dict(zip(names, values[:-1], strict=True))}
    scoring, (slope, intercept_contrasts, *gamma) = values[: 1 + n_steps], values[1 + n_steps :]
    if scoring != [_TREND, 1] + [0] * (n_steps - 1) or intercept_contrasts != _TREND:
        raise ValueError
    intercepts = _trend_contrasts(n_categories) @ gamma
    return {"a1": slope, **{f"d{category}": value for category, value in enumerate(intercepts)}}


def flexmirt_sheet(name: str, lines: Iterable[str]) -> Sheet:
    """The file's items. Raises InputError for several groups or factors, or a model that catdif lacks."""
    items = {}
    for row, line in enumerate(lines, start=1):
        if not line.strip() or line.startswith("0\t"):
            continue
        try:
            _, label, group, n_factors, model, n_categories, *values = line.strip().split("\t")
            if (group, n_factors) != ("1", "1"):
                raise InputError(f"{name}, row {row}: catdif reads a flexMIRT file of one group and one factor.")
            items[row] = {"item": label, **_parameters(model, int(n_categories), list(map(float, values)))}
        except InputError:
            raise
        except ValueError:
            raise InputError(f"{name}, row {row}: not a 2PL, 3PL, graded or partial credit item of flexMIRT.") from None
    frame = pd.DataFrame(items.values())
    return Sheet(name, list(frame.columns), frame_batches(frame, np.array(list(items))))
