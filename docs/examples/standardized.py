"""A method of your own, in Python: the standardized difference in mean scores (Dorans and Kulick 1986)."""

import numpy as np
import pandas as pd
from scipy.stats import norm

BAND = 0.5  # of ability, in logits


def test(log: pd.DataFrame, pool: pd.DataFrame) -> pd.DataFrame:
    """Within bands of ability, compare the groups' mean scores; weight each band by its focal examinees."""
    bands = np.floor(log["theta_final"] / BAND).rename("band")
    cells = log.groupby(["item", bands, "group"])["response"].agg(["size", "mean", "var"]).unstack("group").dropna()
    size, mean, variance = cells["size"], cells["mean"], cells["var"]
    weight = size["F"] / size["F"].groupby("item").transform("sum")
    estimate = (weight * (mean["F"] - mean["R"])).groupby("item").sum()
    se = np.sqrt((weight**2 * (variance / size).sum(axis=1)).groupby("item").sum())
    p = 2 * norm.sf(np.abs(estimate / se.where(se > 0)))
    return pd.DataFrame({"item": estimate.index, "p": p, "estimate": estimate.to_numpy(), "se": se.to_numpy()})
