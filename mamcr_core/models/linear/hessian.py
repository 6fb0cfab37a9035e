"""The inverse Hessian of a linear fit, which steers its descent and prices its features."""

import math

import numpy as np

from mamcr_core.jit import BARE, helper, njit
from mamcr_core.models.linear.blas import invert, write_gram
from mamcr_core.models.linear.descent import Objective
from mamcr_core.models.link import to_probabilities

LARGEST_HESSIAN = 1200  # beyond this many coefficients, each class gets a Hessian of its own
ROWS_AT_ONCE = 1024  # they stay in the processor's cache
MARGIN = 6e-6  # on the diagonal, against rounding: one-hot columns sum to the intercept's


def inverse_hessian(objective: Objective, coefficients: np.ndarray, *, whole: bool = False) -> np.ndarray:
    """(blocks, size, size) over the flattened coefficients: one a class, or if `whole` and it is small, one."""
    design, (outputs, columns) = objective.design, coefficients.shape
    alike = objective.is_regression or not coefficients.any()  # at the start, one class's serves for all
    if alike:
        predicted = np.full((1, len(design)), 1 / max(outputs, 2), np.float32)
    else:
        predicted = to_probabilities(coefficients.astype(np.float32) @ design.T)
    size = columns * (len(predicted) if whole and outputs * columns <= LARGEST_HESSIAN else 1)
    inverse = np.empty((len(predicted) * columns // size, size, size))
    lines = np.empty((min(len(design), ROWS_AT_ONCE), size), np.float32)
    _write_inverse(objective, predicted, inverse, lines, np.empty(size * size, np.float32), np.zeros(1, np.int64))
    return np.repeat(inverse, outputs, 0) if alike and outputs > 1 else inverse


@helper(fastmath=True)
def _write_multiple(line: np.ndarray, multiple: np.float32, out: np.ndarray) -> None:
    for i in range(len(line)):
        out[i] = multiple * line[i]


@njit(**BARE, fastmath=True)
def _write_inverse(
    objective: Objective,
    predicted: np.ndarray,
    inverse: np.ndarray,
    lines: np.ndarray,
    gram: np.ndarray,
    failure: np.ndarray,
) -> None:
    design, weights, size = objective.design, objective.weights, inverse.shape[1]
    columns, block, margin = design.shape[1], 0, MARGIN
    together = size // columns
    while block < len(inverse):
        hessian = inverse[block]
        for i in range(size):
            for k in range(size):
                hessian[i, k] = 0
        for first in range(0, len(design), len(lines)):
            count = min(len(lines), len(design) - first)
            if together > 1:  # what lies between the classes
                for row in range(first, first + count):
                    for output in range(together):
                        spread = np.float32(math.sqrt(weights[row]) * predicted[output, row])
                        _write_multiple(design[row], spread, lines[row - first, output * columns :])
                write_gram(lines, count, size, gram)
                for i in range(size):
                    for k in range(i // columns * columns):
                        hessian[i, k] -= gram[i * size + k]
            for output in range(together):
                for row in range(first, first + count):
                    share = predicted[block + output, row]
                    variance = 1.0 if objective.is_regression else share * (1.0 - share)
                    _write_multiple(design[row], np.float32(math.sqrt(weights[row] * variance)), lines[row - first])
                write_gram(lines, count, columns, gram)
                for i in range(columns):
                    own, counted = hessian[output * columns + i, output * columns :], gram[i * columns :]
                    for k in range(i + 1):
                        own[k] += counted[k]
        for i in range(size):
            hessian[i, i] = hessian[i, i] * (1 + margin) + objective.penalty[i] + 1e-4
        if invert(hessian, failure) or margin > 1:
            block += 1
        else:
            margin *= 10
