"""Rough times on one core, for sizing batches and for the estimate shown before a run."""

from math import ceil, log2

from mamcr_core.explainers.draws import BLOCK, FEWEST_DONORS, FEWEST_EXPLAINED, MOST_ROUNDS, SWAPS_PER_FEATURE, Draws
from mamcr_core.findings.evidence import FRESH_MEMBERS
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.leaning import LEVELS, MANY_FEATURES
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.settings import Settings

LIBRARY_SECONDS_A_FEATURE = 2.0
SECONDS_A_SWAP = 8e-8


def quotas(problem: Problem, settings: Settings) -> dict[str, int]:
    """How many members to sample from each class."""
    count = len(problem.model_classes)
    if settings.models is None:
        return {
            name: max(model_class.default_models // count, 20) for name, model_class in problem.model_classes.items()
        }
    return {name: len(range(i, settings.models, count)) for i, name in enumerate(problem.model_classes)}


def fresh_quotas(problem: Problem, settings: Settings) -> dict[str, int]:
    """How many members to add for the coverage check, which must not cost more than the ranges that it checks."""
    most = ceil(FRESH_MEMBERS / len(problem.model_classes))
    return {name: min(ceil(quota / 2), most) for name, quota in quotas(problem, settings).items()}


def explaining_seconds(problem: Problem, recipe: Recipe, engine: str) -> float:
    model_class, d = problem.model_classes[recipe.model_class], problem.n_features
    held_out = problem.split(0).held_out
    linear = model_class.sums_terms
    lofo = problem.fit_seconds(recipe) * (1 + d * (0.08 if linear else 1))
    rows = len(held_out) * held_out.n_outputs
    swaps = d * (SECONDS_A_SWAP * (1 if linear else 7) * max(rows, min(10 * rows, SWAPS_PER_FEATURE)) + 1e-4)
    explained = min(rows * MOST_ROUNDS, max(rows, Draws.enough_rows * held_out.n_outputs))
    made_up = min(model_class.coalition_budget, model_class.coalition_effort * explained * 2 * d * BLOCK)
    made_up = max(made_up, min(rows, FEWEST_EXPLAINED * held_out.n_outputs) * 2 * d * FEWEST_DONORS)
    coalitions = (0.035 if linear else 0.1) * made_up / model_class.coalition_budget
    return lofo + swaps + coalitions + (LIBRARY_SECONDS_A_FEATURE * d if engine == "libraries" else 0)


def run_seconds(problem: Problem, settings: Settings) -> float:
    d, splits, fresh = problem.n_features, problem.n_splits, fresh_quotas(problem, settings)
    typical_rows = len(problem.split(0).training) // 4
    total = 0.0
    for name, quota in quotas(problem, settings).items():
        model_class, full, typical = problem.model_classes[name], Recipe(name), Recipe(name, size=typical_rows)
        members = quota + 1.6 * fresh[name]
        total += members * (explaining_seconds(problem, typical, settings.engine) + 1.5 * problem.fit_seconds(typical))
        total += problem.fit_seconds(full) * splits * (2 * len(model_class.grid()) + d)
        if not settings.is_paper:
            linear = model_class.sums_terms
            witnesses = d * (1 + (len(LEVELS) if linear and d <= MANY_FEATURES else 1))
            searching = problem.fit_seconds(full) * (40 + splits * d * (2 if linear else log2(d + 1) / 2))
            total += (witnesses * explaining_seconds(problem, full, settings.engine) + searching) / len(
                problem.model_classes
            )
    return total
