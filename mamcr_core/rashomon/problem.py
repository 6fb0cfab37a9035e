"""A folded table with its metric and model classes: all that a worker needs to fit and score any recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from mamcr_core.errors import InputError
from mamcr_core.evaluation.metrics import METRICS, Metric
from mamcr_core.models import registry, stored
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.rashomon.folds import FoldedTable

Predictions = Sequence[np.ndarray]  # for each fold of a split, on its held-out rows


@dataclass(eq=False)
class Problem(FoldedTable):
    """All that decides the result of a task: the rows, the plan, the metric and the model classes."""

    metric_name: str
    model_classes: dict[str, ModelClass]
    own: np.ndarray | None = None  # (rows, outputs): what the user's own model predicts

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_name]

    @property
    def on_test_rows(self) -> "Problem":
        """Gives the same problem with the plan's test fold as its only split."""

        def with_that_split() -> Problem:
            plan = replace(self.plan, splits=((self.plan.test_fold,),), given=None, spare=())
            return replace(self, plan=plan, label_scores=())

        return self.memoised("on test rows", with_that_split)

    @property
    def on_given_rows(self) -> "Problem":
        """Gives the problem whose held-out rows judge the user's own model."""
        return self if self.plan.given is None else self.on_test_rows

    @property
    def without_given_rows(self) -> "Problem":
        """Gives the same problem on a data set that lacks the user's held-out rows, so that they decide nothing."""
        if self.plan.given is None:
            return self

        def cut_short() -> Problem:
            rows = np.arange(self.plan.rows_split)
            plan = replace(self.plan, units=None if self.plan.units is None else self.plan.units[rows], given=None)
            return replace(self, dataset=self.dataset.take(rows), plan=plan, own=None)

        return self.memoised("without given rows", cut_short)

    @property
    def in_spare_folds(self) -> "Problem":
        """Gives the same problem with each of the plan's spare folds as a split, in place of its own."""

        def with_those_splits() -> Problem:
            plan = replace(self.plan, splits=tuple((fold,) for fold in self.plan.spare), given=None, spare=())
            return replace(self, plan=plan, label_scores=())

        return self.memoised("in spare folds", with_those_splits)

    @property
    def known_scores(self) -> dict[bytes, float]:
        """Gives the scores of dear refits in their own folds, by `Recipe.key`, so that LOFO need not repeat them."""
        return self.memoised("known scores", dict)

    def in_folds(self, recipe: Recipe) -> list[Recipe]:
        """Gives the recipe as it applies to each fold of its split."""
        return [recipe.in_fold(fold) for fold in range(len(self.plan.splits[recipe.split]))]

    def can_fit(self, recipe: Recipe) -> bool:
        """Tells whether the recipe's class is at hand. A saved audit lacks a user's own estimator."""
        return recipe.model_class in self.model_classes or recipe.model_class in registry.MODEL_CLASSES

    def fit(self, recipe: Recipe) -> Model:
        """Fits the recipe in its own fold."""
        return self.class_of(recipe).build(self.training(recipe), recipe)

    def models(self, recipe: Recipe, kept: Sequence[bytes] = ()) -> list[Model]:
        """Gives the recipe's model in each fold of its split: the kept one, or else a new fit."""
        return [self.model(each, kept) for each in self.in_folds(recipe)]

    def model(self, recipe: Recipe, kept: Sequence[bytes] = ()) -> Model:
        """Gives the recipe's model in its own fold: the kept one, or else a new fit."""
        content = kept[recipe.fold] if kept else b""
        return stored.from_bytes(content, self.fold(recipe.split, recipe.fold).encoder) if content else self.fit(recipe)

    def predictions(self, split: int, models: Sequence[Model]) -> list[np.ndarray]:
        """Gives what the model of each fold predicts for that fold's held-out rows."""
        return [model.predict(fold.held_out) for model, fold in zip(models, self.folds(split), strict=True)]

    def by_row(self, split: int, models: Sequence[Model]) -> tuple[np.ndarray, np.ndarray]:
        """Gives the positions of a split's held-out rows, rising, and what the model of each one's fold predicts."""
        parts = list(zip(self.folds(split), self.predictions(split, models), strict=True))
        rows = np.concatenate([fold.held_out_index for fold, _ in parts])
        predicted = np.concatenate([each[fold.held_out_position] for fold, each in parts])
        return np.sort(rows), predicted[np.argsort(rows)]

    def score(self, split: int, predictions: Predictions, metric: Metric | None = None) -> float:
        """Scores the predictions for each fold of a split, and pools the folds."""
        metric, parts = metric or self.metric, [fold.held_out for fold in self.folds(split)]
        return self.pooled_folds(split, [metric.score(*pair) for pair in zip(parts, predictions, strict=True)], metric)

    def pooled_folds(self, split: int, scores: Sequence[float], metric: Metric | None = None) -> float:
        """Averages the scores of a split's folds, each weighted by its mass under the metric."""
        metric, parts = metric or self.metric, (fold.held_out for fold in self.folds(split))
        masses = self.memoised(
            ("masses", split, metric.name), lambda: [metric.mass(rows, rows.weights) for rows in parts]
        )
        return float(weighted_mean(scores, masses))

    def baseline(self, split: int, metric: Metric | None = None) -> float:
        """Gives the score of guessing in one split."""
        metric = metric or self.metric

        def guessing() -> float:
            scores = [metric.baseline(fold.training, fold.held_out) for fold in self.folds(split)]
            return float(weighted_mean(scores, [fold.held_out.weights.sum() for fold in self.folds(split)]))

        return self.memoised(("baseline", split, metric.name), guessing)

    @property
    def mean_baseline(self) -> float:
        """Gives the score of guessing over all the splits."""

        def pooled() -> float:
            masses = [sum(fold.held_out.weights.sum() for fold in self.folds(split)) for split in range(self.n_splits)]
            return float(np.average(list(map(self.baseline, range(self.n_splits))), weights=masses))

        return self.memoised("baseline", pooled)

    def class_of(self, recipe: Recipe) -> ModelClass:
        """Gives the model class that fits a recipe, even if the audit does not search it."""
        name = recipe.model_class
        if name in self.model_classes:
            return self.model_classes[name]
        if name not in registry.MODEL_CLASSES:
            raise InputError(f"A saved audit holds no code, so its {name} models cannot be fitted again.")
        return registry.model_class(name)

    def fit_seconds(self, recipe: Recipe) -> float:
        """Guesses how long a recipe takes to fit in all the folds of its split."""
        training = self.fold(0).training
        rows = min(recipe.size or len(training), len(training), int(training.patterns.max()) + 1)
        model_class = self.class_of(recipe)
        a_fold = model_class.fit_seconds(rows, len(training.encoder.columns), training.n_outputs)
        return a_fold * model_class.effort(recipe.settings) * len(self.plan.splits[recipe.split])


def weighted_mean(scores: Any, masses: Any) -> np.ndarray:
    """Averages scores by their masses. Each score and mass may be an array, with a value for each resample."""
    if len(scores) == 1:
        return scores[0] + np.zeros_like(masses[0])
    masses = np.maximum(masses, 1e-300)
    return np.sum([score * share for score, share in zip(scores, masses / masses.sum(0), strict=True)], 0)


class Runner(Protocol):
    """Calls `task(problem, item)` for each item, wherever it likes, and gives the results in order.

    Tasks are pure and return plain values, so that they can be cached. `seconds` estimates the time of an item.
    """

    def __call__(
        self, task: Callable[[Problem, Any], Any], items: Sequence[Any], seconds: Callable[[Any], float]
    ) -> list[Any]: ...
