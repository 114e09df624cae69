"""The generated stand-in for the second paper's licensing exam. It holds no real response."""

import numpy as np
import pandas as pd
from scipy.special import expit

from catdif.cat.streams import streams
from catdif.data.log import Log
from catdif.data.record import Record
from catdif.data.standin import Moments, stratified
from catdif.irt.responses import Responses

DESCRIPTION = "generated stand-in data, not the real exam"
REFERENCE, FOCAL = "male", "female"
_SIZES, _MEANS, _ABILITY_SD = np.array([2071, 1188]), np.array([0.851, 1.070]), 0.6
MEAN_ABILITY = float(np.average(_MEANS, weights=_SIZES))
_N_ITEMS, _DIFFICULTY = 360, Moments(-0.465, 1.694, -5.697, 6.770)
# With 5% of the rest flagged by chance, about 96 items are flagged. Most work against women, as in the paper.
_N_BIASED, _BIASED_CENTRE, _DIF_SIZES, _SHARE_AGAINST_FOCAL = 84, 0.3, (0.25, 0.6), 0.65


def standin_exam(seed: int) -> Record:
    """Generated responses of 3,259 examinees to 360 Rasch items, with their groups and true abilities."""
    stream = streams(seed)
    b = stratified(_DIFFICULTY, stream("exam items").random(_N_ITEMS))
    rng = stream("exam dif")
    nearness = np.exp(-0.5 * ((b - _BIASED_CENTRE) / 1.3) ** 2)
    biased = rng.choice(_N_ITEMS, _N_BIASED, replace=False, p=nearness / nearness.sum())
    dif = np.zeros(_N_ITEMS)
    direction = np.where(np.arange(_N_BIASED) < _SHARE_AGAINST_FOCAL * _N_BIASED, 1, -1)
    dif[biased] = rng.uniform(*_DIF_SIZES, _N_BIASED) * direction

    group = stream("exam groups").permutation(np.repeat([0, 1], _SIZES))
    theta = _MEANS[group] + _ABILITY_SD * stream("exam ability").normal(size=len(group))
    chance = expit(theta[:, None] - b - np.outer(group, dif))
    is_right = stream("exam responses").random(chance.shape) < chance
    people = {
        "examinee": [f"S{number + 1:04}" for number in range(len(group))],
        "group": np.array([REFERENCE, FOCAL])[group],
    }
    log = Log(Responses.from_matrix(is_right.astype(np.int8)), pd.DataFrame(people).assign(theta_true=theta))
    return Record(log, np.array([f"SQ{number + 1:03}" for number in range(_N_ITEMS)], object), DESCRIPTION)
