"""The stages that look for telling splits, and that read the audit on each segment of one."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.errors import InputError
from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.evaluation.rows import Rows
from mamcr_core.evaluation.segments import Variable, variable_named
from mamcr_core.findings.parts import curves_on, models_asked, on_rows
from mamcr_core.models.base import Recipe, Term
from mamcr_core.models.fitted import Model, Swap, Swaps
from mamcr_core.questions.segments.evidence import (
    SPLITS,
    SUGGESTIONS,
    Difference,
    Segment,
    Split,
    Suggestion,
    Suggestions,
)
from mamcr_core.questions.segments.slopes import Slopes
from mamcr_core.rashomon.fit import CHANCE_BELOW, Fit, as_cost, best_of, errors_needed, judged
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.row_losses import RowLosses
from mamcr_core.run.stage import Run, Stage, When

CHANCE = 0.01  # of a false difference, over all that one search looks at
SPLITS_IN_FULL = 2
CURVES_DRAWN = 3
ROWS_SHUFFLED = 200


def _suggest(run: Run) -> Run:
    losses, variables, found = RowLosses(run.table), run.searched_variables, {}
    for variable in variables:
        _, segments = variable.segments(run.problem.dataset, losses.rows)
        differences, gain = _differences(run, variable, segments, CHANCE / len(variables))
        if differences:
            found[Suggestion(variable.about.name, tuple(differences))] = round(gain, 9)
    ranked = sorted(found, key=found.__getitem__, reverse=True)
    return run.measuring(SUGGESTIONS, Suggestions(tuple(ranked), len(variables)))


def _differences(run: Run, variable: Variable, segments: np.ndarray, chance: float) -> tuple[list[Difference], float]:
    """A column's bands say nothing of the column itself, nor of its near-copies."""
    slopes, own = run.problem.memoised("slopes", Slopes, RowLosses(run.table), run.foremost), variable.feature
    copies = [j for group in run.evidence.groups if own in group for j in group]
    return slopes.differences(segments, [] if own is None else [own, *copies], chance)


def _split(run: Run) -> Run:
    """By the column that was asked for, or in full by those that differ most."""
    options = run.evidence.about.options
    columns = [options["by"]] if options.get("by") else []
    if options.get("full") and not columns:
        found = run.evidence.measured.get(SUGGESTIONS.name) or _suggest(run).evidence.measured[SUGGESTIONS.name]
        columns = [each.column for each in found.columns[:SPLITS_IN_FULL]]
    return run.measuring(SPLITS, tuple(split_by(column, run) for column in columns))


def split_by(column: str, run: Run) -> Split:
    problem, losses, variable = (
        run.problem,
        RowLosses(run.table),
        variable_named(run.variables, run.problem.dataset, column),
    )
    if not run.evidence.has_skill:
        raise InputError("No model beats guessing, so there is nothing to split.")
    labels, segments = variable.split(problem.dataset, losses.rows)
    differences, _ = _differences(run, variable, segments, CHANCE)
    kept = [place for place, j in enumerate(run.foremost) if j != variable.feature]
    features, asked = [run.foremost[place] for place in kept], models_asked(run.evidence, problem)
    classes = dict.fromkeys([losses.best_class, *(each.recipe.model_class for each in run.evidence.costs)])
    without = {name: losses.without(name, run.foremost)[kept] for name in classes}
    models = [problem.model(fit.recipe.in_fold(fit.recipe.fold), fit.models) for fit in asked]
    drawn = [Term(j) for j in dict.fromkeys([*(each.feature for each in differences), *features])][:CURVES_DRAWN]
    found = []
    for code, label in enumerate(labels):
        marks = segments == code
        part, units = on_rows(problem, losses.rows[marks]), losses.units(marks)
        score, costs = _scored(losses, marks, features, without)
        strictness = errors_needed(units, CHANCE / max(len(labels) * len(features), 1))
        curves = tuple(curves_on(part, label, drawn, models))
        found.append(
            Segment(label, int(marks.sum()), score, costs, strictness, _reliance(part, features, models), curves)
        )
    names = tuple(fit.name for fit in asked)
    return Split(variable.about.name, variable.is_banded, tuple(features), names, tuple(found), tuple(differences))


def _scored(
    losses: RowLosses, marks: np.ndarray, features: Sequence[int], without: dict[str, np.ndarray]
) -> tuple[tuple[float, float, float], tuple[Fit, ...]]:
    guessed, lost = losses.sums(marks, losses.of_guessing(marks), losses.of_class(losses.best_class))
    if guessed[0] < 1e-4 * lost[0]:  # all its rows have one outcome
        return (np.nan, np.nan, np.nan), ()
    skill, units, metric = 1 - lost / guessed, losses.units(marks), METRICS["skill"]
    reach = errors_needed(units, CHANCE_BELOW / 2) * float(skill[1:].std(ddof=1))
    score = float(skill[0]), float(skill[0] - reach), min(float(skill[0] + reach), 1.0)
    if score[1] <= 0 or not features:
        return score, ()
    skills = {name: 1 - losses.sums(marks, *each) / guessed for name, each in without.items()}
    fits = (
        best_of(judged(Recipe(name, without=(j,)), skills[name][place], skill, metric, 0, units) for name in skills)
        for place, j in enumerate(features)
    )
    return score, tuple(as_cost(fit, losses.table.growth, (), 1.0) for fit in fits)


def _reliance(part: Problem, features: Sequence[int], models: Sequence[Model]) -> np.ndarray:
    """(models, features): shares of how far shuffling each within the segment moves the predictions."""
    weights = part.dataset.row_weights
    drawn = part.rng("shuffled").choice(len(weights), ROWS_SHUFFLED, p=weights / weights.sum())
    rows, every = Rows(part.dataset.values[drawn], part.encoder), np.arange(ROWS_SHUFFLED)
    if not features:
        return np.empty((len(models), 0), np.float32)
    swaps = Swaps([Swap(j, every, np.roll(every, 1)) for j in features])
    moves = (
        model.predict_swapped(rows, swaps).reshape(len(features), len(every), -1) - model.predict(rows)
        for model in models
    )
    sizes = np.array([np.abs(each).mean((1, 2)) for each in moves])
    return (sizes / (sizes.sum(1, keepdims=True) + 1e-300)).round(4).astype(np.float32)


def _is_asked_for(run: Run) -> bool:
    return run.evidence.has_skill and any(map(run.evidence.about.options.get, ("by", "full")))


STAGES = (
    Stage("Looking for segments that differ", 2, _suggest, gives=SUGGESTIONS, when=When.FOR_THE_FILES),
    Stage("Reading the audit on each segment", 4, _split, _is_asked_for, SPLITS, When.FOR_THE_FILES),
)
