"""SHAP: the mean absolute Shapley value of a prediction, in probability units (the target's, for regression)."""

import numpy as np

from mamcr_core.catalogue.progress import SHAP_ASKS
from mamcr_core.explainers.base import Explainer, Subject
from mamcr_core.explainers.libraries import background, library_call, prediction_function


def native(subject: Subject) -> np.ndarray:
    """Gives the mean over rows of |φ_j|, the Shapley values of v(S) = E[f(x) | x_S] with a marginal background."""
    plan = subject.draws.coalitions
    return plan.weights @ np.abs(plan.per_row(subject.coalition_means)).mean(2)


def library(subject: Subject) -> np.ndarray:
    """Gives the mean absolute values that the shap package finds."""
    import shap

    plan, background_rows = subject.draws.coalitions, background(subject)
    # The masker takes close numbers for equal, such as two moments of one day. So it gets ranks in their place.
    ranked = [
        np.unique(column, return_inverse=True) for column in np.vstack([background_rows, plan.explained.values]).T
    ]
    ranks, predict = np.column_stack([rank for _, rank in ranked]).astype(float), prediction_function(subject)

    def predict_ranks(cells: np.ndarray) -> np.ndarray:
        return predict(np.column_stack([known[cells[:, j].astype(int)] for j, (known, _) in enumerate(ranked)]))

    with library_call(subject) as seed:
        masker = shap.maskers.Independent(ranks[: len(background_rows)], max_samples=len(background_rows))
        explainer = shap.Explainer(predict_ranks, masker, seed=seed)
        values = explainer(
            ranks[len(background_rows) :], max_evals=evaluations(subject.draws.n_features), silent=True
        ).values
    return plan.weights @ np.abs(values).reshape(*values.shape[:2], -1).mean(2)


def evaluations(n_features: int) -> int | str:
    """Gives the package's default budget, except where that is too few for one pass over the features and back."""
    return "auto" if 2 * n_features < 500 else 2 * n_features + 1


SHAP = Explainer("shap", "SHAP", SHAP_ASKS, native, library, "shap")
