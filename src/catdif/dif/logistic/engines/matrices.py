"""Small symmetric systems. A call into LAPACK would cost more than the arithmetic."""

import math

import numpy as np

from catdif._runtime.compiled import inner


@inner
def invert(matrix: np.ndarray) -> bool:
    """Invert in place by sweeping. False, and no inverse, if the matrix is not positive definite."""
    size = len(matrix)
    for pivot in range(size):
        value = matrix[pivot, pivot]
        if not (value > 0 and math.isfinite(value)):
            return False
        matrix[pivot, pivot] = 1.0
        for column in range(size):
            matrix[pivot, column] /= value
        for row in range(size):
            if row != pivot:
                factor, matrix[row, pivot] = matrix[row, pivot], 0.0
                for column in range(size):
                    matrix[row, column] -= factor * matrix[pivot, column]
    return True
