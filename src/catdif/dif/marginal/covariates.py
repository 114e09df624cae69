"""What is known of an examinee's ability before the test, as columns for a regression."""

import numpy as np
import pandas as pd

from catdif.data.booklets import booklets_of
from catdif.data.log import Log
from catdif.errors import InputError, option
from catdif.irt.items import Items

START, FIRST_ITEM, FORM = "the starting estimate", "the first item's difficulty", "the form taken"
_MOST_CATEGORIES = 30  # each needs a coefficient in each group


def _start(log: Log, items: Items) -> dict[str, np.ndarray]:
    """Selection may be ignored only given what it used. A test that starts from an earlier score uses that."""
    responses = log.responses
    if log.theta_before is not None and not np.isnan(start := responses.at_start(log.theta_before)).all():
        return {START: start}
    return {FIRST_ITEM: responses.at_start(items.location[responses.item])}


def predictors(log: Log, items: Items, has_order: bool) -> pd.DataFrame:
    """The user's covariates, any forms whose takers differ and, if the tests' order is known, where each test began.

    Constants are left out.
    """
    frame = log.covariates.assign(**_start(log, items)) if has_order else log.covariates
    if (booklets := booklets_of(log, np.ones(len(items.location), bool))) and booklets.differ:
        frame = frame.assign(**{FORM: pd.Categorical(booklets.taken)})
    return frame.loc[:, frame.nunique() > 1]


def _columns(name: str, values: pd.Series) -> np.ndarray:
    """A blank number counts as the mean, and has a column of its own. A blank category is one more category."""
    if pd.api.types.is_numeric_dtype(values):
        return np.column_stack([values.fillna(values.mean()), values.isna()])
    codes, categories = pd.factorize(values, use_na_sentinel=False)
    if len(categories) > _MOST_CATEGORIES:
        raise InputError(
            f"The covariate {name} has {len(categories):,} categories, over the limit of {_MOST_CATEGORIES}. Merge "
            f"some, or leave it out of {option('covariates')}."
        )
    return codes[:, None] == np.arange(len(categories))


def design(frame: pd.DataFrame) -> np.ndarray:
    """[examinee, column] for one group's `predictors`, each column with mean 0 and SD 1."""
    parts = [_columns(str(name), values) for name, values in frame.items()]
    matrix = np.nan_to_num(np.hstack([np.empty((len(frame), 0)), *parts]).astype(float))
    matrix = matrix[:, np.ptp(matrix, axis=0) > 0]
    return (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)
