"""Responses as kernels use them: tests of any length, one after another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from catdif.irt.frozen import frozen


class Responses(NamedTuple):
    """Examinee e answered item[start[e]:start[e + 1]], in that order."""

    start: np.ndarray  # int64
    item: np.ndarray  # int32, an index into the pool
    response: np.ndarray  # int8

    @classmethod
    def of(cls, lengths: np.ndarray, item: np.ndarray, response: np.ndarray) -> "Responses":
        """From each test's length, and all tests' items and responses in order. The arrays are read-only."""
        start = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        return cls(frozen(start, np.int64), frozen(item, np.int32), frozen(response, np.int8))

    @classmethod
    def from_matrix(cls, matrix: np.ndarray) -> "Responses":
        """From [examinee, item], where a negative value means not given."""
        given = matrix >= 0
        columns = np.broadcast_to(np.arange(matrix.shape[1], dtype=np.int32), matrix.shape)
        return cls.of(given.sum(axis=1), columns[given], matrix[given])

    @property
    def n_examinees(self) -> int:
        return len(self.start) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.start)

    @property
    def position(self) -> np.ndarray:
        """Each response's place in its test, from 1."""
        return np.arange(1, len(self.item) + 1) - self.spread(self.start[:-1])

    def spread(self, per_examinee: np.ndarray) -> np.ndarray:
        """One value an examinee, repeated for each of their responses."""
        return np.repeat(per_examinee, self.lengths)

    def total(self, per_response: np.ndarray) -> np.ndarray:
        """One whole number a response, summed for each examinee."""
        running = np.concatenate([[0], np.cumsum(per_response)])
        return np.diff(running[self.start])

    def at_start(self, per_response: np.ndarray) -> np.ndarray:
        """One number a response, as each test's first. An empty test has NaN."""
        has_test, found = self.lengths > 0, np.full(self.n_examinees, np.nan)
        found[has_test] = per_response[self.start[:-1][has_test]]
        return found

    def with_item(self, item: int, scores: np.ndarray) -> "Responses":
        """With a response to `item` at the end of each test whose entry in `scores` is not negative."""
        has_score = scores >= 0
        ends = self.start[1:][has_score]
        items, responses = np.insert(self.item, ends, item), np.insert(self.response, ends, scores[has_score])
        return Responses.of(self.lengths + has_score, items, responses)

    def blocks(self, size: int = 1024) -> Iterator[tuple[slice, "Responses"]]:
        """The examinees in runs of `size`, with their tests. A run's posteriors fit in the processor's cache."""
        for first in range(0, self.n_examinees, size):
            start = self.start[first : first + size + 1]
            rows = slice(start[0], start[-1])
            tests = Responses(frozen(start - start[0], np.int64), self.item[rows], self.response[rows])
            yield slice(first, first + tests.n_examinees), tests

    def of_examinees(self, chosen: np.ndarray) -> "Responses":
        """The tests of the examinees that a mask chooses."""
        rows = self.spread(chosen)
        return Responses.of(self.lengths[chosen], self.item[rows], self.response[rows])

    def of_items(self, chosen: np.ndarray) -> "Responses":
        """Everyone's responses to the items that a mask chooses."""
        rows = chosen[self.item]
        return Responses.of(self.total(rows), self.item[rows], self.response[rows])

    def numbered_among(self, chosen: np.ndarray) -> "Responses":
        """With each item numbered among those that a mask chooses. A response to any other item has no meaning."""
        return Responses.of(self.lengths, (np.cumsum(chosen, dtype=np.int32) - 1)[self.item], self.response)
