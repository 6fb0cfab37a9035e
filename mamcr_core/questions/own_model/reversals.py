"""How many of the user's model's decisions the good models would reverse, and for whom."""

from functools import partial

import numpy as np

from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.groupings import Grouping, grouping_of
from mamcr_core.evaluation.metrics import decide
from mamcr_core.evaluation.rates import rates
from mamcr_core.questions.own_model.evidence import Reversals, Reversed, Stratum
from mamcr_core.questions.own_model.examining import Examined
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.scoring import compared, decisions, unseen
from mamcr_core.run.problems import groupings_of
from mamcr_core.run.stage import Run

MODELS_COMPARED = 60
FEWEST_OF_A_SEGMENT = 30


def find_reversals(run: Run, own: Examined) -> Reversals:
    """Where its own rule is the likeliest of several classes, that is the good models' too."""
    problem, dataset, rows, rule = run.problem, run.problem.dataset, run.problem.plan.compared_rows, run.rule
    protected, theirs = groupings_of(dataset, run.settings), np.zeros(len(dataset.target), np.float32)
    if by_class := rule.own_cutoff is None:
        theirs[:] = own.decided
    else:
        theirs[rows] = rule.own_decisions(own.predicted[rows], dataset.row_weights[rows])

    given = {grouping.feature: grouping for grouping in protected}
    groupings = [given.get(j) or grouping_of(dataset, j) for j in range(problem.n_features)]
    sampled = [record for record in run.evidence.models.records if record.is_sampled]
    sampled = sampled[:: -(-len(sampled) // MODELS_COMPARED) or 1]
    item = (sampled, None if by_class else rule, groupings, theirs.tobytes())
    (results,) = run.workers(_reversed_by, [item], lambda _: 0.0)
    held_out, every, may_be_told = dataset.take(rows), list[Stratum](), list[bool]()
    for each in groupings:
        groups, count = each.of(held_out.values), len(each.labels)
        every += map(partial(Stratum, each.feature), each.labels, np.bincount(groups, minlength=count).tolist())
        may_be_told += held_out.individuals.enough_in(groups, count).tolist()
    large = [place for place, each in enumerate(every) if each.rows >= FEWEST_OF_A_SEGMENT and may_be_told[place]]
    models = tuple(
        Reversed(record.name, share, tuple(by_segment[place] for place in large))
        for record, (share, by_segment) in zip(sampled, results, strict=True)
        if share is not None
    )
    return Reversals(None if by_class else rule.outcome, rule.rate, tuple(every[place] for place in large), models)


def _reversed_by(
    problem: Problem, item: tuple[list[Fit], DecisionRule | None, list[Grouping], bytes]
) -> list[tuple[float | None, list[float | None]]]:
    fits, rule, groupings, packed = item
    dataset, theirs, results = problem.dataset, np.frombuffer(packed, np.float32), []
    groups = [(grouping.of(dataset.values), len(grouping.labels)) for grouping in groupings]
    for fit in fits:
        by_model = unseen(problem, fit.recipe, problem.models(fit.recipe, fit.models))
        if rule is None:
            differ = compared(problem, by_model, lambda rows, predicted: decide(predicted) != theirs[rows])
        else:
            differ = np.abs(decisions(problem, by_model, rule) - theirs)
        rows = np.flatnonzero(~np.isnan(differ))
        differ = differ[rows]
        weights = dataset.row_weights[rows]
        shares = np.concatenate([rates(differ, weights, of_row[rows], count) for of_row, count in groups])
        by_segment = [None if np.isnan(share) else round(share, 4) for share in shares.tolist()]
        results.append((float(np.average(differ, weights=weights)) if len(rows) else None, by_segment))
    return results
