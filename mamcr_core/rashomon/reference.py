"""The reference model m*, chosen without looking at held-out rows, and whether it beats guessing."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mamcr_core.evaluation.rows import Examples
from mamcr_core.evaluation.splitting import folds, stratified_subset
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.problem import Problem, Runner

CV_FOLDS = 3
CV_ROWS = 20_000
SKILL_Z = 3.0


@dataclass(frozen=True)
class Measured:
    """A recipe's held-out score, with what is needed to judge its sampling error."""

    recipe: Recipe
    score: float
    resampled: list[float]
    covariance: float = 0.0  # of predictions and truth, summed over rows
    covariance_variance: float = 0.0  # its variance if the two were unrelated


@dataclass(frozen=True)
class References:
    best: dict[str, list[Measured]]  # for each class, its best recipe in each split
    chosen: list[Measured]  # m* of each split

    @property
    def score(self) -> float:
        return float(np.mean([reference.score for reference in self.chosen]))

    def beats_baseline(self, problem: Problem) -> bool:
        return problem.metric.beats(self.score, problem.mean_baseline)

    def follows_the_truth(self) -> bool:
        """Beating the baseline is not enough: a line through XOR can do so on every split, by luck in its intercept."""
        covariance = sum(reference.covariance for reference in self.chosen)
        variance = sum(reference.covariance_variance for reference in self.chosen)
        return variance > 0 and covariance > SKILL_Z * variance**0.5


def find_references(problem: Problem, run: Runner) -> References:
    recipes = [
        Recipe(name, settings, split, seed=int(problem.rng("reference", split).integers(2**31)))
        for name, model_class in problem.model_classes.items()
        for split in range(problem.n_splits)
        for settings in model_class.grid()
    ]
    scores = run(cross_validate, recipes, lambda recipe: CV_FOLDS * problem.fit_seconds(recipe))
    ranked = [recipes[i] for i in np.argsort(-problem.metric.sign * np.round(scores, 12), kind="stable")]
    splits = range(problem.n_splits)
    best = {
        name: measure_all(
            problem, run, [next(r for r in ranked if (r.model_class, r.split) == (name, s)) for s in splits]
        )
        for name in problem.model_classes
    }
    return References(best, [best[next(r for r in ranked if r.split == s).model_class][s] for s in splits])


def cross_validate(problem: Problem, recipe: Recipe) -> float:
    training, rng = problem.split(recipe.split).training, problem.rng("cross-validation", recipe.split)
    if len(training) > CV_ROWS:
        training = training.take(stratified_subset(training.target, training.task, CV_ROWS, rng))
    scores = []
    for part in folds(training.target, training.task, CV_FOLDS, rng):
        rest = training.take(np.setdiff1d(np.arange(len(training)), part, assume_unique=True))
        model, tested = problem.model_classes[recipe.model_class].build(rest, recipe), training.take(part)
        scores.append(problem.metric.score(tested, model.predict(tested)))
    return float(np.mean(scores))


def measure_all(problem: Problem, run: Runner, recipes: list[Recipe]) -> list[Measured]:
    results = run(measure, recipes, problem.fit_seconds)
    return [Measured(recipe, **result) for recipe, result in zip(recipes, results, strict=True)]


def measure(problem: Problem, recipe: Recipe) -> dict[str, Any]:
    held_out = problem.split(recipe.split).held_out
    predicted = problem.fit(recipe).predict(held_out)
    resampled = problem.metric.function(held_out.target, predicted, problem.resampled_weights(recipe.split))
    return {
        "score": problem.metric.score(held_out, predicted),
        "resampled": resampled.tolist(),
        **_covariance(held_out, predicted),
    }


def _covariance(rows: Examples, predicted: np.ndarray) -> dict[str, float]:
    truth = np.eye(rows.n_classes)[rows.target] if rows.task == "multiclass" else rows.target[:, None]
    truth, predicted = (part - np.average(part, 0, rows.weights) for part in (truth, predicted))
    weighted_truth, weighted_predicted = truth.T * rows.weights, predicted.T * rows.weights
    # The mean and variance of this sum over all reorderings of the rows are known exactly.
    variance = ((weighted_truth @ truth) * (weighted_predicted @ predicted)).sum() / max(rows.weights.sum() - 1, 1)
    return {"covariance": float(np.trace(weighted_truth @ predicted)), "covariance_variance": float(variance)}
