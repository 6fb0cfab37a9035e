"""What the `libraries` engine needs in order to hand our models and rows to other packages."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.explainers.base import Subject

BACKGROUND_ROWS = 100  # shap's own default
_one_at_a_time = threading.Lock()


@contextmanager
def library_call(subject: Subject) -> Iterator[int]:
    """Yields a seed. The packages reseed NumPy's global generator, so they run singly and it is put back."""
    with _one_at_a_time, warnings.catch_warnings(action="ignore"):
        state = np.random.get_state()  # noqa: NPY002
        try:
            yield int(subject.draws.rng("libraries").integers(2**31))
        finally:
            np.random.set_state(state)  # noqa: NPY002


def every_row(rows: Examples) -> tuple[np.ndarray, np.ndarray]:
    """Gives the values and the target, with equal rows written out again."""
    index = np.repeat(np.arange(len(rows)), rows.counts)
    return rows.values[index], rows.target[index]


def background(subject: Subject) -> np.ndarray:
    """Draws the training rows that supply the values of absent features."""
    values = subject.draws.training.values
    return subject.draws.rng("background").permutation(values)[:BACKGROUND_ROWS]


def prediction_function(subject: Subject) -> Callable[[np.ndarray], np.ndarray]:
    """Wraps the model as a function from feature values to a vector, or to a matrix for several classes."""

    def predict(values: np.ndarray) -> np.ndarray:
        predicted = subject.model.predict(Rows(np.asarray(values, float), subject.held_out.encoder))
        return predicted[:, 0] if predicted.shape[1] == 1 else predicted

    return predict
