"""One condition's stored results as one long table, with Monte Carlo SEs."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catdif.dif.flagging import adjusted_p, effect_size, is_flagged
from catdif.dif.registry import method_called
from catdif.dif.result import FAILURES, OK

LARGE = 200  # responses: the items that the robustness study and the audit judge
SIZE_BANDS = {"under 50": 0, "50-99": 50, "100-199": 100, "200-499": 200, "500 or more": 500}
_Z = 1.959964

Row = dict[str, Any]


class Stored(NamedTuple):
    """All replications of one condition."""

    examinees: pd.DataFrame
    items: pd.DataFrame
    fates: pd.DataFrame
    fits: pd.DataFrame
    bounds: dict[str, list[float]]


class Criteria(NamedTuple):
    """What fits are judged by."""

    alpha: float
    min_usable_share: float
    true_shift: float | None  # of a biased item, if its DIF is a shift


class _Grid:
    """Results as arrays [method, replication, item]."""

    def __init__(self, stored: Stored) -> None:
        n_replications = stored.items["replication"].nunique()

        def of_items(name: str, absent: Any = False) -> np.ndarray:
            values = np.broadcast_to(stored.items.get(name, absent), len(stored.items))
            return values.reshape(n_replications, -1)

        self.biased, self.miskeyed, self.pretest, self.uses = map(of_items, ("biased", "miskeyed", "pretest", "uses"))
        self.responses = of_items("uses_compared", self.uses.ravel())  # of the two groups that are compared
        self.outcomes = {"type1": ~self.biased & ~self.miskeyed, "power": self.biased}  # the items that each is over
        self.kept = (stored.fates["fate"] == "kept").to_numpy().reshape(n_replications, -1)
        self._fits = stored.fits
        method, self.methods = pd.factorize(stored.fits["method"])
        item, names = pd.factorize(stored.fits["item"])
        column = pd.Index(stored.items["item"][: self.uses.shape[1]]).get_indexer(names)[item]
        self._place = method, stored.fits["replication"].to_numpy() - 1, column
        if not (self.spread(np.ones(len(column), bool)) == (self.responses > 0)).all():
            raise RuntimeError("The stored fits do not cover every administered item of every replication.")

    def spread(self, values: Any) -> np.ndarray:
        values = np.asarray(values)
        whole = np.zeros((len(self.methods), *self.uses.shape), values.dtype)
        whole[self._place] = values
        return whole

    def has_status(self, status: str) -> np.ndarray:
        return self.spread(self._fits["status"] == status)

    def marked(self, column: str) -> np.ndarray:
        return self.spread(self._fits.reindex(columns=[column])[column].astype("boolean").fillna(False).astype(bool))


def _share(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else np.nan


def pooled_rate(hit: np.ndarray, among: np.ndarray) -> tuple[float, float]:
    """A share of [replication, item], and its Monte Carlo SE from whole replications, as items share examinees."""
    hits, counts = (hit & among).sum(axis=1), among.sum(axis=1)
    rate = _share(hits.sum(), counts.sum())
    if len(counts) < 2 or np.isnan(rate):
        return rate, np.nan
    return rate, float((hits - rate * counts).std(ddof=1) / counts.mean() / np.sqrt(len(counts)))


def precision_measures(people: pd.DataFrame) -> pd.DataFrame:
    """A row a replication. Bias is the estimate less the truth."""

    def by_replication(name: str) -> np.ndarray:
        return people[name].to_numpy().reshape(people["replication"].nunique(), -1)

    estimate, truth = by_replication("theta_final"), by_replication("theta_true")
    measures = {
        "bias": (estimate - truth).mean(axis=1),
        "mse": ((estimate - truth) ** 2).mean(axis=1),
        "correlation": [np.corrcoef(pair)[0, 1] for pair in zip(estimate, truth, strict=True)],
        "csem": by_replication("se_final").mean(axis=1),
    }
    return pd.DataFrame(measures)


def _precision(people: pd.DataFrame) -> Iterator[Row]:
    table = precision_measures(people)
    yield {"table": "precision", **table.mean(), **table.std().add_suffix("_sd"), **table.sem().add_suffix("_mcse")}


def _administration(stored: Stored, grid: _Grid) -> Iterator[Row]:
    exposure, given = grid.uses / (len(stored.examinees) / len(grid.uses)), grid.uses > 0
    yield {
        "table": "administration",
        "mean_length": stored.examinees["length"].mean(),
        "items_used": given.sum(axis=1).mean(),
        "highest_exposure": exposure.max(),
        "biased_share_of_items_used": grid.biased[given].mean(),
        "biased_share_of_responses": np.average(grid.biased, weights=grid.uses),
    }
    shares = np.linspace(0, 1, 101)
    for share, rate in zip(shares, np.quantile(exposure, 1 - shares, axis=1).mean(axis=1), strict=True):
        yield {"table": "exposure", "share_of_pool": share, "exposure": rate}
    for name, (lower, upper) in stored.bounds.items():
        share = np.average(stored.items[name], weights=(grid.uses * ~grid.pretest).ravel())
        yield {"table": "content", "constraint": name, "share": share, "lower": lower, "upper": upper}
    for fate, count in stored.fates["fate"].value_counts().sort_index().items():
        yield {"table": "cleaning", "fate": fate, "items": count / len(grid.uses)}


def _conditional(grid: _Grid, usable: np.ndarray, flagged: np.ndarray, least: float) -> Iterator[Row]:
    """The paper's rates: over items, in the replications where every method was usable."""
    joint = usable.all(axis=0)
    enters = joint.mean(axis=0) >= least - 1e-12
    for outcome, is_counted in grid.outcomes.items():
        counted = joint & enters & is_counted & ~grid.pretest
        times = counted.sum(axis=0)
        for method, flags in zip(grid.methods, flagged, strict=True):
            rates = pd.Series((flags & counted).sum(axis=0)[times > 0] / times[times > 0])
            summary = {
                "mean": rates.mean(),
                "sd": rates.std(),
                "n_items": len(rates),
                "mcse": pooled_rate(flags, counted)[1],
            }
            yield {"table": outcome, "method": method, **summary}


def _flagged_by_screen(fits: pd.DataFrame, grid: _Grid, usable: np.ndarray, alpha: float) -> np.ndarray:
    """Under `screen`'s rule. As there, all the items that a method tests in one log are one family."""
    p_adjusted = np.apply_along_axis(adjusted_p, 2, np.where(usable, grid.spread(fits["p"]), np.nan))
    estimates, effects = (grid.spread(values) for _, values in fits.reindex(columns=["estimate", "effect"]).items())
    flagged = np.empty_like(usable)
    for index, method in enumerate(grid.methods):
        gives_effect = not np.isnan(effects[index][usable[index]]).all()
        effect = effect_size(estimates[index], effects[index] if gives_effect else None)
        flagged[index] = is_flagged(p_adjusted[index], effect, alpha, method_called(method).threshold)
    return flagged


def _unconditional(
    stored: Stored, grid: _Grid, usable: np.ndarray, flagged: np.ndarray, criteria: Criteria
) -> Iterator[Row]:
    """Each method's rates over its own usable fits, and over all its fits with a failure as no flag.

    Pretest items have a table of their own.
    """
    fits = stored.fits
    error = grid.spread(fits["estimate"]) - (criteria.true_shift or 0.0) * grid.biased
    covered = np.abs(error) <= _Z * grid.spread(fits["se"])
    noted = grid.spread(fits["note"] != "").any(axis=2).mean(axis=1)
    tried = (grid.responses > 0) & ~grid.has_status("polytomous")
    screened = _flagged_by_screen(fits, grid, usable, criteria.alpha)
    tables = {"unconditional": ~grid.pretest} | ({"pretest": grid.pretest} if grid.pretest.any() else {})
    for table, (index, method), least in itertools.product(tables, enumerate(grid.methods), (0, LARGE)):
        row: Row = {"table": table, "method": method, "min_responses": least}
        items = tables[table] & (grid.responses >= least)
        tested = items & usable[index]
        for outcome, is_counted in grid.outcomes.items():
            row[outcome], row[f"{outcome}_mcse"] = pooled_rate(flagged[index], tested & is_counted)
            row[f"{outcome}_with_failures"] = pooled_rate(flagged[index], items & tried[index] & is_counted)[0]
            row[f"screen_{outcome}"], row[f"screen_{outcome}_mcse"] = pooled_rate(screened[index], tested & is_counted)
        row["screen_miskeyed"] = pooled_rate(screened[index], items & tried[index] & grid.miskeyed)[0]
        if method_called(method).estimates_shift and criteria.true_shift is not None:
            row["coverage"], row["coverage_mcse"] = pooled_rate(covered[index], tested & ~grid.miskeyed)
            row["coverage_biased"] = pooled_rate(covered[index], tested & grid.biased)[0]
        yield row | {"replications_with_note": noted[index]}


def _convergence(grid: _Grid, usable: np.ndarray) -> Iterator[Row]:
    band = np.digitize(grid.responses, list(SIZE_BANDS.values())) - 1
    facts = {
        "usable": usable,
        "singular": grid.marked("singular"),
        "warned": grid.marked("warned"),
        "separated": grid.has_status("separated"),
        "not_converged": grid.has_status("not converged"),
    }
    sizes = {"all": grid.kept} | {name: grid.kept & (band == k) for k, name in enumerate(SIZE_BANDS)}
    for name, among in sizes.items():
        for index, method in enumerate(grid.methods):
            row = {"table": "convergence", "method": method, "responses_per_item": name, "n_fits": among.sum()}
            yield row | {fact: _share(holds[index][among].sum(), among.sum()) for fact, holds in facts.items()}


def _counting_rules(grid: _Grid, usable: np.ndarray) -> Iterator[Row]:
    """How many items enter the tables under each reading of "all candidate models converged"."""
    joint = usable.all(axis=0)
    regular = joint & ~grid.marked("singular").any(axis=0)
    rules = {
        "usable in any replication": joint.any(axis=0),
        "usable in 90%": joint.mean(axis=0) >= 0.9,
        "usable in all": joint.all(axis=0),
        "usable and clean in 90%": (joint & grid.outcomes["type1"]).mean(axis=0) >= 0.9,
        "usable and clean in all": (joint & grid.outcomes["type1"]).all(axis=0),
        "usable and biased in 90%": (joint & grid.biased).mean(axis=0) >= 0.9,
        "not singular in any replication": regular.any(axis=0),
        "not singular in 50%": regular.mean(axis=0) >= 0.5,
        "not singular in 90%": regular.mean(axis=0) >= 0.9,
    }
    for rule, enters in rules.items():
        yield {"table": "counting_rules", "rule": rule, "n_items": enters.sum()}


def _failures(fits: pd.DataFrame) -> Iterator[Row]:
    """Fits that ended in an error, a crash or a hang."""
    failed = fits[fits["status"].isin(FAILURES)].reindex(columns=["method", "status", "replication", "message", "note"])
    for (method, status), rows in failed.groupby(["method", "status"], sort=False):
        first = rows.iloc[0].fillna("")
        counts = {"n_replications": rows["replication"].nunique(), "n_fits": len(rows)}
        yield {
            "table": "failures",
            "method": method,
            "status": status,
            **counts,
            "message": first["message"] or first["note"],
        }


def summarize(stored: Stored, criteria: Criteria) -> pd.DataFrame:
    """The column `table` says which of the other columns a row fills."""
    grid = _Grid(stored)
    usable = grid.has_status(OK)
    flagged = usable & grid.spread(stored.fits["p"] < criteria.alpha)
    rows = [
        *_precision(stored.examinees),
        *_administration(stored, grid),
        *_conditional(grid, usable, flagged, criteria.min_usable_share),
        *_unconditional(stored, grid, usable, flagged, criteria),
        *_convergence(grid, usable),
        *_counting_rules(grid, usable),
        *_failures(stored.fits),
    ]
    return pd.DataFrame(rows)
