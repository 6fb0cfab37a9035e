"""SAGE: the feature's Shapley share of the loss that the model saves (cross-entropy, or squared error)."""

import numpy as np

from mamcr_core.catalogue.progress import SAGE_ASKS
from mamcr_core.evaluation.metrics import row_loss
from mamcr_core.explainers.base import Explainer, Subject
from mamcr_core.explainers.libraries import background, every_row, library_call, prediction_function

MOST_PERMUTATIONS = 200_000  # the package has no limit, and never stops on a model that uses nothing


def native(subject: Subject) -> np.ndarray:
    """Gives the Shapley values of v(S) = -mean loss(y, E[f(x) | x_S]), with absent features drawn marginally."""
    plan = subject.draws.coalitions
    target = plan.explained.target[plan.rows][:, None]
    return -plan.over_rows(row_loss(subject.held_out)(target, subject.coalition_means))


def library(subject: Subject) -> np.ndarray:
    """Gives the values that the sage package finds."""
    import sage

    values, target = every_row(subject.held_out)
    with library_call(subject) as seed:
        imputer = sage.MarginalImputer(prediction_function(subject), background(subject))
        loss = "mse" if subject.is_regression else "cross entropy"
        estimator = sage.PermutationEstimator(imputer, loss, random_state=seed)
        return estimator(values, target, n_permutations=MOST_PERMUTATIONS, bar=False).values


SAGE = Explainer(
    "sage",
    "SAGE",
    SAGE_ASKS,
    native,
    library,
    "sage",
    "sage-importance",
    roughly=lambda moments: 2 * moments.with_fit - moments.with_model,
)
