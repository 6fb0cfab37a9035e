"""LOFO: the held-out score lost when the model's recipe is fitted again without a feature."""

from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from typing import Any

import numpy as np

from mamcr_core.catalogue.progress import LOFO_ASKS
from mamcr_core.explainers.base import Explainer, Subject
from mamcr_core.explainers.libraries import library_call
from mamcr_core.models.base import Recipe
from mamcr_core.models.link import inverse_link


def native(subject: Subject) -> np.ndarray:
    """Gives for each feature the model's held-out score less that of its refit without the feature."""
    metric, held_out = subject.metric, subject.held_out
    used = [j for j in range(subject.draws.n_features) if j not in subject.recipe.without]
    recipes = [subject.recipe.dropping(j) for j in used]
    full_score = metric.score(held_out, subject.predicted)
    importances = np.zeros(subject.draws.n_features)
    importances[used] = metric.sign * (full_score - _scores(subject, recipes))
    return importances


def _scores(subject: Subject, recipes: list[Recipe]) -> np.ndarray:
    """Gives the held-out scores of these refits. Those of a model of all the rows may already be known."""

    def refitted(some: list[Recipe]) -> Iterator[np.ndarray]:
        return subject.model_class.predict_variants(
            subject.model, subject.training, subject.recipe, some, subject.held_out
        )

    if subject.recipe.leaning:
        around, rows = subject.model_class.surroundings(subject.training, subject.recipe), subject.held_out
        predicted = inverse_link(rows.task, around.logits_without_each(subject.recipe, rows))
        return subject.metric.score_each(rows, predicted.transpose(1, 2, 0))
    if subject.recipe.size or not subject.model_class.refits_repeat:
        return subject.metric.score_each(subject.held_out, refitted(recipes))
    known, names = subject.known_scores, [recipe.key for recipe in recipes]
    new = {name: recipe for name, recipe in zip(names, recipes, strict=True) if name not in known}
    for name, predicted in zip(new, refitted(list(new.values())), strict=True):
        known[name] = subject.metric.score(subject.held_out, predicted)
    return np.array([known[name] for name in names])


def library(subject: Subject) -> np.ndarray:
    """Gives the importances that the lofo-importance package finds, from our own refits."""
    import pandas as pd
    from lofo import Dataset, LOFOImportance
    from sklearn.base import BaseEstimator

    features = range(subject.draws.n_features)

    class Refit(BaseEstimator):
        # The package passes bare columns in an order of its own, so each cell holds its column's number.
        def fit(self, cells: np.ndarray, _: np.ndarray) -> "Refit":
            recipe = subject.recipe.dropping(*set(features) - set(cells[0]))
            self.model_ = subject.model_class.build(subject.training, recipe)
            return self

    def scorer(refit: Refit, *_: Any) -> float:
        return subject.metric.sign * subject.metric.score(subject.held_out, refit.model_.predict(subject.held_out))

    names = [f"x{j}" for j in features]
    frame = pd.DataFrame([[*features, 0], [*features, 1]], columns=[*names, "y"])
    with library_call(subject), redirect_stderr(StringIO()):  # it always draws a progress bar
        lofo = LOFOImportance(Dataset(frame, "y", names), scorer, model=Refit(), cv=[([0], [1])])
        return lofo.get_importance().set_index("feature").loc[names, "importance_mean"].to_numpy()


LOFO = Explainer(
    "lofo",
    "LOFO",
    LOFO_ASKS,
    native,
    library,
    "lofo",
    "lofo-importance",
    roughly=lambda moments: moments.worth,
)
