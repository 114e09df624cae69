"""The screening page and the terminal summary. Plots are inline SVG, which stays quick for 800 items."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from catdif.dif.data import MIN_PER_GROUP
from catdif.dif.flagging import adjusted_p
from catdif.dif.marginal.fit import LEAST_SLOPE
from catdif.dif.marginal.log_fit import DUPLICATE, TOO_FEW_ITEMS
from catdif.dif.marginal.mml import joint_fit
from catdif.dif.result import OK
from catdif.dif.settings import Cleaning
from catdif.irt.calibration.statuses import FLAT, REVERSED
from catdif.report.html import render
from catdif.screening.analysis import Comparison, Screening
from catdif.screening.item_review import ItemCurves, item_curves, score_effects
from catdif.screening.settings import MAIN_METHOD, ScreeningSettings

_LISTED_IN_TERMINAL = 10
_WHY_NOT = {
    "not administered": "Nobody in these two groups answered it.",
    "one group": "Only one group answered it.",
    "too few responses": f"It needs {Cleaning().min_responses} responses, {MIN_PER_GROUP} of them from each group.",
    "one response value": "Everyone got the same score on it.",
    "anchor": "It was named as free of DIF.",
    REVERSED: "Abler examinees score lower on it. Check its key. It is left out of every ability in this report.",
    FLAT: f"Its slope is under {LEAST_SLOPE}, so it has no difficulty that could differ.",
    DUPLICATE: "The two agree far more than ability explains. Leave one of them out, and the other is tested.",
    TOO_FEW_ITEMS: "Fewer than four items can be tested, so none can serve as a standard.",
}


def _scale(low: float, high: float, first: float, last: float) -> Callable[[Any], Any]:
    return lambda value: np.round(first + (np.clip(value, low, high) - low) / (high - low) * (last - first), 1)


def _ticks(low: float, high: float, place: Callable[[Any], Any], most: int = 8) -> list[tuple[float, str]]:
    step = 2 ** np.ceil(np.log2((high - low) / most))
    return [
        (place(value), f"{value + 0.0:g}") for value in np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
    ]


def _curve_plot(curves: ItemCurves) -> dict[str, Any]:
    x, y = _scale(curves.theta[0], curves.theta[-1], 34, 232), _scale(0, curves.top_score, 140, 8)
    return {
        "line": " ".join(f"{across},{up}" for across, up in zip(x(curves.theta), y(curves.expected), strict=True)),
        "points": [list(zip(x(rows[:, 0]), y(rows[:, 1]), strict=True)) for rows in curves.observed],
        "x_ticks": _ticks(curves.theta[0], curves.theta[-1], x, most=6),
        "y_ticks": [(y(value), f"{value:g}") for value in np.linspace(0, curves.top_score, 3)],
    }


def _effect_plot(rows: pd.DataFrame, threshold: float) -> dict[str, Any]:
    """Effect against precision, so that the noise of sparse items is seen for what it is."""
    sizes = rows["estimate"].abs()
    reach = 1.15 * max(
        sizes[rows["flagged"]].max() if rows["flagged"].any() else 0, sizes.quantile(0.9), 2 * threshold, 0.5
    )
    bottom = max(min(rows["se"].max(), 1.0), rows["se"].median()) * 1.1
    x, y = _scale(-reach, reach, 60, 880), _scale(0, bottom, 24, 300)
    return {
        "points": list(zip(x(rows["estimate"]), y(rows["se"]), rows.itertuples(), strict=True)),
        "x_ticks": _ticks(-reach, reach, x),
        "y_ticks": _ticks(0, bottom, y),
        "band": (x(-threshold), x(threshold)),
    }


def _flagged_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["status"] == OK].sort_values(["flagged", "effect"], ascending=False, kind="stable")


def _section(comparison: Comparison, settings: ScreeningSettings) -> dict[str, Any]:
    table, data = comparison.table, comparison.data
    by_method = {
        method: table[table["method"] == method.name].reset_index(drop=True) for method in settings.all_methods
    }
    main = by_method[MAIN_METHOD]
    tested = _flagged_first(main)
    flags = pd.DataFrame({method.name: rows["flagged"] for method, rows in by_method.items()})
    curves = item_curves(data, list(dict.fromkeys([*tested.index[tested["flagged"]], *flags.index[flags.any(axis=1)]])))
    scored, pretest = tested[~tested["pretest"]], tested[tested["pretest"]]
    moves_scores = (main["flagged"] & ~main["pretest"]).to_numpy()
    untested = main[main["status"] != OK].groupby("status")["item"]
    return {
        "comparison": comparison,
        "flagged": list(scored[scored["flagged"]].itertuples()),
        "tested": list(scored.itertuples()),
        "pretest": list(pretest.itertuples()),
        "has_pretest": main["pretest"].any(),
        "cards": [
            {"row": main.loc[item], "methods": list(flags.columns[flags.loc[item]]), **_curve_plot(drawn)}
            for item, drawn in curves.items()
        ],
        "effects": _effect_plot(tested, settings.threshold(MAIN_METHOD)) if len(tested) else None,
        "scores": score_effects(data, moves_scores).to_dict("records") if moves_scores.any() else None,
        "untested": [(reason, _WHY_NOT.get(str(reason), ""), list(items)) for reason, items in untested],
        "others": [
            {
                "method": method,
                "statuses": rows["status"].value_counts().to_dict(),
                "flagged": list(_flagged_first(rows[rows["flagged"]]).itertuples()),
            }
            for method, rows in by_method.items()
            if method != MAIN_METHOD
        ],
    }


def _over_all_groups(screening: Screening) -> dict[str, Any] | None:
    """With three groups or more: the items whose test over all of them has an adjusted p below alpha."""
    table = screening.table
    if "p_all_groups" not in table:
        return None
    tested = table.dropna(subset="p_all_groups").drop_duplicates("item")
    tested = tested.assign(p_adjusted=adjusted_p(tested["p_all_groups"].to_numpy())).sort_values("p_all_groups")
    return {"n_tested": len(tested), "rows": list(tested[tested["p_adjusted"] < screening.settings.alpha].itertuples())}


def screening_page(screening: Screening, read: list[str]) -> str:
    """The report as one HTML file. `read` has a line for each input."""
    settings = screening.settings
    rules = {
        f"Flag rule, {method.name}": f"Benjamini-Hochberg adjusted p below {settings.alpha:g}, and an effect "
        f"of at least {settings.threshold(method):.3g} ({method.unit})"
        for method in settings.all_methods
    }
    joint = joint_fit(screening.comparisons[0].data)
    fitted = {"Ability regressed on": ", ".join(["the group", *(joint.predictors if joint else [])])}
    return render(
        "screening.html",
        title="Screening for differential item functioning",
        notes=screening.notes,
        overall=_over_all_groups(screening),
        sections=[_section(comparison, settings) for comparison in screening.comparisons],
        threshold=settings.threshold(MAIN_METHOD),
        alpha=settings.alpha,
        read=read,
        provenance=rules
        | fitted
        | {"Anchors": ", ".join(settings.anchors) or "none named", "Engine": screening.fitting.engine},
    )


def findings(screening: Screening) -> Iterator[str]:
    """The result in a few lines, for a terminal or a notebook."""
    yield from (f"Note: {note}" for note in screening.notes)
    for comparison in screening.comparisons:
        n_reference, n_focal = comparison.abilities["n"]
        yield (
            f"{comparison.focal} ({n_focal:,} examinees) against {comparison.reference} ({n_reference:,}): "
            f"mean ability differs by {comparison.gap:+.2f} SD."
        )
        for method, rows in comparison.table.groupby("method", sort=False):
            tested, flagged = _flagged_first(rows), _flagged_first(rows[rows["flagged"]])
            line = (
                f"{method}: {len(flagged)} of {len(tested)} tested items flagged; {len(rows) - len(tested)} not tested."
            )
            if rows["pretest"].any():
                line += f" Of the {tested['pretest'].sum()} tested pretest items, {flagged['pretest'].sum()} flagged."
            yield line
            if method == MAIN_METHOD.name:
                for row in flagged.head(_LISTED_IN_TERMINAL).itertuples():
                    yield (
                        f"  {row.item}  {row.estimate:+.2f} logits ({row.lower:+.2f} to "
                        f"{row.upper:+.2f}), favours {row.favours}{' (pretest)' if row.pretest else ''}"
                    )
                if len(flagged) > _LISTED_IN_TERMINAL:
                    yield f"  ... and {len(flagged) - _LISTED_IN_TERMINAL} more"
