"""What a pool's parameters must be like."""

import numpy as np
import pandas as pd

from catdif.data.labels import folded
from catdif.data.pool import DICHOTOMOUS, GRADED, MODELS, WITH_STEPS, step_columns
from catdif.errors import InputError
from catdif.io.tables.columns import Columns

_LARGEST_SLOPE, _FURTHEST_B = 20, 50  # far past any real item: a missing-value code
_LOWEST_USUAL_CEILING = 0.5  # if most are below this, they are rather the chances of a slip
_SUMMARY_ROWS = ("total", "sum", "mean", "average")
# In logits, even the top of a vertical scale has its items within 10 of 0, and the middle half of a pool's
# difficulties spans under 7 (an SD of 5). On 13 + 4θ the first fails; a shifted scale with flat items is one too.
_FURTHEST_MEDIAN, _WIDEST_MIDDLE_HALF = 10.0, 7.0
_SHIFTED_MEDIAN, _FLAT_SLOPE, _WIDE_MIDDLE_HALF = 4.0, 0.45, 3.5


def check_scale(name: str, found: pd.DataFrame, scaling: float) -> None:
    """Refuse a pool on a reporting scale, such as 13 + 4θ or 500 + 100θ."""
    locations = found[["b", *step_columns(found.columns)]].mean(axis=1).dropna()
    if locations.empty:
        return
    low, median, high = locations.quantile([0.25, 0.5, 0.75])
    is_stretched = high - low > _WIDE_MIDDLE_HALF or (scaling * found["a"]).median() < _FLAT_SLOPE
    is_wide = high - low > _WIDEST_MIDDLE_HALF and len(locations) >= 10  # fewer items say little of a spread
    if abs(median) > _FURTHEST_MEDIAN or is_wide or (abs(median) > _SHIFTED_MEDIAN and is_stretched):
        raise InputError(
            f"{name}: the pool seems to be on a reporting scale, not in logits: the middle half of its difficulties "
            f"runs from {low:.3g} to {high:.3g}. For a scale M + S θ, give (b - M) / S as b, and S × a as a."
        )


def check_items(
    table: Columns, names: np.ndarray, models: np.ndarray, found: pd.DataFrame, is_pretest: np.ndarray
) -> None:
    """Note each row whose name or parameters cannot be right. An infinite value has been reported already."""
    a, b, c, upper, cats = (found[name].to_numpy() for name in ("a", "b", "c", "upper", "cats"))
    steps = found[step_columns(found.columns)].to_numpy()
    has_step, is_stated = ~np.isnan(steps), np.isin(models, MODELS)
    needs_steps = np.isin(models, WITH_STEPS)
    difficulties = np.column_stack([b, steps])

    def report(is_bad: np.ndarray, cause: str) -> None:
        def with_values(at: int) -> str:
            values = {"a": a[at], "c": c[at], "upper": upper[at], "cats": cats[at], "model": models[at]}
            return f"item {names[at]} {cause.format(**values)}"

        table.report(is_bad, with_values)

    table.report(names == "", lambda _: "the item is blank")
    report(pd.Series(names).duplicated().to_numpy() & (names != ""), "is listed twice")
    is_last = np.arange(len(names)) == len(names) - 1
    report(is_last & (len(names) > 1) & (folded(names[-1]) in _SUMMARY_ROWS), "looks like a summary of the rows above")
    report(
        (a <= 0) | (np.isfinite(a) & (a > _LARGEST_SLOPE)),
        f"has a = {{a:g}}; it must be above 0 and at most {_LARGEST_SLOPE}",
    )
    report((c < 0) | (np.isfinite(c) & (c >= 1)), "has c = {c:g}; it must be at least 0 and below 1")
    is_impossible = np.isfinite(upper) & (upper != 1) & ((upper > 1) | (upper <= np.nan_to_num(c, posinf=0)))
    report(is_impossible, "has d or u = {upper:g}; an upper asymptote must be above c and at most 1")
    is_low = ~is_impossible & (upper < _LOWEST_USUAL_CEILING)
    if 2 * is_low.sum() > (upper < 1).sum():
        report(
            is_low, "has d or u = {upper:g}, too low for an upper asymptote; for the chance of a slip, give 1 less it"
        )
    report(
        (np.isfinite(difficulties) & (np.abs(difficulties) > _FURTHEST_B)).any(axis=1),
        f"has a difficulty beyond ±{_FURTHEST_B} logits",
    )
    report(np.isnan(a) & ~is_pretest, "has no a")
    report(np.isnan(b) & ~needs_steps & ~has_step.any(axis=1) & ~is_pretest, "has no b")
    report(np.isnan(c) & ~is_pretest, "is {model} but has no c")
    report(
        (models == "4PL") & np.isnan(upper) & ~is_pretest, "is 4PL but has no upper asymptote, in a column upper or u"
    )
    report(needs_steps & ~has_step.any(axis=1) & ~is_pretest, "is {model} but has no steps b1, b2, ...")
    report((has_step[:, 1:] & ~has_step[:, :-1]).any(axis=1), "has a gap in its steps b1, b2, ...")
    report(np.isin(models, DICHOTOMOUS) & has_step.any(axis=1), "is {model} but has steps b1, b2, ...")
    report(is_stated & ~np.isin(models, ["3PL", "4PL"]) & (c > 0), "is {model} but has c = {c:g}")
    report(is_stated & (models != "4PL") & (upper < 1) & ~is_impossible, "is {model} but has d or u = {upper:g}")
    with np.errstate(invalid="ignore"):  # between two infinities
        is_disordered = (np.diff(steps, axis=1) <= 0).any(axis=1)
    report((models == GRADED) & is_disordered, "is graded, so its steps must rise from b1 on")
    n_categories = np.maximum(has_step.sum(axis=1), 1) + 1
    report(
        np.isfinite(cats) & (cats != n_categories) & ~is_pretest,
        "has {cats:g} categories, which its parameters do not give",
    )
