"""The stages that look for telling splits, and that read the audit on each segment of one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mamcr_core.catalogue import segments as say
from mamcr_core.errors import InputError
from mamcr_core.evaluation.estimates import shared_bound
from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.evaluation.plan import effective_count
from mamcr_core.evaluation.rows import Rows
from mamcr_core.evaluation.segments import Variable, variable_named
from mamcr_core.facts.thresholds import (
    FALSE_ALARM,
    FEWEST_ROWS_COMPARED,
    FEWEST_UNITS_COMPARED,
    MOST_DIFFERENCES,
    MOST_SUGGESTED,
)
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
from mamcr_core.rashomon.fit import Fit, as_cost, best_of, judged
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.row_losses import RowLosses
from mamcr_core.run.screen import Screen
from mamcr_core.run.stage import Run, Stage, When

CURVES_DRAWN = 3
ROWS_SHUFFLED = 200


class Screened(NamedTuple):
    """What the screen found between one column's segments."""

    differences: tuple[Difference, ...] = ()
    gain: float = 0.0  # of giving each segment its own curves for those features, as a share of the best model's gain
    tested: int = 0  # features


def _suggest(run: Run) -> Run:
    """Compares the segments of each searched column, and keeps those that differ, the most telling first."""
    screen, variables = Screen(RowLosses(run.table), run.foremost), run.searched_variables
    found = {
        each.about.name: _compared(
            run, screen, each, each.segments(run.problem.dataset, screen.losses.rows)[1], len(variables)
        )
        for each in variables
    }
    ranked = sorted(found, key=lambda name: -round(found[name].gain, 9))
    columns = tuple(Suggestion(name, found[name].differences) for name in ranked if found[name].differences)
    tested = tuple(run.foremost) if any(each.tested for each in found.values()) else ()
    return run.measuring(SUGGESTIONS, Suggestions(columns, sum(bool(each.tested) for each in found.values()), tested))


def _compared(run: Run, screen: Screen, variable: Variable, segments: np.ndarray, searches: int) -> Screened:
    """Screens the features against the contrasts of some segments, as one of so many searches.

    Each difference is taken out of the errors before the next is looked for, or a correlated feature would differ too.
    """
    codes, own = segments[screen.places], variable.feature
    parts = {
        code: rows
        for code in range(segments.max() + 1)
        if (rows := codes == code).sum() >= FEWEST_ROWS_COMPARED
        and effective_count(screen.units[rows], screen.weights[rows]) >= FEWEST_UNITS_COMPARED
    }
    # A column's bands say nothing of the column itself, nor of its near-copies.
    left_out = {own}.union(*(group for group in run.evidence.groups if own in group))
    features = np.array([term.feature for term in screen.terms])
    is_open = np.array([j not in left_out for j in features])
    if len(parts) < 2 or not is_open.any():
        return Screened()
    marks, looks, tested = np.array(list(parts.values())), searches * int(is_open.sum()), len(set(features[is_open]))
    masses = marks @ screen.weights
    contrasts, errors, found, total = _contrasts(marks, masses), screen.errors.copy(), list[Difference](), 0.0
    others, counts = np.nan_to_num(contrasts)[:, None], np.array([len(parts) - 1])
    while len(found) < MOST_DIFFERENCES:
        suspects = screen.suspects(others, counts, is_open[:, None], errors, looks)
        if not (suspect := next((each for each in suspects if screen.confirms(each, contrasts, errors, looks)), None)):
            break
        term, output = suspect.term, suspect.output
        fits = [screen.interaction(term, contrasts, errors, place) for place in range(errors.shape[1])]
        steps = np.transpose([fit.fitted for fit in fits])
        gains = screen.gains(term, steps[:, output], errors, output, marks)
        stronger, weaker, how = screen.compare(term, list(marks), output)
        worth = float(f"{(gains / masses).max():.3g}")
        found.append(Difference(term.feature, worth, list(parts)[stronger], list(parts)[weaker], how, term.part))
        errors, total = errors - screen.curvature * steps, total + gains.sum() / masses.sum()
        is_open &= features != term.feature
    return Screened(tuple(found), total, tested)


def _contrasts(marks: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """Gives orthonormal contrasts (rows, segments - 1) of some segments, with NaN in a row that lies in none."""
    roots = np.sqrt(masses / masses.sum())[:, None]
    basis = np.linalg.qr(np.hstack([roots, np.eye(len(roots))]))[0][:, 1:] / roots
    return np.where(marks.sum(0)[:, None] > 0, marks.T @ basis, np.nan)


def _split(run: Run) -> Run:
    """Splits by the column that was asked for or, in a full audit, by those that differ most."""
    options = run.evidence.about.options
    columns = [options["by"]] if options.get("by") else []
    if options.get("full") and not columns:
        found = run.evidence.measured.get(SUGGESTIONS.name) or _suggest(run).evidence.measured[SUGGESTIONS.name]
        columns = [each.column for each in found.columns[:MOST_SUGGESTED]]
    return run.measuring(SPLITS, tuple(split_by(column, run) for column in columns))


def split_by(column: str, run: Run) -> Split:
    """Reads the audit's scores, costs, reliance and leading curves on each segment of a column."""
    problem, losses = run.problem, RowLosses(run.table)
    variable = variable_named(run.variables, problem.dataset, column)
    if not run.evidence.has_skill:
        raise InputError("No model beats guessing, so there is nothing to split.")
    conditions, segments = variable.split(problem.dataset, losses.rows)
    differences, _, tested = _compared(run, Screen(losses, run.foremost), variable, segments, 1)
    kept = [place for place, j in enumerate(run.foremost) if j != variable.feature]
    features, asked = [run.foremost[place] for place in kept], models_asked(run.evidence, problem)
    classes = dict.fromkeys([losses.best_class, *(each.recipe.model_class for each in run.evidence.costs)])
    without = {name: losses.without(name, run.foremost)[kept] for name in classes}
    models = [problem.model(fit.recipe.in_fold(fit.recipe.fold), fit.models) for fit in asked]
    leading = {each.feature: each.part for each in differences}
    drawn, found = [Term(j, leading.get(j, "")) for j in dict.fromkeys([*leading, *features])][:CURVES_DRAWN], []
    for code, where in enumerate(conditions):
        marks = segments == code
        part, units = on_rows(problem, losses.rows[marks]), effective_count(losses.units[marks], losses.weights[marks])
        score, costs = _scored(losses, marks, features, without)
        strictness = shared_bound(units, len(conditions) * len(features), 2 * FALSE_ALARM)  # each bound has one side
        reliance, curves = _reliance(part, features, models), tuple(curves_on(part, where, drawn, models))
        found.append(Segment(where, int(marks.sum()), score, costs, strictness, reliance, curves))
    names = tuple(fit.name for fit in asked)
    return Split(variable.about.name, variable.is_banded, tuple(features), names, tuple(found), differences, tested)


def _scored(
    losses: RowLosses, marks: np.ndarray, features: Sequence[int], without: dict[str, np.ndarray]
) -> tuple[tuple[float, float, float], tuple[Fit, ...]]:
    """Gives the best model's skill in the marked rows, with bounds, and each feature's cost if it is surely over 0."""
    by_row = losses.of_class(losses.best_class), losses.of_guessing(marks)
    lost, guessed = losses.sums(marks, *by_row)
    if guessed[0] <= 1e-4 * lost[0]:  # all its rows have one outcome
        return (np.nan, np.nan, np.nan), ()
    ratio = losses.mean(by_row[0], marks) / losses.mean(by_row[1], marks)
    left, skill, metric = ratio.estimate(), 1 - lost / guessed, METRICS["skill"]
    score = 1 - left.value, 1 - left.high, min(1 - left.low, 1.0)
    if score[1] <= 0:
        return score, ()
    skills = {name: 1 - losses.sums(marks, *each) / guessed for name, each in without.items() if features}
    fits = (
        best_of(
            judged(Recipe(name, without=(j,)), skills[name][place], skill, metric, 0, ratio.units) for name in skills
        )
        for place, j in enumerate(features)
    )
    return score, tuple(as_cost(fit, losses.table.growth, (), 1.0) for fit in fits)


def _reliance(part: Problem, features: Sequence[int], models: Sequence[Model]) -> np.ndarray:
    """Gives shares (models, features) of how far shuffling each feature within the segment moves the predictions."""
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
    Stage(say.SEARCHING, 2, _suggest, gives=SUGGESTIONS, when=When.FOR_THE_FILES),
    Stage(say.READING, 4, _split, _is_asked_for, SPLITS, When.FOR_THE_FILES),
)
