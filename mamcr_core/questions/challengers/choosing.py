"""The candidates for challengers. All are chosen on the audit's own folds, which hold none of the user's rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mamcr_core.evaluation.rows import Rows
from mamcr_core.findings.protection import PROTECTION
from mamcr_core.models.base import Monotone
from mamcr_core.models.registry import DEFAULT_CLASSES
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.fitting import Scored
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.stage import Run

ROWS_FOR_A_TREND = 1000
# A monotone fit holds each feature to a direction against each other class, and its work grows with their cube.
MOST_DIRECTIONS = 60


def candidates(run: Run) -> Iterator[tuple[str, str, Fit]]:
    """Gives each candidate besides the best model: its kind, the end of its name, and its fit in the audit's folds."""
    if not run.evidence.has_skill:
        return
    for fit in _simpler(run):
        yield "simpler", f"{fit.recipe.model_class}-{run.problem.n_features - len(fit.without)}-columns", fit
    if monotone := _monotone(run):
        yield "monotone", "monotone", monotone
    if protection := run.evidence.measured.get(PROTECTION.name):
        yield from ((fit.name, fit.name, fit) for fit in protection.fits())


def _monotone(run: Run) -> Fit | None:
    """Gives the best fit in which every feature with an order acts one way, unless that takes too many constraints."""
    classes, dataset = run.problem.model_classes, run.problem.dataset
    names = [name for name in run.table.class_recipes if name in classes and classes[name].takes_monotone]
    directions = sum(feature.has_an_order for feature in dataset.features) * max(len(dataset.classes) - 1, 1)
    if not names or not 0 < directions <= MOST_DIRECTIONS:
        return None
    (trends,) = run.workers(trends_of, [(run.table.reference[0], run.rule.output)], lambda _: 0.0)
    shapes = tuple(Monotone(j, sign, run.rule.output) for j, sign in trends)
    hopeful = [name for name in names if run.table.class_gaps[name] <= run.settings.max_epsilon]
    return run.table.constrained(hopeful or names, monotone=shapes)


def _simpler(run: Run) -> Iterator[Fit]:
    """Gives, from the simplest on, each fit that beats all simpler ones and is good at the widest ε.

    Fewer columns are simpler, and with the same columns a line is simpler than curves, and those than trees. The best
    of many sets is a lucky one, so each gap is raised by its standard error.
    """
    evidence, table, to_beat = run.evidence, run.table, run.settings.max_epsilon
    plain = [name for name in DEFAULT_CLASSES if name in table.class_recipes]
    costs = (*evidence.costs, *(evidence.set_costs or ()), table.add(table.reference))
    for cost in sorted(costs, key=lambda fit: (-len(fit.without), fit.gap + fit.error)):
        if cost.beats_baseline and cost.gap + cost.error < to_beat:
            own = cost.recipe.model_class
            simpler = plain[: plain.index(own) if own in plain else None]
            hopeful = (name for name in simpler if table.class_gaps[name] < to_beat)
            for fit in (*(table.constrained([name], without=cost.without) for name in hopeful), cost):
                if fit.beats_baseline and 0 < to_beat > (gap := fit.gap + fit.error):
                    yield replace(fit, gap=gap)
                    to_beat = gap


def trends_of(problem: Problem, item: tuple[Scored, int]) -> list[tuple[int, int]]:
    """Gives each feature that has an order with the way, 1 or -1, in which a fit's output mostly moves with it.

    That is the sign of Σ (f(x) - f(x')) (r - r') over training rows x, where x' has another row's value of the feature,
    and r and r' are the two values' ranks.
    """
    (fit, output), fold, found = item, problem.fold(0), []
    model = problem.model(fit.recipe.in_fold(0), fit.models)
    values = fold.training.values[problem.rng("trends").permutation(len(fold.training))[:ROWS_FOR_A_TREND]]
    predicted = model.predict(Rows(values, fold.encoder))[:, output]
    for j, feature in enumerate(problem.dataset.features):
        if feature.has_an_order:
            moved = values.copy()
            moved[:, j] = np.roll(values[:, j], 1)
            is_ranked = values[:, j] < feature.ranked if feature.ranked else ~np.isnan(values[:, j])
            ranks = np.where(is_ranked, np.searchsorted(np.sort(values[:, j]), values[:, j]), np.nan)
            changes = predicted - model.predict(Rows(moved, fold.encoder))[:, output]
            found.append((j, 1 if np.nansum(changes * (ranks - np.roll(ranks, 1))) >= 0 else -1))
    return found
