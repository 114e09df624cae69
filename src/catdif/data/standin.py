"""The generated stand-in for the TIMSS 2019 grade 8 mathematics pool. It holds no TIMSS item."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.data.pool import Pool

SEED = 2019


class Moments(NamedTuple):
    """What a generated parameter's values should be like."""

    mean: float
    sd: float
    low: float
    high: float


# For each model: the count, ln a, b, and the correlation of those two.
_MODELS = {
    "2PL": (102, Moments(0.125, 0.257, -0.62, 0.55), Moments(0.556, 0.490, -0.36, 2.10), 0.11),
    "3PL": (87, Moments(0.221, 0.280, -0.51, 0.83), Moments(0.531, 0.522, -0.84, 1.64), 0.26),
    "GPCM": (11, Moments(-0.338, 0.207, -0.64, -0.04), Moments(0.800, 0.402, -0.02, 1.43), 0.0),
}
_GUESSING = Moments(0.195, 0.078, 0.05, 0.48)
_FIRST_STEP = Moments(-0.448, 0.642, -1.72, 0.55)
_COGNITIVE = ("Knowing", "Applying", "Reasoning")
_CELL_COUNTS = {
    "Number": (26, 28, 9),
    "Algebra": (24, 24, 13),
    "Geometry": (4, 21, 18),
    "Data and Probability": (10, 23, 6),
}


def _normal_scores(order: np.ndarray) -> np.ndarray:
    """The middle of each of equal normal strata, ranked as `order` is."""
    return np.array([NormalDist().inv_cdf((rank + 0.5) / len(order)) for rank in order.argsort().argsort()])


def stratified(moments: Moments, order: np.ndarray) -> np.ndarray:
    """Values with the moments and the range, ranked as `order` is."""
    values = _normal_scores(order)
    for _ in range(60):
        standard = (values - values.mean()) / values.std(ddof=1)
        values = np.clip(moments.mean + moments.sd * standard, moments.low, moments.high)
        values[[order.argmin(), order.argmax()]] = moments.low, moments.high
    return values


def _orders(rng: np.random.Generator, count: int, correlation: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Orders for b, ln a and a third parameter. A shifted lattice spreads the other two evenly along b."""
    b = _normal_scores(np.arange(count))
    free, third = (rng.random((2, 1)) + np.outer([(5**0.5 - 1) / 2, 2**0.5], np.arange(count))) % 1
    free = _normal_scores(free)
    free -= b * (free @ b) / (b @ b)
    return b, correlation * b / b.std() + np.sqrt(1 - correlation**2) * free / free.std(), third


def standin_pool(scaling: float = 1.0) -> Pool:
    """200 generated items with the moments and content mix of the TIMSS pool."""
    rng = np.random.default_rng(SEED)
    parts = []
    for model, (count, log_a, b, correlation) in _MODELS.items():
        b_order, a_order, third_order = _orders(rng, count, correlation)
        part = pd.DataFrame({"model": model, "a": np.exp(stratified(log_a, a_order)), "b": stratified(b, b_order)})
        part["c"] = stratified(_GUESSING, third_order) if model == "3PL" else 0.0
        if model == "GPCM":
            step = stratified(_FIRST_STEP, third_order)
            part = part.assign(b1=part["b"] - step, b2=part["b"] + step)
        parts.append(part)
    table = pd.concat(parts, ignore_index=True).round(5)
    table = table.iloc[rng.permutation(len(table))].reset_index(drop=True)
    cells = [
        (content, cognitive)
        for content, counts in _CELL_COUNTS.items()
        for cognitive, count in zip(_COGNITIVE, counts, strict=True)
        for _ in range(count)
    ]
    chosen = rng.permutation(len(cells))[: len(table)]
    table[["content", "cognitive"]] = [cells[index] for index in chosen]
    table.insert(0, "item", [f"SI{number:03}" for number in range(1, len(table) + 1)])
    return Pool(table, scaling, name="the generated stand-in pool")
