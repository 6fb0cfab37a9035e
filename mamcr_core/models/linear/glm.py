"""A penalised logistic, softmax or least-squares fit, and many refits of it at once.

A refit holds one feature's coefficients at chosen values (zero drops the feature). All refits start from the full
fit and descend together, with the full fit's inverse Hessian as their preconditioner.

Coefficients are (outputs, columns), with the intercept last.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from mamcr_core.data.dataset import Task
from mamcr_core.models.linear.descent import Objective, descend

LARGEST_HESSIAN = 1200  # beyond this many coefficients, each class gets a Hessian of its own
STEPS_PER_HESSIAN = 48
MAX_HESSIANS = 50
MAX_STEPS = 300
WARM_START_ROWS = 4000
THINNING = 8
LOGITS_AT_ONCE = 4_000_000
REFIT_TOLERANCE = 1e-7

Hold = tuple[np.ndarray, np.ndarray]  # some columns, and their coefficients


def inverse_link(task: Task, logits: np.ndarray, class_axis: int = -1) -> np.ndarray:
    if task == "regression":
        return logits
    if task == "binary":
        odds_against = np.exp(np.minimum(-logits, 80))
        odds_against += 1
        return np.reciprocal(odds_against, out=odds_against)
    # Classes go first in memory, since NumPy is slow at reducing a short last axis.
    by_class = np.ascontiguousarray(np.swapaxes(logits, class_axis, 0))
    odds = np.exp(by_class - by_class.max(0))
    odds /= odds.sum(0)
    return np.swapaxes(odds, 0, class_axis)


def objective_of(
    task: Task, design: np.ndarray, wanted: np.ndarray, weights: np.ndarray, penalty: np.ndarray
) -> Objective:
    """`wanted` is (rows, outputs), and `penalty` has a value for each column of the design."""
    with_intercept = np.ones((len(design), design.shape[1] + 1), design.dtype)
    with_intercept[:, :-1] = design
    # The intercept's trace of a penalty keeps it finite when a class is absent.
    penalty = np.append(penalty, 1e-8 if task != "multiclass" else 1e-6)
    return Objective(
        with_intercept,
        np.ascontiguousarray(wanted.T, design.dtype),
        weights.astype(design.dtype),
        np.tile(penalty, wanted.shape[1]),
        task == "regression",
        1e-9 if design.dtype == np.float64 else 1e-3,
    )


def solve(objective: Objective) -> np.ndarray:
    (outputs, rows), columns = objective.wanted.shape, objective.design.shape[1]
    coefficients = solve(_thinned(objective)) if rows > WARM_START_ROWS else np.zeros((outputs, columns))
    free = np.ones((1, coefficients.size), bool)
    for _ in range(MAX_HESSIANS):
        inverse = _inverse_hessian(objective, coefficients)
        steps = STEPS_PER_HESSIAN * outputs
        if descend(objective, coefficients.reshape(1, -1), inverse, inverse, free, steps):
            break
    return coefficients


def _thinned(objective: Objective) -> Objective:
    """The same on a few of the rows and to a loose tolerance, whose solution is a cheap start."""
    design, wanted, weights = (
        objective.design[::THINNING],
        objective.wanted[:, ::THINNING],
        objective.weights[::THINNING],
    )
    return objective._replace(design=design.copy(), wanted=wanted.copy(), weights=weights.copy(), tolerance=1.0)


def _inverse_hessian(objective: Objective, coefficients: np.ndarray) -> np.ndarray:
    """(blocks, size, size) over the flattened coefficients: one block, or one a class."""
    design, weights, (outputs, columns) = objective.design, objective.weights, coefficients.shape
    predicted = variances = np.ones((1, 1), design.dtype)
    if not objective.is_regression:
        predicted = inverse_link(
            "binary" if outputs == 1 else "multiclass", coefficients.astype(design.dtype) @ design.T, 0
        )
        variances = predicted * (1 - predicted)
    own = np.array([_gram(design * np.sqrt(weights * variance)[:, None]) for variance in variances])
    # At the start the classes are alike, so each one's own Hessian serves as well as the whole.
    if 1 < outputs <= LARGEST_HESSIAN // columns and coefficients.any():
        spread = (predicted * np.sqrt(weights)).T[:, :, None] * design[:, None]
        whole = -_gram(spread.reshape(len(spread), -1))
        whole.reshape(outputs, columns, outputs, columns)[np.arange(outputs), :, np.arange(outputs)] = own
        own = whole[None]
    diagonal = np.einsum("bii->bi", own)
    # Rounding must not make the matrix indefinite: one-hot columns sum to the intercept's.
    diagonal *= 1 + 50 * np.finfo(design.dtype).eps
    diagonal += objective.penalty.reshape(diagonal.shape) + 1e-4
    for block in own:
        block[:] = _inverse(block)
    return own


def _gram(matrix: np.ndarray) -> np.ndarray:
    return (matrix.T @ matrix).astype(float, copy=False)


def _inverse(matrix: np.ndarray) -> np.ndarray:
    """Of a symmetric matrix. Cholesky's way is three times faster, unless rounding has made it indefinite."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True)
    if failed:
        return np.linalg.inv(matrix)
    return _gram(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])


@dataclass(frozen=True, eq=False)
class Solution:
    objective: Objective
    coefficients: np.ndarray
    before: "tuple[Solution, np.ndarray] | None" = None  # where it came from by holding these columns

    @cached_property
    def inverse_hessian(self) -> np.ndarray:
        """Zero in the rows and columns of held coefficients."""
        if self.before is None:
            return _inverse_hessian(self.objective, self.coefficients)
        solution, columns = self.before
        held, inverse = solution._positions(columns), solution.inverse_hessian
        inverse = inverse - inverse[:, :, held] @ solution._follows([held])[:, held]
        inverse[:, held] = inverse[:, :, held] = 0
        return inverse

    def holding(self, hold: Hold) -> "Solution":
        """The solution with these coefficients held, from which further refits can start."""
        return Solution(self.objective, self._refit_together([hold])[0], (self, hold[0]))

    def refits(self, holds: Sequence[Hold]) -> Iterator[np.ndarray]:
        """Stacks of the best coefficients under each hold. Two holds share all columns or none."""
        at_once = max(1, LOGITS_AT_ONCE // self.objective.wanted.size)
        for start in range(0, len(holds), at_once):
            yield self._refit_together(holds[start : start + at_once])

    def _refit_together(self, holds: Sequence[Hold]) -> np.ndarray:
        held = np.zeros((len(holds), *self.coefficients.shape), bool)
        wanted = np.zeros(held.shape)
        for problem, (columns, values) in enumerate(holds):
            held[problem][:, columns], wanted[problem][:, columns] = True, values
        inverse, follows = self.inverse_hessian, self._follows([self._positions(columns) for columns, _ in holds])
        shift = np.where(held, wanted - self.coefficients, 0).reshape(len(holds), len(inverse), -1)
        followed = (shift.transpose(1, 0, 2) @ follows).transpose(1, 0, 2).reshape(held.shape)
        start = np.ascontiguousarray(np.where(held, wanted, self.coefficients + followed))
        objective = self.objective._replace(tolerance=max(self.objective.tolerance, REFIT_TOLERANCE))
        descend(objective, start.reshape(len(holds), -1), inverse, follows, ~held.reshape(len(holds), -1), MAX_STEPS)
        return start

    def _positions(self, columns: np.ndarray) -> np.ndarray:
        """Where the columns' coefficients lie within a block of the Hessian."""
        size, width = self.inverse_hessian.shape[1], self.coefficients.shape[1]
        return columns if size == width else (np.arange(0, size, width)[:, None] + columns).ravel()

    def _follows(self, groups: Sequence[np.ndarray]) -> np.ndarray:
        """In each of their rows, how all coefficients follow when that one moves by 1 and its group's others stay."""
        inverse = self.inverse_hessian
        follows = np.zeros_like(inverse)
        for width in set(map(len, groups)):
            alike = np.array([group for group in groups if len(group) == width])
            among = inverse[:, alike[:, :, None], alike[:, None]]
            follows[:, alike] = inverse[:, alike] / among if width == 1 else np.linalg.inv(among) @ inverse[:, alike]
        return follows
