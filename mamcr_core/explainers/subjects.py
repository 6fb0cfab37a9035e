"""A problem's recipes, made ready to explain."""

from mamcr_core.explainers.base import Subject
from mamcr_core.explainers.draws import Draws
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.rashomon.problem import Problem


def draws_of(problem: Problem, split: int, model_class: ModelClass) -> Draws:
    """Each class spends its own budget, so that adding a class changes nothing about the others' models."""
    rows, budget, effort = problem.split(split), model_class.coalition_budget, model_class.coalition_effort
    return problem.once(
        ("draws", split, budget, effort),
        lambda: Draws(rows.training, rows.held_out, budget=budget, seed=problem.seed + split, effort=effort),
    )


def subject_of(problem: Problem, recipe: Recipe) -> Subject:
    model_class, training = problem.class_of(recipe), problem.training(recipe)
    draws = draws_of(problem, recipe.split, model_class)
    return Subject(model_class.build(training, recipe), model_class, recipe, training, draws, problem.metric)
