"""The reference model m*, and whether it beats guessing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from mamcr_core.evaluation.metrics import familiar_metric
from mamcr_core.evaluation.rows import Examples, as_outputs
from mamcr_core.models.base import Recipe, Trial
from mamcr_core.rashomon.intervals import errors_needed
from mamcr_core.rashomon.problem import Problem, Runner

TUNING_ROWS = 40_000
LUCK = 0.00135  # three standard errors
FITS_TO_TUNE = 12  # roughly


@dataclass(frozen=True, eq=False)
class Measured:
    """A recipe's held-out score in its split, and then that score's resamples."""

    recipe: Recipe
    scores: np.ndarray

    @property
    def score(self) -> float:
        return float(self.scores[0])


@dataclass(frozen=True)
class References:
    best: dict[str, list[Measured]]  # for each class, its best recipe in each split
    chosen: list[Measured]  # m* of each split
    scores: np.ndarray  # of m*, pooled over the splits

    @property
    def score(self) -> float:
        return float(self.scores[0])

    @property
    def model_class(self) -> str:
        return self.chosen[0].recipe.model_class


def find_references(problem: Problem, run: Runner) -> References:
    """Settings are chosen within each fold's training rows, and the class by cross-validation over all the folds.

    A plan of one fold is no cross-validation, so there the inner folds choose the class too.
    """
    tuned = tune_classes(problem, run, list(problem.model_classes))
    measured = iter(measure_all(problem, run, [recipe for recipes, _ in tuned.values() for recipe in recipes]))
    best = {name: [next(measured) for _ in recipes] for name, (recipes, _) in tuned.items()}
    several = sum(map(len, problem.plan.splits)) > 1
    scores = {name: pooled_scores(problem, best[name])[0] if several else tuned[name][1] for name in tuned}
    chosen = best[max(scores, key=lambda name: problem.metric.sign * round(scores[name], 12))]
    return References(best, chosen, pooled_scores(problem, chosen))


def pooled_scores(problem: Problem, by_split: Sequence[Measured]) -> np.ndarray:
    return problem.pooled([fit.scores for fit in by_split])


def tune_classes(problem: Problem, run: Runner, names: Sequence[str]) -> dict[str, tuple[list[Recipe], float]]:
    """Each class's best recipe in each split, and its mean score on the inner folds."""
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
    fold, rng = problem.fold(recipe.split, recipe.fold), problem.rng("cross-validation", recipe.split + recipe.fold)
    used = np.arange(len(fold.training))
    if len(used) > TUNING_ROWS and problem.plan.by == "row":
        used = problem.plan.subset(problem.dataset, fold.training_index, TUNING_ROWS, rng)
    trials = [
        Trial(fold.training.take(used[inner.training]), fold.training.take(used[inner.held_out]).collapsed)
        for inner in problem.plan.inner_folds(problem.dataset, fold.training_index[used], rng)
    ]
    return problem.class_of(recipe).tune(trials, problem.metric, recipe.seed)


def measure_all(problem: Problem, run: Runner, recipes: Sequence[Recipe]) -> list[Measured]:
    results = run(measure, recipes, problem.fit_seconds)
    return [Measured(recipe, np.array(scores)) for recipe, scores in zip(recipes, results, strict=True)]


def measure(problem: Problem, recipe: Recipe) -> list[float]:
    return problem.scores(recipe.split, problem.predictions(recipe)).tolist()


@dataclass(frozen=True)
class Standing:
    """How a recipe compares with guessing."""

    beats_baseline: bool
    beyond_luck: bool
    familiar_scores: list[float | None]  # by split: accuracy or AUC, where the target has classes


def standing(problem: Problem, run: Runner, by_split: Sequence[Measured]) -> Standing:
    """Beating the baseline is not enough: a line through XOR can do so on every split, by luck in its intercept."""
    results = run(against_the_truth, [fit.recipe for fit in by_split], problem.fit_seconds)
    scores, needed = pooled_scores(problem, by_split), errors_needed(problem.plan.held_out_units, LUCK)
    covariance = np.sum([covariances for covariances, _ in results], 0)
    beats = problem.metric.beats(scores[0], problem.mean_baseline)
    signs = (covariance, problem.metric.sign * (scores - problem.mean_baseline))
    beyond_luck = beats and any(sign[0] > needed * sign[1:].std() + 1e-12 * abs(sign).max() for sign in signs)
    return Standing(beats, bool(beyond_luck), [familiar for _, familiar in results])


def against_the_truth(problem: Problem, recipe: Recipe) -> tuple[list[float], float | None]:
    """The covariance of predictions and truth with its resamples, and the familiar score."""
    predictions, split = problem.predictions(recipe), recipe.split
    parts = zip(problem.folds(split), predictions, problem.resampled_weights(split), strict=True)
    covariance = np.sum([_covariance(fold.held_out, predicted, weights) for fold, predicted, weights in parts], 0)
    familiar = problem.score(split, predictions, familiar_metric(problem.dataset)) if problem.dataset.classes else None
    return covariance.tolist(), familiar


def _covariance(rows: Examples, predicted: np.ndarray, resampled: np.ndarray) -> np.ndarray:
    truth = as_outputs(rows.target, rows.task, rows.n_classes)
    truth, predicted = (part - np.average(part, 0, rows.weights) for part in (truth, predicted))
    return np.vstack([rows.weights, resampled]) @ (truth * predicted).sum(1)
