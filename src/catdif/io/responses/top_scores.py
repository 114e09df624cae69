"""The top score of items whose parameters do not give it. The responses must, so whatever else they may be is refused.

Missing codes, scores that count from 1, option numbers and covariates all look like categories. Each
check below knows one of them by its pattern. The setting `highest_score` takes the place of them all.
"""

import itertools
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.data.limits import MAX_STEPS
from catdif.errors import counted, listed, option
from catdif.io.settings import ResponseFormat

_USUAL_CODES = (7, 8, 9, 77, 88, 97, 98, 99)  # for refused, not reached, omitted and the like
_WIDE_GAP = 3  # unused categories in a row
_FEWEST_PARTIAL, _LEAST_PARTIAL_SHARE = 5, 0.05  # scores above 1 on some item; rarer ones are slips of the keyboard
_FEWEST_TO_JUDGE = 20  # responses to an item, before a category that is not used says anything
_LONGEST_USUAL_SCALE = 10  # as in a rating from 0 to 10
# Option numbers are judged on a sample of a form: in an adaptive test, selection removes the correlations.
_FORM_SHARE, _FEWEST_ITEMS, _MOST_ITEMS, _FEWEST_EXAMINEES, _MOST_EXAMINEES = 0.8, 5, 50, 100, 2000
# Items of one scale correlate by 0.15 or more in size, reversed or not.
_UNRELATED_MEAN, _UNRELATED_SIZE = 0.03, 0.1


class OpenScores(NamedTuple):
    """The scores, from 0, given on items with no known top score."""

    examinee: np.ndarray
    item: np.ndarray  # an index into `names`
    score: np.ndarray
    names: np.ndarray

    def counts(self) -> np.ndarray:
        """Responses by [item, score]."""
        counts = np.zeros((len(self.names), MAX_STEPS + 1), np.int64)
        np.add.at(counts, (self.item, self.score), 1)
        return counts


def _highest(counts: np.ndarray) -> np.ndarray:
    return np.where(counts > 0, np.arange(counts.shape[1]), 0).max(axis=1)


def _lowest(counts: np.ndarray) -> np.ndarray:
    return (counts > 0).argmax(axis=1)


def _without_strays(counts: np.ndarray, lowest_score: int) -> np.ndarray:
    """The counts without scores that stand apart from the others, as a 9 does among 0 and 1."""
    counts, used = counts.copy(), np.flatnonzero(counts.any(axis=0)).tolist()
    for below, score in itertools.pairwise(used):
        n_skipped = score - max(below, 1) - 1
        if n_skipped > 1 or (n_skipped == 1 and score + lowest_score in _USUAL_CODES):
            counts[:, score:] = 0
            break
    # One long item, such as an essay, fills the gap below the other items' codes.
    is_used = counts > 0
    share_using = is_used[is_used.any(axis=1)].mean(axis=0)
    for item in np.flatnonzero(_highest(counts) > _WIDE_GAP):
        own = np.flatnonzero(is_used[item]).tolist()
        for below, score in itertools.pairwise(own):
            if score - below > _WIDE_GAP and share_using[below + 1 : score].max() < 1 / 2:
                counts[item, score:] = 0
                break
    n_partial = counts[:, 2:].sum(axis=1)
    if not ((n_partial >= _FEWEST_PARTIAL) | (n_partial > _LEAST_PARTIAL_SHARE * counts.sum(axis=1))).any():
        counts[:, 2:] = 0
    return counts


def _shifted(counts: np.ndarray, names: np.ndarray, layout: ResponseFormat, are_all_items: bool) -> str | None:
    """The doubt if the lowest score is never given, at all or on most items that go above 1."""
    is_long = _highest(counts) > 1
    is_judged = is_long & (counts.sum(axis=1) >= _FEWEST_TO_JUDGE)
    lacks_zero = is_judged & (counts[:, 0] == 0)
    if are_all_items and is_long.any() and not counts[:, 0].any():
        lowest = int(counts.any(axis=0).argmax()) + layout.lowest_score
        return (
            f"no score is below {lowest}. If they count from there, say {option('lowest_score', lowest)}. "
            "If they are the numbers of the options chosen, score them first."
        )
    if 2 * lacks_zero.sum() > is_judged.sum():
        lowest = int(_lowest(counts)[lacks_zero].min()) + layout.lowest_score
        return (
            f"no score is below {lowest} in {listed(names[lacks_zero], 5)}, though some are elsewhere. If scores "
            f"count from {lowest}, say {option('lowest_score', lowest)}; all items must count from one number."
        )
    return None


def _unlike_the_rest(counts: np.ndarray, names: np.ndarray, layout: ResponseFormat) -> str | None:
    """The doubt if some items' scores all lie above the others', or run much further, as an age does."""
    is_answered, lowest, highest = counts.any(axis=1), _lowest(counts), _highest(counts)
    usual_top = max(np.quantile(highest[is_answered], 0.5, method="lower"), 1)
    is_above = (lowest > usual_top) & (counts.sum(axis=1) >= _FEWEST_TO_JUDGE)
    is_spread = np.count_nonzero(counts, axis=1) > max(_LONGEST_USUAL_SCALE, 2 * usual_top) + 1
    if not (is_odd := is_above | is_spread).any():
        return None
    low, high, top = (
        int(score) + layout.lowest_score for score in (lowest[is_odd].min(), highest[is_odd].max(), usual_top)
    )
    return f"the values of {listed(names[is_odd], 5)} run from {low} to {high}, where most items end at {top}."


def _total(scores: OpenScores, counts: np.ndarray) -> str | None:
    """The doubt if the item with the highest scores is the sum of the others."""
    item = _highest(counts).argmax()
    is_own = scores.item == item
    if is_own.sum() < _FEWEST_TO_JUDGE or np.count_nonzero(counts.any(axis=1)) < 3:
        return None
    rest = np.bincount(scores.examinee, np.where(is_own, 0, scores.score))[scores.examinee[is_own]]
    return f"{scores.names[item]} is the sum of the other items." if (rest == scores.score[is_own]).all() else None


def _correlations(matrix: pd.DataFrame) -> pd.Series:
    """Of each pair of columns."""
    return pd.Series(matrix.corr().to_numpy()[np.triu_indices(matrix.shape[1], 1)])


def _is_commonest(matrix: pd.DataFrame, counts: np.ndarray) -> pd.DataFrame:
    """1 where a response is its item's commonest, and else 0. The columns are items."""
    return (matrix == counts[matrix.columns].argmax(axis=1)).astype(float).where(matrix.notna())


def _unordered(scores: OpenScores, counts: np.ndarray) -> str | None:
    """The doubt if a high number on one item says nothing about the others."""
    examinees = pd.unique(scores.examinee)
    is_on_form = (_highest(counts) > 1) & (counts.sum(axis=1) >= _FORM_SHARE * len(examinees))
    items = np.flatnonzero(is_on_form)[:_MOST_ITEMS]
    if len(items) < _FEWEST_ITEMS or len(examinees) < _FEWEST_EXAMINEES:
        return None
    examinees = examinees[:: len(examinees) // _MOST_EXAMINEES + 1]
    chosen = np.isin(scores.examinee, examinees) & np.isin(scores.item, items)
    sample = pd.DataFrame({name: getattr(scores, name)[chosen] for name in ("examinee", "item", "score")})
    matrix = sample.drop_duplicates(["examinee", "item"]).pivot(index="examinee", columns="item", values="score")
    as_numbers, as_keyed = _correlations(matrix), _correlations(_is_commonest(matrix, counts))
    by_chance = np.sqrt(2 / np.pi / len(examinees))  # the mean size of a correlation that is 0
    mean, size = as_numbers.mean(), as_numbers.abs().mean()
    are_unrelated = mean < _UNRELATED_MEAN and size < np.hypot(_UNRELATED_SIZE, by_chance)
    # The commonest option is mostly the key, so scoring by it strengthens a test. It can only weaken ordered scores.
    have_a_key = as_keyed.mean() > max(size, 2 * mean)
    if are_unrelated or have_a_key:
        return (
            f"the items hardly correlate ({mean:z.2f} on average), so their values may be the numbers of the options "
            "chosen. Responses must be scored."
        )
    return None


def top_scores(scores: OpenScores, layout: ResponseFormat, are_all_items: bool) -> tuple[np.ndarray, str | None]:
    """Each item's highest believable score, at least 1; and any reason to doubt that the values are scores at all.

    `are_all_items` is false if the file also has items with parameters.
    """
    if layout.highest_score is not None:
        return np.full(len(scores.names), layout.highest_score - layout.lowest_score), None
    counts = scores.counts()
    if not counts[:, 2:].any():
        return np.ones(len(counts), int), None
    kept = _without_strays(counts, layout.lowest_score)
    is_all_stray = counts.any(axis=1) & ~kept.any(axis=1)  # an age, say, and not an item with some missing codes
    judged = np.where(is_all_stray[:, None], counts, kept)
    doubt = _unlike_the_rest(judged, scores.names, layout) or _shifted(judged, scores.names, layout, are_all_items)
    if doubt is None and kept[:, 2:].any() and (kept == counts).all():
        doubt = _total(scores, counts) or _unordered(scores, counts)
    return np.maximum(_highest(judged if doubt else kept), 1), doubt


def ranges_remark(scores: OpenScores, lowest_score: int) -> list[str]:
    """A sentence on how far the items' scores run, if any goes above 1. Items with a rare range are named."""
    counts = scores.counts()
    top = np.where(counts.any(axis=1), np.maximum(_highest(counts), 1), 0)
    if top.max(initial=0) <= 1:
        return []
    parts = [
        f"{lowest_score} to {lowest_score + score} on "
        + (listed(scores.names[top == score]) if n_items < _FEWEST_ITEMS else counted(n_items, "item"))
        for score, n_items in sorted(Counter(top[top > 0].tolist()).items())
    ]
    return [f"Scores run from {'; '.join(parts)}."]
