"""Prints the table of CATSIB's false flags in classical.md. It takes about a minute."""

import numpy as np
import pandas as pd

from catdif.dif.classical.catsib import by_other_responses, by_reliability, matched_on
from catdif.dif.data import DifData
from catdif.montecarlo.analysis import dif_data
from catdif.montecarlo.inputs import pool_of
from catdif.montecarlo.keys import CONDITION_DEFAULTS
from catdif.montecarlo.simulator import Simulator

REPLICATIONS, LEAST_RESPONSES = 20, 200
ADAPTIVE = {"copies": 4, "length": 25, "max_exposure": 0.2}  # as in config/robustness.yaml
DESIGNS = {
    "adaptive": ADAPTIVE,
    "pretest items": ADAPTIVE | {"pretest_share": 0.05, "pretest_length": 10},
    "form": {"pool": "generated-2pl-40", "selection": "fixed-form", "length": 40},
}


def without_own_response(data: DifData, judged: np.ndarray) -> np.ndarray:
    """For each entry of `data.by_item`, the ML estimate from the examinee's other scored responses."""
    estimates = data.ability.theta[data.by_item.examinee]
    for item in np.flatnonzero(judged & ~data.pool.is_pretest).tolist():
        entries = data.by_item.of(item)
        took = np.isin(np.arange(len(data.is_focal)), data.by_item.examinee[entries])
        others = data.responses.of_examinees(took).of_items(np.arange(len(data.pool)) != item)
        estimates[entries] = data.scorer.mle(others).theta
    return estimates


def p_values(data: DifData) -> pd.DataFrame:
    """A row for each item that is judged, and a column for each matching score."""
    judged = (data.n.sum(axis=1) >= LEAST_RESPONSES) & (data.pool.is_pretest == data.pool.is_pretest.any())
    examinee = data.by_item.examinee
    final, rest = data.ability.theta[examinee], without_own_response(data, judged)
    scores = {
        "final θ, linear correction": by_reliability(data, final),
        "the same, without those at a bound": by_reliability(
            data, np.where(data.scorer.scale.is_at_bound(final), np.nan, final)
        ),
        "final θ, no correction": final,
        "θ without the item, no correction": rest,
        "θ without the item, linear correction": by_reliability(data, rest),
        "posterior mean without the item": by_other_responses(data),
        "true θ": data.log.examinees["theta_true"].to_numpy()[examinee],
    }
    return pd.DataFrame({name: matched_on(data, score).p[judged] for name, score in scores.items()})


def false_flags(design: dict) -> pd.Series:
    settings = CONDITION_DEFAULTS | {"impact": 1, "examinees": 5000} | design
    pool = pool_of(settings)
    simulator = Simulator(settings, pool)
    logs = (simulator.run(seed=1, replication=number + 1).log for number in range(REPLICATIONS))
    p = pd.concat(p_values(dif_data(log, pool, settings)) for log in logs)
    return pd.concat([(p < 0.05).sum() / p.count(), pd.Series({"tests": len(p)})])


if __name__ == "__main__":
    print(pd.DataFrame({name: false_flags(design) for name, design in DESIGNS.items()}).round(3))
