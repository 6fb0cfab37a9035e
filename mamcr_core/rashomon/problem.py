"""A table with its plan, metric and model classes: all that a worker needs to fit and score any recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Protocol

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.errors import Unrepeatable
from mamcr_core.evaluation.metrics import METRICS, Metric
from mamcr_core.evaluation.plan import Plan
from mamcr_core.evaluation.rows import Examples, FoldRows
from mamcr_core.memo import Remembers
from mamcr_core.models import registry
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model

Predictions = Sequence[np.ndarray]  # for each fold of a split, on its held-out rows


@dataclass(eq=False)
class Problem(Remembers):
    dataset: Dataset
    plan: Plan
    metric_name: str
    model_classes: dict[str, ModelClass]
    seed: int
    own: np.ndarray | None = None  # (rows, outputs): what the user's own model predicts, once a run has found that
    reopened: bool = False  # from a saved audit, whose release may have fitted models another way

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds its own folds and draws: they are larger than the table."""
        return {item.name: getattr(self, item.name) for item in fields(self)}

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_name]

    @property
    def n_splits(self) -> int:
        return len(self.plan.splits)

    @property
    def n_features(self) -> int:
        return len(self.dataset.features)

    @property
    def known_scores(self) -> dict[bytes, float]:
        """Of the dear fits made so far, each in its own fold, by `Recipe.key`. Need, witnesses and LOFO share many."""
        return self.once("known scores", dict)

    def rng(self, *purpose: object) -> np.random.Generator:
        return np.random.default_rng([self.seed, *repr(purpose).encode()])

    def fold(self, split: int, fold: int = 0) -> FoldRows:
        return self.once(
            ("fold", split, fold), lambda: FoldRows(self.dataset, self.plan.splits[split][fold], self._centre())
        )

    def folds(self, split: int) -> list[FoldRows]:
        return [self.fold(split, fold) for fold in range(len(self.plan.splits[split]))]

    def in_folds(self, recipe: Recipe) -> list[Recipe]:
        return [recipe.in_fold(fold) for fold in range(len(self.plan.splits[recipe.split]))]

    def training_positions(self, recipe: Recipe) -> np.ndarray:
        """Which of its fold's training rows a recipe uses. They may be more than it asks for, to hold every class."""
        rows = self.plan.splits[recipe.split][recipe.fold].training
        if recipe.size is None:
            return np.arange(len(rows))
        return self.plan.subset(self.dataset, rows, recipe.size, np.random.default_rng(recipe.seed))

    def training(self, recipe: Recipe) -> Examples:
        training = self.fold(recipe.split, recipe.fold).training
        return training if recipe.size is None else training.take(self.training_positions(recipe))

    def fit(self, recipe: Recipe) -> Model:
        """In the recipe's own fold."""
        return self.class_of(recipe).build(self.training(recipe), recipe)

    def predictions(self, recipe: Recipe) -> list[np.ndarray]:
        return [self.fit(each).predict(self.fold(each.split, each.fold).held_out) for each in self.in_folds(recipe)]

    def by_row(self, split: int, predictions: Predictions) -> tuple[np.ndarray, np.ndarray]:
        """The positions of a split's held-out rows, rising, and each one's prediction."""
        folds = self.folds(split)
        rows = np.concatenate([fold.held_out_index for fold in folds])
        predicted = np.concatenate(
            [each[fold.held_out_position] for fold, each in zip(folds, predictions, strict=True)]
        )
        return np.sort(rows), predicted[np.argsort(rows)]

    def score(self, split: int, predictions: Predictions, metric: Metric | None = None) -> float:
        metric, parts = metric or self.metric, [fold.held_out for fold in self.folds(split)]
        masses = self.once(("mass", split, metric.name), lambda: [metric.mass(rows, rows.weights) for rows in parts])
        return float(pooled_by_mass([metric.score(*pair) for pair in zip(parts, predictions, strict=True)], masses))

    def scores(self, split: int, predictions: Predictions) -> np.ndarray:
        """The score, and then the score under each resample."""
        parts = zip(self.folds(split), predictions, self.resampled_weights(split), strict=True)
        by_fold = [self.metric.scores(fold.held_out, predicted, weights) for fold, predicted, weights in parts]
        return np.append(self.score(split, predictions), pooled_by_mass(by_fold, self._masses(split)[:, 1:]))

    def mass(self, split: int) -> np.ndarray:
        """What a split counts for among the others, and then the same under each resample."""
        return self._masses(split).sum(0)

    def pooled(self, by_split: Sequence[np.ndarray]) -> np.ndarray:
        """Of what `scores` gives."""
        return pooled_by_mass(by_split, [self.mass(split) for split in range(self.n_splits)])

    def resampled_weights(self, split: int) -> list[np.ndarray]:
        """For each fold, (resamples, held-out rows). A unit has the same weights in every split and for every model."""

        def of_fold(fold: FoldRows) -> np.ndarray:
            rows = fold.held_out_index[np.argsort(fold.held_out_position, kind="stable")]
            starts = np.cumsum(fold.held_out.counts) - fold.held_out.counts
            return np.add.reduceat(self.resamples_of(rows), starts, 1)

        return self.once(("resamples", split), lambda: list(map(of_fold, self.folds(split))))

    def resamples_of(self, rows: np.ndarray) -> np.ndarray:
        """(resamples, rows), for some positions in the data set."""
        draw = partial(self.plan.resampling, len(self.dataset.target), self.rng("resamples"))
        weights, bundles = self.once("resampling", draw)
        return weights[:, bundles[rows]] * self.dataset.row_weights[rows]

    def baseline(self, split: int) -> float:
        def guessing() -> float:
            scores = [self.metric.baseline(fold.training, fold.held_out) for fold in self.folds(split)]
            return float(pooled_by_mass(scores, [fold.held_out.weights.sum() for fold in self.folds(split)]))

        return self.once(("baseline", split), guessing)

    @property
    def mean_baseline(self) -> float:
        return float(self.pooled([np.array(self.baseline(split)) for split in range(self.n_splits)])[0])

    def class_of(self, recipe: Recipe) -> ModelClass:
        name = recipe.model_class
        if name in self.model_classes:
            return self.model_classes[name]
        if name not in registry.MODEL_CLASSES:
            raise Unrepeatable(f"A saved audit holds no code, so its {name} models cannot be fitted again.")
        return registry.model_class(name)

    def fit_seconds(self, recipe: Recipe) -> float:
        """A guess, for all the folds of its split."""
        training = self.fold(0).training
        rows = min(recipe.size or len(training), len(training), int(training.patterns.max()) + 1)
        a_fold = self.class_of(recipe).fit_seconds(rows, len(training.encoder.columns), training.n_outputs)
        return a_fold * len(self.plan.splits[recipe.split])

    def _masses(self, split: int) -> np.ndarray:
        def build() -> np.ndarray:
            parts = zip((fold.held_out for fold in self.folds(split)), self.resampled_weights(split), strict=True)
            return np.array([self.metric.mass(rows, np.vstack([rows.weights, weights])) for rows, weights in parts])

        return self.once(("masses", split), build)

    def _centre(self) -> float | None:
        """A fold of a few entities or periods has a mean of its own, which no guess could have known."""
        if self.dataset.task != "regression" or self.plan.by == "row":
            return None
        rows = self.plan.held_out_rows
        return float(np.average(self.dataset.target[rows], weights=self.dataset.row_weights[rows]))


def pooled_by_mass(scores: Any, masses: Any) -> np.ndarray:
    if len(scores) == 1:
        return scores[0] + np.zeros_like(masses[0])
    masses = np.maximum(masses, 1e-300)
    return np.sum([score * share for score, share in zip(scores, masses / masses.sum(0), strict=True)], 0)


class Runner(Protocol):
    """Calls `task(problem, item)` for each item, wherever it likes, and gives the results in order.

    Tasks are pure and return JSON values, so that they can be cached. `seconds` estimates the time of an item.
    """

    def __call__(
        self, task: Callable[[Problem, Any], Any], items: Sequence[Any], seconds: Callable[[Any], float]
    ) -> list[Any]: ...


def held_out_score(problem: Problem, recipe: Recipe) -> float:
    return problem.score(recipe.split, problem.predictions(recipe))
