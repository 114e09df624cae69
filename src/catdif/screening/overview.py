"""All comparisons side by side: by group, by item and by content area."""

import numpy as np
import pandas as pd

from catdif.io.item_list import DECISIONS
from catdif.io.output import Worksheet
from catdif.screening.analysis import Screening, focal_names
from catdif.screening.verdicts import FLAGGED, NOT_TESTED, SMALL, UNDECIDED

VERDICTS = (FLAGGED, UNDECIDED, SMALL, NOT_TESTED)  # an item's verdict is the first that any of its groups has
_MOST_AREAS = 40  # values of an attribute; one with more is a stem or an ID


def by_group(screening: Screening) -> pd.DataFrame:
    """A row a comparison: its sizes, its count of each verdict, and what it could detect on its median item."""
    rows = []
    for one in screening.comparisons:
        counts = one.main["verdict"].value_counts()
        rows.append(
            {
                "variable": one.variable,
                "focal": one.focal,
                "reference": one.reference,
                "n_focal": one.abilities["n"]["focal"],
                "n_reference": one.abilities["n"]["reference"],
                **{
                    name: counts.get(verdict, 0)
                    for name, verdict in [("flagged", FLAGGED), ("small", SMALL), ("undecided", UNDECIDED)]
                },
                **one.main[["detectable", "detectable_points"]].median(),
            }
        )
    return pd.DataFrame(rows)


def by_item(screening: Screening) -> pd.DataFrame:
    """A row an item, under its place in the pool: its verdict and its largest flagged effect, in that order."""
    verdicts = np.array([one.main["verdict"] for one in screening.comparisons])
    points = np.array([one.main["points"] for one in screening.comparisons])
    rank = np.select([(verdicts == verdict).any(axis=0) for verdict in VERDICTS], range(len(VERDICTS)))
    table = pd.DataFrame(
        {
            "item": screening.pool.names,
            "pretest": screening.pool.is_pretest,
            "verdict": np.array(VERDICTS)[rank],
            "size": np.where(verdicts == FLAGGED, np.abs(points), 0).max(axis=0),
            "rank": rank,
        }
    )
    return table.sort_values(["rank", "size"], ascending=[True, False], kind="stable")


def by_area(screening: Screening) -> dict[str, pd.DataFrame]:
    """For each attribute of the pool that sorts items into a few areas: the items tested and flagged in each."""
    is_tested = np.any([one.main["p"].notna() for one in screening.comparisons], axis=0)
    counts = pd.DataFrame({"tested": True, "flagged": by_item(screening)["verdict"].sort_index() == FLAGGED})[is_tested]
    found = {}
    for name, values in screening.pool.attributes.reset_index(drop=True)[is_tested].items():
        areas = values.fillna("").astype(str).replace("", "(blank)")
        if 1 < areas.nunique() <= min(_MOST_AREAS, len(areas) / 2):
            found[str(name)] = counts.groupby(areas).sum()
    return found


def worksheet(screening: Screening) -> Worksheet:
    """The committee's: a row an item, with empty columns for its decision and comments."""
    items, names = by_item(screening), focal_names(screening.comparisons)
    reasons = [
        np.where(one.main["flagged"], np.where(one.main["estimate"] < 0, "harder for ", "easier for ") + name, "")
        for one, name in zip(screening.comparisons, names, strict=True)
    ]
    ours = {
        "item": screening.pool.names,
        "verdict": items["verdict"].sort_index(),
        "why": ["; ".join(filter(None, own)) or None for own in zip(*reasons, strict=True)],
        "decision": None,
        "comments": None,
        **({"pretest": screening.pool.is_pretest} if screening.pool.is_pretest.any() else {}),
    }
    by_comparison = {}
    for one, name in zip(screening.comparisons, names, strict=True):
        by_comparison[f"{name} (points)"] = one.main["points"].round(1).to_numpy()
        by_comparison[f"{name} (class)"] = one.main["ets_class"].to_numpy()
        by_comparison[f"{name} (verdict)"] = one.main["verdict"].to_numpy()
    table = pd.DataFrame(ours).join(screening.pool.attributes.reset_index(drop=True), rsuffix=" in the bank")
    table = table.join(pd.DataFrame(by_comparison))
    return Worksheet("worksheet", table.loc[items.index], {"decision": DECISIONS})
