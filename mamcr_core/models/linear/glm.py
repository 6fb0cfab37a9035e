"""A penalised logistic, softmax or least-squares fit, and many refits of it at once.

A refit holds one feature's coefficients at zero. All refits start from the full fit and descend together, with the
full fit's inverse Hessian as their preconditioner.

Coefficients are (outputs, columns), with the intercept last.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mamcr_core.data.dataset import Task
from mamcr_core.models.ellipsoid import LARGEST_HESSIAN, hessian_of, penalise_and_invert
from mamcr_core.models.linear.descent import Objective, descend, to_schur_update
from mamcr_core.models.link import to_probabilities

FIRST_STEPS = 12  # by then the Hessian at the start is out of date
STEPS_PER_HESSIAN = 48
MANY_COLUMNS = 250  # from which a new Hessian costs as much as a hundred steps
MAX_HESSIANS = 50
MAX_STEPS = 300
WARM_START_ROWS = 4000
THINNING = 8
LOGITS_AT_ONCE = 4_000_000
TOLERANCE = 1e-11  # for each row
REFIT_TOLERANCE = 1e-7
ROUGH_TOLERANCE = 1e-3  # for large tables, and for tuning


def with_intercept(design: np.ndarray) -> np.ndarray:
    """Appends a column of ones, in single precision. That halves a fit's time, and rounds within `TOLERANCE`."""
    wider = np.empty((len(design), design.shape[1] + 1), np.float32)
    wider[:, :-1], wider[:, -1] = design, 1
    return wider


def objective_of(
    task: Task, design: np.ndarray, y: np.ndarray, weights: np.ndarray, penalty: np.ndarray, *, rough: bool = False
) -> Objective:
    """Builds an objective. `design` has the intercept's column, `y` is (rows, outputs), and `penalty` the others'."""
    # The intercept's trace of a penalty keeps it finite when a class is absent.
    penalties = np.empty((y.shape[1], len(penalty) + 1))
    penalties[:, :-1], penalties[:, -1] = penalty, 1e-8 if task != "multiclass" else 1e-6
    return Objective(
        np.ascontiguousarray(design, np.float32),
        np.ascontiguousarray(y.T, np.float32),
        weights.astype(np.float32),
        penalties.ravel(),
        task == "regression",
        ROUGH_TOLERANCE if rough else TOLERANCE * max(100, float(weights.sum())),
    )


def inverse_hessian(objective: Objective, coefficients: np.ndarray, *, whole: bool = False) -> np.ndarray:
    """Gives the inverse Hessian at these coefficients, as (blocks, size, size).

    Each class has a block of its own, unless `whole` asks for one over all of them and that is small.
    """
    design, outputs = objective.design, len(coefficients)
    alike = objective.is_regression or not coefficients.any()  # at the start, one class's serves for all
    if alike:
        predicted = np.full((1, len(design)), 1 / max(outputs, 2), np.float32)
    else:
        predicted = to_probabilities(coefficients.astype(np.float32) @ design.T)
    blocks = predicted[None] if whole and coefficients.size <= LARGEST_HESSIAN else predicted[:, None]
    hessians = (hessian_of(design, objective.weights, None if objective.is_regression else each) for each in blocks)
    inverse = np.array([penalise_and_invert(each, objective.penalty[: len(each)]) for each in hessians])
    return np.repeat(inverse, outputs, 0) if alike and outputs > 1 else inverse


def solve(objective: Objective, start: np.ndarray | None = None) -> tuple[np.ndarray, bool]:
    """Minimises an objective, with a new Hessian every few steps. Gives the coefficients and whether they converged."""
    (outputs, rows), columns = objective.y.shape, objective.design.shape[1]
    if start is None:
        start = solve(_thinned(objective))[0] if rows > WARM_START_ROWS else np.zeros((outputs, columns))
    coefficients = start.copy()
    free = np.ones((1, coefficients.size), bool)
    for turn in range(MAX_HESSIANS):
        inverse = inverse_hessian(objective, coefficients)
        steps = 2 * STEPS_PER_HESSIAN if columns > MANY_COLUMNS else STEPS_PER_HESSIAN if turn else FIRST_STEPS
        if descend(objective, coefficients.reshape(1, -1), inverse, inverse, free, steps):
            return coefficients, True
    return coefficients, False


def _thinned(objective: Objective) -> Objective:
    """Gives the objective on a few of the rows and to a loose tolerance. Its solution is a cheap start."""
    design, y, weights = (
        objective.design[::THINNING],
        objective.y[:, ::THINNING],
        objective.weights[::THINNING],
    )
    return objective._replace(design=design.copy(), y=y.copy(), weights=weights.copy(), tolerance=1.0)


@dataclass(frozen=True, eq=False)
class Solution:
    """The optimum of an objective, from which it can be refitted without each feature."""

    objective: Objective
    coefficients: np.ndarray
    owners: np.ndarray  # each column's feature, and -1 for the intercept

    @cached_property
    def inverse_hessian(self) -> np.ndarray:
        return inverse_hessian(self.objective, self.coefficients)

    def refits(self, features: Sequence[int]) -> Iterator[tuple[np.ndarray, bool]]:
        """Yields stacks of the best coefficients without each feature, and whether all of a stack converged."""
        at_once = max(1, LOGITS_AT_ONCE // self.objective.y.size)
        for start in range(0, len(features), at_once):
            yield self._refit_together(features[start : start + at_once])

    def _refit_together(self, features: Sequence[int]) -> tuple[np.ndarray, bool]:
        """Starts each refit where the quadratic model puts it, at β - (H⁻¹)_·j ((H⁻¹)_jj)⁻¹ β_j, and descends."""
        fixed = np.repeat((self.owners == np.array(features)[:, None])[:, None], len(self.coefficients), 1)
        inverse = self.inverse_hessian
        schur, shift = self._schur_update(inverse, features), np.where(fixed, -self.coefficients, 0)
        update = (shift.transpose(1, 0, 2) @ schur).transpose(1, 0, 2)
        if len(self.coefficients) > 1:
            update = update - update.mean(1, keepdims=True)  # as every step of the descent is
        start = np.ascontiguousarray(np.where(fixed, 0, self.coefficients + update))
        objective = self.objective._replace(tolerance=max(self.objective.tolerance, REFIT_TOLERANCE))
        lines, free = start.reshape(len(features), -1), ~fixed.reshape(len(features), -1)
        return start, descend(objective, lines, inverse, schur, free, MAX_STEPS)

    def _schur_update(self, inverse: np.ndarray, features: Sequence[int]) -> np.ndarray:
        """Gives, for each coefficient of these features, how all follow when it moves by 1 and its siblings stay."""
        numbers = np.full(max(self.owners.max(), *features) + 2, -1)
        numbers[list(features)] = features
        schur = inverse.copy()
        to_schur_update(schur, numbers[self.owners])
        return schur
