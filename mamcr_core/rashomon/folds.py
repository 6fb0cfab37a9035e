"""A table with its plan: the rows of each fold as models see them, and their resamples."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.evaluation.encoding import Encoder, LabelScores
from mamcr_core.evaluation.plan import Plan, effective_count
from mamcr_core.evaluation.preprocessing import Preprocessing
from mamcr_core.evaluation.rows import Examples, FoldRows, Rows
from mamcr_core.memo import Memoising
from mamcr_core.models.base import Recipe
from mamcr_core.models.label_scores import training_examples


@dataclass(eq=False)
class FoldedTable(Memoising):
    dataset: Dataset
    plan: Plan
    preprocessing: Preprocessing
    seed: int
    # By split and fold: those that a saved audit's models read.
    label_scores: tuple[tuple[LabelScores, ...], ...] = field(default=(), kw_only=True)

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds its own folds and draws: they are larger than the table."""
        return {item.name: getattr(self, item.name) for item in fields(self)}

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
        """The folds that make up this split's CV repeat, and their held-out rows end to end."""

        def gather() -> tuple[list[FoldRows], Rows]:
            folds = [fold for each in splits for fold in self.folds(each)]
            return folds, Rows(np.vstack([fold.held_out.values for fold in folds]), self.encoder)

        splits = self.plan.cv_repeat(split)
        return self.memoised(("CV repeat", splits), gather)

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

    def training(self, recipe: Recipe) -> Examples:
        training = self.fold(recipe.split, recipe.fold).training
        return training if recipe.size is None else training.take(self.training_positions(recipe))

    def resamples_of(self, rows: np.ndarray) -> np.ndarray:
        """(1 + resamples, rows): the weights of some positions in the data set, as they are and then resampled."""
        draws, bundles = self._resampling
        return draws[:, bundles[rows]] * self.dataset.row_weights[rows]

    def resampled_sums(self, rows: np.ndarray, *values: np.ndarray | float) -> np.ndarray:
        """(values, 1 + resamples): their sums under those weights."""
        (draws, bundles), weights = self._resampling, self.dataset.row_weights[rows]
        bundle = bundles[rows]
        return np.array([draws @ np.bincount(bundle, weights * each, draws.shape[1]) for each in values])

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
