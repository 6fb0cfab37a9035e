"""Rough times on one core, for sizing batches and for the estimate before a run."""

from dataclasses import replace

from mamcr_core.catalogue import progress
from mamcr_core.evaluation.preprocessing import CURVE_COLUMNS
from mamcr_core.explainers.draws import (
    BLOCK,
    FEWEST_BACKGROUND_ROWS,
    FEWEST_EXPLAINED,
    MOST_ROUNDS,
    SWAPS_PER_FEATURE,
    Draws,
)
from mamcr_core.explainers.registry import ENGINES
from mamcr_core.models.base import GamClass, Recipe
from mamcr_core.models.registry import DEFAULT_CLASSES
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.reference import FITS_TO_TUNE
from mamcr_core.rashomon.table import FitTable
from mamcr_core.rashomon.witnesses import FOREMOST_FEATURES
from mamcr_core.run.execution.forecast import Forecast
from mamcr_core.run.quotas import first_quotas, fresh_quotas, quotas
from mamcr_core.run.settings import Settings

ENDS_A_FEATURE = 4  # that are explained, as a rule
LIBRARY_SECONDS_A_FEATURE = 2.0
USUAL_SHARE = 0.2  # of the formulas' time that real audits take, since they ignore what fits share
WORTH_CUTTING = 0.7  # a cut is named if it leaves less than this share of the time
BYTES_OF_A_WORKER = 300e6
BUSY_THREADS = 2  # about half of a default audit holds the interpreter's lock


def explaining_seconds(problem: Problem, recipe: Recipe, engine: str, *, lofo: bool = True) -> float:
    """Guesses how long it takes to fit and explain one recipe."""
    model_class, d, folds = problem.class_of(recipe), problem.n_features, len(problem.plan.splits[0])
    held_out = problem.fold(0).held_out
    refits = model_class.real_refits(d - len(recipe.without)) if lofo and not recipe.leaning else 0
    fits = problem.fit_seconds(recipe) * (1 + refits)
    rows = len(held_out) * held_out.n_outputs * folds
    swaps = d * (model_class.seconds_a_swap * max(rows, min(10 * rows, SWAPS_PER_FEATURE)) + 1e-4 * folds)
    explained = min(rows * MOST_ROUNDS / folds, max(rows, Draws.enough_rows * held_out.n_outputs))
    perturbed = min(model_class.coalition_budget, model_class.coalition_effort * explained * 2 * d * BLOCK)
    perturbed = max(perturbed, min(rows, FEWEST_EXPLAINED * held_out.n_outputs) * 2 * d * FEWEST_BACKGROUND_ROWS)
    coalitions = model_class.seconds_of_coalitions * perturbed / model_class.coalition_budget
    predicting = (swaps + coalitions) * model_class.effort(recipe.settings)
    return fits + predicting + (LIBRARY_SECONDS_A_FEATURE * d * folds if engine == "libraries" else 0)


def forecast(problem: Problem, settings: Settings, table: FitTable | None = None) -> Forecast:
    """Guesses a run's time and memory, and what would shorten it.

    Until the table of fits says which classes are good and how large their models are, all count as usual ones.
    """
    classes, lofo = list(problem.model_classes), "lofo" in settings.explainers

    def run_seconds(names: list[str], lofo: bool) -> float:
        gaps = {name: table.class_gaps[name] if table else 0.0 for name in names}
        recipes = {name: table.class_recipes[name][0] if table else Recipe(name) for name in names}
        return _run_seconds(
            problem, settings, {name: gap - min(gaps.values()) for name, gap in gaps.items()}, recipes, lofo
        )

    seconds = run_seconds(classes, lofo)
    cheap = [name for name in classes if isinstance(problem.model_classes[name], GamClass)]
    cuts = {progress.USE_ONE_SPLIT: seconds / len(problem.plan.splits[0])}
    if lofo and len(settings.explainers) > 1:
        cuts[progress.LEAVE_OUT_LOFO] = run_seconds(classes, lofo=False)
    for names in filter(None, [cheap, cheap[:1]]):
        cuts[progress.search_only(names)] = run_seconds(names, lofo)
    worthwhile = tuple((cut, left / seconds) for cut, left in cuts.items() if left < WORTH_CUTTING * seconds)
    folds = sum(map(len, problem.plan.splits)) + len(problem.plan.spare)
    cells = len(problem.dataset.target) * (len(problem.encoder.columns) + min(CURVE_COLUMNS, 16 * problem.n_features))
    is_compiled = settings.engine == ENGINES[0] and set(classes) <= set(DEFAULT_CLASSES)
    return Forecast(
        seconds, worthwhile, BYTES_OF_A_WORKER + (folds + 4) * cells * 8, BUSY_THREADS if is_compiled else 1
    )


def _run_seconds(
    problem: Problem, settings: Settings, gaps: dict[str, float], recipes: dict[str, Recipe], lofo: bool
) -> float:
    d, most = problem.n_features, quotas(problem, settings, gaps)
    sampled = most if settings.models or len(most) == 1 else first_quotas(problem, most)
    fresh, typical_rows = fresh_quotas(sampled), len(problem.fold(0).training) // 2
    total, foremost = 0.0, min(d, FOREMOST_FEATURES)
    for name, full in recipes.items():
        total += problem.fit_seconds(full) * problem.n_splits * FITS_TO_TUNE
        if name not in sampled:
            continue
        model_class, typical = problem.model_classes[name], replace(full, size=typical_rows)
        a_member = explaining_seconds(problem, typical, settings.engine, lofo=lofo) + 2 * problem.fit_seconds(typical)
        total += (sampled[name] + fresh[name]) * a_member
        if settings.procedure.searches and not gaps[name]:
            costs = problem.fit_seconds(full) * (problem.n_splits * model_class.real_refits(d) + 40 + 2 * foremost)
            without = foremost / 2 * explaining_seconds(problem, full, settings.engine, lofo=lofo)
            ends = ENDS_A_FEATURE * foremost * explaining_seconds(problem, full, settings.engine, lofo=False)
            best_classes = list(gaps.values()).count(0)
            total += (costs + without + (ends if model_class.can_lean else 0)) / best_classes
    return USUAL_SHARE * total
