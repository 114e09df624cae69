"""The review's page: a summary for a committee, the items, their consequences, and each comparison's details."""

import datetime
from typing import Any

import pandas as pd

from catdif.dif.data import MIN_PER_GROUP
from catdif.dif.flagging import adjusted_p
from catdif.dif.marginal.fit import LEAST_SLOPE
from catdif.dif.marginal.log_fit import TOO_FEW_ITEMS
from catdif.dif.marginal.mml import joint_fit
from catdif.dif.result import OK, Z_95
from catdif.dif.settings import Cleaning
from catdif.irt.calibration.statuses import DUPLICATE, FLAT, REVERSED, REVERSED_IN_A_GROUP
from catdif.report.html import render
from catdif.report.style import image
from catdif.screening import overview
from catdif.screening.analysis import Comparison, Screening, focal_names
from catdif.screening.cards import cards, embedded
from catdif.screening.consequences import Consequences, total_effect
from catdif.screening.figures import effects_figure
from catdif.screening.settings import MAIN_METHOD
from catdif.screening.summary import flagged_first
from catdif.screening.verdicts import FLAGGED, NOT_TESTED, POWER, SMALL, UNDECIDED

_WHY_NOT = {
    "not administered": "Nobody in these two groups answered it.",
    "one group": "Only one group answered it.",
    "too few responses": f"It needs {Cleaning().min_responses} responses, {MIN_PER_GROUP} of them from each group.",
    "one response value": "Everyone got the same score on it.",
    "anchor": "It was named as free of DIF.",
    REVERSED: "Abler examinees score lower on it. Check its key. It is left out of every ability in this report.",
    REVERSED_IN_A_GROUP: "Abler examinees score higher on it in one group, and lower in another.",
    FLAT: f"Its slope is under {LEAST_SLOPE}, so it has no difficulty that could differ.",
    DUPLICATE: "The two agree far more than ability explains. Leave one of them out, and the other is tested.",
    TOO_FEW_ITEMS: "Fewer than four items can be tested, so none can serve as a standard.",
}


def _details(comparison: Comparison, screening: Screening, consequences: Consequences) -> dict[str, Any]:
    settings, main = screening.settings, comparison.main
    by_method = {
        method: comparison.table[comparison.table["method"] == method.name] for method in settings.all_methods[1:]
    }
    tested, untested = flagged_first(main), main[main["status"] != OK].groupby("status")["item"]
    figure = effects_figure(tested, settings.threshold(MAIN_METHOD)) if len(tested) else None
    return {
        "comparison": comparison,
        "n_tested": len(tested),
        "flagged": list(tested[tested["flagged"]].itertuples()),
        "effects": figure and embedded(image(figure, "png", dpi=130), "png"),
        "total": total_effect(comparison.data),
        "scores": consequences.score_effects(comparison).to_dict("records") if consequences.dropped.any() else None,
        "untested": [(reason, _WHY_NOT.get(str(reason), ""), list(items)) for reason, items in untested],
        "others": [
            {
                "method": method,
                "statuses": rows["status"].value_counts().to_dict(),
                "flagged": list(flagged_first(rows[rows["flagged"]]).itertuples()),
            }
            for method, rows in by_method.items()
        ],
    }


def _over_all_groups(screening: Screening) -> list[dict[str, Any]]:
    """For each variable with three groups or more: the items whose test over all has an adjusted p below alpha."""
    table = screening.table
    if "p_all_groups" not in table:
        return []
    found = []
    for variable, rows in table.dropna(subset="p_all_groups").groupby("variable", sort=False):
        tested = rows.drop_duplicates("item").sort_values("p_all_groups")
        tested["p_adjusted"] = adjusted_p(tested["p_all_groups"].to_numpy())
        differing = tested[tested["p_adjusted"] < screening.settings.alpha]
        found.append({"variable": variable, "n_tested": len(tested), "rows": list(differing.itertuples())})
    return found


def _item_rows(screening: Screening, items: pd.DataFrame) -> list[dict[str, Any]]:
    """The table of items by groups."""
    columns = ["verdict", "status", "points", "ets_class", "estimate", "lower", "upper"]
    cells = [list(one.main[columns].itertuples(index=False)) for one in screening.comparisons]
    attributes = screening.pool.attributes.fillna("").to_numpy()
    return [
        {**row._asdict(), "attributes": attributes[row.Index], "cells": [own[row.Index] for own in cells]}
        for row in items.itertuples()
    ]


def _provenance(screening: Screening) -> dict[str, str]:
    settings, joint = screening.settings, joint_fit(screening.comparisons[0].data)
    rules = {
        f"Flag rule, {method.name}": f"Benjamini-Hochberg adjusted p below {settings.alpha:g}, and an effect "
        f"of at least {settings.threshold(method):.3g} ({method.unit})"
        for method in settings.all_methods
    }
    return rules | {
        "p values are adjusted": "over the tested items of one comparison and one method, pretest items included",
        "Ability regressed on": ", ".join(["the group", *(joint.predictors if joint else [])]),
        "Anchors": ", ".join(settings.anchors) or "none named",
        "Engine": screening.fitting.engine,
    }


def screening_page(screening: Screening, consequences: Consequences, read: list[str]) -> str:
    """The report as one HTML file. `read` has a line for each input."""
    settings, items = screening.settings, overview.by_item(screening)
    return render(
        "screening/page.html",
        title=settings.title,
        date=settings.date or datetime.date.today().isoformat(),
        read=read,
        notes=screening.notes,
        screening=screening,
        has_variables=len(screening.variables) > 1,
        threshold=settings.threshold(MAIN_METHOD),
        z_95=Z_95,
        power=POWER,
        verdicts={"flagged": FLAGGED, "small": SMALL, "undecided": UNDECIDED, "untested": NOT_TESTED},
        groups=list(overview.by_group(screening).itertuples()),
        focal_names=focal_names(screening.comparisons),
        attribute_names=list(screening.pool.attributes),
        items=_item_rows(screening, items),
        cards=cards(screening, list(items.index)),
        areas=overview.by_area(screening),
        consequences=consequences,
        sections=[_details(comparison, screening, consequences) for comparison in screening.comparisons],
        overall=_over_all_groups(screening),
        provenance=_provenance(screening),
    )
