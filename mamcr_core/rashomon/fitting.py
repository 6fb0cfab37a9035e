"""The tasks that fit recipes and score them, each in one split. The table of fits judges what they return."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mamcr_core.models import stored
from mamcr_core.models.base import Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.rashomon import scoring
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.problem import Problem, Runner
from mamcr_core.rashomon.tallies import tally

Result = tuple[bytes, list[float], list[bytes], bool, list[int], bytes]  # as the fields of `Scored`


@dataclass(frozen=True, eq=False)
class Scored:
    """The models and scores of one recipe in the folds of one split."""

    recipe: Recipe
    scores: np.ndarray  # on the split's held-out rows, and then resampled
    fold_scores: list[float]
    models: tuple[bytes, ...]
    converged: bool
    training_rows: list[int]
    tally: np.ndarray  # of the held-out rows; empty for a fit on some of the training rows

    @classmethod
    def of(cls, recipe: Recipe, result: Result) -> "Scored":
        """Reads a task's plain result."""
        scores, fold_scores, models, converged, training_rows, sums = result
        resampled, summed = np.frombuffer(scores, "<f8"), np.frombuffer(sums, "<f8")
        return cls(recipe, resampled, fold_scores, tuple(models), converged, training_rows, summed)

    def __repr__(self) -> str:
        return repr(self.recipe)  # tasks are cached by their items' text


def score_all(
    problem: Problem, run: Runner, recipes: Sequence[Recipe], reference: Sequence[Scored] = (), *, keep_all: bool = True
) -> list[Scored]:
    """Fits and scores each recipe in its split.

    Given the reference's fits, a recipe on a subset of the rows is judged on all the other rows. Without `keep_all`, a
    fit on all the rows of a further CV repeat gives its scores and no models.
    """

    def item(recipe: Recipe) -> tuple[Recipe, list[Scored], bool]:
        beside = (
            [reference[split] for split in problem.plan.cv_repeat(recipe.split)] if reference and recipe.size else []
        )
        return recipe, beside, keep_all or bool(recipe.size) or recipe.split in problem.plan.cv_repeat(0)

    results = run(fit_recipe, list(map(item, recipes)), lambda item: problem.fit_seconds(item[0]))
    return list(map(Scored.of, recipes, results))


def score_kept(problem: Problem, run: Runner, fits: Sequence[Fit]) -> list[Scored]:
    """Scores saved fits again from their kept models, since their resampled scores are not saved."""
    results = run(score_again, fits, lambda _: 0.0)
    return [Scored.of(fit.recipe, result) for fit, result in zip(fits, results, strict=True)]


def score_in_spare_folds(problem: Problem, run: Runner, recipes: Sequence[Recipe]) -> np.ndarray:
    """Fits each recipe in every spare fold, and gives (recipes, 2, folds, 1 + resamples): scores and their weights."""
    folds = range(len(problem.plan.spare))
    items = [replace(recipe, split=fold) for recipe in recipes for fold in folds]
    results = run(fit_in_spare_fold, items, lambda recipe: problem.fit_seconds(replace(recipe, split=0)))
    return np.reshape(results, (len(recipes), len(folds), 2, -1)).swapaxes(1, 2)


def fit_in_spare_fold(problem: Problem, recipe: Recipe) -> list[list[float]]:
    """Fits a recipe in the spare fold that its split numbers. Gives its resampled scores and the fold's weights."""
    spare, split = problem.in_spare_folds, recipe.split
    parts = scoring.held_out(spare, split, spare.predictions(split, spare.models(recipe)))
    return [scoring.resampled_scores(spare, parts).tolist(), scoring.split_weight(spare, split).tolist()]


def score_on_test_rows(problem: Problem, run: Runner, recipes: Sequence[Recipe]) -> list[Scored]:
    """Fits each recipe on the training rows of the plan's test fold, and scores it on the test rows."""
    items = [replace(each, split=0, fold=0, by_fold=()) for each in recipes]
    return list(map(Scored.of, items, run(fit_on_test_rows, items, problem.on_test_rows.fit_seconds)))


def fit_on_test_rows(problem: Problem, recipe: Recipe) -> Result:
    """Fits and scores one recipe in the test fold."""
    return fit_recipe(problem.on_test_rows, (recipe, [], True))


def score_again(problem: Problem, fit: Fit) -> Result:
    """Scores one fit from its kept models."""
    return score_models(problem, fit.recipe, problem.models(fit.recipe, fit.models))


def fit_recipe(problem: Problem, item: tuple[Recipe, list[Scored], bool]) -> Result:
    """Fits and scores one recipe. The item also holds the reference's fits, and whether to keep the models."""
    recipe, reference, keep = item
    return score_models(problem, recipe, problem.models(recipe), reference, keep=keep)


def fit_variants(problem: Problem, item: tuple[Scored, list[Recipe]]) -> list[Result]:
    """Fits and scores recipes that each lack one feature of a fitted one, starting from its models."""
    base, variants = item
    model_class, by_fold = problem.class_of(base.recipe), []
    for recipe, model in zip(problem.in_folds(base.recipe), _models(problem, base), strict=True):
        in_fold = [variant.in_fold(recipe.fold) for variant in variants]
        by_fold.append(list(model_class.fit_variants(model, problem.training(recipe), recipe, in_fold)))
    keep = base.recipe.split in problem.plan.cv_repeat(0)
    results = [
        score_models(problem, *pair, keep=keep) for pair in zip(variants, zip(*by_fold, strict=True), strict=True)
    ]
    if model_class.refits_repeat:
        for variant, (_, fold_scores, *_) in zip(variants, results, strict=True):
            problem.known_scores.update(zip((each.key for each in problem.in_folds(variant)), fold_scores, strict=True))
    return results


def score_models(
    problem: Problem, recipe: Recipe, models: Sequence[Model], reference: Sequence[Scored] = (), *, keep: bool = True
) -> Result:
    """Scores the models of a recipe's folds, and gives the fields of `Scored` as plain values.

    With a reference, the scores are the reference's in this split, plus the models' lead over it on the rows that they
    never saw.
    """
    predictions, sums = problem.predictions(recipe.split, models), np.empty(0)
    if reference:
        parts = [part for of_one in scoring.unseen(problem, recipe, models) for part in of_one]
        theirs = {fold: each for fit in reference for fold, each in _out_of_fold(problem, fit).items()}
        paired = [part._replace(values=theirs[part.fold][part.places]) for part in parts]
        lead = scoring.resampled_scores(problem, parts) - scoring.resampled_scores(problem, paired)
        scores = next(fit.scores for fit in reference if fit.recipe.split == recipe.split) + lead
    else:
        parts = scoring.held_out(problem, recipe.split, predictions)
        scores, sums = scoring.resampled_scores(problem, parts), tally(problem, parts)
    folds = problem.folds(recipe.split)
    return (
        scores.astype("<f8").tobytes(),
        [problem.metric.score(fold.held_out, each) for fold, each in zip(folds, predictions, strict=True)],
        list(map(stored.to_bytes, models)) if keep else [],
        all(model.converged for model in models),
        [len(problem.training_positions(each)) for each in problem.in_folds(recipe)],
        sums.astype("<f8").tobytes(),
    )


def _models(problem: Problem, fit: Scored) -> list[Model]:
    return problem.memoised(("models", fit.recipe.key), problem.models, fit.recipe, fit.models)


def _out_of_fold(problem: Problem, fit: Scored) -> dict[object, np.ndarray]:
    def work_out() -> dict[object, np.ndarray]:
        predictions = problem.predictions(fit.recipe.split, _models(problem, fit))
        return {part.fold: part.values for part in scoring.held_out(problem, fit.recipe.split, predictions)}

    return problem.memoised(("out of fold", fit.recipe.key), work_out)


def out_of_fold(problem: Problem, by_split: Sequence[Scored]) -> np.ndarray:
    """Gives a recipe's prediction for each held-out row, in the order of the rows."""
    parts = (by_split[split] for split in problem.plan.cv_repeat(0))
    rows, predicted = zip(
        *(problem.by_row(fit.recipe.split, problem.models(fit.recipe, fit.models)) for fit in parts), strict=True
    )
    return np.concatenate(predicted)[np.argsort(np.concatenate(rows))]
