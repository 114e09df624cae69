"""What a response cell means: a score, no response, or nothing that can be read."""

import numpy as np
import pandas as pd

from catdif.data.labels import folded
from catdif.data.limits import MAX_STEPS
from catdif.errors import InputError, listed, option
from catdif.io.settings import ResponseFormat
from catdif.io.tables.columns import NO_NUMBER

# A score is 0 or more. The other meanings of a cell are these.
BLANK, NOT_ANSWERED, RIGHT, UNREADABLE, WRONG = -1, -2, -3, -4, -5
# Yes and no, or T and F, may be the answers themselves and not their marks, so the user must name those.
_WORDS = {"true": RIGHT, "right": RIGHT, "correct": RIGHT, "false": 0, "wrong": 0, "incorrect": 0}


def is_score(meaning: np.ndarray) -> np.ndarray:
    """Marks the meanings that are a score, as a number or as a word or code for right or wrong."""
    return (meaning >= 0) | (meaning == RIGHT) | (meaning == WRONG)


class Scoring:
    """Reads response cells as the user's settings say."""

    def __init__(self, layout: ResponseFormat) -> None:
        named = {"missing": NOT_ANSWERED, "right": RIGHT, "wrong": WRONG}
        codes = [folded(code) for setting in named for code in set(map(folded, getattr(layout, setting)))]
        if repeated := {code for code in codes if codes.count(code) > 1}:
            raise InputError(f"{listed(repeated)} may be in only one of {listed(map(option, named))}.")
        self._lowest = layout.lowest_score
        # If 2 is named as right, an unnamed 1 cannot be taken for right as well.
        self._highest = 0 if any(folded(code).isdecimal() for code in layout.right) else MAX_STEPS
        self._meanings = _WORDS | dict.fromkeys(NO_NUMBER, BLANK)
        self._meanings |= {folded(code): score for setting, score in named.items() for code in getattr(layout, setting)}
        if self._meanings.get(str(self._lowest)) == WRONG:
            self._meanings[str(self._lowest)] = 0

    def _meaning(self, label: str) -> int:
        text = folded(label).replace("\N{MINUS SIGN}", "-")
        if text in self._meanings:
            return self._meanings[text]
        try:
            score = float(text.replace(",", ".")) - self._lowest
        except ValueError:
            return UNREADABLE
        return int(score) if score.is_integer() and 0 <= score <= self._highest else UNREADABLE

    def meanings(self, cells: pd.Categorical) -> np.ndarray:
        """Each cell's score from 0, or BLANK, NOT_ANSWERED, RIGHT, WRONG or UNREADABLE."""
        return np.array([self._meaning(label) for label in cells.categories], np.int8)[cells.codes]
