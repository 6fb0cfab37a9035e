"""Skater: what redrawing a feature does to the loss (`model-scoring`) or to the output (`prediction-variance`).

The package no longer installs, so both engines use this. Values are those before its division by their sum.
"""

import numpy as np

from mamcr_core.catalogue.progress import SKATER_ASKS
from mamcr_core.evaluation.metrics import cross_entropy
from mamcr_core.explainers.base import Explainer, Subject

SKATER_METHODS = ("model-scoring", "prediction-variance")


def _absolute_error(target: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.abs(predicted[:, 0] - target)


def native(subject: Subject, skater_method: str = SKATER_METHODS[0]) -> np.ndarray:
    """Gives for each feature the rise in the loss when it is redrawn, or the mean absolute change in the prediction."""
    if skater_method == "prediction-variance":
        swaps = subject.draws.swaps
        return swaps.means(np.abs(subject.swapped - subject.predicted[swaps.rows]).mean(1))
    before, shuffled = subject.mean_losses(_absolute_error if subject.is_regression else cross_entropy)
    return np.maximum(shuffled - before, 0)


SKATER = Explainer(
    "skater",
    "Skater",
    SKATER_ASKS,
    native,
    options=("skater_method",),
    roughly=lambda moments: moments.loss_when_shuffled,
)
