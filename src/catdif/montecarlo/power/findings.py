"""A power analysis, and its answer in words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.errors import counted, option
from catdif.montecarlo.power.outcomes import Screened
from catdif.montecarlo.power.plan import Plan
from catdif.montecarlo.power.rates import at_size, size_for

_NOTABLE_GAP = 0.15  # in power, between rarely and often given items: about three of its SEs by default
_NOTABLE_SHARE = 0.25  # of the misses, for a cause to be named
_NEARLY_EQUAL = 0.2  # two groups that are this far from equal have 96% of the information of equal ones
_FEWEST_TESTED = 30  # biased items in all logs of a size; with fewer the interval is wider than ±.2


class PowerAnalysis(NamedTuple):
    """What was asked and what was found."""

    plan: Plan
    screened: Screened
    table: pd.DataFrame
    target: float
    alpha: float
    min_effect: float
    assumed: list[str]  # those of dif_share and dif_size that were not given

    @property
    def curves(self) -> dict[str, str]:
        """The kinds of item that have a curve, each with the prefix of its columns in `table`."""
        apart = {"scored items": "scored_", "pretest items": "pretest_"} if "pretest_power" in self.table else {}
        return {"all items": "", **apart}

    @property
    def dif(self) -> str:
        """The DIF that was generated, in words."""
        share, size, parameter = (self.plan.values[f"dif_{name}"] for name in ("share", "size", "parameter"))
        change = f"{abs(size)} logits {'harder' if size > 0 else 'easier'}"
        if parameter == "a":
            change = f"{abs(size):g} {'higher' if size > 0 else 'lower'} in a"
        return f"{100 * share:g}% of the items, drawn afresh for each log, are {change} for the focal group"


def _is_below_threshold(analysis: PowerAnalysis) -> bool:
    values = analysis.plan.values
    return values["dif_parameter"] == "b" and abs(values["dif_size"]) <= analysis.min_effect


def notes(analysis: PowerAnalysis) -> Iterator[str]:
    """What a reader must know before the results."""
    values, table, refusals = analysis.plan.values, analysis.table, analysis.screened.refusals
    if analysis.assumed:
        defaults = " and ".join(option(name, values[name]) for name in analysis.assumed)
        yield f"The DIF to be found is by default {defaults}. Power depends on it, so name the DIF that matters to you."
    if values["dif_parameter"] == "a":
        yield "The flag rule looks for a shift in difficulty, and finds DIF in a only as far as it acts like one."
    if _is_below_threshold(analysis):
        yield (
            f"The DIF is no larger than {option('min_effect', analysis.min_effect)}, the least that is flagged, so "
            "power will not rise much above a half at any size."
        )
    if values["dif_share"] >= 0.5:
        yield "With half of the items or more biased alike, screen may take those for the clean ones."
    if refusals:
        n_logs = counted(len(refusals), "log")
        yield f"screen refused {n_logs}, whose items count as untested. One reason: {refusals[0]}"
    if len(scant := table["focal_examinees"][table["biased_tested"] < _FEWEST_TESTED]):
        yield (
            f"With {' or '.join(f'{size:,}' for size in scant)} focal examinees, fewer than {_FEWEST_TESTED} biased "
            "items were tested in all logs together, so that power is rough or missing."
        )


def _rounded(size: int | None) -> str:
    """To two digits, which is as well as it is known."""
    return "" if size is None else f"{float(f'{size:.2g}'):,.0f}"


def _best(power: pd.Series) -> int:
    """The row with the highest power, and of several such, the largest size."""
    return power[::-1].idxmax()


def _answer(analysis: PowerAnalysis, prefix: str) -> str:
    """The size that reaches the target on one curve, or that none does."""
    sizes, total = analysis.table["focal_examinees"], analysis.plan.values["examinees"]
    power, lower, upper = (analysis.table[f"{prefix}{name}"] for name in ("power", "lower", "upper"))
    if power.isna().all():
        return "No biased item could be tested at any size tried."
    upper = upper.fillna(1.0)  # where no item was tested, nothing bounds the power
    least, needed, most = (size_for(analysis.target, sizes, curve) for curve in (upper, power, lower))
    goal = f"A power of {analysis.target:g}"
    if needed is None:
        best = _best(power)
        doubt = " The target is within Monte Carlo error, though." if upper[best] >= analysis.target else ""
        return (
            f"{goal} is not reached at any size tried. The highest is {power[best]:.2f} ({lower[best]:.2f} to "
            f"{upper[best]:.2f}), with {sizes[best]:,} focal examinees of {total:,}.{doubt}"
        )
    if power[0] >= analysis.target:
        doubt = "" if lower[0] >= analysis.target else " It is within Monte Carlo error of falling short, though."
        return f"{goal} is reached with the smallest size tried, {sizes[0]:,} focal examinees of {total:,}.{doubt}"
    start = f"{sizes[0]:,} or fewer" if upper[0] >= analysis.target else _rounded(least)
    end = _rounded(most) or f"over {sizes.iloc[-1]:,}"
    return (
        f"{goal} needs about {_rounded(needed)} focal examinees of {total:,} (within Monte Carlo error, {start} to "
        f"{end})."
    )


def _why_not(analysis: PowerAnalysis, best: int) -> Iterator[str]:
    """What holds power under the target at the best size, and what would raise it."""
    logs, values = at_size(analysis.screened.outcomes, best), analysis.plan.values
    testable = logs.biased & logs.tested
    n_focal, flagged = logs.n_focal[testable], logs.flagged[testable]
    is_rare = n_focal <= (median := int(np.median(n_focal)))
    is_telling = len(flagged) >= _FEWEST_TESTED and not is_rare.all()
    if is_telling and flagged[~is_rare].mean() - flagged[is_rare].mean() > _NOTABLE_GAP:
        yield (
            f"Rarely given items hold it down: at that size it is {flagged[is_rare].mean():.2f} for items with up to "
            f"{median:,} focal responses, and {flagged[~is_rare].mean():.2f} for those with more."
        )
    too_small = logs.significant_adjusted[testable][~flagged].mean()
    if too_small > _NOTABLE_SHARE:
        yield (
            f"At that size, {too_small:.0%} of the missed items were significant, but their estimates were under "
            f"{option('min_effect', analysis.min_effect)}."
        )
    if _is_below_threshold(analysis):
        return  # more examinees would not help
    equal = values["examinees"] // values["n_groups"]
    if any(abs(size / equal - 1) <= _NEARLY_EQUAL for size in analysis.plan.sizes):
        yield f"Another split of the same total will gain little. Try a larger total in {option('examinees')}."
    else:
        yield f"Try {option('focal_examinees')} nearer {equal:,}, where the groups are equally large."


def headlines(analysis: PowerAnalysis) -> Iterator[str]:
    """The answer, why if there is none, and what it leaves out."""
    table = analysis.table
    yield _answer(analysis, "")
    if table["power"].isna().all():
        return
    reached = table.index[table["power"] >= analysis.target]
    shown = reached[0] if len(reached) else _best(table["power"])
    if not len(reached) and (reasons := " ".join(_why_not(analysis, shown))):
        yield reasons
    for kind, prefix in analysis.curves.items():
        if prefix:
            yield f"{kind.capitalize()} alone: {_answer(analysis, prefix)}"
    row = table.loc[shown]
    yield (
        f"Power is over the biased items that can be tested. With {row['focal_examinees']:,.0f} focal examinees those "
        f"are {row['tested_share']:.0%} of the pool's biased items, so a review finds {row['found_share']:.0%} of "
        f"them all. It also flags {row['false_flags']:.1f} clean items on average."
    )
