"""The post-hoc study between its two workflow rules: a Parquet file of items and one of examinees."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from catdif.io.parquet import read_parquet, read_stamp, write_parquet
from catdif.posthoc.analysis import Origin, Posthoc
from catdif.posthoc.settings import PosthocSettings

_FIXED = "fixed form"


def write_posthoc(study: Posthoc, items: Path, examinees: Path) -> None:
    """Store the analysis."""
    columns = {"is_focal": study.is_focal, **{f"{_FIXED}/{name}": theta for name, theta in study.fixed_form.items()}}
    columns |= {
        f"{name}/{column}": values.to_numpy()
        for name, test in study.adaptive.items()
        for column, values in test.items()
    }
    stamp = {"notes": study.notes, "settings": asdict(study.settings), "origin": study.origin._asdict()}
    write_parquet(study.items, items, stamp)
    write_parquet(pd.DataFrame(columns), examinees, stamp)


def read_posthoc(items: Path, examinees: Path) -> Posthoc:
    """What `write_posthoc` stored."""
    people, stamp = read_parquet(examinees), read_stamp(examinees)
    is_focal = people.pop("is_focal").to_numpy()
    people.columns = people.columns.str.split("/", expand=True)
    tests = {name: people[name] for name in people.columns.unique(0)}
    fixed_form = {str(name): theta.to_numpy() for name, theta in tests.pop(_FIXED).items()}
    return Posthoc(
        read_parquet(items),
        is_focal,
        fixed_form,
        tests,
        stamp["notes"],
        PosthocSettings(**stamp["settings"]),
        Origin(**stamp["origin"]),
    )
