"""Scores of predictions for single held-out rows, and their resamples."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mamcr_core.data.screening.variance import glance
from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.metrics import Gain, losses_of_guessing, row_loss
from mamcr_core.evaluation.rows import FoldRows, Rows
from mamcr_core.models.base import Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.problem import Predictions, Problem, weighted_mean

ROWS_FOR_THE_RULE = 20_000


class Predicted(NamedTuple):
    """What one model predicts for some of the rows that one fold holds out."""

    fold: FoldRows
    places: np.ndarray | slice  # among those rows
    values: np.ndarray  # (rows, outputs)
    shares: np.ndarray | float = 1.0  # of a row's weight, where several models predict it

    @property
    def rows(self) -> np.ndarray:
        """Gives the positions of its rows in the data set."""
        return self.fold.held_out_index[self.places]


def held_out(problem: Problem, split: int, predictions: Predictions) -> list[Predicted]:
    """Pairs each fold of a split with the predictions for its own held-out rows."""
    parts = zip(problem.folds(split), predictions, strict=True)
    return [Predicted(fold, slice(None), predicted[fold.held_out_position]) for fold, predicted in parts]


def by_row(problem: Problem, predicted: np.ndarray) -> list[Predicted]:
    """Divides a prediction for each row of the data set, such as those of the user's model, among all the folds."""
    folds = (fold for split in range(problem.n_splits) for fold in problem.folds(split))
    return [Predicted(fold, slice(None), predicted[fold.held_out_index]) for fold in folds]


def unseen(problem: Problem, recipe: Recipe, models: Sequence[Model]) -> list[list[Predicted]]:
    """Gives, for the model of each fold, its predictions for all the held-out rows that it never saw.

    Where several models predict a row, they share its weight, so that each row counts once.
    """
    if problem.judges_on_the_fold(recipe):
        return [[part] for part in held_out(problem, recipe.split, problem.predictions(recipe.split, models))]
    folds, rows = problem.cv_repeat(recipe.split)
    never_saw = np.ones((len(models), len(problem.dataset.target)), bool)
    for marks, each in zip(never_saw, problem.in_folds(recipe), strict=True):
        marks[problem.fold(each.split, each.fold).training_index[problem.training_positions(each)]] = False
    shares, starts = 1 / np.maximum(never_saw.sum(0), 1), np.cumsum([0, *(len(fold.held_out) for fold in folds)])
    found = []
    for marks, model in zip(never_saw, models, strict=True):
        predicted, parts = model.predict(rows), []
        for fold, start in zip(folds, starts.tolist(), strict=False):
            if len(places := marks[fold.held_out_index].nonzero()[0]):
                values = predicted[start + fold.held_out_position[places]]
                parts.append(Predicted(fold, places, values, shares[fold.held_out_index[places]]))
        found.append(parts)
    return found


def resampled_scores(problem: Problem, parts: Sequence[Predicted]) -> np.ndarray:
    """Gives the score of some predictions, followed by the score under each bootstrap resample.

    A gain, such as skill or R², is 1 - Σ w · loss / Σ w · loss of guessing, summed over all the parts.
    """
    if not isinstance(problem.metric, Gain):
        return scores_under(problem, parts, problem.resamples_of)
    rows = np.concatenate([part.rows for part in parts])
    values = np.concatenate([part.values for part in parts])
    shares = 1.0 if np.isscalar(parts[0].shares) else np.concatenate([part.shares for part in parts])
    lost = row_loss(parts[0].fold.held_out)(problem.dataset.target[rows], values)
    guessed = np.concatenate([_guessing(part.fold)[part.places] for part in parts])
    lost, guessed = problem.resampled_sums(rows, lost * shares, guessed * shares)
    return np.where(guessed > 0, 1 - lost / np.where(guessed > 0, guessed, 1), 0.0)


def scores_under(
    problem: Problem, parts: Sequence[Predicted], weights_of: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Scores the parts under several weightings of the rows, and pools them by their masses.

    `weights_of` takes positions in the data set, and gives (weightings, rows).
    """
    scores, masses = [], []
    for part in parts:
        rows = part.fold.held_out.take(part.fold.held_out_position[part.places])
        weights = np.maximum(weights_of(part.rows) * part.shares, 1e-100)  # a weighting may leave a part no row
        scores.append(problem.metric.scores(rows, part.values, weights))
        masses.append(problem.metric.mass(rows, weights))
    return weighted_mean(scores, masses)


def split_weight(problem: Problem, split: int) -> np.ndarray:
    """Gives what a split counts for among the others, followed by the same under each resample.

    For a gain that is its summed loss of guessing, and otherwise the weight of its rows.
    """

    def work_out() -> np.ndarray:
        folds = problem.folds(split)
        rows = np.concatenate([fold.held_out_index for fold in folds])
        is_gain = isinstance(problem.metric, Gain)
        return problem.resampled_sums(rows, np.concatenate(list(map(_guessing, folds))) if is_gain else 1.0)[0]

    return problem.memoised(("mass", split), work_out)


def _guessing(fold: FoldRows) -> np.ndarray:
    """Gives the loss of guessing for each of the rows that a fold holds out."""
    return fold.held_out.memoised("guessing by row", lambda: losses_of_guessing(fold.held_out)[fold.held_out_position])


def compared(
    problem: Problem, by_model: Sequence[Sequence[Predicted]], mark: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """Gives each row of the data set the mean mark from the models that predict it, or NaN where none does.

    `mark` takes one model's rows, and its predictions for them.
    """
    sums, counts = np.zeros((2, len(problem.dataset.target)))
    for parts in filter(None, by_model):
        rows = np.concatenate([part.rows for part in parts])
        sums[rows] += mark(rows, np.concatenate([part.values for part in parts]))
        counts[rows] += 1
    return sums / np.where(counts, counts, np.nan)


def decisions(problem: Problem, by_model: Sequence[Sequence[Predicted]], rule: DecisionRule) -> np.ndarray:
    """Gives each row the share of its models that select it under the rule, or NaN where none predicts it."""
    return compared(problem, by_model, lambda rows, values: rule.decisions(values, problem.dataset.row_weights[rows]))


def rows_for_the_rule(problem: Problem) -> np.ndarray:
    """Picks the rows among which a cut-off selects the rule's share. That needs no outcome, so any may serve."""
    return problem.memoised("cut-off rows", lambda: np.sort(glance(len(problem.dataset.target), ROWS_FOR_THE_RULE)))


def predicted_for_the_rule(problem: Problem, fit: Fit) -> np.ndarray:
    """Gives what the model that a fit hands on predicts for those rows."""
    rows = problem.memoised(
        "coded cut-off rows", lambda: Rows(problem.dataset.values[rows_for_the_rule(problem)], problem.encoder)
    )
    return problem.model(fit.recipe.in_fold(fit.recipe.fold), fit.models).predict(rows)
