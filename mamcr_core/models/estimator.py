"""Scikit-learn estimators as models, and any such estimator as a model class."""

from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils.validation import has_fit_parameter

from mamcr_core.errors import InputError
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Constant, Model
from mamcr_core.threads import one_quiet_thread


def fit_estimator(estimator: Any, design: np.ndarray, target: np.ndarray, training: Examples) -> np.ndarray:
    """Fits an estimator in place, and gives the classes that it saw. It gets them numbered without gaps."""
    seen = np.empty(0, int)
    if training.task != "regression":
        seen, target = np.unique(training.target, return_inverse=True)
    with one_quiet_thread():
        estimator.fit(design, target, **({"sample_weight": training.weights} if training.is_weighted else {}))
    return seen


def in_our_outputs(predicted: np.ndarray, classes_seen: np.ndarray, n_outputs: int) -> np.ndarray:
    """Rearranges predictions for the classes seen in training into a column for each of our outputs."""
    if n_outputs == 1:
        return predicted[..., -1:].astype(float)
    if predicted.shape[-1] == 1:
        predicted = np.concatenate([1 - predicted, predicted], axis=-1)
    outputs = np.zeros((*predicted.shape[:-1], n_outputs))
    outputs[..., classes_seen] = predicted
    return outputs


class FittedEstimator(Model):
    """An estimator, fitted here on the columns that the recipe allows."""

    def __init__(self, estimator: Any, training: Examples, recipe: Recipe) -> None:
        self.estimator, self.encoder = estimator, training.encoder
        self.n_features = len(training.encoder.features)
        self.columns = training.encoder.columns_without(recipe.without)
        self.owners = training.encoder.owner[self.columns]
        self.task = training.task
        self.n_outputs = training.n_outputs
        self.classes_seen = fit_estimator(estimator, training.design[:, self.columns], training.target, training)

    def predict(self, rows: Rows) -> np.ndarray:
        design = rows.coded(self.encoder)[:, self.columns]
        with one_quiet_thread():
            if self.task == "regression":
                return np.asarray(self.estimator.predict(design), float).reshape(-1, 1)
            if hasattr(self.estimator, "predict_proba"):
                predicted = self.estimator.predict_proba(design)
            else:
                predicted = np.reshape(self.estimator.predict(design), (-1, 1)) == np.arange(len(self.classes_seen))
        return in_our_outputs(predicted, self.classes_seen, self.n_outputs)

    def impurity_importances(self) -> np.ndarray | None:
        if not (hasattr(self.estimator, "feature_importances_") and _is_made_of_trees(self.estimator)):
            return None
        return np.bincount(self.owners, self.estimator.feature_importances_, self.n_features)


def _is_made_of_trees(estimator: Any) -> bool:
    """Tells whether its `feature_importances_` are impurities. Other libraries keep counts of splits there."""
    return hasattr(estimator, "tree_") or (
        hasattr(estimator, "estimators_") and all(hasattr(part, "tree_") for part in np.ravel(estimator.estimators_))
    )


class ScikitClass(ModelClass):
    """A class that scikit-learn fits."""

    @abstractmethod
    def _fit(self, training: Examples, recipe: Recipe) -> Model:
        """Fits a model on rows whose target varies."""

    def fit(self, training: Examples, recipe: Recipe) -> Model:
        # A small subset may hold one class alone, which many estimators refuse.
        if np.ptp(training.target) == 0:
            return Constant(training.never_certain())
        return self._fit(training, recipe)


class EstimatorClass(ScikitClass):
    """The user's own estimator. Its models differ in their training rows and seeds, never in their settings."""

    coalition_budget = 100_000
    can_be_certain = True

    def __init__(self, estimator: Any, name: str | None = None) -> None:
        self.name = name or getattr(estimator, "__name__", type(estimator).__name__)
        try:
            self.estimator = clone(estimator)
            classifies, regresses = is_classifier(self.estimator), is_regressor(self.estimator)
        except (TypeError, AttributeError, RuntimeError) as error:
            raise InputError(f"{self.name} is not a scikit-learn-compatible estimator: {error}") from error
        if not (classifies or regresses):
            raise InputError(f"{self.name} is neither a classifier nor a regressor.")
        self.tasks = ("binary", "multiclass") if classifies else ("regression",)
        self.takes_weights = has_fit_parameter(self.estimator, "sample_weight")

    def _fit(self, training: Examples, recipe: Recipe) -> Model:
        estimator = clone(self.estimator)
        for path, value in estimator.get_params().items():
            parameter = path.rpartition("__")[2]
            if parameter == "random_state":
                estimator.set_params(**{path: recipe.seed})
            elif parameter == "n_jobs" and value is not None:
                estimator.set_params(**{path: 1})
        try:
            model = FittedEstimator(estimator, training, recipe)
            # Some, such as nearest neighbours, accept too few rows and fail only when they predict.
            model.predict(training.take(np.arange(1)))
        except Exception as error:
            raise InputError(f"{self.name} could not be fitted on {len(training):,} rows: {error}") from error
        return model
