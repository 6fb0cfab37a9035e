"""The stage for protected attributes: their stand-ins, how models treat their groups, and the search for others."""

import numpy as np

from mamcr_core.evaluation.rates import rates
from mamcr_core.models.base import Recipe
from mamcr_core.questions.protected.evidence import COMPARISON, PROTECTED, Comparison, Group, GroupRates, Protected
from mamcr_core.questions.protected.search import Search
from mamcr_core.questions.protected.stand_ins import find_stand_ins
from mamcr_core.questions.protected.treatment import Setup, measure_names, measure_one_split
from mamcr_core.rashomon.membership import judge
from mamcr_core.run.problems import decisions_of
from mamcr_core.run.stage import Run, Stage

MODELS_COMPARED = 24
MEMBERS_TRIED = 4


def _measure(run: Run) -> None:
    setup = Setup(*decisions_of(run.problem.dataset, run.settings))
    search = Search(run, setup)
    groups = _groups(run, setup, search.protected)
    sampled, evenest = _sampled(run, setup, search.protected)
    if len(search.protected) < run.problem.n_features:
        search.carry_out(groups, evenest)
    models = (*search.own(), search.reference, *search.alternatives)
    run.measured |= PROTECTED.holding(sampled)
    run.measured |= COMPARISON.holding(Comparison(setup.cutoff.outcome, setup.cutoff.rate, groups, models))


STAGE = Stage(
    "Comparing groups, and searching for alternatives",
    12,
    _measure,
    lambda run: run.has_skill and bool(run.settings.protected),
)


def _groups(run: Run, setup: Setup, protected: tuple[int, ...]) -> tuple[Group, ...]:
    """Those that have held-out rows."""
    dataset, rows, groups = run.problem.dataset, run.problem.plan.held_out_rows, []
    outcomes = setup.cutoff.outcomes(dataset)[rows]
    for grouping in setup.groupings:
        of_row, named = grouping.of(dataset.values[rows]), len(grouping.spans)
        really = rates(outcomes, dataset.row_weights[rows], of_row, len(grouping.labels)).tolist()
        found = run.workers(find_stand_ins, [(grouping, group, protected) for group in range(named)], lambda _: 0.1)
        for group in np.unique(of_row).tolist():
            together, alone = found[group] if group < named else (None, [])
            groups.append(
                Group(
                    grouping.feature,
                    grouping.labels[group],
                    int((of_row == group).sum()),
                    really[group],
                    "unnamed" if group >= named else "reference" if group == grouping.reference else "compared",
                    together,
                    tuple(map(tuple, alone)),
                )
            )
    return tuple(groups)


def _sampled(run: Run, setup: Setup, protected: tuple[int, ...]) -> tuple[tuple[Protected, ...], list[Recipe]]:
    """The rates of some sampled models and of their twins without the protected columns, and the evenest good twins."""
    problem = run.problem
    others = [each.recipe for each in run.models if each.origin == "sampled" and each.split_score is None]
    recipes = [run.references.chosen[0].recipe, *others[:: -(-len(others) // MODELS_COMPARED) or 1]]
    recipes += [recipe.dropping(*protected) for recipe in recipes]
    items = [(recipe, setup) for recipe in recipes]
    results = run.workers(measure_one_split, items, lambda item: problem.fit_seconds(item[0]))
    judged = [
        (judge(problem, recipe, result["score"], run.references.chosen[recipe.split].score), result["rates"])
        for recipe, result in zip(recipes, results, strict=True)
    ]
    attributes = tuple(
        Protected(
            grouping.feature,
            grouping.labels[: len(grouping.spans)],
            measure_names(problem),
            tuple(
                GroupRates(not each.recipe.without, each.gap, each.beats_baseline, tuple(map(tuple, found[place])))
                for each, found in judged
            ),
        )
        for place, grouping in enumerate(setup.groupings)
    )
    twins = [
        (max(np.ptp([rate for rate in measures[0] if rate is not None] or [0]) for measures in found), each.recipe)
        for each, found in judged
        if each.recipe.size and each.recipe.without and each.within(run.settings.max_epsilon)
    ]
    return attributes, [recipe for _, recipe in sorted(twins, key=lambda pair: pair[0])[:MEMBERS_TRIED]]
