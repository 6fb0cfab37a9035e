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
    """A data set and its plan. It builds each fold's rows when they are first asked for."""

    dataset: Dataset
    plan: Plan
    preprocessing: Preprocessing
    seed: int
    # The label scores that a saved audit's models read, by split and fold.
    label_scores: tuple[tuple[LabelScores, ...], ...] = field(default=(), kw_only=True)

    def __getstate__(self) -> dict[str, Any]:
        """Leaves the memoised folds and draws behind. They are larger than the table, and a worker builds its own."""
        return {item.name: getattr(self, item.name) for item in fields(self)}

    @property
    def n_splits(self) -> int:
        return len(self.plan.splits)

    @property
    def n_features(self) -> int:
        return len(self.dataset.features)

    @property
    def encoder(self) -> Encoder:
        """Gives the encoder that all folds share. Where labels are scored, each fold has its own instead."""
        return self.memoised("encoder", Encoder, self.preprocessing)

    @property
    def units(self) -> float:
        """Counts the independent held-out units, by Kish's formula (Σw)² / Σw² over their weights."""

        def count(rows: np.ndarray) -> float:
            return effective_count(self.plan.units_of(rows), self.dataset.row_weights[rows])

        return self.memoised("units", lambda: count(self.plan.held_out_rows))

    def rng(self, *purpose: object) -> np.random.Generator:
        """Gives a generator that depends only on the audit's seed and on the purpose."""
        return np.random.default_rng([self.seed, *repr(purpose).encode()])

    def fold(self, split: int, fold: int = 0) -> FoldRows:
        """Gives the training and held-out rows of one fold of a split."""
        return self.memoised(("fold", split, fold), self._fold, split, fold)

    def _fold(self, split: int, fold: int) -> FoldRows:
        drawn, kept = self.plan.splits[split][fold], self.label_scores[split][fold] if self.label_scores else None
        rows, units = self.dataset.take(drawn.training), self.plan.units_of(drawn.training)
        return FoldRows(self.dataset, drawn, training_examples(rows, units, self.encoder, kept), self._centre())

    def folds(self, split: int) -> list[FoldRows]:
        return [self.fold(split, fold) for fold in range(len(self.plan.splits[split]))]

    def cv_repeat(self, split: int) -> tuple[list[FoldRows], Rows]:
        """Gives the folds that make up this split's CV repeat, and their held-out rows end to end."""

        def gather() -> tuple[list[FoldRows], Rows]:
            folds = [fold for each in splits for fold in self.folds(each)]
            return folds, Rows(np.vstack([fold.held_out.values for fold in folds]), self.encoder)

        splits = self.plan.cv_repeat(split)
        return self.memoised(("CV repeat", splits), gather)

    def training_positions(self, recipe: Recipe) -> np.ndarray:
        """Gives the positions, among its fold's training rows, of those that a recipe uses.

        They may be more than it asks for, so as to hold every class and whole units.
        """
        rows = self.plan.splits[recipe.split][recipe.fold].training
        if recipe.size is None:
            return np.arange(len(rows))
        # Only the latest subset is kept: fitting a model and judging it both ask for it.
        latest: dict[object, np.ndarray] = self.memoised(("subset", recipe.split, recipe.fold), dict)
        if (found := latest.get((recipe.size, recipe.seed))) is None:
            found = self.plan.subset(self.dataset, rows, recipe.size, np.random.default_rng(recipe.seed))
            latest.clear()
            latest[recipe.size, recipe.seed] = found
        return found

    def judges_on_the_fold(self, recipe: Recipe) -> bool:
        """Tells whether only its fold's held-out rows may judge a recipe, and not the training rows it left out.

        That holds for a model of all the rows, for a model of the past, and where scored labels have seen every row.
        """
        return recipe.size is None or self.plan.by == "future" or bool(self.preprocessing.scored)

    def training(self, recipe: Recipe) -> Examples:
        """Gives the rows that a recipe is fitted on."""
        training = self.fold(recipe.split, recipe.fold).training
        return training if recipe.size is None else training.take(self.training_positions(recipe))

    def resamples_of(self, rows: np.ndarray) -> np.ndarray:
        """Gives the weights of some rows, as (1 + resamples, rows): as they are, and under each bootstrap resample."""
        draws, bundles = self._resampling
        return draws[:, bundles[rows]] * self.dataset.row_weights[rows]

    def resampled_sums(self, rows: np.ndarray, *values: np.ndarray | float) -> np.ndarray:
        """Gives the weighted sums of some values over these rows, as (values, 1 + resamples)."""
        (draws, bundles), weights = self._resampling, self.dataset.row_weights[rows]
        bundle = bundles[rows]
        return np.array([draws @ np.bincount(bundle, weights * each, draws.shape[1]) for each in values])

    @property
    def _resampling(self) -> tuple[np.ndarray, np.ndarray]:
        """Draws the Bayesian bootstrap once, so that a unit has the same weights in every split and model."""
        return self.memoised("resampling", lambda: self.plan.resampling(self.plan.rows_split, self.rng("resamples")))

    def _centre(self) -> float | None:
        """Gives the mean that guessing predicts for a quantity split by entity or time, and otherwise None.

        A fold of a few entities or periods has a mean of its own, which no guess could have known.
        """
        if self.dataset.task != "regression" or self.plan.by == "row":
            return None
        rows = self.plan.held_out_rows
        return float(np.average(self.dataset.target[rows], weights=self.dataset.row_weights[rows]))
