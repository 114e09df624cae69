"""Examinee, item and group labels. They are text: 007 is not 7."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd


def _folded(label: str) -> str:
    """Without letter case, and with one spelling of accents and wide letters."""
    return unicodedata.normalize("NFKC", label).casefold()


def in_natural_order(labels: pd.Categorical) -> pd.Categorical:
    """Categories from shortest to longest, then by text, so that 2 is before 10 and row order leaves no trace."""
    names = pd.DataFrame({"length": labels.categories.str.len(), "text": labels.categories})
    order = names.sort_values(["length", "text"]).index.to_numpy()
    codes = order.argsort().astype(np.int32)[labels.codes]
    return pd.Categorical.from_codes(codes, labels.categories[order], validate=False)


def ignoring_case(labels: pd.Categorical) -> pd.Categorical:
    """One category for F and f, under the spelling that sorts first."""
    spelling = {_folded(name): name for name in sorted(labels.categories, reverse=True)}
    merged = pd.Categorical([spelling[_folded(name)] for name in labels.categories])
    return pd.Categorical.from_codes(merged.codes[labels.codes], merged.categories, validate=False)


def locate(labels: Iterable[str], known: Iterable[str]) -> np.ndarray:
    """Each label's index among `known`, or -1. Letter case is ignored where that leaves one match."""
    exact = {name: index for index, name in enumerate(known)}
    folded: dict[str, int] = {}
    for name, index in exact.items():
        folded[_folded(name)] = -1 if _folded(name) in folded else index
    return np.array([exact.get(label, folded.get(_folded(label), -1)) for label in labels], np.int32)
