"""Predictions that belong to single rows rather than to their values, such as those of the user's own model."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from mamcr_core.evaluation.decisions import Cutoff
from mamcr_core.evaluation.rows import FoldRows
from mamcr_core.rashomon.problem import Predictions, Problem, pooled_by_mass

ByFold = Sequence[tuple[FoldRows, np.ndarray]]  # each fold, with a prediction for each row that it holds out


def from_models(problem: Problem, by_split: Mapping[int, Predictions]) -> ByFold:
    return [
        (fold, predicted[fold.held_out_position])
        for split, predictions in by_split.items()
        for fold, predicted in zip(problem.folds(split), predictions, strict=True)
    ]


def from_rows(problem: Problem, predicted: np.ndarray) -> ByFold:
    return [
        (fold, predicted[fold.held_out_index]) for split in range(problem.n_splits) for fold in problem.folds(split)
    ]


def scores_under(problem: Problem, by_fold: ByFold, weights_of: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Pooled over the folds. `weights_of` gives (weightings, rows) for some positions in the data set."""
    scores, masses = [], []
    for fold, predicted in by_fold:
        rows = fold.held_out.take(fold.held_out_position)
        weights = np.maximum(weights_of(fold.held_out_index), 1e-100)  # a fold may have no row in some half
        scores.append(problem.metric.scores(rows, predicted, weights))
        masses.append(problem.metric.mass(rows, weights))
    return pooled_by_mass(scores, masses)


def resampled_scores(problem: Problem, by_fold: ByFold) -> np.ndarray:
    """As `Problem.scores` gives them, pooled over the splits."""

    def weights_of(rows: np.ndarray) -> np.ndarray:
        return np.vstack([problem.dataset.row_weights[rows], problem.resamples_of(rows)])

    return scores_under(problem, by_fold, weights_of)


def decisions(problem: Problem, by_fold: ByFold, cutoff: Cutoff) -> np.ndarray:
    """For each row of the data set, the mean over the folds that hold it out; NaN where none does."""
    sums, counts = np.zeros((2, len(problem.dataset.target)))
    for fold, predicted in by_fold:
        sums[fold.held_out_index] += cutoff.decisions(predicted, problem.dataset.row_weights[fold.held_out_index])
        counts[fold.held_out_index] += 1
    return sums / np.where(counts, counts, np.nan)
