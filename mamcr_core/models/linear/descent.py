"""The compiled descent of many linear problems that share their rows, by preconditioned conjugate gradients.

With g the gradient of the penalised loss and M an inverse Hessian, which may be out of date, each step takes

    d ← -Mg + μd,  with μ = max(0, (g - g_old)'Mg / g_old'M g_old)  (Polak and Ribière)
    β ← β + αd,  with α = -g'd / d'Hd,  shortened where it overshoots

until Newton's decrement g'Mg is within the tolerance. Each step costs two products with the design, however many
problems there are. A problem's coefficients are one line: its outputs one after another.
"""

from typing import NamedTuple

import numpy as np

from mamcr_core.jit import BARE, helper, njit
from mamcr_core.models.link import write_probabilities

SURELY_HELPS = 0.5  # a Newton step that moves no logit further than this


class Objective(NamedTuple):
    """The penalised loss Σ_i w_i loss_i + Σ_j penalty_j β_j² / 2. Scikit-learn's C is 1 / penalty."""

    design: np.ndarray  # (rows, columns), with the intercept's last
    y: np.ndarray  # (outputs, rows)
    weights: np.ndarray
    penalty: np.ndarray  # for each of a problem's coefficients
    is_regression: bool
    tolerance: float  # a squared distance from the optimum, in standard errors


@helper(_nrt=True)
def _write_product(lines: np.ndarray, count: int, matrix: np.ndarray, out: np.ndarray) -> None:
    """Writes `out[:count] = lines[:count] @ matrix`. For one line, a matrix product would mostly be copying."""
    if count == 1:
        np.dot(lines[0], matrix, out[0])
    else:
        np.dot(lines[:count], matrix, out[:count])


@helper()
def _precondition(gradients: np.ndarray, count: int, inverse: np.ndarray, out: np.ndarray, spare: np.ndarray) -> None:
    """Writes Mg into `out` for the first `count` gradients, block by block."""
    size = inverse.shape[1]
    for block in range(len(inverse)):
        for place in range(count):
            for i in range(size):
                spare[0, place, i] = gradients[place, np.uint64(block * size + i)]
        _write_product(spare[0], count, inverse[block], spare[1])
        for place in range(count):
            for i in range(size):
                out[place, np.uint64(block * size + i)] = spare[1, place, i]


@helper(fastmath=True)
def _curvature(
    predicted: np.ndarray, change: np.ndarray, weights: np.ndarray, is_regression: bool, spare: np.ndarray
) -> float:
    """Gives the loss's second derivative along a change z of the logits: Σ_i w_i Var_p(z_i), or Σ_i w_i z_i²."""
    (outputs, rows), total, one = change.shape, change.dtype.type(0), change.dtype.type(1)
    if outputs == 1:
        for row in range(rows):
            variance = one if is_regression else predicted[0, row] * (one - predicted[0, row])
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


@helper(fastmath=True)
def _move(
    objective: Objective,
    length: float,
    change: np.ndarray,
    logits: np.ndarray,
    predicted: np.ndarray,
    errors: np.ndarray,
    spare: np.ndarray,
    watched_from: float,
) -> tuple[float, float]:
    """Adds `length` times a change to the logits, and renews the predictions and the weighted errors.

    It gives the loss's slope along the change there, and how many of the change's parts exceed `watched_from`.
    """
    number = logits.dtype.type
    slope, large, step, size = number(0), number(0), number(length), number(watched_from)
    for output in range(len(logits)):
        for row in range(logits.shape[1]):
            logits[output, row] += step * change[output, row]
            large += number(abs(change[output, row]) > size)
    if objective.is_regression:
        predicted = logits
    else:
        write_probabilities(logits, predicted, spare)
    y, weights = objective.y, objective.weights
    for output in range(len(logits)):
        for row in range(logits.shape[1]):
            error = (predicted[output, row] - y[output, row]) * weights[row]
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
def _keep_fixed(newton: np.ndarray, schur: np.ndarray, free: np.ndarray) -> None:
    """Turns a Newton step into the best one that leaves the fixed coefficients where they are."""
    size = schur.shape[1]
    for i in range(len(newton)):
        if not free[i]:
            block = i // size
            _add_multiple(newton[block * size : (block + 1) * size], -newton[i], schur[block, i % size])
    for i in range(len(newton)):
        newton[i] *= free[i]


@helper(fastmath=True)
def _centre(line: np.ndarray, columns: int) -> None:
    """Takes out of a step what all classes share. That changes only the penalty, which per-class Hessians miss."""
    for column in range(columns):
        total = 0.0
        for i in range(column, len(line), columns):
            total += line[i]
        for i in range(column, len(line), columns):
            line[i] -= total * columns / len(line)


@njit(**BARE, fastmath=True)
def to_schur_update(schur: np.ndarray, groups: np.ndarray) -> None:
    """Turns an inverse Hessian into `descend`'s `schur`, by Gauss-Jordan elimination within each group of lines.

    `groups` numbers a block's coefficients, with -1 for those that are never fixed.
    """
    for block in range(len(schur)):
        for i in range(len(groups)):
            if groups[i] < 0:
                continue
            line, share = schur[block, i], 1 / schur[block, i, i]
            for k in range(len(groups)):
                line[k] *= share
            for other in range(len(groups)):
                if groups[other] == groups[i] and other != i:
                    _add_multiple(schur[block, other], -schur[block, other, i], line)


def descend(
    objective: Objective,
    coefficients: np.ndarray,
    inverse: np.ndarray,
    schur: np.ndarray,
    free: np.ndarray,
    steps: int,
) -> bool:
    """Improves the coefficients, (problems, outputs × columns), in place, and tells whether all have converged.

    `inverse` is the inverse Hessian, in blocks. `schur[block, i]` is how all move, to first order, when the fixed
    coefficient i is moved by one, and `free` is False where one is fixed.
    """
    (problems, size), (outputs, rows) = coefficients.shape, objective.y.shape
    by_row, by_coefficient = np.zeros((4, problems * outputs, rows), np.float32), np.zeros((4, problems, size))
    lines = np.empty((2, problems * outputs, objective.design.shape[1]), np.float32)
    room = (
        by_row,
        by_coefficient,
        lines,
        np.empty((2, problems, inverse.shape[1])),
        np.empty((2, rows), np.float32),
        np.full(problems, np.inf),
        np.arange(problems),
    )
    return _descend(objective, coefficients, inverse, schur, free, steps, *room)


@njit(**BARE, fastmath={"reassoc"})
def _descend(
    objective: Objective,
    coefficients: np.ndarray,
    inverse: np.ndarray,
    schur: np.ndarray,
    free: np.ndarray,
    steps: int,
    by_row: np.ndarray,
    by_coefficient: np.ndarray,
    by_column: np.ndarray,
    by_block: np.ndarray,
    spare: np.ndarray,
    distances: np.ndarray,
    going: np.ndarray,
) -> bool:
    """Takes the steps of `descend`. The arguments after `steps` are its working arrays."""
    design, penalty, (count, size) = objective.design, objective.penalty, coefficients.shape
    outputs, columns = len(objective.y), design.shape[1]
    logits, predicted, directions, gradients = by_row[0], by_row[1], by_coefficient[0], by_coefficient[1]
    # These hold only the problems that are still going.
    changes, errors, lines, pulls = by_row[2], by_row[3], by_column[0], by_column[1]
    latest, newtons = by_coefficient[2], by_coefficient[3]
    for step in range(steps + 1):
        for place in range(count):
            line = (directions if step else coefficients)[going[place]]  # first, from no coefficients to the start
            for output in range(outputs):
                for i in range(columns):
                    lines[place * outputs + output, i] = line[np.uint64(output * columns + i)]
        _write_product(lines, count * outputs, design.T, changes)
        for place in range(count):
            problem, own = going[place], slice(place * outputs, (place + 1) * outputs)
            change, direction, here = changes[own], directions[problem], coefficients[problem]
            kept = slice(problem * outputs, (problem + 1) * outputs)
            descent, length, moved, pull, stiffness = 0.0, 1.0, 0.0, 0.0, 0.0
            for i in range(size):
                descent -= gradients[problem, i] * direction[i]
                pull += penalty[i] * direction[i] * here[i]
                stiffness += penalty[i] * direction[i] * direction[i]
            if step:
                bend = _curvature(predicted[kept], change, objective.weights, objective.is_regression, spare)
                length = descent / (bend + stiffness)
            for _ in range(30):  # a Newton step, shortened until it is sure to lower the objective
                slope, large = _move(
                    objective,
                    length - moved,
                    change,
                    logits[kept],
                    predicted[kept],
                    errors[own],
                    spare,
                    SURELY_HELPS / length,
                )
                slope, moved = slope + pull + length * stiffness, length
                if not step or objective.is_regression or not large or slope <= 0:
                    break
                length *= min(max(0.95 * descent / (descent + slope), 0.1), 0.95)
            _add_multiple(here, moved, direction)
        _write_product(errors, count * outputs, design, pulls)
        for place in range(count):
            here, is_free, gradient = coefficients[going[place]], free[going[place]], latest[place]
            for output in range(outputs):
                for column in range(columns):
                    at = np.uint64(output * columns + column)
                    gradient[at] = (pulls[place * outputs + output, column] + penalty[at] * here[at]) * is_free[at]
        _precondition(latest, count, inverse, newtons, by_block)
        still = 0
        for place in range(count):
            problem, direction, gradient, newton = going[place], directions[going[place]], latest[place], newtons[place]
            _keep_fixed(newton, schur, free[problem])
            if outputs > 1:
                _centre(newton, columns)
            distance = _dot(gradient, newton)
            if not distance > objective.tolerance:
                continue
            momentum = max(distance - _dot(gradients[problem], newton), 0.0) / distances[problem]
            if momentum * _dot(gradient, direction) > distance / 2:  # it would no longer lead downhill
                momentum = 0.0
            for i in range(size):
                direction[i], gradients[problem, i] = momentum * direction[i] - newton[i], gradient[i]
            going[still], distances[problem] = problem, distance
            still += 1
        count = still
        if not count:
            return True
    return False
