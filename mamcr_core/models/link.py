"""Logits become probabilities. The outputs lie on the first axis, and one alone is a log-odds."""

import numpy as np

from mamcr_core.data.dataset import Task
from mamcr_core.jit import BARE, njit
from mamcr_core.models.vector_exp import IN_ORDER, exp


def inverse_link(task: Task, logits: np.ndarray) -> np.ndarray:
    """Turns logits into predictions. A quantity's logit is the prediction itself."""
    return logits if task == "regression" else to_probabilities(logits)


def to_probabilities(logits: np.ndarray) -> np.ndarray:
    """Applies the logistic function to one output, or the softmax to several."""
    lines = np.ascontiguousarray(logits).reshape(len(logits), -1)
    probabilities = np.empty_like(lines)
    write_probabilities(lines, probabilities, np.empty((2, lines.shape[1]), lines.dtype))
    return probabilities.reshape(logits.shape)


@njit(**BARE, fastmath=IN_ORDER)
def write_probabilities(logits: np.ndarray, probabilities: np.ndarray, spare: np.ndarray) -> None:
    """Writes the probabilities of some logits. Both are (outputs, rows), and `spare` is room of (2, rows)."""
    (outputs, rows), one = logits.shape, logits.dtype.type(1)
    if outputs == 1:
        for row in range(rows):
            probabilities[0, row] = one / (one + exp(-logits[0, row]))
        return
    largest, total = spare[0], spare[1]
    for row in range(rows):
        largest[row], total[row] = logits[0, row], 0
    for output in range(1, outputs):
        for row in range(rows):
            largest[row] = logits[output, row] if logits[output, row] > largest[row] else largest[row]
    for output in range(outputs):
        for row in range(rows):
            probabilities[output, row] = odds = exp(logits[output, row] - largest[row])
            total[row] += odds
    for output in range(outputs):
        for row in range(rows):
            probabilities[output, row] /= total[row]
