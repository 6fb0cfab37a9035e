"""The inverse Hessian of a linear fit, which steers its descent and prices its features."""

import numpy as np
from scipy.linalg import lapack

from mamcr_core.models.linear.descent import Objective
from mamcr_core.models.link import to_probabilities

LARGEST_HESSIAN = 1200  # beyond this many coefficients, each class gets a Hessian of its own
ROWS_AT_ONCE = 1024  # they stay in the processor's cache
MARGINS = 6e-6 * 10.0 ** np.arange(7)  # on the diagonal, against rounding: one-hot columns sum to the intercept's


def inverse_hessian(objective: Objective, coefficients: np.ndarray, *, whole: bool = False) -> np.ndarray:
    """(blocks, size, size) over the flattened coefficients: one a class, or if `whole` and it is small, one."""
    design, (outputs, columns) = objective.design, coefficients.shape
    alike = objective.is_regression or not coefficients.any()  # at the start, one class's serves for all
    if alike:
        predicted = np.full((1, len(design)), 1 / max(outputs, 2), np.float32)
    else:
        predicted = to_probabilities(coefficients.astype(np.float32) @ design.T)
    blocks = predicted[None] if whole and outputs * columns <= LARGEST_HESSIAN else predicted[:, None]
    inverse = np.array([_inverted(_hessian(objective, block), objective.penalty) for block in blocks])
    return np.repeat(inverse, outputs, 0) if alike and outputs > 1 else inverse


def gram(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`columns.T @ diag(weights) @ columns`, multiplied in the columns' precision and summed in double."""
    roots, total = np.sqrt(weights).astype(columns.dtype, copy=False)[:, None], np.zeros((columns.shape[1],) * 2)
    for start in range(0, len(columns), ROWS_AT_ONCE):
        scaled = columns[start : start + ROWS_AT_ONCE] * roots[start : start + ROWS_AT_ONCE]
        total += scaled.T @ scaled
    return total


def _hessian(objective: Objective, predicted: np.ndarray) -> np.ndarray:
    """Of the loss alone, over the coefficients of the outputs whose probabilities these are."""
    design, weights, columns = objective.design, objective.weights, objective.design.shape[1]
    curvatures = [weights] if objective.is_regression else weights * predicted * (1 - predicted)
    if len(predicted) == 1:
        return gram(design, curvatures[0])
    hessian = -gram((predicted.T[:, :, None] * design[:, None]).reshape(len(design), -1), weights)
    for start, curvature in zip(range(0, len(hessian), columns), curvatures, strict=True):
        hessian[start : start + columns, start : start + columns] = gram(design, curvature)
    return hessian


def _inverted(hessian: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """With the least margin that leaves it positive definite."""
    diagonal = hessian.diagonal().copy()
    for margin in MARGINS:
        np.fill_diagonal(hessian, diagonal * (1 + margin) + penalty[: len(hessian)] + 1e-4)
        factor, failed = lapack.dpotrf(hessian.T)
        if not failed:
            break
    upper = lapack.dpotri(factor, overwrite_c=True)[0]
    inverse = upper + upper.T
    np.fill_diagonal(inverse, upper.diagonal())
    return inverse
