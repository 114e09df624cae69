"""How often 95% intervals cover, and how often the test of fit rejects, on generated responses that follow the model.

./run python benchmarks/calibration_accuracy.py [REPLICATIONS] [MODEL ...]
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1")

import sys

import numpy as np
import pandas as pd
from forms import WIDE_3PL, as_pretest, generated_items, generated_scores, with_examinees

import catdif
from catdif.calibration.settings import MODEL_PAIRS

Design = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None]  # the true items, the responses, and any pool
_FEWEST = 200  # responses to an item that is counted


def form(model: str, rng: np.random.Generator) -> Design:
    """2,000 examinees take 25 items."""
    items = generated_items(model, 25, rng)
    return items, with_examinees(generated_scores(items, rng.normal(size=2000), rng)), None


def booklets(model: str, rng: np.random.Generator) -> Design:
    """3,000 examinees take two of five blocks of 8 items."""
    items = generated_items(model, 40, rng)
    is_given = (np.arange(3000)[:, None] + np.arange(40) // 8) % 5 < 2
    return items, with_examinees(generated_scores(items, rng.normal(size=3000), rng).where(is_given)), None


def adaptive(model: str, rng: np.random.Generator) -> Design:
    """3,000 examinees take 15 of 50 items, chosen by information, with exposure up to .4. No item is fixed."""
    items, seed = generated_items(model, 50, rng), int(rng.integers(10**9))
    test = catdif.simulate(
        pool=items, examinees=3000, length=15, max_exposure=0.4, selection="max-information", seed=seed
    )
    return items, test.log[["examinee", "item", "response"]], None


def pretest(model: str, rng: np.random.Generator) -> Design:
    """3,000 examinees, in two groups 1 SD apart, take 20 fixed items and 5 of 15 new ones."""
    items = generated_items(model, 35, rng)
    is_given = np.column_stack([np.ones((3000, 20), bool), rng.random((3000, 15)).argsort(axis=1) < 5])
    scores = generated_scores(items, rng.normal(size=3000) - np.arange(3000) % 2, rng)
    return items, with_examinees(scores.where(is_given)), as_pretest(items, 20)


def outcomes(truth: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """A row for each estimate and each test of fit: its kind, and whether it covered or rejected."""
    table = table[(table["n"] >= _FEWEST) & (table["status"] != "fixed")].set_index("item")
    truth, rows = truth.set_index("item").loc[table.index], []
    for name in truth.columns.drop("model").intersection(table.columns):
        z = ((table[name] - truth[name]) / table[f"se_{name}"]).dropna()
        rows.append(pd.DataFrame({"kind": f"{name[0]}_covered", "share": z.abs() < 1.96}))
    rows.append(pd.DataFrame({"kind": "fit_p_below_05", "share": table["fit_p"].dropna() < 0.05}))
    rows.append(pd.DataFrame({"kind": "without_parameters", "share": table["a"].isna()}))
    return pd.concat(rows)


def main() -> None:
    replications = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    kinds = ["a_covered", "b_covered", "c_covered", "fit_p_below_05", "without_parameters"]
    print("design,model", *kinds, sep=",")
    for design in (form, booklets, adaptive, pretest):
        for model in sys.argv[2:] or [*MODEL_PAIRS, WIDE_3PL]:
            rng, found = np.random.default_rng(14), []
            for _ in range(replications):
                truth, responses, pool = design(model, rng)
                calibration = catdif.calibrate(responses, pool, model=model.removesuffix("-wide"))
                found.append(outcomes(truth, calibration.table))
            shares = pd.concat(found).astype({"share": float}).groupby("kind")["share"].mean().reindex(kinds)
            print(design.__name__, model, *shares.map("{:.3f}".format).replace("nan", ""), sep=",", flush=True)


if __name__ == "__main__":
    main()
