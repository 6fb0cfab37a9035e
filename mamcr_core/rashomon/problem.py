"""A table with its splits, metric and model classes: all that a worker needs to fit and score any recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Protocol

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.errors import InputError
from mamcr_core.evaluation.metrics import METRICS, Metric
from mamcr_core.evaluation.rows import Examples, Split
from mamcr_core.evaluation.splitting import stratified_subset
from mamcr_core.models.base import Model, ModelClass, Recipe

RESAMPLES = 100


@dataclass(eq=False)
class Problem:
    dataset: Dataset
    held_out: tuple[np.ndarray, ...]  # for each split, the positions of its held-out rows
    metric_name: str
    model_classes: dict[str, ModelClass]
    seed: int
    _built: dict[object, Any] = field(default_factory=dict, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds its own splits and draws: they are larger than the table."""
        return {item.name: getattr(self, item.name) for item in fields(self)} | {"_built": {}}

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_name]

    @property
    def n_splits(self) -> int:
        return len(self.held_out)

    @property
    def n_features(self) -> int:
        return len(self.dataset.features)

    def rng(self, *purpose: object) -> np.random.Generator:
        return np.random.default_rng([self.seed, *repr(purpose).encode()])

    def split(self, index: int) -> Split:
        def build() -> Split:
            training = np.setdiff1d(np.arange(len(self.dataset.target)), self.held_out[index], assume_unique=True)
            return Split(self.dataset, training, self.held_out[index])

        return self.once(("split", index), build)

    def resampled_weights(self, index: int) -> np.ndarray:
        """(resamples, held-out rows): Bayesian bootstrap weights, never 0. All models share them."""
        weights = self.split(index).held_out.weights
        return self.once(
            ("resamples", index),
            lambda: self.rng("resamples", index).gamma(weights, size=(RESAMPLES, len(weights))),
        )

    def baseline(self, index: int) -> float:
        split = self.split(index)
        return self.once(("baseline", index), lambda: self.metric.baseline(split.training, split.held_out))

    @property
    def mean_baseline(self) -> float:
        return sum(map(self.baseline, range(self.n_splits))) / self.n_splits

    def training_positions(self, recipe: Recipe) -> np.ndarray:
        """Which of its split's training rows a recipe uses."""
        training = self.split(recipe.split).training
        if recipe.size is None:
            return np.arange(len(training))
        return stratified_subset(training.target, training.task, recipe.size, np.random.default_rng(recipe.seed))

    def training_rows(self, recipe: Recipe) -> int:
        """More than the recipe asks for where a rare class would otherwise be absent."""
        return len(self.training_positions(recipe))

    def training(self, recipe: Recipe) -> Examples:
        training = self.split(recipe.split).training
        return training if recipe.size is None else training.take(self.training_positions(recipe))

    def fit(self, recipe: Recipe) -> Model:
        return self.class_of(recipe).build(self.training(recipe), recipe)

    def class_of(self, recipe: Recipe) -> ModelClass:
        if recipe.model_class not in self.model_classes:
            raise InputError(f"A saved audit holds no code, so its {recipe.model_class} models cannot be fitted again.")
        return self.model_classes[recipe.model_class]

    def fit_seconds(self, recipe: Recipe) -> float:
        training = self.split(0).training
        rows = min(recipe.size or len(training), len(training))
        return self.class_of(recipe).fit_seconds(rows, len(training.encoder.columns), training.n_outputs)

    def once(self, key: object, build: Callable[[], Any]) -> Any:
        """What `build` gives, kept for as long as this process keeps the problem."""
        if key not in self._built:
            self._built[key] = build()
        return self._built[key]


class Runner(Protocol):
    """Calls `task(problem, item)` for each item, wherever it likes, and gives the results in order.

    Tasks are pure and return JSON values, so that they can be cached. `seconds` estimates the time of an item.
    """

    def __call__(
        self, task: Callable[[Problem, Any], Any], items: Sequence[Any], seconds: Callable[[Any], float]
    ) -> list[Any]: ...


def held_out_score(problem: Problem, recipe: Recipe) -> float:
    held_out = problem.split(recipe.split).held_out
    return problem.metric.score(held_out, problem.fit(recipe).predict(held_out))
