"""The probes' work, as tasks that return plain values. Each gives a drop in score by the one rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from mamcr_core.data.dataset import RoleColumn
from mamcr_core.evaluation.plan import make_plan
from mamcr_core.facts.probes import ProbeKind
from mamcr_core.facts.thresholds import USUAL_EPSILON
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon import scoring
from mamcr_core.rashomon.fit import judged
from mamcr_core.rashomon.fitting import Scored, out_of_fold
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.planning import stretches
from mamcr_core.run.probes.given_away import suspects
from mamcr_core.run.probes.leads import Errors, Lead

Drop = tuple[float, float, float]  # the share of the score that is lost, with its bounds


class Tried(NamedTuple):
    """How the reference's own recipe does under a lead."""

    kind: ProbeKind
    columns: tuple[str, ...]
    score: float
    drop: Drop


@dataclass(frozen=True)
class Packed:
    """An array in a task's item. Tasks are cached by their items' text, which for an array is cut short."""

    array: np.ndarray

    def __repr__(self) -> str:
        return sha256(np.ascontiguousarray(self.array).tobytes()).hexdigest()


def predictions(problem: Problem, reference: Sequence[Scored]) -> bytes:
    """Gives the reference's prediction for each held-out row, in the order of the rows."""
    return out_of_fold(problem, reference).astype("<f4").tobytes()


def try_leads(
    problem: Problem, item: tuple[Sequence[Scored], ProbeKind, Sequence[str], dict[str, Packed]]
) -> list[list[object]]:
    """Gives the fields of `Tried` for each lead of one kind. The item also has the kept columns and the counters."""
    problem, (reference, kind, kept, counters) = problem.without_given_rows, item
    errors = Errors(problem, reference)
    if kind == "label":
        leads = errors.labels(kept)
    else:
        leads = (
            errors.order({name: each.array for name, each in counters.items()}) if kind == "order" else errors.clumps()
        )
    found: list[list[object]] = []
    for lead in leads:
        score, drop = _under(problem, reference, lead)
        if kind == "order" and drop[1] > USUAL_EPSILON:  # the audit's own stretches may be a harder test still
            unit = stretches(problem.dataset, RoleColumn("", counters[lead.column].array) if lead.column else None)
            assert unit.of_row is not None
            score, (gap, _, high) = _under(problem, reference, lead._replace(by=unit.by, units=unit.of_row))
            drop = max(gap, drop[0]), drop[1], max(high, drop[2])
        found.append([kind, [lead.column] if lead.column else [], score, drop])
    return found


def try_later(problem: Problem, item: tuple[Sequence[Scored], Packed]) -> tuple[float, Drop]:
    """Fits the reference's recipe on the past of some periods, and judges it on what came after."""
    reference, periods = item
    return _under(problem.without_given_rows, reference, Lead("later", "", "future", periods.array))


def share_errors(problem: Problem, reference: Sequence[Scored]) -> bool:
    """Tells whether the rows of each of the problem's entities share their errors."""
    problem = problem.without_given_rows
    assert problem.dataset.entities
    return Errors(problem, reference).are_shared_within(problem.dataset.entities.values)


def giving_away(problem: Problem, reference: Sequence[Scored]) -> list[str]:
    """Names the features that may give the outcome away."""
    return [problem.dataset.features[j].name for j in suspects(problem.without_given_rows, reference)]


def compare(problem: Problem, item: tuple[Sequence[Scored], Packed]) -> Drop:
    """Gives how far the reference falls behind other predictions, which are by row and NaN where there is none."""
    reference, usual = item
    return _drop(problem, usual.array, _by_row(problem, out_of_fold(problem, reference)))[1]


def _under(problem: Problem, reference: Sequence[Scored], lead: Lead) -> tuple[float, Drop]:
    plan = make_plan(problem.dataset, lead.by, lead.units, None, problem.rng("probe"))
    probed, predicted = replace(problem, plan=plan, label_scores=()), _by_row(problem, None)
    for split in plan.cv_repeat(0):
        recipe = replace(reference[0].recipe, split=split, by_fold=())
        rows, values = probed.by_row(split, probed.models(recipe))
        predicted[rows] = values
    return _drop(probed, _by_row(problem, out_of_fold(problem, reference)), predicted)


def _by_row(problem: Problem, held_out: np.ndarray | None) -> np.ndarray:
    """Spreads the predictions for the held-out rows over all the rows, with NaN for the others."""
    predicted = np.full((len(problem.dataset.target), problem.fold(0).training.n_outputs), np.nan)
    if held_out is not None:
        predicted[problem.plan.held_out_rows] = held_out
    return predicted


def _drop(problem: Problem, usual: np.ndarray, probed: np.ndarray) -> tuple[float, Drop]:
    """Judges the probed predictions against the usual ones, on the rows that have both and by the problem's units."""
    has_both = ~np.isnan(usual[:, 0] + probed[:, 0])
    folds = [fold for split in problem.plan.cv_repeat(0) for fold in problem.folds(split)]

    def scores(predicted: np.ndarray) -> np.ndarray:
        chosen = ((fold, np.flatnonzero(has_both[fold.held_out_index])) for fold in folds)
        parts = [scoring.Predicted(fold, at, predicted[fold.held_out_index[at]]) for fold, at in chosen if len(at)]
        return scoring.resampled_scores(problem, parts)

    fit = judged(Recipe(""), scores(probed), scores(usual), problem.metric, 0.0, problem.units)
    return fit.score, (fit.gap, fit.low, fit.high)
