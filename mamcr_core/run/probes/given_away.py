"""Finds the few columns that may give the outcome away."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.evaluation.rows import Rows, as_outputs
from mamcr_core.facts.thresholds import (
    FORMULA_SHARE,
    LEAK_WRONG_LABELS,
    MOST_GIVING_AWAY,
    NEAR_PERFECT_SHARE,
    ROWS_THAT_SHOW_A_LEAK,
    USUAL_EPSILON,
)
from mamcr_core.models.fitted import Swap, Swaps
from mamcr_core.rashomon.fitting import Scored
from mamcr_core.rashomon.problem import Problem

ROWS_SHUFFLED = 1000


def suspects(problem: Problem, reference: Sequence[Scored]) -> list[int]:
    """Gives the few features that settle most rows, or from which the reference is nearly perfect. Mostly none do."""
    dataset, fit = problem.dataset, reference[0]
    whole = _explained(problem, fit, [])
    found = _fewest(problem, fit, [], whole) if whole >= NEAR_PERFECT_SHARE[dataset.task] else []
    if not dataset.classes:  # any slow series follows its date closely
        is_trend = any(dataset.features[j].is_date for j in found)
        found = [] if is_trend or (len(found) > 1 and whole < FORMULA_SHARE) else found
    # Other columns may tell the same, and would hide what these are worth.
    while found and (left := _explained(problem, fit, found)) >= (1 - 2 * USUAL_EPSILON) * whole:
        if not (others := _fewest(problem, fit, found, left)):
            break
        found += others
    return found or _with_pure_rows(problem)


def _explained(problem: Problem, fit: Scored, without: Sequence[int]) -> float:
    """Gives the share of the outcome's variance that a recipe explains in its split, without some features."""
    if len(without) == problem.n_features:
        return 0.0
    recipe, dataset = fit.recipe.dropping(*without), problem.dataset
    rows, predicted = problem.by_row(recipe.split, problem.models(recipe, () if without else fit.models))
    truth, weights = as_outputs(dataset.target[rows], dataset.task, len(dataset.classes)), dataset.row_weights[rows]
    spread = weights @ ((truth - np.average(truth, 0, weights)) ** 2).sum(1)
    return float(1 - weights @ ((truth - predicted) ** 2).sum(1) / spread) if spread else 0.0


def _fewest(problem: Problem, fit: Scored, without: Sequence[int], whole: float) -> list[int]:
    """Gives the fewest of the features that a model leans on most which alone come within ε of it, if a few do."""
    if len(without) >= MOST_GIVING_AWAY:
        return []
    fold, free = problem.fold(fit.recipe.split), [j for j in range(problem.n_features) if j not in without]
    model = problem.fit(fit.recipe.dropping(*without).in_fold(0))
    rows = Rows(
        fold.training.values[problem.rng("shuffled").permutation(len(fold.training))[:ROWS_SHUFFLED]], fold.encoder
    )
    every = np.arange(len(rows))
    moved = model.predict_swapped(rows, Swaps([Swap(j, every, np.roll(every, 1)) for j in free]))
    sizes = ((moved.reshape(len(free), len(rows), -1) - model.predict(rows)) ** 2).sum((1, 2))
    ranked = [free[place] for place in np.argsort(-sizes, kind="stable")]
    for count in range(1, min(MOST_GIVING_AWAY - len(without), len(free)) + 1):
        if _explained(problem, fit, [*without, *ranked[count:]]) >= (1 - USUAL_EPSILON) * whole:
            return ranked[:count]
    return []


def _with_pure_rows(problem: Problem) -> list[int]:
    """Gives the few features whose labels or ends settle the class of most rows outside the largest class."""
    dataset, found = problem.dataset, list[int]()
    if not dataset.classes:
        return []
    left = dataset.target != np.bincount(dataset.target).argmax()
    codes, total = np.unique(dataset.target[left]), left.sum()
    pure = np.array(
        [
            np.any([_pure(values, dataset.target == code, is_label=feature.is_category) for code in codes], 0)
            for feature, values in zip(dataset.features, dataset.values.T, strict=True)
        ]
    )
    while len(found) < MOST_GIVING_AWAY and (settled := pure[:, left].sum(1)).max() >= ROWS_THAT_SHOW_A_LEAK:
        found.append(int(settled.argmax()))
        left = left & ~pure[found[-1]]
    return found if left.sum() < total / 2 else []


def _pure(values: np.ndarray, is_case: np.ndarray, *, is_label: bool) -> np.ndarray:
    """Marks the rows of each label, of the blanks, or at either end of a number, if they are nearly all cases."""
    distinct, codes = np.unique(values, return_inverse=True)
    sizes, wrong = np.bincount(codes), np.bincount(codes, ~is_case)

    def are_pure(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return (rows >= ROWS_THAT_SHOW_A_LEAK) & (others <= LEAK_WRONG_LABELS * rows)

    marks = are_pure(sizes, wrong)
    for way in () if is_label else (slice(None), slice(None, None, -1)):
        places = np.flatnonzero(~np.isnan(distinct))[way]
        ends = np.flatnonzero(are_pure(sizes[places].cumsum(), wrong[places].cumsum()))
        marks[places[: ends.max(initial=-1) + 1]] = True
    return marks[codes]
