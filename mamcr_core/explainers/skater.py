"""Skater: what redrawing a feature does to the loss (`model-scoring`) or to the output (`prediction-variance`).

The package no longer installs, so both engines use this. Values are those before its division by their sum.
"""

import numpy as np

from mamcr_core.evaluation.metrics import log_loss, weighted_mean
from mamcr_core.explainers.base import Explainer, Subject

SKATER_METHODS = ("model-scoring", "prediction-variance")


def _mean_absolute_error(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(np.abs(predicted[:, 0] - target), weights)


def native(subject: Subject, skater_method: str = SKATER_METHODS[0]) -> np.ndarray:
    if skater_method == "prediction-variance":
        return np.array(
            [
                weighted_mean(np.abs(predicted - subject.predicted[swap.rows]).mean(1), swap.weights)
                for swap, predicted in subject.swapped
            ]
        )
    return np.maximum(subject.loss_increases(_mean_absolute_error if subject.is_regression else log_loss), 0)


SKATER = Explainer(
    "skater",
    "Skater",
    "How much do the model's errors grow when the feature is redrawn?",
    native,
    options=("skater_method",),
)
