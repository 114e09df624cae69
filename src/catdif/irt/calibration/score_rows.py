"""Each response's scores (derivatives of its log probability) over the nodes, packed for kernels."""

from typing import NamedTuple

import numpy as np


class ScoreRows(NamedTuple):
    """The scores of response k to item i are the `n_scores[i]` rows of `rows` from `first[i] + k * n_scores[i]`."""

    rows: np.ndarray  # [row, node]
    first: np.ndarray
    n_scores: np.ndarray


def packed(n_items: int, parts: list[tuple[np.ndarray, np.ndarray]]) -> ScoreRows:
    """From pairs of some items' places and their scores [item, parameter, category, node]. Other items have none."""
    first, n_scores = np.zeros((2, n_items), np.int64)
    rows, n_rows = [], 0
    for items, score in parts:
        _, n_parameters, n_categories, n_nodes = score.shape
        first[items] = n_rows + np.arange(len(items)) * n_categories * n_parameters
        n_scores[items] = n_parameters
        rows.append(score.transpose(0, 2, 1, 3).reshape(-1, n_nodes))
        n_rows += len(rows[-1])
    return ScoreRows(np.ascontiguousarray(np.concatenate(rows)), first, n_scores)
