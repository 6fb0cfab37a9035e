"""How the score of the user's model falls: from its training rows to the held-out ones, and over time."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.evaluation.estimates import Statistic, auc_of, mean_of, shared_bound
from mamcr_core.evaluation.rows import Rows, as_outputs
from mamcr_core.evaluation.segments import Variable
from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.own_model import OverTime, Period, ScoreFall
from mamcr_core.rashomon.fitting import Scored
from mamcr_core.rashomon.problem import Problem


def training_fall(problem: Problem, own: np.ndarray, best: Sequence[Scored]) -> ScoreFall | None:
    """Compares the training rows of a problem's one fold with its held-out rows. `own` is for all the rows."""
    fold, model = problem.fold(0), problem.model(best[0].recipe, best[0].models)
    ours = model.predict(Rows(problem.dataset.values, fold.encoder))
    return _fall(problem, fold.training_index, fold.held_out_index, own, ours)


def over_time(problem: Problem, time: Variable, own: np.ndarray, ours: np.ndarray, output: int) -> OverTime | None:
    """Scores both models in each period. `own` is for all the rows, and `ours` for the held-out ones."""
    dataset, rows, periods = problem.dataset, problem.plan.held_out_rows, []
    truth, best = as_outputs(dataset.target, dataset.task, len(dataset.classes)), np.zeros(own.shape)
    best[rows] = ours
    conditions, period_of = time.segments(dataset, rows)
    for place, when in enumerate(conditions):
        if not (when.is_blank or when.is_negated):
            inside = rows[period_of == place]
            theirs, of_the_best = (_score(problem, inside, each) for each in (own, best))
            means = (
                float(np.average(each[inside, output], weights=dataset.row_weights[inside])) for each in (own, truth)
            )
            scores = (theirs.value, of_the_best.value) if theirs and of_the_best else None
            periods.append(Period(when, len(inside), scores, *means))
    if len(periods) < 2:
        return None
    moments = time.values[rows]
    distinct, counts = np.unique(moments[~np.isnan(moments)], return_counts=True)
    middle = distinct[np.abs(counts.cumsum() - counts.sum() / 2)[:-1].argmin()]
    halves = _fall(problem, rows[moments <= middle], rows[moments > middle], own, best)
    return OverTime(time.about.name, tuple(periods), halves)


def _fall(
    problem: Problem, first: np.ndarray, second: np.ndarray, own: np.ndarray, ours: np.ndarray
) -> ScoreFall | None:
    """Compares two sets of rows that share none, so that their squared errors add."""
    before, after, *of_ours = (_score(problem, rows, each) for each in (own, ours) for rows in (first, second))
    if not (before and after and of_ours[0] and of_ours[1]):
        return None
    loss = (before.value - after.value) * (1 if problem.dataset.classes else -1)
    reach = shared_bound(min(before.units, after.units)) * float(np.hypot(before.error, after.error))
    estimate = Estimate(loss, loss - reach, loss + reach)
    return ScoreFall(before.value, after.value, estimate, (of_ours[0].value, of_ours[1].value))


def _score(problem: Problem, rows: np.ndarray, predicted: np.ndarray) -> Statistic | None:
    """Gives the AUC or the root mean squared error in some rows, or None where too few individuals show it."""
    part, units = problem.dataset.take(rows), problem.plan.units_of(rows)
    truth, predicted = as_outputs(part.target, part.task, len(part.classes)), predicted[rows].astype(float)
    if not part.classes:
        if not part.individuals.enough(np.ones(len(rows), bool)):
            return None
        squared = mean_of((predicted - truth)[:, 0] ** 2, part.row_weights, units)
        root = squared.value**0.5
        return Statistic(root, squared.influence / (2 * root or 1), squared.units)
    told = [
        k for k, cases in enumerate(truth.T == 1) if part.individuals.enough(cases) and part.individuals.enough(~cases)
    ]
    areas = [auc_of(truth[:, k], predicted[:, k], part.row_weights, units) for k in told]
    if not areas:
        return None
    influence = np.mean([each.influence for each in areas], 0)
    return Statistic(float(np.mean([each.value for each in areas])), influence, min(each.units for each in areas))
