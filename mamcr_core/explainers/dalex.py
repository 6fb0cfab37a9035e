"""Dalex: the rise in 1 - AUC, or in RMSE for regression, when a feature is shuffled."""

import numpy as np

from mamcr_core.evaluation.metrics import mean_squared_error, roc_auc
from mamcr_core.explainers.base import Explainer, Subject
from mamcr_core.explainers.libraries import every_row, library_call, prediction_function


def _rmse(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.sqrt(mean_squared_error(target, predicted, weights))


def _one_minus_auc(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return 1 - roc_auc(target, predicted, weights)


def native(subject: Subject) -> np.ndarray:
    return subject.loss_increases(_rmse if subject.is_regression else _one_minus_auc)


def library(subject: Subject) -> np.ndarray:
    import dalex
    import pandas as pd

    values, target = every_row(subject.held_out)
    frame = pd.DataFrame(values).add_prefix("x")
    predict = prediction_function(subject)
    loss = {
        "binary": "1-auc",
        "regression": "rmse",
        # The package has no loss for several classes.
        "multiclass": lambda observed, predicted: float(_one_minus_auc(observed, predicted, np.ones(len(observed)))),
    }[subject.held_out.task]
    with library_call(subject) as seed:
        explainer = dalex.Explainer(
            subject.model,
            frame,
            target,
            predict_function=lambda _, rows: predict(rows),
            model_type="regression" if subject.is_regression else "classification",
            precalculate=False,
            verbose=False,
        )
        parts = explainer.model_parts(loss_function=loss, type="difference", random_state=seed).result
    return parts.set_index("variable").loc[frame.columns, "dropout_loss"].to_numpy()


DALEX = Explainer(
    "dalex", "Dalex", "How much worse does the model rank rows when the feature is shuffled?", native, library, "dalex"
)
