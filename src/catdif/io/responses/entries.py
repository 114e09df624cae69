"""A response file's responses: checked against the pool, and put in each test's order."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.data.labels import in_natural_order, in_one_spelling, locate
from catdif.data.limits import MAX_ITEMS
from catdif.data.pool import DICHOTOMOUS, Pool
from catdif.errors import InputError, counted, listed, option
from catdif.io.responses.scores import BLANK, NOT_ANSWERED, RIGHT, UNREADABLE, Scoring, is_score
from catdif.io.responses.strings import ITEM
from catdif.io.responses.top_scores import OpenScores, ranges_remark, top_scores
from catdif.io.settings import ResponseFormat
from catdif.io.tables.columns import Columns

_FEWEST_ALL_RIGHT = 20  # examinees, more than would all get every item right
_MOST_COVARIATES = 5  # if no more columns than this are at fault, and most are not, they may not be items
_CELLS_SAMPLED = 2000  # of the faulty ones, to say what they hold


class Entries(NamedTuple):
    """The responses given, in the file's order."""

    row: np.ndarray  # an index into the table
    item: np.ndarray  # an index into `names`, or -1 for an item that is not in the pool
    response: np.ndarray
    names: np.ndarray  # of the items: the pool's, if there is one


def _range_advice(
    entries: Entries, top: np.ndarray, is_bad: np.ndarray, layout: ResponseFormat, cells: list[str]
) -> str:
    """What the faulty `cells` suggest."""
    scores = entries.response
    is_shifted = not (scores == 0).any() and (scores == top + 1).any()
    if len(np.unique(entries.row[is_bad])) == 1 and is_bad.sum() > 1:
        return "If that row holds totals or units, delete it."
    if layout.right and not layout.wrong:
        return f"Name the responses that mean wrong with {option('wrong')}."
    if is_shifted:
        lowest = int(scores[scores > 0].min()) + layout.lowest_score
        advice = f"No score is below {lowest}. If they count from there, say {option('lowest_score', lowest)}."
    elif any(character.isalpha() for character in cells[0]):
        advice = (
            f"Responses must be scored. Name words for right and wrong with {option('right')} and {option('wrong')}, "
            f"and for not answered with {option('missing')}."
        )
    else:
        advice = (
            f"If that code means not answered, say {option('missing', cells[:1])}; "
            f"to count it as wrong, {option('wrong', cells[:1])}."
        )
    return advice


def _has_open_top(n_items: int, pool: Pool | None) -> np.ndarray:
    """Marks the items whose top score only the responses can tell."""
    if pool is None:
        return np.ones(n_items, bool)
    return ~pool.has_parameters & ~pool.table["model"].isin(DICHOTOMOUS).to_numpy()


def _highest_score_advice(layout: ResponseFormat) -> str:
    is_set = layout.highest_score is not None
    return "" if is_set else f" If these are scores after all, give the highest with {option('highest_score')}."


def _other_remedies(table: Columns, pool: Pool | None, layout: ResponseFormat) -> str:
    """For values that an item with no known top score was not believed to have."""
    advice = (
        f" Name columns that are not items with {option('ignore')}." if "item" not in table and pool is None else ""
    )
    return advice + _highest_score_advice(layout)


def _top_scores(
    table: Columns, entries: Entries, examinee: np.ndarray, pool: Pool | None, layout: ResponseFormat
) -> np.ndarray:
    """The highest score that each item may have. `examinee` numbers each of the table's rows."""
    is_open = _has_open_top(len(entries.names), pool)
    top = np.ones(len(entries.names), np.int8) if pool is None else pool.items.top_score.astype(np.int8)
    if not is_open.any() or entries.response.max(initial=0) <= 1:
        return top
    chosen = is_open[entries.item] & (entries.item >= 0) & (entries.response >= 0)
    scores = OpenScores(examinee[entries.row[chosen]], entries.item[chosen], entries.response[chosen], entries.names)
    believed, doubt = top_scores(scores, layout, are_all_items=bool(is_open.all()))
    if doubt:
        table.problems.add(table.name, doubt + _other_remedies(table, pool, layout))
    table.remarks += ranges_remark(scores, layout.lowest_score)
    return np.where(is_open, believed, top).astype(np.int8)


def _checked_scores(
    table: Columns,
    entries: Entries,
    examinee: np.ndarray,
    pool: Pool | None,
    layout: ResponseFormat,
    column_of: Callable[[int], str],
) -> Entries:
    """The entries with RIGHT, WRONG and BLANK as scores. Any outside its item's range is reported."""
    top = _top_scores(table, entries, examinee, pool, layout)[entries.item]
    meaning = entries.response
    is_bad = (entries.item >= 0) & ((meaning == UNREADABLE) | (meaning > top) | ((meaning == RIGHT) & (top > 1)))
    if is_bad.any():

        def cell(at: int) -> str:
            return table.text[column_of(entries.item[at])][entries.row[at]]

        def cause(at: int) -> str:
            scores = f"{layout.lowest_score} to {layout.lowest_score + int(top[at])}"
            return f"the response to item {entries.names[entries.item[at]]} is '{cell(at)}', outside {scores}"

        bad = np.flatnonzero(is_bad)
        cells = [text for text, _ in Counter(map(cell, bad[:: len(bad) // _CELLS_SAMPLED + 1])).most_common()]
        items = entries.names[np.unique(entries.item[bad])]
        common = f"responses such as {listed(map(repr, cells), 5)} are not scores of the items {listed(items, 5)}"
        advice = _range_advice(entries, top, is_bad, layout, cells)
        if "item" not in table and pool is None and len(items) <= min(_MOST_COVARIATES, len(entries.names) / 4):
            advice = f"For columns that are not items, say {option('ignore', items.tolist())}. {advice}"
            advice += _highest_score_advice(layout)
        elif _has_open_top(len(entries.names), pool)[entries.item[bad]].any():
            advice += _other_remedies(table, pool, layout)
        table.problems.add_rows(table.name, table.rows[entries.row], is_bad, cause, advice, common)
    return entries._replace(response=np.where(meaning == RIGHT, 1, np.maximum(meaning, 0)).astype(np.int8))


def _is_given(table: Columns, meaning: np.ndarray, took_the_test: np.ndarray, layout: ResponseFormat) -> np.ndarray:
    """Which cells count as responses. Someone who answered nothing is absent, not wrong throughout."""
    if n_coded := np.count_nonzero(meaning == NOT_ANSWERED):
        table.left_out.append(f"{counted(n_coded, 'response')} coded as not answered ({listed(layout.missing)})")
    is_given = (meaning != BLANK) & (meaning != NOT_ANSWERED)
    if layout.blank_as_wrong:
        counts_as_wrong = (meaning == BLANK) & took_the_test
        table.remarks.append(f"Counted {counted(np.count_nonzero(counts_as_wrong), 'blank')} as wrong.")
        is_given |= counts_as_wrong
    return is_given


def log_entries(table: Columns, ids: pd.Categorical, pool: Pool | None, layout: ResponseFormat) -> Entries:
    """The responses of a file with a row for each."""
    table.require("item")
    labels = in_natural_order(table.text["item"] if pool is not None else in_one_spelling(table.text["item"]))
    names = labels.categories.to_numpy(object) if pool is None else pool.names
    if len(names) > MAX_ITEMS:
        raise InputError(f"{table.name}: has {len(names):,} items, over the limit of {MAX_ITEMS:,}.")
    index = locate(labels.categories, names)
    item = index[labels.codes]
    table.report(
        (item < 0) & (labels != ""),
        lambda at: f"item {labels[at]} is not in the pool",
        f"The pool's items are {listed(names, 5)}.",
        f"the pool lacks {np.count_nonzero(index < 0):,} of the {len(index):,} items: "
        f"{listed(labels.categories[index < 0], 5)}",
    )
    meaning = Scoring(layout).meanings(table.text["response"])
    has_answered = np.zeros(len(ids.categories), bool)
    has_answered[ids.codes[is_score(meaning)]] = True
    is_given = _is_given(table, meaning, has_answered[ids.codes], layout)
    if n_blank := np.count_nonzero((meaning == BLANK) & ~is_given):
        table.left_out.append(f"{counted(n_blank, 'row')} with a blank response")
    row = np.flatnonzero(is_given).astype(np.int32)
    entries = Entries(row, item[row], meaning[row], names)
    return _checked_scores(table, entries, ids.codes, pool, layout, lambda _: "response")


def _item_columns(table: Columns, pool: Pool | None, layout: ResponseFormat) -> dict[str, np.ndarray]:
    """The meaning of each item column's cells. A column of names or remarks, with no score in it, is left out."""
    scoring = Scoring(layout)
    found = {column: scoring.meanings(cells) for column, cells in table.text.items() if column.startswith(ITEM)}
    in_pool = locate([column.removeprefix(ITEM) for column in found], [] if pool is None else pool.names) >= 0
    no_scores = [
        column
        for (column, meaning), is_known in zip(found.items(), in_pool, strict=True)
        if not (is_known or layout.items or is_score(meaning).any())
        and (pool is not None or (meaning == UNREADABLE).any())
    ]
    if len(no_scores) == len(found):  # then it is the responses that cannot be read, and they will be named
        return found
    for column in no_scores:
        if "examinee" not in table.titles and table.may_be_id(column):
            title = table.titles[column]
            raise InputError(
                f"{table.name}: has no examinee column, but '{title}' may be it. Say "
                f"{option('columns', {'examinee': title})}, or {option('ignore', [title])}."
            )
        del found[column]
    if no_scores:
        table.left_out.append(f"the columns with no scores ({listed(table.titles[column] for column in no_scores)})")
    return found


def matrix_entries(table: Columns, pool: Pool | None, layout: ResponseFormat, has_header: bool) -> Entries:
    """The responses of a file with a column an item. With no header, they are the pool's items in order."""
    meanings = _item_columns(table, pool if has_header else None, layout)
    labels = np.array([column.removeprefix(ITEM) for column in meanings], object)
    names = labels if pool is None else pool.names
    item = locate(labels, names) if has_header else np.arange(len(labels), dtype=np.int32)
    if len(labels) != len(names) and not has_header:
        raise InputError(
            f"{table.name}: has no header and {len(labels)} item columns, but the pool has {len(names)} items."
        )
    if (item < 0).any():
        table.problems.add(
            f"{table.name}, header row",
            f"not in the pool: {listed(labels[item < 0], 40)}. The pool's items are {listed(names, 5)}. Name columns "
            f"that are not items with {option('ignore')}, or those that are with {option('items')}.",
        )
    spelled = in_one_spelling(pd.Categorical(labels)).codes if pool is None else item
    if (is_repeat := pd.Series(spelled).duplicated(keep=False).to_numpy() & (spelled >= 0)).any():
        raise InputError(f"{table.name}: more than one column stands for one item: {listed(labels[is_repeat])}.")
    matrix = np.column_stack(list(meanings.values()))
    took_the_test = is_score(matrix).any(axis=1, keepdims=True)
    row, column = (index.astype(np.int32) for index in np.nonzero(_is_given(table, matrix, took_the_test, layout)))
    given = matrix[row, column]
    if len(matrix) >= _FEWEST_ALL_RIGHT and 0 < len(given) < matrix.size and np.isin(given, [1, RIGHT]).all():
        raise InputError(
            f"{table.name}: every response is right. If a blank means wrong, say {option('blank_as_wrong', True)}."
        )
    column_of = dict(zip(item, meanings, strict=True))
    entries = Entries(row, item[column], given, names)
    return _checked_scores(table, entries, np.arange(len(matrix), dtype=np.int32), pool, layout, column_of.__getitem__)


def repeats(examinee: np.ndarray, value: np.ndarray) -> np.ndarray:
    """Marks each entry whose examinee had the same value earlier. Negative values never count."""
    key = examinee.astype(np.int64) * (int(value.max()) + 2) + value
    is_repeat = np.zeros(len(key), bool)
    ordered = np.sort(key)
    if (ordered[1:] == ordered[:-1]).any():
        is_repeat = pd.Series(key).duplicated().to_numpy() & (value >= 0)
    return is_repeat


def retake_advice() -> str:
    """What to do about examinees who appear twice."""
    return (
        f"If some sat the test again, name the column that tells their sittings apart, as in "
        f"{option('columns', {'attempt': 'NAME'})}, and choose {option('attempt', 'first')} or "
        f"{option('attempt', 'last')}."
    )


def in_test_order(table: Columns, entries: Entries, ids: pd.Categorical) -> np.ndarray:
    """The entries sorted by examinee, then by position or else by row."""
    examinee, rows = ids.codes[entries.row], table.rows[entries.row]

    def report(is_bad: np.ndarray, cause: str, advice: str = "", common_cause: str = "") -> None:
        def with_names(at: int) -> str:
            return cause.format(who=ids.categories[examinee[at]], item=entries.names[entries.item[at]])

        table.problems.add_rows(table.name, rows, is_bad, with_names, advice, common_cause)

    if "item" in table:
        is_repeat = repeats(examinee, entries.item)
        report(is_repeat, "examinee {who} has item {item} twice", retake_advice(), "examinees have the same item twice")
    if "position" not in table:
        return np.argsort(examinee, kind="stable")
    position = table.numbers.pop("position")[entries.row]
    report(np.isnan(position), "the position is blank")
    rank = pd.factorize(position, sort=True)[0].astype(np.int32)
    del position
    is_repeat = repeats(examinee, rank)
    report(
        is_repeat,
        "examinee {who} has two items at this position",
        retake_advice(),
        "examinees have two items at one position",
    )
    return np.argsort(examinee.astype(np.int64) * (int(rank.max()) + 2) + rank)
