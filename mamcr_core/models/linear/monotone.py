"""A linear or additive fit in which some features only raise, or only lower, an output."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.models.base import Monotone
from mamcr_core.models.linear.descent import Objective
from mamcr_core.models.linear.glm import inverse_hessian
from mamcr_core.models.link import to_probabilities

MOST_STEPS = 40
SETTLED = 1e-3  # the least fall in the summed loss that is worth another step
SLIGHTLY = 1e-7  # each rise is at least this, so that rounding cannot turn it


def constraints(encoder: Encoder, shapes: Sequence[Monotone], columns: np.ndarray | slice) -> np.ndarray:
    """Gives A of the constraints Aβ ≥ 0, as (constraints, outputs, columns and the intercept).

    A class's chance rises where its logit rises at least as much as each other one.
    """
    outputs, found = encoder.preprocessing.outputs, []
    for feature, sign, output in shapes:
        points = _bends(encoder, feature)
        values = np.zeros((len(points), len(encoder.features)))
        values[:, feature] = points
        steps = np.pad(np.diff(encoder.encode(values).astype(float), axis=0)[:, columns], ((0, 0), (0, 1)))
        steps = sign * steps[steps.any(1)]
        unit = np.eye(outputs)
        for lead in np.delete(unit[output] - unit, output, 0) if outputs > 1 else unit:
            found.append(lead[:, None] * (steps / np.abs(steps).max(1, keepdims=True))[:, None])
    return np.concatenate(found)


def _bends(encoder: Encoder, feature: int) -> np.ndarray:
    """Gives the rising values of a feature between and beyond which its columns are straight."""
    if category := encoder.preprocessing.categories.get(feature):
        return np.intersect1d(category.levels[: category.one_hot], range(encoder.features[feature].ranked))
    number = encoder.preprocessing.numbers[feature]
    points = np.unique([number.centre, *number.knots, *number.steps])
    return np.concatenate([points[:1] - number.scale, points, points[-1:] + number.scale])


def solve_within(objective: Objective, start: np.ndarray, rises: np.ndarray) -> tuple[np.ndarray, bool]:
    """Minimises the objective subject to Aβ ≥ 0, where A is `rises`. Gives β and whether it converged.

    It is Newton's method, with each step projected onto the constraints in the Hessian's norm. The projection is z +
    H⁻¹A'λ for the free step z, and non-negative least squares finds the multipliers λ.
    """
    from scipy.linalg import block_diag
    from scipy.optimize import nnls

    design, rises = objective.design.astype(float), rises.reshape(len(rises), start.size)

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logits = flat.reshape(start.shape) @ design.T
        if objective.is_regression:
            predicted, losses = logits, ((logits - objective.y) ** 2)[0] / 2
        else:
            totals = np.logaddexp(0, logits[0]) if len(logits) == 1 else np.logaddexp.reduce(logits)
            predicted, losses = to_probabilities(logits.copy()), totals - (objective.y * logits).sum(0)
        gradient = ((predicted - objective.y) * objective.weights) @ design
        return losses @ objective.weights + objective.penalty @ flat**2 / 2, gradient.ravel() + objective.penalty * flat

    flat, loss, (_, gradient) = start.ravel(), np.inf, loss_and_gradient(start.ravel())
    for _ in range(MOST_STEPS if len(rises) else 0):
        inverse = block_diag(*inverse_hessian(objective, flat.reshape(start.shape), whole=True))
        free, pushes = flat - inverse @ gradient, inverse @ rises.T
        root = np.linalg.cholesky(rises @ pushes + 1e-10 * np.eye(len(rises)))
        goal = free + pushes @ nnls(root.T, np.linalg.solve(root, SLIGHTLY - rises @ free), maxiter=50 * len(root))[0]
        # The first step leaves a point that is not allowed. The others stay between allowed ones.
        while (reached := loss_and_gradient(goal))[0] > loss + SETTLED:
            goal = (goal + flat) / 2
        flat, fall, (loss, gradient) = goal, loss - reached[0], reached
        if fall < SETTLED:
            break
    return flat.reshape(start.shape), not len(rises) or fall < SETTLED
