"""A table with its plan, metric and model classes: all that a worker needs to fit and score any recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Protocol

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.errors import InputError
from mamcr_core.evaluation.encoding import Encoder, LabelScores
from mamcr_core.evaluation.metrics import METRICS, Metric
from mamcr_core.evaluation.plan import Plan, effective_count
from mamcr_core.evaluation.preprocessing import Preprocessing
from mamcr_core.evaluation.rows import Examples, FoldRows, Rows
from mamcr_core.memo import Memoising
from mamcr_core.models import registry, stored
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.models.label_scores import training_examples

Predictions = Sequence[np.ndarray]  # for each fold of a split, on its held-out rows


@dataclass(eq=False)
class Problem(Memoising):
    dataset: Dataset
    plan: Plan
    preprocessing: Preprocessing
    metric_name: str
    model_classes: dict[str, ModelClass]
    seed: int
    own: np.ndarray | None = None  # (rows, outputs): what the user's own model predicts
    label_scores: tuple[tuple[LabelScores, ...], ...] = ()  # by split and fold: those that a saved audit's models read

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
    def encoder(self) -> Encoder:
        """Where labels are scored, each fold has one of its own."""
        return self.memoised("encoder", Encoder, self.preprocessing)

    @property
    def units(self) -> float:
        """How many independent units are held out. A heavy one makes the others count for less."""

        def count(rows: np.ndarray) -> float:
            return effective_count(self.plan.units_of(rows), self.dataset.row_weights[rows])

        return self.memoised("units", lambda: count(self.plan.held_out_rows))

    @property
    def on_given_rows(self) -> "Problem":
        """With the rows that the user gave as the only ones held out, where the plan holds out others too."""
        given = self.plan.given
        if given is None:
            return self
        return replace(self, plan=replace(self.plan, splits=((given,),), given=None), label_scores=())

    @property
    def known_scores(self) -> dict[bytes, float]:
        """Of dear refits, each in its own fold, by `Recipe.key`. LOFO would otherwise make many of them again."""
        return self.memoised("known scores", dict)

    def rng(self, *purpose: object) -> np.random.Generator:
        return np.random.default_rng([self.seed, *repr(purpose).encode()])

    def fold(self, split: int, fold: int = 0) -> FoldRows:
        return self.memoised(("fold", split, fold), self._fold, split, fold)

    def _fold(self, split: int, fold: int) -> FoldRows:
        drawn, kept = self.plan.splits[split][fold], self.label_scores[split][fold] if self.label_scores else None
        rows, units = self.dataset.take(drawn.training), self.plan.units_of(drawn.training)
        return FoldRows(self.dataset, drawn, training_examples(rows, units, self.encoder, kept), self._centre())

    def folds(self, split: int) -> list[FoldRows]:
        return [self.fold(split, fold) for fold in range(len(self.plan.splits[split]))]

    def cv_repeat(self, split: int) -> tuple[list[FoldRows], Rows]:
        """The folds that were dealt with this split's, and their held-out rows end to end."""

        def gather() -> tuple[list[FoldRows], Rows]:
            folds = [fold for each in splits for fold in self.folds(each)]
            return folds, Rows(np.vstack([fold.held_out.values for fold in folds]), self.encoder)

        splits = self.plan.cv_repeat(split)
        return self.memoised(("deal", splits), gather)

    def in_folds(self, recipe: Recipe) -> list[Recipe]:
        return [recipe.in_fold(fold) for fold in range(len(self.plan.splits[recipe.split]))]

    def training_positions(self, recipe: Recipe) -> np.ndarray:
        """Which of its fold's training rows a recipe uses. They may be more than it asks for, to hold every class."""
        rows = self.plan.splits[recipe.split][recipe.fold].training
        if recipe.size is None:
            return np.arange(len(rows))
        latest: dict[object, np.ndarray] = self.memoised(
            ("subset", recipe.split, recipe.fold), dict
        )  # fitting and judging a model both ask
        if (found := latest.get((recipe.size, recipe.seed))) is None:
            found = self.plan.subset(self.dataset, rows, recipe.size, np.random.default_rng(recipe.seed))
            latest.clear()
            latest[recipe.size, recipe.seed] = found
        return found

    def judges_on_the_fold(self, recipe: Recipe) -> bool:
        """Else the training rows that it was not given judge it too. Through scored labels, it has seen them all."""
        return recipe.size is None or self.plan.by == "future" or bool(self.preprocessing.scored)

    def can_fit(self, recipe: Recipe) -> bool:
        return recipe.model_class in self.model_classes or recipe.model_class in registry.MODEL_CLASSES

    def training(self, recipe: Recipe) -> Examples:
        training = self.fold(recipe.split, recipe.fold).training
        return training if recipe.size is None else training.take(self.training_positions(recipe))

    def fit(self, recipe: Recipe) -> Model:
        """In the recipe's own fold."""
        return self.class_of(recipe).build(self.training(recipe), recipe)

    def models(self, recipe: Recipe, kept: Sequence[bytes] = ()) -> list[Model]:
        """In each fold of its split."""
        return [self.model(each, kept) for each in self.in_folds(recipe)]

    def model(self, recipe: Recipe, kept: Sequence[bytes] = ()) -> Model:
        """In the recipe's own fold: the one that was kept of that fold, or else a new fit."""
        content = kept[recipe.fold] if kept else b""
        return stored.from_bytes(content, self.fold(recipe.split, recipe.fold).encoder) if content else self.fit(recipe)

    def predictions(self, split: int, models: Sequence[Model]) -> list[np.ndarray]:
        return [model.predict(fold.held_out) for model, fold in zip(models, self.folds(split), strict=True)]

    def by_row(self, split: int, models: Sequence[Model]) -> tuple[np.ndarray, np.ndarray]:
        """The positions of a split's held-out rows, rising, and each one's prediction by the model of its fold."""
        parts = list(zip(self.folds(split), self.predictions(split, models), strict=True))
        rows = np.concatenate([fold.held_out_index for fold, _ in parts])
        predicted = np.concatenate([each[fold.held_out_position] for fold, each in parts])
        return np.sort(rows), predicted[np.argsort(rows)]

    def score(self, split: int, predictions: Predictions, metric: Metric | None = None) -> float:
        metric, parts = metric or self.metric, [fold.held_out for fold in self.folds(split)]
        return self.pooled_folds(split, [metric.score(*pair) for pair in zip(parts, predictions, strict=True)], metric)

    def pooled_folds(self, split: int, scores: Sequence[float], metric: Metric | None = None) -> float:
        metric, parts = metric or self.metric, (fold.held_out for fold in self.folds(split))
        masses = self.memoised(
            ("masses", split, metric.name), lambda: [metric.mass(rows, rows.weights) for rows in parts]
        )
        return float(weighted_mean(scores, masses))

    def resamples_of(self, rows: np.ndarray) -> np.ndarray:
        """(1 + resamples, rows): the weights of some positions in the data set, as they are and then resampled."""
        draws, bundles = self._resampling
        return draws[:, bundles[rows]] * self.dataset.row_weights[rows]

    def resampled_sums(self, rows: np.ndarray, *values: np.ndarray | float) -> np.ndarray:
        """(values, 1 + resamples): their sums under those weights."""
        (draws, bundles), weights = self._resampling, self.dataset.row_weights[rows]
        bundle = bundles[rows]
        return np.array([draws @ np.bincount(bundle, weights * each, draws.shape[1]) for each in values])

    def baseline(self, split: int) -> float:
        def guessing() -> float:
            scores = [self.metric.baseline(fold.training, fold.held_out) for fold in self.folds(split)]
            return float(weighted_mean(scores, [fold.held_out.weights.sum() for fold in self.folds(split)]))

        return self.memoised(("baseline", split), guessing)

    @property
    def mean_baseline(self) -> float:
        def pooled() -> float:
            masses = [sum(fold.held_out.weights.sum() for fold in self.folds(split)) for split in range(self.n_splits)]
            return float(np.average(list(map(self.baseline, range(self.n_splits))), weights=masses))

        return self.memoised("baseline", pooled)

    def class_of(self, recipe: Recipe) -> ModelClass:
        name = recipe.model_class
        if name in self.model_classes:
            return self.model_classes[name]
        if name not in registry.MODEL_CLASSES:
            raise InputError(f"A saved audit holds no code, so its {name} models cannot be fitted again.")
        return registry.model_class(name)

    def fit_seconds(self, recipe: Recipe) -> float:
        """A guess, for all the folds of its split."""
        training = self.fold(0).training
        rows = min(recipe.size or len(training), len(training), int(training.patterns.max()) + 1)
        model_class = self.class_of(recipe)
        a_fold = model_class.fit_seconds(rows, len(training.encoder.columns), training.n_outputs)
        return a_fold * model_class.effort(recipe.settings) * len(self.plan.splits[recipe.split])

    @property
    def _resampling(self) -> tuple[np.ndarray, np.ndarray]:
        """A unit has the same weights in every split and for every model."""
        return self.memoised(
            "resampling", lambda: self.plan.resampling(len(self.dataset.target), self.rng("resamples"))
        )

    def _centre(self) -> float | None:
        """A fold of a few entities or periods has a mean of its own, which no guess could have known."""
        if self.dataset.task != "regression" or self.plan.by == "row":
            return None
        rows = self.plan.held_out_rows
        return float(np.average(self.dataset.target[rows], weights=self.dataset.row_weights[rows]))


def weighted_mean(scores: Any, masses: Any) -> np.ndarray:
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
