"""Turns each program's parameters into catdif's: a, b, c, upper, and absolute steps b1, b2, ..."""

import re

import numpy as np
import pandas as pd

from catdif.data.pool import GRADED, MODELS, UNSTATED, WITH_STEPS
from catdif.errors import InputError, option
from catdif.io.tables.columns import Columns
from catdif.io.tables.sheet import column_key

UNKNOWN = "?"
_MODEL_NAMES = {
    UNSTATED: ("", "na", "drm", "pretest"),  # irtQ's DRM is any dichotomous model
    "Rasch": ("rasch", "1pl", "1plm"),
    "2PL": ("2pl", "2plm"),
    "3PL": ("3pl", "3plm"),
    "4PL": ("4pl", "4plm", "3plu"),  # mirt's 3PLu has an upper asymptote and no lower one
    "PCM": ("pcm", "pc", "partialcredit"),
    "RSM": ("rsm", "ratingscale"),
    "GPCM": ("gpcm", "gpc", "gpcmirt"),
    GRADED: ("grm", "gr", "graded"),
}
_TESTDESIGN_CODES = {"1": "Rasch", "2": "2PL", "3": "3PL", "4": "PCM", "5": "GPCM", "6": GRADED}
_FEWEST_PADDED = 5  # items whose last step is exactly 0, more than rounding gives in a bank of hundreds
_ROUNDING = 0.02  # how far a mean of steps that were printed to two decimals can be off


def numbered(found: pd.DataFrame, stem: str, first: int = 1) -> np.ndarray:
    """The columns stem1, stem2, ... as [item, number]; one that the file skips is NaN."""
    numbers = [int(name.removeprefix(stem)) for name in found if re.fullmatch(rf"{stem}\d+", str(name))]
    return found.reindex(columns=[f"{stem}{n}" for n in range(first, max(numbers, default=0) + 1)]).to_numpy(float)


def _count(values: np.ndarray) -> np.ndarray:
    return np.count_nonzero(~np.isnan(values), axis=1)


def _with_steps(found: pd.DataFrame, steps: np.ndarray) -> pd.DataFrame:
    return found.assign(**{f"b{index + 1}": values for index, values in enumerate(steps.T)})


def partial_credit_model(slopes: np.ndarray) -> str:
    """The name for partial credit items that state none, given their slopes."""
    return "PCM" if (np.isnan(slopes) | (slopes == 1)).all() else "GPCM"


def stated_models(table: Columns, roles: dict[str, str]) -> np.ndarray:
    """Each item's model as its model column or the other columns' names say, or UNSTATED."""
    models = np.full(len(table.rows), UNSTATED, object)
    if "model" in roles:
        known = {name: model for model, names in _MODEL_NAMES.items() for name in names}
        known |= _TESTDESIGN_CODES if "par1" in roles else {}
        stated = table.text[roles["model"]]
        models[:] = [known.get(column_key(label), UNKNOWN) for label in stated]
        table.report(models == UNKNOWN, lambda at: f"the model is '{stated[at]}'; catdif has {', '.join(MODELS)}")
    return models


def _from_numbered_parameters(table: Columns, found: pd.DataFrame, models: np.ndarray) -> pd.DataFrame:
    """irtQ and TestDesign: a, then b and c or the steps. TestDesign's 1PL and PC have no a."""
    values = np.pad(numbered(found, "par"), [(0, 0), (0, 3)], constant_values=np.nan)
    cats = found.get("cats", pd.Series(np.nan, found.index)).to_numpy()
    is_partial_credit = np.isin(models, ["PCM", "RSM"])
    has_no_slope = ((models == "Rasch") & (_count(values) == 1)) | (is_partial_credit & (_count(values) != cats))
    values[has_no_slope] = np.insert(values[has_no_slope, :-1], 0, 1.0, axis=1)
    is_open = (models == UNSTATED) & (cats != 2) & (_count(values) > 2)
    table.report(
        is_open & np.isnan(cats),
        lambda _: "the third parameter may be c or a step",
        "Add a model column, with 3PL or GPCM for each item.",
    )
    has_steps = np.isin(models, WITH_STEPS) | (is_open & (cats > 2))
    is_4pl = models == "4PL"
    table.report(
        ~has_steps & ~is_open & ~is_4pl & np.nan_to_num(values[:, 3:]).any(axis=1),
        lambda _: "has more parameters than a, b and c",
    )
    table.report(is_4pl & np.nan_to_num(values[:, 4:]).any(axis=1), lambda _: "has more than four parameters")
    found = found.assign(upper=np.where(is_4pl, values[:, 3], np.nan))
    a, b, c = values[:, 0], *np.where(has_steps, np.nan, values[:, 1:3].T)
    return _with_steps(found.assign(a=a, b=b, c=c), np.where(has_steps[:, None], values[:, 1:], np.nan))


def _from_intercepts(table: Columns, found: pd.DataFrame, models: np.ndarray) -> pd.DataFrame:
    """mirt: the logit is a θ + d. Its partial credit items have d0; its graded ones start at d1."""
    slope = found.get("a", pd.Series(1.0, found.index)).to_numpy()
    intercepts = numbered(found, "d")
    is_partial_credit = found["d0"].notna().to_numpy() if "d0" in found else np.zeros(len(found), bool)
    scoring = numbered(found, "ak", first=0)
    table.report(
        np.nan_to_num(scoring - np.arange(scoring.shape[1])).any(axis=1),
        lambda _: "ak0, ak1, ... are not 0, 1, ..., so the item is nominal, which catdif does not have",
    )
    is_open = (models == UNSTATED) & (_count(intercepts) > 1)
    models[is_open & ~is_partial_credit] = GRADED
    models[is_open & is_partial_credit] = partial_credit_model(slope[is_open & is_partial_credit])
    with np.errstate(divide="ignore", invalid="ignore"):  # a slope of 0 is reported with the other faults
        steps = -intercepts / slope[:, None]
        if is_partial_credit.any():
            differences = np.diff(numbered(found, "d", first=0), axis=1)
            steps[is_partial_credit] = (-differences / slope[:, None])[is_partial_credit]
        b = -found.get("intercept", found.get("d", np.nan)) / slope
    return _with_steps(found.drop(columns="d", errors="ignore").assign(b=b), steps)


def _is_mirt_rating_scale(found: pd.DataFrame, keys: dict[str, str], models: np.ndarray) -> bool:
    """mirt's `rsm` has a1 = 1, the same b1, b2, ... for every item, and an easiness c that is no asymptote."""
    if (keys.get("a"), keys.get("c")) != ("a1", "c") or "b2" not in found or "b" in found:
        return False
    rows = found["b1"].notna().to_numpy()
    steps = numbered(found, "b")[rows]
    is_shared = len(steps) > 1 and (steps == steps[0]).all() and (found["a"][rows] == 1).all()
    # Its graded rating scale model has the same columns, with steps that fall.
    may_be_graded = (np.diff(steps, axis=1) < 0).all()
    return bool((models[rows] == "RSM").all() or (is_shared and not may_be_graded and (models == UNSTATED).all()))


def _from_location(table: Columns, found: pd.DataFrame) -> pd.DataFrame:
    """A location b with distances: steps are b + tau (Andrich) or b - d (Muraki)."""
    added = numbered(found, "tau")
    distances = added if added.size else -numbered(found, "d")
    has_steps = _count(distances) > 0
    if has_steps.sum() > 1 and (distances[has_steps, 0] == 0).all():
        raise InputError(
            f"{table.name}: the first step is 0 for every item, so it may only stand for the lowest category. "
            "If so, remove that column and number the others from 1."
        )
    table.report(has_steps & found["b"].isna().to_numpy(), lambda _: "has steps but no location b")
    steps = found["b"].to_numpy()[:, None] + distances
    return _with_steps(found.assign(b=found["b"].mask(has_steps)), steps)


def _check_location_beside_steps(table: Columns, found: pd.DataFrame, titles: dict[str, str]) -> None:
    """catdif writes the steps' mean as b. Any other b may be a location that the steps count from."""
    mean_step = pd.DataFrame(numbered(found, "b")).mean(axis=1)
    is_first_step = (found["b"] == found["b1"]) & (_count(numbered(found, "b")) == 1)
    table.report(
        (((found["b"] - mean_step).abs() > _ROUNDING) & ~is_first_step).to_numpy(),
        lambda at: f"{titles['b']} is {found['b'][at]:g} beside steps whose mean is {mean_step[at]:g}",
        f"If the steps are added to {titles['b']}, call them tau1, tau2, ...; if they are taken from it, d1, d2, ..., "
        f"as in {option('pool_columns', {'tau1': titles['b1']})}. If they stand alone, leave {titles['b']} blank.",
        f"{titles['b']} may be a location that the steps count from",
    )


def _check_padding(table: Columns, found: pd.DataFrame) -> None:
    """Some programs fill the steps that an item lacks with 0, which would be read as further categories."""
    for stem in ("b", "tau", "d"):
        steps = numbered(found, stem)
        if steps.shape[1] > 1:
            ends_in_zero = steps[:, -1] == 0
            is_common = _FEWEST_PADDED <= ends_in_zero.sum() < len(steps)
            table.report(
                ends_in_zero & ((steps[:, -2] == 0) | is_common),
                lambda _: "the last step is exactly 0, which may only fill the cell",
                "Leave a step blank if the item does not have it. If 0 is meant, write 0.0001.",
            )


def our_parameters(table: Columns, roles: dict[str, str], found: pd.DataFrame, models: np.ndarray) -> pd.DataFrame:
    """`found` has the file's numbers by role. Fills in `models` where the columns' names tell the model."""
    titles = {role: table.titles[column] for role, column in roles.items()}
    keys = {role: column_key(title).removeprefix("items") for role, title in titles.items()}
    if keys.get("b") == "lambdaj":  # catR's rating scale model adds its deltas to lambda
        found = found.rename(columns=lambda role: re.sub(r"^b(?=\d)", "tau", role))
        models[models == UNSTATED] = "RSM"
    if _is_mirt_rating_scale(found, keys, models):
        table.report((found["b1"].notna() & found["c"].isna()).to_numpy(), lambda _: "has steps but no easiness c")
        found = _with_steps(found.drop(columns="c"), numbered(found, "b") - found[["c"]].to_numpy())
        models[:] = "RSM"
    forms = {
        "numbered": "par1" in found,
        "intercepts": "intercept" in found or ("b" not in found and keys.get("a") == "a1" and "b1" not in found),
        "location": "b" in found and ("tau1" in found or "d1" in found),
        "plain": "b" in found or "b1" in found,
    }
    form = next((form for form, applies in forms.items() if applies), None)
    reads = {
        "numbered": r"par[1-9]\d*",
        "intercepts": r"a|c|upper|intercept|d\d*|ak\d+",
        "location": r"a|b|c|upper|d|tau[1-9]\d*" if "tau1" in found else r"a|b|c|upper|d|d[1-9]\d*",
        "plain": r"a|b|c|upper|d|b[1-9]\d*",
        None: r"a|c|upper",
    }
    for role in found.columns.drop("cats", errors="ignore"):
        if not re.fullmatch(reads[form], role) and found[role].fillna(0).any():
            title = titles.get(role, role)
            raise InputError(
                f"{table.name}: cannot tell what the column '{title}' is beside the others. Say so, as in "
                f"{option('pool_columns', {'b': title})} or {option('pool_columns', {'intercept': title})}, or that it "
                f"is no parameter: {option('pool_attributes', [title])}."
            )
    _check_padding(table, found)
    if form == "numbered":
        found = _from_numbered_parameters(table, found, models)
    elif form == "intercepts":
        found = _from_intercepts(table, found, models)
    elif form == "location":
        found = _from_location(table, found)
    elif "b1" in found:
        by_catr = {"deltaj1": "GPCM" if "a" in found else "PCM", "betaj1": GRADED}.get(keys["b1"], UNSTATED)
        models[(models == UNSTATED) & found["b1"].notna().to_numpy()] = by_catr
        if "b" in found:
            _check_location_beside_steps(table, found, titles)
    steps = numbered(found, "b")
    longest = np.flatnonzero(~np.isnan(steps).all(axis=0)).max(initial=-1) + 1
    ours = found.reindex(columns=["a", "b", "c", "upper", "d", "cats"])
    ours["upper"] = ours["upper"].fillna(ours.pop("d"))
    return _with_steps(ours, steps[:, :longest])
