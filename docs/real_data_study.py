"""The figures on real responses in docs/methods.md: ./run python docs/real_data_study.py FOLDER

FOLDER has a folder for each data set, with its responses.csv. docs/methods.md says where they come from.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import catdif

FOLDER = Path(sys.argv[1])
N_SPLITS = 60
SETS = {  # each with its group column, its focal group, its other columns that are not items, and how it is read
    "anxiety": ("age", "1", ["gender", "education"], {"lowest_score": 1}),
    "credential": ("group", "India", [], {}),
    "fims": ("country", "Japan", ["SEX"], {}),
    "medical": ("gender", "1", ["StudySuccess"], {}),
    "msatb": ("group", "female", [], {}),
    "pirls": ("country", "AUT", [], {"missing": [9]}),
    "verbal-aggression": ("group", "male", [], {}),
}


def gap(review: catdif.Review) -> float:
    """The focal mean less the reference mean, in reference SDs."""
    return review.groups["mean"].diff().iloc[1] / review.groups["sd"].iloc[0]


def read(name: str) -> pd.DataFrame:
    """Two groups: the focal one, F, and everyone else, R."""
    column, focal, others, _ = SETS[name]
    frame = pd.read_csv(FOLDER / name / "responses.csv", dtype={column: str}).dropna(subset=column)
    return frame.drop(columns=[column, *others]).copy().assign(group=np.where(frame[column] == focal, "F", "R"))


def row(name: str, rng: np.random.Generator) -> str:
    frame, options = read(name), SETS[name][3]
    one, swapped = (catdif.review(frame, focal=focal, **options) for focal in "FR")
    mirror = (one.table["statistic"] + swapped.table["statistic"]).abs().max()
    splits = [
        catdif.review(frame.assign(group=rng.permutation(frame["group"])), focal="F", **options).table
        for _ in range(N_SPLITS)
    ]
    n_flagging, rate = sum(table["flagged"].any() for table in splits), (pd.concat(splits)["p"].dropna() < 0.05).mean()
    return (
        f"| {name} | {gap(one):+.2f} | {one.groups['sd'][1] / one.groups['sd'][0]:.2f} | {len(one.flagged)} of "
        f"{(one.table['status'] == 'ok').sum()} | {mirror:.3f} | {n_flagging} | {rate:.1%} |"
    )


def main() -> None:
    rng = np.random.default_rng(1)
    print(f"| Data | Gap | SD ratio | Flagged | Swap | Splits of {N_SPLITS} with a flag | Their p < .05 |")
    for name in SETS:
        print(row(name, rng), flush=True)
    fims = read("fims")
    gaps = [gap(catdif.review(fims.sample(5000, random_state=rng), focal="F")) for _ in range(10)]
    print(f"FIMS, ten subsamples of 5,000: gaps from {min(gaps):.2f} to {max(gaps):.2f}")

    # Groups that differ in ability and have no DIF but what the other half of the test shares with this half.
    items, tables = read("medical").drop(columns=["examinee", "group"]), []
    even = items.iloc[:, 1::2].sum(axis=1)
    for _ in range(20):
        is_focal = (even - even.mean()) / even.std() + rng.normal(size=len(even)) < 0
        frame = items.iloc[:, ::2].assign(group=np.where(is_focal, "F", "R"))
        tables.append(catdif.review(frame, focal="F", methods=["mh"]).table.query("status == 'ok'"))
    rates = pd.concat(tables).assign(significant=lambda table: table["p"] < 0.05).groupby("method")
    print("medical, odd items, groups drawn by the even ones:", rates[["significant", "flagged"]].mean(), sep="\n")


if __name__ == "__main__":
    main()
