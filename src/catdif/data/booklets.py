"""Finds the few forms of which a log consists, and whether their takers differ in ability.

A form that is assigned by grade says something of ability that the responses do not, so a fit must allow for it.
A path through a multistage test must not be taken for one: it only repeats what the responses say.
"""

from collections.abc import Iterator
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from catdif.data.log import Log
from catdif.irt.responses import Responses

MOST_FORMS = 30
_FEWEST_TAKERS = 20  # of a form, for its items to be told from their omissions
_SAMPLE = 3000  # examinees among whom forms are sought, so a form needs about 1% of a large log
_MOST_MISSES = 12  # tests that lead to no form; an adaptive log gives nothing else
_IN_FORM = 0.5  # of the tests nearest to one, who took an item of its form
_COVERED = 0.95  # of the examinees, at least, took nothing outside their form
_MOST_COMPARED = 5000  # takers of a form, who give its mean ability to about .02 SD
_LEVEL = 0.01  # the chance that forms assigned at random seem not to be; little is lost if they do
# The chance that a taker of one form outscores one of another. Routing gives nearly 1; grades 2 SDs apart, about .9.
_SEPARATED = 0.99
_TAKERS_PER_WEIGHT = 5  # with fewer, weights fitted to the items would separate any two forms


class Booklets(NamedTuple):
    """A log's forms, counted from 0.

    Attributes:
        taken: Each examinee's form.
        linked_set: For each form, the first one that a chain of common or known items joins it to.
        differ: Whether ability is to depend on the form.
        items: [form, item]: whether the form has the item.
    """

    taken: np.ndarray
    linked_set: np.ndarray
    differ: bool
    items: np.ndarray


def _scores(responses: Responses, examinees: np.ndarray, n_items: int) -> np.ndarray:
    """[examinee, item] for the examinees at these places, with -1 for an item not taken."""
    is_chosen = np.zeros(responses.n_examinees, bool)
    is_chosen[examinees] = True
    tests, scores = responses.of_examinees(is_chosen), np.full((len(examinees), n_items), -1, np.int8)
    scores[tests.spread(np.arange(len(examinees))), tests.item] = tests.response
    return scores


def _some(places: np.ndarray, most: int) -> np.ndarray:
    """At random, since forms are handed out in turn."""
    return places if len(places) <= most else np.random.default_rng(0).choice(places, most, replace=False)


def _forms_among(took: np.ndarray) -> np.ndarray | None:
    """[form, item] from the mask took[examinee, item], if a few forms hold nearly all the tests.

    A test leads to the form whose items most of the tests nearest to it have. Whatever lies within a form is that form
    with omissions.
    """
    forms: list[np.ndarray] = []
    is_left, n_misses = np.ones(len(took), bool), 0
    for examinee in np.argsort(-took.sum(axis=1), kind="stable"):  # the longest have the fewest omissions
        if not is_left[examinee]:
            continue
        nearest = np.argsort((took != took[examinee]).sum(axis=1), kind="stable")[:_FEWEST_TAKERS]
        form = took[nearest].mean(axis=0) > _IN_FORM
        takers = is_left & ~took[:, ~form].any(axis=1)
        if takers.sum() >= _FEWEST_TAKERS:
            forms = [*(other for other in forms if other[~form].any()), form]
            is_left &= ~takers
        else:
            n_misses += 1
        if n_misses > _MOST_MISSES or len(forms) > MOST_FORMS:
            break
    return np.array(forms) if 1 < len(forms) <= MOST_FORMS and is_left.mean() <= 1 - _COVERED else None


def _common_scores(responses: Responses, forms: np.ndarray, taken: np.ndarray) -> Iterator[list[np.ndarray]]:
    """For each two forms that have common items, the scores [taker, item] of each on those; NaN for an omission."""
    takers = [_some(np.flatnonzero(taken == form), _MOST_COMPARED) for form in range(len(forms))]
    scores = [_scores(responses, own, forms.shape[1]) for own in takers]
    for pair in combinations(range(len(forms)), 2):
        if (is_common := forms[pair[0]] & forms[pair[1]]).any():
            common = [scores[form][:, is_common] for form in pair]
            yield [np.where(own < 0, np.nan, own) for own in common]


def _is_routed(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether the sum of the common scores, or the best weighted sum, all but tells which form was taken."""
    scores, is_first = np.nan_to_num(np.vstack([first, second])), np.arange(len(first) + len(second)) < len(first)
    sums = [scores.sum(axis=1)]
    if len(scores) >= _TAKERS_PER_WEIGHT * scores.shape[1]:
        centred = scores - scores.mean(axis=0)
        sums.append(scores @ np.linalg.lstsq(centred.T @ centred, centred.T @ is_first)[0])
    mean_rank = pd.DataFrame(np.transpose(sums)).rank()[is_first].mean()
    outscores = (mean_rank - (len(first) + 1) / 2) / len(second)
    return bool((np.maximum(outscores, 1 - outscores) >= _SEPARATED).any())


def _difference(first: np.ndarray, second: np.ndarray) -> float:
    """Between two forms' mean scores on their common items, in standard errors."""
    scores = pd.DataFrame(np.vstack([first, second]))
    residuals = (scores - scores.mean()).sum(axis=1).to_numpy()
    se = residuals.std() * np.sqrt(1 / len(first) + 1 / len(second))
    return float(abs(residuals[: len(first)].mean() - residuals[len(first) :].mean()) / se) if se else 0.0


def _linked_sets(is_linked: np.ndarray) -> np.ndarray:
    """From the mask [form, form] of direct links."""
    return np.linalg.matrix_power(is_linked, len(is_linked)).argmax(axis=1)


def booklets_of(log: Log, is_known: np.ndarray) -> Booklets | None:
    """The log's forms; None for a single form, a multistage test or an adaptive one.

    Args:
        log: One with provisional estimates counts as adaptive.
        is_known: A mask of the items whose parameters are given. They link forms as common items do.
    """
    responses, n_items = log.responses, len(is_known)
    has_estimates = log.theta_before is not None and not np.isnan(log.theta_before).all()
    if has_estimates or (responses.lengths == n_items).all():
        return None
    forms = _forms_among(_scores(responses, _some(np.flatnonzero(responses.lengths), _SAMPLE), n_items) >= 0)
    if forms is None:
        return None
    taken = np.argmax([responses.total(form[responses.item]) for form in forms], axis=0)
    differences = []
    for first, second in _common_scores(responses, forms, taken):
        if _is_routed(first, second):
            return None
        differences.append(_difference(first, second))
    share_items, has_known = forms @ forms.T, forms @ is_known
    linked_set = _linked_sets(share_items | np.outer(has_known, has_known))
    is_untested = (linked_set != _linked_sets(share_items)).any()  # no common item can show that these are alike
    is_sure = bool(differences) and max(differences) > NormalDist().inv_cdf(1 - _LEVEL / 2 / len(differences))
    return Booklets(taken, linked_set, bool(is_sure or is_untested), forms)
