"""The example's tables and findings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from catdif.dif.result import OK
from catdif.montecarlo.summaries import precision_measures
from catdif.papers.example.analysis import MANY_INTERVALS, MANY_RESPONSES
from catdif.papers.published import published
from catdif.report.parts import Table, shown

_TERMS = {
    "(Intercept)": "(Intercept)",
    "g": "g",
    "n_j": "n_j",
    "theta_K": "θK",
    "theta_K:g": "θK·g",
    "theta_s": "θs",
    "theta_s:g": "θs·g",
}
_STARS = {0.001: "***", 0.01: "**", 0.05: "*", 0.1: "."}
_FORMATS = {"AIC": "{:,.2f}", "BIC": "{:,.2f}", "Deviance": "{:,.2f}", "Responses": "{:,.0f}", "Intervals": "{:.0f}"}


def _model_layout(fits: pd.DataFrame) -> pd.DataFrame:
    """A column a model, as in the paper."""
    models, rows = fits["model"].unique(), []
    by_term = {term: group.set_index("model").reindex(models) for term, group in fits.groupby("term", sort=False)}
    for term, name in _TERMS.items():
        if (cells := by_term.pop(term, None)) is not None:
            stars = np.select([cells["p"] < level for level in _STARS], list(_STARS.values()), "")
            rows.append([name, *(shown(value) + star for value, star in zip(cells["estimate"], stars, strict=True))])
            rows.append(["", *(f"({shown(se)})" if pd.notna(se) else "" for se in cells["se"])])
    for term, cells in by_term.items():
        rows.append(
            [term, *cells["estimate"].map(_FORMATS[term].format if term in _FORMATS else shown, na_action="ignore")]
        )
    first = fits.drop_duplicates("model")
    rows.append(["Fit", *first["status"].mask((first["status"] == OK) & first["singular"], "singular")])
    return pd.DataFrame(rows, columns=[fits["item"].iloc[0], *models])


def _overview(log: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    people, icc = log.drop_duplicates("examinee").assign(replication=1), items["icc"].dropna()
    ours = {
        **precision_measures(people).iloc[0],
        "items retained": (items["fate"] == "kept").sum(),
        "share with ICC above .20": (icc > 0.2).mean(),
    }
    paper = published("example")
    return paper.assign(ours=paper["measure"].map(ours))[["measure", "ours", "paper"]]


def example_tables(log: pd.DataFrame, items: pd.DataFrame, steps: pd.DataFrame, fits: pd.DataFrame) -> Iterator[Table]:
    """Every table, from the four files of the rule fit_example."""
    overview = _overview(log, items)
    yield Table(
        "example_overview",
        overview,
        overview.assign(**{name: overview[name].map("{:.3g}".format) for name in ("ours", "paper")}),
    )
    yield Table("example_cleaning", steps)
    for name, initial in [("table1", "S"), ("table2", "M")]:
        own = fits[fits["model"].str.startswith(initial)]
        if len(own):
            yield Table(name, own, _model_layout(own))
            yield Table(f"{name}_published", published(name, dtype=str), folded=True)
    yield Table("example_items", items[items["fate"] == "kept"].drop(columns="fate"), folded=True)


def example_findings(items: pd.DataFrame, fits: pd.DataFrame) -> list[str]:
    """What the example shows, in words."""
    kept = items[items["fate"] == "kept"]
    large = kept[kept["responses"] >= MANY_RESPONSES]
    tests = fits[(fits["term"] == "g") & (fits["status"] == OK)]
    flagged = ", ".join(tests["model"][tests["p"] < 0.05]) or "none"
    return [
        f"Cleaning keeps {len(kept)} of {len(items)} items. {len(large)} of them have "
        f"{MANY_RESPONSES:,} or more responses, and "
        f"{(large['intervals'] >= MANY_INTERVALS).sum()} of those span {MANY_INTERVALS} or more intervals.",
        f"The ICC averages {kept['icc'].mean():.3f}, and is above .20 for "
        f"{(kept['icc'] > 0.2).mean():.0%} of the kept items.",
        f"Item {fits['item'].iloc[0]} has no DIF. Of {len(tests)} usable models, those that flag it "
        f"at .05 are: {flagged}.",
    ]
