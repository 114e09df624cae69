"""Where a test starts: at one estimate for all, or at each examinee's earlier score."""

import math
from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined
from catdif.irt.provisional import Tracker, restart


class Start(NamedTuple):
    """What is known of the examinees before their first item."""

    score: np.ndarray  # each examinee's earlier score; empty if there are none
    sd: float  # of ability about that score


SAME_FOR_ALL = Start(np.empty(0), 1.0)
_LEAST_WEIGHT = 1e-250  # as in the tracker, so that responses can still move the estimate anywhere


@inlined
def begin(start: Start, examinee: int, track: Tracker) -> float:
    """Ready the tracker for an examinee, and return their first estimate.

    An earlier score also centres the prior of the running EAP, and so steers the whole test. The MLE has no prior.
    """
    restart(track)
    if len(start.score) == 0:
        return track.start
    score = min(max(start.score[examinee], track.nodes[0]), track.nodes[-1])
    if not track.is_mle:
        for node in range(len(track.nodes)):
            track.posterior[node] = max(math.exp(-(((track.nodes[node] - score) / start.sd) ** 2) / 2), _LEAST_WEIGHT)
    return score
