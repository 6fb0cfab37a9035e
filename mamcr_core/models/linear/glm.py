"""A penalised logistic, softmax or least-squares fit, and many refits of it at once.

A refit holds one feature's coefficients at chosen values (zero drops the feature). All refits start from the full
fit and descend together by conjugate gradients, with the full fit's inverse Hessian as their preconditioner, so each
step costs two matrix products however many there are.

Coefficients are (problems, outputs, columns), with the intercept last.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mamcr_core.data.dataset import Task

LARGEST_HESSIAN = 1200  # beyond this many coefficients, each class gets a Hessian of its own
STEPS_PER_HESSIAN = 4
MAX_HESSIANS = 50
MAX_STEPS = 300
WARM_START_ROWS = 4000
THINNING = 8
LOGITS_AT_ONCE = 4_000_000

Preconditioner = Callable[[np.ndarray, np.ndarray], np.ndarray]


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


class Objective:
    """Summed loss + each column's penalty / 2 x its squared coefficient. Scikit-learn's C is 1 / penalty."""

    def __init__(
        self, task: Task, design: np.ndarray, wanted: np.ndarray, weights: np.ndarray, penalty: np.ndarray
    ) -> None:
        self.task = task
        self.design = np.column_stack([design, np.ones(len(design), design.dtype)])
        self.wanted = np.ascontiguousarray(wanted.T, design.dtype)  # (outputs, rows)
        self.weights = weights.astype(design.dtype)
        # The intercept's trace of a penalty keeps it finite when a class is absent.
        self.penalty = np.append(penalty, 1e-8 if task != "multiclass" else 1e-6)
        # A squared distance from the optimum, in standard errors.
        self.tolerance = 1e-9 if design.dtype == np.float64 else 1e-3

    def thinned(self) -> "Objective":
        """The same on a few of the rows and to a loose tolerance, whose solution is a cheap start."""
        every = slice(None, None, THINNING)
        thin = Objective(
            self.task, self.design[every, :-1], self.wanted.T[every], self.weights[every], self.penalty[:-1]
        )
        thin.tolerance = 1.0
        return thin

    def logits(self, coefficients: np.ndarray) -> np.ndarray:
        flat = coefficients.reshape(-1, coefficients.shape[-1]).astype(self.design.dtype)
        return (flat @ self.design.T).reshape(*coefficients.shape[:2], -1)

    def errors(self, predicted: np.ndarray) -> np.ndarray:
        errors = predicted - self.wanted
        errors *= self.weights
        return errors

    def gradient(self, coefficients: np.ndarray, errors: np.ndarray) -> np.ndarray:
        flat = errors.reshape(-1, errors.shape[-1]) @ self.design
        return flat.reshape(coefficients.shape) + self.penalty * coefficients

    def curvature(self, predicted: np.ndarray, change: np.ndarray) -> np.ndarray:
        """The loss's second derivative along a change of the logits."""
        if self.task == "regression":
            return (change[:, 0] ** 2) @ self.weights
        moved = predicted * change
        if self.task == "binary":
            return (moved * (change - moved))[:, 0] @ self.weights
        centred = change - moved.sum(1, keepdims=True)
        return (predicted * centred**2).sum(1) @ self.weights

    def inverse_hessian(self, predicted: np.ndarray) -> np.ndarray:
        """(blocks, size, size) over the flattened coefficients: one block, or one a class."""
        outputs, columns = len(predicted), self.design.shape[1]
        variances = np.ones_like(predicted) if self.task == "regression" else predicted * (1 - predicted)
        own = np.array([_gram(self.design * np.sqrt(self.weights * v)[:, None]) for v in variances])
        if 1 < outputs <= LARGEST_HESSIAN // columns:
            spread = (predicted * np.sqrt(self.weights)).T[:, :, None] * self.design[:, None]
            whole = -_gram(spread.reshape(len(spread), -1))
            whole.reshape(outputs, columns, outputs, columns)[np.arange(outputs), :, np.arange(outputs)] = own
            own = whole[None]
        diagonal = np.einsum("bii->bi", own)
        # Rounding must not make the matrix indefinite: one-hot columns sum to the intercept's.
        diagonal *= 1 + 50 * np.finfo(self.design.dtype).eps
        diagonal += np.resize(self.penalty + 1e-4, diagonal.shape)
        return np.linalg.inv(own)


def _gram(matrix: np.ndarray) -> np.ndarray:
    return (matrix.T @ matrix).astype(float)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.vecdot(a, b).sum(1) if a.shape[1] > 1 else np.vecdot(a, b)[:, 0]


def _times(blocks: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    if coefficients.shape[1] == 1:
        return (coefficients[:, 0] @ blocks[0].T)[:, None]
    by_block = coefficients.reshape(len(coefficients), len(blocks), -1).transpose(1, 2, 0)
    return (blocks @ by_block).transpose(2, 0, 1).reshape(coefficients.shape)


def _descend(
    objective: Objective, start: np.ndarray, precondition: Preconditioner, steps: int
) -> tuple[np.ndarray, bool]:
    """The coefficients after at most `steps` steps, and whether every problem has converged."""
    result, coefficients = start.copy(), start
    active = np.arange(len(start))
    logits = objective.logits(start)
    predicted = inverse_link(objective.task, logits, 1)
    errors = objective.errors(predicted)
    direction = last_gradient = np.zeros_like(start)
    last_distance = np.full(len(start), np.inf)
    for _ in range(steps):
        gradient = objective.gradient(coefficients, errors)
        newton = precondition(gradient, active)
        distance = _dot(gradient, newton)
        momentum = np.maximum(distance - _dot(last_gradient, newton), 0) / last_distance
        momentum[momentum * _dot(gradient, direction) > distance / 2] = 0  # it would no longer lead downhill
        direction = momentum[:, None, None] * direction - newton
        going = distance > objective.tolerance
        if not going.all():
            if not going.any():
                return result, True
            active, coefficients, logits, predicted, gradient, direction, distance = (
                array[going] for array in (active, coefficients, logits, predicted, gradient, direction, distance)
            )
        coefficients, logits, predicted, errors = _step(objective, coefficients, logits, predicted, gradient, direction)
        result[active] = coefficients
        last_gradient, last_distance = gradient, distance
    return result, False


def _step(
    objective: Objective,
    coefficients: np.ndarray,
    logits: np.ndarray,
    predicted: np.ndarray,
    gradient: np.ndarray,
    direction: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A Newton step along each direction, shortened until it is sure to lower the objective."""
    change = objective.logits(direction)
    penalised = objective.penalty * direction
    descent = -_dot(gradient, direction)
    length = descent / (objective.curvature(predicted, change) + _dot(penalised, direction))
    largest = np.abs(change).max((1, 2))
    for _ in range(30):
        moved = coefficients + length[:, None, None] * direction
        new_logits = length.astype(logits.dtype)[:, None, None] * change
        new_logits += logits
        predicted = inverse_link(objective.task, new_logits, 1)
        errors = objective.errors(predicted)
        # A Newton step that moves no logit by more than a half always helps.
        risky = length * largest > 0.5
        if objective.task == "regression" or not risky.any():
            break
        slope = _dot(errors, change) + _dot(penalised, moved)
        overshot = risky & (slope > 0)
        if not overshot.any():
            break
        shrink = np.clip(0.95 * descent / (descent + np.maximum(slope, 0)), 0.1, 0.95)
        length = np.where(overshot, length * shrink, length)
    return moved, new_logits, predicted, errors


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: np.ndarray  # (outputs, columns)
    inverse_hessian: np.ndarray  # zero in the rows and columns of held coefficients

    def holding(self, objective: Objective, columns: np.ndarray, values: np.ndarray) -> "Solution":
        """The solution with these columns' coefficients held, from which further refits can start."""
        coefficients = self._refit_together(objective, [(columns, values)])[0]
        held = self._positions(columns)
        inverse = self.inverse_hessian - self._pull(held) @ self.inverse_hessian[:, held]
        inverse[:, held] = inverse[:, :, held] = 0
        return Solution(coefficients, inverse)

    def refits(self, objective: Objective, holds: Sequence[tuple[np.ndarray, np.ndarray]]) -> Iterator[np.ndarray]:
        """Stacks of the best coefficients under each hold: (columns, values). Two holds share all columns or none."""
        at_once = max(1, LOGITS_AT_ONCE // objective.wanted.size)
        for start in range(0, len(holds), at_once):
            yield self._refit_together(objective, holds[start : start + at_once])

    def _refit_together(self, objective: Objective, holds: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        held = np.zeros((len(holds), *self.coefficients.shape))
        shift = np.zeros_like(held)
        pull = np.zeros_like(self.inverse_hessian)
        for problem, (columns, values) in enumerate(holds):
            held[problem][:, columns] = 1
            shift[problem][:, columns] = values - self.coefficients[:, columns]
            positions = self._positions(columns)
            pull[:, :, positions] = self._pull(positions)
        free = 1 - held

        def precondition(gradient: np.ndarray, active: np.ndarray) -> np.ndarray:
            newton = _times(self.inverse_hessian, gradient * free[active])
            return (newton - _times(pull, newton * held[active])) * free[active]

        start = self.coefficients + shift + _times(pull, shift) * free
        return _descend(objective, start, precondition, MAX_STEPS)[0]

    def _positions(self, columns: np.ndarray) -> np.ndarray:
        """Where the columns' coefficients lie within a block of the Hessian."""
        offsets = np.arange(0, self.inverse_hessian.shape[1], self.coefficients.shape[1])
        return (offsets[:, None] + columns).ravel()

    def _pull(self, positions: np.ndarray) -> np.ndarray:
        """How each coefficient follows, to first order, when those at `positions` are moved by one."""
        towards = self.inverse_hessian[:, :, positions]
        among = towards[:, positions]
        return towards / among if len(positions) == 1 else towards @ np.linalg.inv(among)


def solve(objective: Objective) -> Solution:
    if len(objective.design) > WARM_START_ROWS:
        coefficients = solve(objective.thinned()).coefficients[None]
    else:
        coefficients = np.zeros((1, len(objective.wanted), objective.design.shape[1]))
    for _ in range(MAX_HESSIANS):
        inverse = objective.inverse_hessian(inverse_link(objective.task, objective.logits(coefficients), 1)[0])
        steps = STEPS_PER_HESSIAN * len(inverse)  # separate Hessians cost more and help less
        coefficients, converged = _descend(objective, coefficients, _scaling_by(inverse), steps)
        if converged:
            break
    return Solution(coefficients[0], inverse)


def _scaling_by(inverse: np.ndarray) -> Preconditioner:
    return lambda gradient, _: _times(inverse, gradient)
