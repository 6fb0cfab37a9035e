"""How many members are sampled, and rough times on one core for sizing batches and for the estimate before a run."""

from collections.abc import Sequence
from math import ceil

from mamcr_core.explainers.draws import BLOCK, FEWEST_DONORS, FEWEST_EXPLAINED, MOST_ROUNDS, SWAPS_PER_FEATURE, Draws
from mamcr_core.findings.evidence import FRESH_MEMBERS
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.leaning import LEVELS, MANY_FEATURES
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.reference import FITS_TO_TUNE
from mamcr_core.run.settings import Settings

FEWEST_OF_A_QUOTA = 20
LIBRARY_SECONDS_A_FEATURE = 2.0
SECONDS_A_SWAP = 8e-8


def quotas(problem: Problem, settings: Settings, names: Sequence[str]) -> dict[str, int]:
    """How many members to sample from each of these classes, which are those that reach the set."""
    if settings.models is not None:
        return {name: len(range(i, settings.models, len(names))) for i, name in enumerate(names)}
    sharing = max(len(names), min(len(problem.model_classes), 2))
    return {name: max(problem.model_classes[name].default_models // sharing, FEWEST_OF_A_QUOTA) for name in names}


def fresh_quotas(sampled: dict[str, int]) -> dict[str, int]:
    """How many members to add for the coverage check, which must not cost more than the ranges that it checks."""
    return {
        name: min(ceil(quota / 2), FRESH_MEMBERS * quota // sum(sampled.values())) for name, quota in sampled.items()
    }


def explaining_seconds(problem: Problem, recipe: Recipe, engine: str) -> float:
    model_class, d, folds = problem.class_of(recipe), problem.n_features, len(problem.plan.splits[0])
    held_out, linear = problem.fold(0).held_out, model_class.sums_terms
    lofo = problem.fit_seconds(recipe) * (1 + (d - len(recipe.without)) * (0.08 if linear else 1))
    rows = len(held_out) * held_out.n_outputs * folds
    swaps = d * (SECONDS_A_SWAP * (1 if linear else 7) * max(rows, min(10 * rows, SWAPS_PER_FEATURE)) + 1e-4 * folds)
    explained = min(rows * MOST_ROUNDS / folds, max(rows, Draws.enough_rows * held_out.n_outputs))
    made_up = min(model_class.coalition_budget, model_class.coalition_effort * explained * 2 * d * BLOCK)
    made_up = max(made_up, min(rows, FEWEST_EXPLAINED * held_out.n_outputs) * 2 * d * FEWEST_DONORS)
    coalitions = (0.035 if linear else 0.1) * made_up / model_class.coalition_budget
    return lofo + swaps + coalitions + (LIBRARY_SECONDS_A_FEATURE * d * folds if engine == "libraries" else 0)


def run_seconds(problem: Problem, settings: Settings) -> float:
    """As if every class reached the set."""
    d, classes = problem.n_features, problem.model_classes
    sampled = quotas(problem, settings, list(classes))
    fresh, typical_rows = fresh_quotas(sampled), len(problem.fold(0).training) // 2
    total = 0.0
    for name, model_class in classes.items():
        full, typical = Recipe(name), Recipe(name, size=typical_rows)
        members = sampled[name] + fresh[name]
        total += members * (explaining_seconds(problem, typical, settings.engine) + 2 * problem.fit_seconds(typical))
        total += (
            problem.fit_seconds(full) * problem.n_splits * (FITS_TO_TUNE + d * (0.2 if model_class.sums_terms else 1))
        )
        if not settings.is_paper:
            witnesses = d * (1 + (len(LEVELS) if model_class.sums_terms and d <= MANY_FEATURES else 1))
            searching = problem.fit_seconds(full) * (40 + 2 * d)
            total += (witnesses * explaining_seconds(problem, full, settings.engine) + searching) / len(classes)
    return total
