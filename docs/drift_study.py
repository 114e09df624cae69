"""The table of docs/drift.md: ./run python docs/drift_study.py"""

import numpy as np
import pandas as pd

import catdif

MOVED = {"drift_share": 0.2, "drift_size": -0.5, "impact": 1}
FORM = {"selection": "fixed-form", "examinees": 2000}
DESIGNS = {  # each with its number of logs
    "Adaptive, 25 items of 800, 5,000 examinees": (30, {"copies": 4, "max_exposure": 0.2}),
    "The same, with a start from an earlier score": (
        30,
        {"copies": 4, "max_exposure": 0.2, "start_correlation": 0.8, "estimator": "eap"},
    ),
    "2PL form of 30, 2,000 examinees": (150, {"pool": "generated-2pl-30", "length": 30, **FORM}),
    "Graded form of 20, 2,000 examinees": (150, {"pool": "generated-grm-20", "length": 20, **FORM}),
}


def items_of_one_log(seed: int, design: dict) -> pd.DataFrame:
    """The items with 200 responses or more, with their true drift."""
    test = catdif.simulate(seed=seed, **MOVED, **design)
    table = catdif.drift(test.log, test.pool[test.pool.columns.drop("drift")]).table
    return table.assign(truth=test.pool["drift"], log=seed).query("n >= 200 and status == 'ok'")


def main() -> None:
    print("| Design | Unmoved, p < .05 | Unmoved, flagged | Moved, flagged | Coverage |\n|---|---|---|---|---|")
    for name, (n_logs, design) in DESIGNS.items():
        items = pd.concat(items_of_one_log(seed, design) for seed in range(1, n_logs + 1))
        unmoved, moved = items.query("truth == 0"), items.query("truth != 0")
        level = (unmoved["p"] < 0.05).groupby(unmoved["log"]).mean()
        coverage = items["truth"].between(items["lower"], items["upper"]).mean()
        print(
            f"| {name} | {level.mean():.1%} (SE {100 * level.std() / np.sqrt(n_logs):.1f}) | "
            f"{unmoved['flagged'].mean():.1%} | {moved['flagged'].mean():.0%} | {coverage:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
