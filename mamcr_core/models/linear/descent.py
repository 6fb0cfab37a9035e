"""The compiled descent of many linear problems that share their rows, by preconditioned conjugate gradients.

Each step costs two products with the design, however many problems there are. A problem's coefficients are one line:
its outputs one after another.
"""

from typing import NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401  (compiled products use its BLAS, which must be loaded before threads are limited)

from mamcr_core.jit import helper, njit

LARGEST_LOGIT = 80.0
SURELY_HELPS = 0.5  # a Newton step that moves no logit further than this


class Objective(NamedTuple):
    """Summed loss + each column's penalty / 2 x its squared coefficient. Scikit-learn's C is 1 / penalty."""

    design: np.ndarray  # (rows, columns), with the intercept's last
    wanted: np.ndarray  # (outputs, rows)
    weights: np.ndarray
    penalty: np.ndarray  # for each of a problem's coefficients
    is_regression: bool
    tolerance: float  # a squared distance from the optimum, in standard errors


@helper(fastmath=True, error_model="numpy")
def _exp(x: float) -> float:
    """As the 512th power of a short series, which the compiler can turn into vector instructions."""
    y = min(max(x, -LARGEST_LOGIT), LARGEST_LOGIT) / 512
    y = 1 + y * (
        1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720 + y * (1 / 5040 + y / 40320))))))
    )
    for _ in range(9):
        y *= y
    return y


@helper(fastmath=True, error_model="numpy")
def _predict(logits: np.ndarray, is_regression: bool, predicted: np.ndarray, spare: np.ndarray) -> None:
    """Both are (outputs, rows)."""
    outputs, rows = logits.shape
    if is_regression:
        for row in range(rows):
            predicted[0, row] = logits[0, row]
    elif outputs == 1:
        for row in range(rows):
            predicted[0, row] = 1 / (1 + _exp(-logits[0, row]))
    else:
        for row in range(rows):
            spare[0, row], spare[1, row] = logits[0, row], 0
        for output in range(1, outputs):
            for row in range(rows):
                spare[0, row] = max(spare[0, row], logits[output, row])
        for output in range(outputs):
            for row in range(rows):
                predicted[output, row] = _exp(logits[output, row] - spare[0, row])
            for row in range(rows):
                spare[1, row] += predicted[output, row]
        for output in range(outputs):
            for row in range(rows):
                predicted[output, row] /= spare[1, row]


@helper(fastmath=True, error_model="numpy")
def _curvature(
    predicted: np.ndarray, change: np.ndarray, weights: np.ndarray, is_regression: bool, spare: np.ndarray
) -> float:
    """The loss's second derivative along a change of the logits."""
    outputs, rows = change.shape
    total = 0.0
    if outputs == 1:
        for row in range(rows):
            variance = 1.0 if is_regression else predicted[0, row] * (1.0 - predicted[0, row])
            total += weights[row] * variance * change[0, row] * change[0, row]
        return total
    for row in range(rows):
        spare[0, row] = 0
    for output in range(outputs):
        for row in range(rows):
            spare[0, row] += predicted[output, row] * change[output, row]
    for output in range(outputs):
        for row in range(rows):
            centred = change[output, row] - spare[0, row]
            total += weights[row] * predicted[output, row] * centred * centred
    return total


@helper(fastmath=True, error_model="numpy")
def _move(
    objective: Objective,
    length: float,
    change: np.ndarray,
    logits: np.ndarray,
    predicted: np.ndarray,
    errors: np.ndarray,
    spare: np.ndarray,
    watched_from: float,
) -> tuple[float, int]:
    """Add a multiple of the change. Gives the loss's slope along it there, and how many of its parts pass a size."""
    slope, large = 0.0, 0
    for output in range(len(logits)):
        for row in range(logits.shape[1]):
            logits[output, row] += length * change[output, row]
            large += abs(change[output, row]) > watched_from
    _predict(logits, objective.is_regression, predicted, spare)
    wanted, weights = objective.wanted, objective.weights
    for output in range(len(logits)):
        for row in range(logits.shape[1]):
            error = (predicted[output, row] - wanted[output, row]) * weights[row]
            errors[output, row] = error
            slope += error * change[output, row]
    return slope, large


@helper(fastmath=True)
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@helper(fastmath=True)
def _add_multiple(target: np.ndarray, multiple: float, line: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += multiple * line[i]


@helper(fastmath=True)
def _leave_held_alone(newton: np.ndarray, follows: np.ndarray, free: np.ndarray) -> None:
    size = follows.shape[1]
    for i in range(len(newton)):
        if not free[i]:
            block = i // size
            _add_multiple(newton[block * size : (block + 1) * size], -newton[i], follows[block, i % size])
    for i in range(len(newton)):
        newton[i] *= free[i]


@njit(nogil=True, error_model="numpy")
def descend(
    objective: Objective,
    coefficients: np.ndarray,
    inverse: np.ndarray,
    follows: np.ndarray,
    free: np.ndarray,
    steps: int,
) -> bool:
    """Improve the coefficients, (problems, outputs x columns), in place. True once every problem has converged.

    `inverse` is the inverse Hessian, in blocks. `follows[block, i]` is how all move, to first order, when the held
    coefficient i is moved by one, and `free` is False where one is held.
    """
    design, penalty, (problems, size) = objective.design, objective.penalty, coefficients.shape
    (outputs, rows), columns = objective.wanted.shape, design.shape[1]
    logits = np.empty((problems, outputs, rows), design.dtype)
    predicted, spare = np.empty(logits.shape, design.dtype), np.empty((2, rows), design.dtype)
    # These have a line for each output of each problem that is still going.
    lines = np.empty((problems * outputs, columns), design.dtype)
    errors = np.empty((problems * outputs, rows), design.dtype)
    directions, gradients = np.empty((problems, size)), np.empty((problems, size))
    latest, newtons, distances = np.empty((problems, size)), np.empty((problems, size)), np.empty(problems)
    width = inverse.shape[1]
    in_block = np.empty((problems, width))
    going, count = np.empty(problems, np.int64), problems
    flat_lines = lines.reshape(-1)
    for problem in range(problems):
        going[problem], distances[problem] = problem, np.inf
        for i in range(size):
            flat_lines[problem * size + i] = coefficients[problem, i]
            directions[problem, i] = gradients[problem, i] = 0
        for output in range(outputs):
            for row in range(rows):
                logits[problem, output, row] = 0
    for step in range(steps + 1):
        changes = np.dot(lines[: count * outputs], design.T)
        for place in range(count):
            problem, own = going[place], slice(place * outputs, (place + 1) * outputs)
            change, direction, here = changes[own], directions[problem], coefficients[problem]
            descent, length, moved, pull, stiffness = 0.0, 1.0, 0.0, 0.0, 0.0
            for i in range(size):
                descent -= gradients[problem, i] * direction[i]
                pull += penalty[i] * direction[i] * here[i]
                stiffness += penalty[i] * direction[i] * direction[i]
            if step:  # before the first, the change is that from no coefficients to the start
                bend = _curvature(predicted[problem], change, objective.weights, objective.is_regression, spare)
                length = descent / (bend + stiffness)
            for _ in range(30):  # a Newton step, shortened until it is sure to lower the objective
                slope, large = _move(
                    objective,
                    length - moved,
                    change,
                    logits[problem],
                    predicted[problem],
                    errors[own],
                    spare,
                    SURELY_HELPS / length,
                )
                slope, moved = slope + pull + length * stiffness, length
                if not step or objective.is_regression or not large or slope <= 0:
                    break
                length *= min(max(0.95 * descent / (descent + slope), 0.1), 0.95)
            _add_multiple(here, moved, direction)
        pulls, still = np.dot(errors[: count * outputs], design).reshape(-1), 0
        for block in range(len(inverse)):
            first = block * width
            for place in range(count):
                for i in range(first, first + width):
                    latest[place, i] = pulls[place * size + i] + penalty[i] * coefficients[going[place], i]
                    latest[place, i] = in_block[place, i - first] = latest[place, i] * free[going[place], i]
            steered = np.dot(in_block[:count], inverse[block])
            for place in range(count):
                for i in range(width):
                    newtons[place, first + i] = steered[place, i]
        for place in range(count):
            problem, direction, gradient, newton = going[place], directions[going[place]], latest[place], newtons[place]
            _leave_held_alone(newton, follows, free[problem])
            distance = _dot(gradient, newton)
            if not distance > objective.tolerance:
                continue
            momentum = max(distance - _dot(gradients[problem], newton), 0.0) / distances[problem]
            if momentum * _dot(gradient, direction) > distance / 2:  # it would no longer lead downhill
                momentum = 0.0
            for i in range(size):
                direction[i], gradients[problem, i] = momentum * direction[i] - newton[i], gradient[i]
                flat_lines[still * size + i] = direction[i]
            going[still], distances[problem] = problem, distance
            still += 1
        count = still
        if not count:
            return True
    return False
