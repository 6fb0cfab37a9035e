"""Dalex: the rise in 1 - AUC, or in RMSE for regression, when a feature is shuffled."""

import numpy as np

from mamcr_core.catalogue.progress import DALEX_ASKS
from mamcr_core.evaluation.metrics import roc_auc, roc_aucs, squared_error
from mamcr_core.explainers.base import Explainer, Moments, Subject
from mamcr_core.explainers.libraries import every_row, library_call, prediction_function


def native(subject: Subject) -> np.ndarray:
    """Gives each feature's permutation importance: the AUC lost, or the RMSE gained, on the shared swaps."""
    if subject.is_regression:
        before, shuffled = subject.mean_losses(squared_error)
        return np.sqrt(shuffled) - np.sqrt(before)
    rows, swaps = subject.held_out, subject.draws.swaps
    shuffled = roc_aucs(rows.target.take(swaps.rows), subject.swapped, swaps.weights, swaps.starts)
    return roc_auc(rows.target, subject.predicted, rows.weights) - shuffled


def roughly(moments: Moments) -> np.ndarray:
    """Approximates the importances. The AUC lost goes with the fall in the logit's correlation with the fit."""
    if moments.noise is not None:
        return moments.loss_when_shuffled
    variance, with_fit = moments.model_variance, moments.model_with_fit
    shuffled = (variance - 2 * (moments.with_model - moments.variance)).clip(variance / 100)
    return with_fit / np.sqrt(variance) - (with_fit - moments.with_fit) / np.sqrt(shuffled)


def library(subject: Subject) -> np.ndarray:
    """Gives the importances that the dalex package finds."""
    import dalex
    import pandas as pd

    values, target = every_row(subject.held_out)
    frame = pd.DataFrame(values).add_prefix("x")
    predict = prediction_function(subject)
    loss = {
        "binary": "1-auc",
        "regression": "rmse",
        # The package has no loss for several classes.
        "multiclass": lambda observed, predicted: 1 - float(roc_auc(observed, predicted, np.ones(len(observed)))),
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
    "dalex",
    "Dalex",
    DALEX_ASKS,
    native,
    library,
    "dalex",
    roughly=roughly,
)
