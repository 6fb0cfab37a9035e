"""The stage for protected attributes: their stand-ins, how models treat their groups, and the search for others."""

from dataclasses import replace
from typing import Any

import numpy as np

from mamcr_core.catalogue.protected import COMPARING
from mamcr_core.evaluation.groupings import Grouping
from mamcr_core.findings.protection import (
    PROTECTION,
    Comparison,
    GroupRates,
    Protected,
    Protection,
    StandIns,
)
from mamcr_core.models.base import Recipe
from mamcr_core.models.description import Description
from mamcr_core.questions.protected.search import Search
from mamcr_core.questions.protected.stand_ins import find_stand_ins
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.sampling import as_sampled
from mamcr_core.run.stage import Run, Stage
from mamcr_core.run.treatment import Setup, groups_in, measure_names, measure_one_split, setup_of

MODELS_COMPARED = 24
MEMBERS_TRIED = 4


def _measure(run: Run) -> Run:
    setup = setup_of(run)
    rule = setup.rule
    search, stand_ins = Search(run, setup), _stand_ins(run, setup)
    sampled, evenest = _sampled(run, setup)
    if len(setup.protected) < run.problem.n_features:
        search.explore(stand_ins, evenest)
    models = (*search.own(), search.reference, *search.alternatives)
    code = int(rule.sign < 0) if rule.code is None else rule.code
    comparison = Comparison(rule.outcome, rule.rate, groups_in(run.problem, setup), models, rule.is_favourable, code)
    return run.measuring(PROTECTION, Protection(sampled, stand_ins, comparison))


STAGE = Stage(
    COMPARING,
    12,
    _measure,
    lambda run: run.evidence.has_skill and bool(run.settings.protected),
    PROTECTION,
)


def _stand_ins(run: Run, setup: Setup) -> tuple[StandIns, ...]:
    items = [(each, group, setup.protected) for each in setup.groupings for group in range(len(each.spans))]
    found = zip(items, run.workers(_stand_ins_of, items, lambda _: 0.1), strict=True)
    return tuple(
        StandIns(grouping.feature, grouping.labels[group], together, tuple(map(tuple, alone)))
        for (grouping, group, _), (together, alone) in found
        if together is not None
    )


def _stand_ins_of(problem: Problem, item: tuple[Grouping, int, tuple[int, ...]]) -> Any:
    return find_stand_ins(problem.without_given_rows, item)


def _sampled(run: Run, setup: Setup) -> tuple[tuple[Protected, ...], list[Recipe]]:
    """Measures some sampled models, and their twins: the same recipes without the protected columns.

    Gives their rates by attribute, and the recipes of the good twins whose groups' rates are closest.
    """
    table, widest = run.table, run.settings.max_epsilon
    others = [each for each in run.evidence.models.records if each.origin == "sampled" and each.recipe.size]
    others = others[:: -(-len(others) // MODELS_COMPARED) or 1]
    twins = table.fits([as_sampled(table, each.recipe.in_fold(0).dropping(*setup.protected)) for each in others])
    twins = [table.cost(setup.protected), *map(table.as_cost, twins)]
    fits = [run.evidence.references[0], *others, *(twin for twin in twins if twin.is_good(widest))]
    results = run.workers(measure_one_split, [(fit, setup) for fit in fits], lambda _: 0.005)
    attributes = tuple(
        Protected(
            grouping.feature,
            grouping.labels[: len(grouping.spans)],
            measure_names(run.problem),
            tuple(
                GroupRates(replace(fit, models=(), details=Description()), tuple(map(tuple, found[place])))
                for fit, found in zip(fits, results, strict=True)
            ),
        )
        for place, grouping in enumerate(setup.groupings)
    )
    spreads = [
        (max(np.ptp([rate for rate in measures[0] if rate is not None] or [0]) for measures in found), fit.recipe)
        for fit, found in zip(fits, results, strict=True)
        if fit.recipe.size and fit.without
    ]
    return attributes, [recipe.in_fold(0) for _, recipe in sorted(spreads, key=lambda pair: pair[0])[:MEMBERS_TRIED]]
