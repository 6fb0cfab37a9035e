"""The reference model m*, and whether it beats guessing."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from mamcr_core.evaluation.estimates import errors_needed
from mamcr_core.evaluation.metrics import familiar_metric
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.facts.thresholds import CHANCE_OF_FALSE_SKILL
from mamcr_core.models.base import InnerFold, Recipe
from mamcr_core.rashomon.fit import ROUNDING
from mamcr_core.rashomon.fitting import Scored, score_all
from mamcr_core.rashomon.problem import Problem, Runner
from mamcr_core.rashomon.scoring import Predicted, held_out
from mamcr_core.rashomon.table import FitTable, pooled

TUNING_ROWS = 40_000
FITS_TO_TUNE = 12  # roughly


def find_reference(problem: Problem, run: Runner) -> FitTable:
    """Finds the best model m*, and gives a table of fits that are judged against it.

    Settings are chosen within each fold's training rows, and the class by cross-validation over all the folds. A plan
    of one fold is no cross-validation, so there the inner folds choose the class too.
    """
    tuned = tune_classes(problem, run, list(problem.model_classes))
    scored = iter(score_all(problem, run, [recipe for recipes, _ in tuned.values() for recipe in recipes]))
    whole = {name: [next(scored) for _ in recipes] for name, (recipes, _) in tuned.items()}
    several = sum(map(len, problem.plan.splits)) > 1
    scores = {name: pooled(problem, whole[name])[0] if several else tuned[name][1] for name in tuned}
    chosen = max(scores, key=lambda name: problem.metric.sign * round(scores[name], 12))
    return table_around(problem, run, whole[chosen], whole)


def table_around(problem: Problem, run: Runner, reference: list[Scored], whole: dict[str, list[Scored]]) -> FitTable:
    """Starts a table of fits from the reference and from each class's best, `whole`. Both are by split."""
    recipes = {name: tuple(each.recipe for each in fits) for name, fits in whole.items()}
    table = FitTable(problem, run, reference, recipes, whole=whole)
    return replace(table, class_gaps={name: table.class_fit(name).gap for name in whole})


def with_class(table: FitTable, name: str) -> FitTable:
    """Gives the table with one more class tuned, for a question that needs a class which the audit left out."""
    if name in table.class_recipes:
        return table
    recipes = tuple(tune_classes(table.problem, table.run, [name])[name][0])
    return replace(table, class_recipes=table.class_recipes | {name: recipes})


def tune_classes(problem: Problem, run: Runner, names: Sequence[str]) -> dict[str, tuple[list[Recipe], float]]:
    """Gives each class's best recipe in each split, and its mean score on the inner folds."""
    seeds = [int(problem.rng("reference", split).integers(2**31)) for split in range(problem.n_splits)]
    bases = {name: [Recipe(name, split=split, seed=seed) for split, seed in enumerate(seeds)] for name in names}
    items = [recipe for name in names for base in bases[name] for recipe in problem.in_folds(base)]
    folds = len(problem.plan.splits[0])
    results = iter(run(tune_in_fold, items, lambda recipe: FITS_TO_TUNE * problem.fit_seconds(recipe) / folds))
    tuned = {}
    for name in names:
        recipes, scores = [], list[float]()
        for base in bases[name]:
            settings, by_fold = zip(*islice(results, len(problem.plan.splits[base.split])), strict=True)
            recipes.append(replace(base, settings=settings[0], by_fold=settings if len(settings) > 1 else ()))
            scores += by_fold
        tuned[name] = recipes, float(np.mean(scores))
    return tuned


def tune_in_fold(problem: Problem, recipe: Recipe) -> tuple[dict[str, Any], float]:
    """Chooses a class's settings by cross-validation within one fold's training rows. Gives their score too."""
    fold, rng = problem.fold(recipe.split, recipe.fold), problem.rng("cross-validation", recipe.split + recipe.fold)
    used = np.arange(len(fold.training))
    if len(used) > TUNING_ROWS and problem.plan.by == "row":
        used = problem.plan.subset(problem.dataset, fold.training_index, TUNING_ROWS, rng)
    inner_folds = [
        InnerFold(fold.training.take(used[inner.training]), fold.training.take(used[inner.held_out]).collapsed)
        for inner in problem.plan.inner_folds(problem.dataset, fold.training_index[used], rng)
    ]
    return problem.class_of(recipe).tune(inner_folds, problem.metric, recipe.seed)


def standing(problem: Problem, run: Runner, by_split: Sequence[Scored]) -> tuple[bool, list[float | None]]:
    """Tells whether a recipe beats guessing by more than luck, and gives its accuracy or AUC in each split.

    Either its lead over guessing or the correlation of its predictions with the truth must be clear of the bootstrap
    error. A better score alone is not enough: a line through XOR can have one in every split, by luck in its intercept.
    """
    results = run(against_the_truth, by_split, lambda _: 0.0)
    scores, needed = pooled(problem, by_split), errors_needed(problem.units, CHANCE_OF_FALSE_SKILL)
    both, truth, predicted = np.sum([moments for moments, _ in results], 0)
    # Fisher's z = artanh r. Unlike a covariance, it does not swing with the few units in which the outcome varies most.
    z = np.arctanh(both / (np.sqrt(truth) * np.sqrt(predicted) * (1 + ROUNDING) + 1e-300))
    signs = (z, problem.metric.sign * (scores - problem.mean_baseline))
    beyond_luck = any(sign[0] > needed * sign[1:].std() + 1e-12 * abs(sign).max() for sign in signs)
    return beyond_luck and problem.metric.beats(scores[0], problem.mean_baseline), [each for _, each in results]


def against_the_truth(problem: Problem, fit: Scored) -> tuple[list[list[float]], float | None]:
    """Gives the sums Σyp, Σy² and Σp² of the centred truth y and predictions p, resampled, and the familiar score."""
    split = fit.recipe.split
    predictions = problem.predictions(split, problem.models(fit.recipe, fit.models))
    moments = np.sum([_moments(problem, part) for part in held_out(problem, split, predictions)], 0)
    familiar = problem.score(split, predictions, familiar_metric(problem.dataset)) if problem.dataset.classes else None
    return moments.tolist(), familiar


def _moments(problem: Problem, part: Predicted) -> list[np.ndarray]:
    dataset = problem.dataset
    truth = as_outputs(dataset.target[part.rows], dataset.task, len(dataset.classes))
    y, p = (each - np.average(each, 0, dataset.row_weights[part.rows]) for each in (truth, part.values))
    return [problem.resampled_sums(part.rows, each.sum(1))[0] for each in (y * p, y * y, p * p)]
