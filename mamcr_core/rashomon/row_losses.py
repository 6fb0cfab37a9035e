"""The table's fits, row by row. A segment reads these on its own rows, and so needs no new kind of fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mamcr_core.evaluation.estimates import Statistic, mean_of
from mamcr_core.evaluation.metrics import row_loss
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.models.base import GamClass
from mamcr_core.rashomon.fitting import Scored, out_of_fold
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.reference import with_class
from mamcr_core.rashomon.table import FitTable


@dataclass(frozen=True, eq=False)
class RowLosses:
    """Gives arrays with a line for each held-out row, each from a model that never saw that row."""

    table: FitTable

    @property
    def problem(self) -> Problem:
        return self.table.problem

    @property
    def rows(self) -> np.ndarray:
        return self.problem.memoised("held-out rows", lambda: self.problem.plan.held_out_rows)

    @property
    def weights(self) -> np.ndarray:
        return self.problem.dataset.row_weights[self.rows]

    @property
    def units(self) -> np.ndarray:
        return self.problem.plan.units_of(self.rows)

    @property
    def truth(self) -> np.ndarray:
        dataset = self.problem.dataset
        return as_outputs(dataset.target[self.rows], dataset.task, len(dataset.classes))

    @property
    def best_class(self) -> str:
        return self.table.reference[0].recipe.model_class

    @property
    def additive(self) -> Sequence[Scored]:
        """Gives the best fit that is a sum of one term a feature, by split."""
        names = [name for name, each in self.problem.model_classes.items() if isinstance(each, GamClass)]
        name = min(names, key=self.table.class_gaps.__getitem__, default="additive")
        return self.problem.memoised(("best fits", name), lambda: with_class(self.table, name).best_fits(name))

    def fits(self, model_class: str) -> Sequence[Scored]:
        """Gives a class's best fit, by split."""
        return self.table.reference if model_class == self.best_class else self.table.best_fits(model_class)

    def predictions(self, fits: Sequence[Scored]) -> np.ndarray:
        return self.problem.memoised(("predictions", fits[0].recipe.key), out_of_fold, self.problem, fits).astype(float)

    def of(self, predicted: np.ndarray) -> np.ndarray:
        """Gives the loss of each prediction: its squared error, or its cross-entropy."""
        return row_loss(self.problem.fold(0).held_out)(self.problem.dataset.target[self.rows], predicted).astype(float)

    def of_class(self, model_class: str) -> np.ndarray:
        return self.of(self.predictions(self.fits(model_class)))

    def of_guessing(self, marks: np.ndarray) -> np.ndarray:
        """Gives the losses of always predicting the marked rows' mean outcome."""
        guess = np.average(self.truth[marks], 0, self.weights[marks])
        return self.of(np.tile(guess, (len(marks), 1)))

    def without(self, model_class: str, features: Sequence[int]) -> np.ndarray:
        """Gives the losses (features, rows) of a class's best, fitted again without each feature in turn."""

        def work_out() -> np.ndarray:
            problem, found = self.problem, np.empty((len(features), len(self.problem.dataset.target)))
            splits = problem.plan.cv_repeat(0)
            items = [(self.fits(model_class)[split], list(features)) for split in splits]
            results = self.table.run(_losses_without, items, lambda it: len(it[1]) * problem.fit_seconds(it[0].recipe))
            for split, by_fold in zip(splits, results, strict=True):
                for fold, losses in zip(problem.folds(split), by_fold, strict=True):
                    found[:, fold.held_out_index] = np.frombuffer(losses, "<f8").reshape(len(features), -1)
            return found[:, self.rows]

        return self.problem.memoised(("losses without", model_class, tuple(features)), work_out)

    def sums(self, marks: np.ndarray, *values: np.ndarray) -> np.ndarray:
        """Gives the weighted sums of the marked rows, as (values, 1 + resamples)."""
        return self.problem.resampled_sums(self.rows[marks], *(each[marks] for each in values))

    def mean(self, values: np.ndarray, marks: np.ndarray) -> Statistic:
        """Gives the weighted mean of the marked rows, with its error."""
        return mean_of(values, self.weights, self.units, marks)


def _losses_without(problem: Problem, item: tuple[Scored, list[int]]) -> list[bytes]:
    """Gives for each fold of a fit's split the losses (features, held-out rows) without each feature."""
    base, features = item
    found = []
    for recipe, fold in zip(problem.in_folds(base.recipe), problem.folds(base.recipe.split), strict=True):
        model, variants = problem.model(recipe, base.models), [recipe.dropping(j) for j in features]
        predictions = problem.class_of(recipe).predict_variants(model, fold.training, recipe, variants, fold.held_out)
        losses = [row_loss(fold.held_out)(fold.held_out.target, each)[fold.held_out_position] for each in predictions]
        found.append(np.array(losses, "<f8").tobytes())  # a squared error can be too large for single precision
    return found
