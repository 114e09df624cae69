"""Examinee, item and group labels. They are text: 007 is not 7."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from catdif.errors import InputError, listed

# How R, SAS, Stata, SQL, pandas and spreadsheets write a value that is missing.
NOT_AVAILABLE = ("", "na", "n/a", "nan", ".", "null", "#n/a", "<na>", "#null!", "\\n")
WHOLE_WITH_DECIMALS = r"^(-?\d+)[.,]0+$"  # a column of whole numbers with one blank is saved as 1.0, 2.0, ...


def folded(label: str) -> str:
    """Without letter case, with one spelling of accents, wide letters and spaces, and with 1.0 as 1."""
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(WHOLE_WITH_DECIMALS, r"\1", text)


def is_not_available(labels: Iterable[str]) -> np.ndarray:
    """A mask of the labels that are blank or spell a missing value."""
    return np.array([folded(label) in NOT_AVAILABLE for label in labels], bool)


def in_natural_order(labels: pd.Categorical) -> pd.Categorical:
    """Categories from shortest to longest, then by text, so that 2 is before 10 and row order leaves no trace."""
    names = pd.DataFrame({"length": labels.categories.str.len(), "text": labels.categories})
    order = names.sort_values(["length", "text"]).index.to_numpy()
    codes = order.argsort().astype(np.int32)[labels.codes]
    return pd.Categorical.from_codes(codes, labels.categories[order], validate=False)


def relabelled(labels: pd.Categorical, new_names: Iterable[str]) -> pd.Categorical:
    """With a new name for each category. Categories that get the same name become one."""
    merged = pd.Categorical(new_names)
    return pd.Categorical.from_codes(merged.codes[labels.codes], merged.categories, validate=False)


def in_one_spelling(labels: pd.Categorical) -> pd.Categorical:
    """One category for F and f, or 1 and 1.0, under the spelling that sorts first."""
    spelling = {folded(name): name for name in sorted(labels.categories, reverse=True)}
    return relabelled(labels, [spelling[folded(name)] for name in labels.categories])


def locate(labels: Iterable[str], known: Iterable[str]) -> np.ndarray:
    """Each label's index among `known`, or -1. Another spelling counts where that leaves one match."""
    labels, exact = list(labels), {name: index for index, name in enumerate(known)}
    found = np.array([exact.get(label, -1) for label in labels], np.int32)
    if (found < 0).any():
        loose: dict[str, int] = {}
        for name, index in exact.items():
            key = folded(name)
            loose[key] = -1 if key in loose else index
        for place in np.flatnonzero(found < 0):
            found[place] = loose.get(folded(labels[place]), -1)
    return found


def mask_of(labels: Sequence[str], known: np.ndarray, what: str) -> np.ndarray:
    """A mask of the `known` items that `labels` name. Raises InputError for others, which it calls `what`."""
    index = locate(labels, known)
    if (index < 0).any():
        raise InputError(f"These {what} are not among the items: {listed(np.array(labels)[index < 0])}.")
    return np.isin(np.arange(len(known)), index)
