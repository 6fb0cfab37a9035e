"""The stage that gives each sampled model its cut-off, and compares their lists."""

from collections.abc import Iterator

import numpy as np

from mamcr_core.catalogue import one_row as say
from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.facts.thresholds import MOST_TIED_CASES
from mamcr_core.questions.one_row.evidence import LISTS, Lists, Tally, Voter
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.scoring import predicted_for_the_rule, rows_for_the_rule
from mamcr_core.run.stage import Run, Stage, When


def _measure(run: Run) -> Run:
    problem, rule, rows = run.problem, run.rule, rows_for_the_rule(run.problem)
    can_fit = (fit for fit in run.evidence.models.records if fit.stored or problem.can_fit(fit.recipe))
    fits = sorted((fit for fit in can_fit if fit.is_sampled and fit.beats_baseline), key=lambda fit: fit.gap)
    # The user's cut-off is the best model's own, unless it is that of a model of theirs.
    given = {fit.name: rule.cutoff for fit in run.evidence.references if not run.evidence.own_model}
    found = run.workers(_list_of, [(fit, rule, given.get(fit.name)) for fit in fits], lambda _: 0.005)
    selected = np.array([np.unpackbits(np.frombuffer(marks, np.uint8), count=len(rows)) for *_, marks in found], bool)
    own = own_caught = None
    cases, weights = rule.outcomes(problem.dataset), problem.dataset.row_weights
    if problem.own is not None:
        compared = problem.plan.compared_rows
        own = rule.own_selects(problem.own[rows]) & ~np.isnan(problem.own[rows, 0])
        own_caught = _caught(rule.own_selects(problem.own[compared]), (cases * weights)[compared])
    if cases[cases < 1].sum() > MOST_TIED_CASES * cases.sum():
        found, own_caught = [(cutoff, None, marks) for cutoff, _, marks in found], None
    voters = tuple(Voter(fit.name, cutoff, caught) for fit, (cutoff, caught, _) in zip(fits, found, strict=True))
    marks = np.vstack([selected.reshape(-1, len(rows)), *([] if own is None else [own])]).astype(np.float32)
    differences = (marks @ (1 - marks).T + (1 - marks) @ marks.T).astype(np.int32)
    return run.measuring(
        LISTS, Lists(voters, tuple(tallies(selected, own)), float(cases.mean()), differences, own_caught)
    )


def _list_of(problem: Problem, item: tuple[Fit, DecisionRule, float | None]) -> tuple[float, float | None, bytes]:
    """Gives a model's cut-off, the share of the true cases that it catches, and its list as packed bits."""
    fit, rule, given = item
    rows, predicted, recipe = rows_for_the_rule(problem), predicted_for_the_rule(problem, fit), fit.recipe
    weights = problem.dataset.row_weights[rows]
    cutoff = rule.cutoff_for(predicted, weights) if given is None else given
    selected, fold = rule.selects(predicted, cutoff), problem.plan.splits[recipe.split][recipe.fold]
    if problem.judges_on_the_fold(recipe):
        unseen = np.isin(rows, fold.held_out)
    else:
        unseen = ~np.isin(rows, fold.training[problem.training_positions(recipe)])
    cases = problem.memoised(("cases", rule), lambda: rule.outcomes(problem.dataset)[rows] * weights)
    return cutoff, _caught(selected[unseen], cases[unseen]), np.packbits(selected).tobytes()


def _caught(selected: np.ndarray, cases: np.ndarray) -> float | None:
    return float(cases @ selected / cases.sum()) if cases.any() else None


def tallies(selected: np.ndarray, own: np.ndarray | None) -> Iterator[Tally]:
    """Takes decisions as (models, rows), and gives the tally of the first model, of the first two, and so on."""
    marks, lengths = selected.astype(np.float32), selected.sum(-1)
    lacking = lengths[:, None] - marks @ marks.T  # |A \ B| for each two lists
    votes = np.zeros(selected.shape[-1], int)
    for count, marked in enumerate(selected, 1):
        votes += marked
        pairs = lacking[:count, :count][~np.eye(count, dtype=bool)]
        theirs = () if own is None else (own.sum(), (own & (votes == count)).sum(), (own & (votes == 0)).sum())
        shared = (votes == count).sum(), ((votes > 0) & (votes < count)).sum(), np.median(pairs) if count > 1 else 0
        yield Tally(len(votes), *(round(float(each)) for each in (np.median(lengths[:count]), *shared, *theirs)))


STAGE = Stage(
    say.COMPARING,
    3,
    _measure,
    lambda run: run.evidence.has_skill and run.evidence.rule is not None,
    LISTS,
    When.FOR_THE_FILES,
)
