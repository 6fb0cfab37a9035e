"""A problem's recipes, made ready to explain."""

from collections.abc import Sequence

from mamcr_core.evaluation.plan import WIDE
from mamcr_core.explainers.base import Subject
from mamcr_core.explainers.draws import Draws
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.problem import Problem

# The ends of the ranges are many, so each gets fewer perturbed rows. A wide table's are as few as they can be already.
FEWER_FOR_AN_END = 4


def subject_of(problem: Problem, recipe: Recipe, kept: Sequence[bytes] = ()) -> Subject:
    """Makes a recipe ready to explain in its own fold, with its kept model if there is one."""
    model_class, training = problem.class_of(recipe), problem.training(recipe)
    rows, folds = problem.fold(recipe.split, recipe.fold), len(problem.plan.splits[recipe.split])
    # Each class spends its own budget, so that adding a class changes nothing about the others' models.
    budget = model_class.coalition_budget // (FEWER_FOR_AN_END if recipe.leaning and problem.n_features <= WIDE else 1)
    effort = model_class.coalition_effort
    seed = problem.seed + recipe.split * folds + recipe.fold
    draws = problem.memoised(
        ("draws", recipe.split, recipe.fold, budget, effort),
        lambda: Draws(rows.training, rows.held_out, budget=budget, seed=seed, effort=effort, folds=folds),
    )
    model = problem.model(recipe, kept)
    return Subject(model, model_class, recipe, training, draws, problem.metric, problem.known_scores)
