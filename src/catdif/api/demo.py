"""Generated stand-in data for the tutorial: an adaptive test with pretest items, and three demographics."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catdif.api.administration import simulate
from catdif.errors import InputError
from catdif.io.atomic import write_text
from catdif.io.output import write_csv

_TEST: dict[str, Any] = {
    "examinees": 6000,
    "length": 20,
    "max_exposure": 0.2,
    "impact": 0.5,
    "dif_share": 0.06,
    "dif_size": 0.7,
    "pretest_share": 0.08,
}
_LANGUAGES = {"English": 0.7, "Spanish": 0.2, "Hindi": 0.012, "Urdu": 0.008, "Prefer not to say": 0.08}
_SPOILED_SHARE = 0.4  # of the right answers of Spanish speakers to one pretest item
_SETTINGS = """\
# catdif screen log.csv --settings review.yaml --out review
title: Fairness review of a generated stand-in test
pool: items.csv
variables: [group, language, age]
reference: {group: R, language: English, age: 20}
leave_out: Prefer not to say
merge: {language: Hindi|Urdu}
bands: {age: [25, 40]}
cut: 0
"""


def _demographics(examinees: pd.Series) -> pd.DataFrame:
    """Unrelated to ability."""
    rng, count = np.random.default_rng(1), len(examinees)
    language = rng.choice(list(_LANGUAGES), count, p=list(_LANGUAGES.values()))
    return pd.DataFrame({"examinee": examinees, "language": language, "age": 18 + rng.geometric(0.08, count)})


def write_demo(folder: Path) -> list[str]:
    """Write log.csv, items.csv and review.yaml. Returns lines that say what was planted in them.

    Raises InputError if any of them exists.
    """
    log_file, pool_file, settings_file = files = [folder / name for name in ("log.csv", "items.csv", "review.yaml")]
    for file in files:
        if file.exists():
            raise InputError(f"{file}: exists already. Name another folder.")
    test = simulate(**_TEST)
    pool, log = test.pool, test.log.astype({"examinee": int}).merge(_demographics(test.examinees["examinee"]))
    # A pretest item steers nothing, so its responses can be changed after the test.
    clean_pretest = pool["item"][pool["a"].isna() & ~pool["biased"]]
    spoiled = log[log["item"].isin(clean_pretest)].groupby("item", observed=True)["response"].mean().idxmax()
    is_spoiled = (log["item"] == spoiled) & (log["language"] == "Spanish")
    log.loc[is_spoiled & (np.random.default_rng(2).random(len(log)) < _SPOILED_SHARE), "response"] = 0

    write_csv(log[["examinee", "group", "language", "age", "position", "item", "response"]], log_file)
    write_csv(pool.drop(columns="biased"), pool_file)
    write_text(_SETTINGS, settings_file)
    biased = ", ".join(pool["item"][pool["biased"]])
    return [
        f"Wrote generated stand-in data to {log_file} and {pool_file}, and a review's settings to {settings_file}.",
        f"The pretest item {spoiled} was made harder for those whose language is Spanish.",
        f"These items were made {_TEST['dif_size']} logits harder for group F: {biased}",
    ]
