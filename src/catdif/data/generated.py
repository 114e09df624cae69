"""Generated pools of one item model and any size, such as generated-2pl-40. A name always gives the same pool."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from catdif.data.limits import MAX_ITEMS
from catdif.data.pool import Pool
from catdif.errors import InputError

_MODELS = {"rasch": "Rasch", "2pl": "2PL", "3pl": "3PL", "grm": "GRM", "gpcm": "GPCM"}
_NAME = re.compile(rf"generated-({'|'.join(_MODELS)})-(\d+)")
_LOG_SLOPE = (0.1, 0.3)  # mean and SD, near the stand-in's: 95% of slopes lie between 0.6 and 2
_GUESSING = (0.1, 0.3)  # around one option in five
_N_STEPS, _STEP_GAP = 3, (0.6, 1.2)  # four categories, each of which has its share of the responses


def is_generated(source: Any) -> bool:
    """Whether a `pool` setting names a generated pool."""
    return isinstance(source, str) and _NAME.fullmatch(source) is not None


def _model_and_size(name: str) -> tuple[str, int]:
    _, model, size = name.split("-")
    return _MODELS[model], int(size)


def describe_generated(name: str) -> str:
    """Such as "a generated pool of 40 2PL items"."""
    model, size = _model_and_size(name)
    return f"a generated pool of {size:,} {model} items"


def generated_pool(name: str, scaling: float = 1.0) -> Pool:
    """The pool that `name` stands for. Its difficulties are evenly spaced quantiles of N(0, 1), in random order."""
    model, size = _model_and_size(name)
    if not 2 <= size <= MAX_ITEMS:
        raise InputError(f"{name}: a generated pool has 2 to {MAX_ITEMS:,} items.")
    rng = np.random.default_rng(size)
    b, log_a = (ndtri((rng.permutation(size) + 0.5) / size) for _ in range(2))
    table = pd.DataFrame(
        {
            "item": [f"GI{number:0{len(str(size))}}" for number in range(1, size + 1)],
            "model": model,
            "a": 1.0 if model == "Rasch" else np.exp(_LOG_SLOPE[0] + _LOG_SLOPE[1] * log_a),
            "b": b,
            "c": rng.uniform(*_GUESSING, size) if model == "3PL" else 0.0,
        }
    )
    if model in ("GRM", "GPCM"):
        steps = rng.uniform(*_STEP_GAP, (size, _N_STEPS)).cumsum(axis=1)
        table[[f"b{k}" for k in range(1, _N_STEPS + 1)]] = b[:, None] + steps - steps.mean(axis=1, keepdims=True)
    return Pool(table.round(5), scaling, name=name)
