"""Outsiders to test the ranges on (fig. 7), and the reference's score as features are added (fig. 6)."""

from dataclasses import replace

import numpy as np

from mamcr_core.catalogue import progress
from mamcr_core.consensus.merge import merge
from mamcr_core.findings.evidence import ExplainedModels
from mamcr_core.findings.steps import step_of
from mamcr_core.models.base import GamClass
from mamcr_core.questions.checks.evidence import FRESH, INCLUSION, Inclusion
from mamcr_core.rashomon.fit import Fit, named
from mamcr_core.rashomon.sampling import as_sampled
from mamcr_core.run.explaining import Explanations
from mamcr_core.run.quotas import fresh_quotas
from mamcr_core.run.ranges.ends import movable_fits
from mamcr_core.run.ranges.following import Aim, follow
from mamcr_core.run.sampled import class_quotas
from mamcr_core.run.stage import Run, Stage, When

OTHER_SETTINGS = 2  # for each class
RANDOM_MOVES = (0.2, 0.2, 0.5, 0.5, 0.5, 0.5, 1.0, 1.0)  # each to the edge of the set, at this share of the widest ε
EVERY_SIZE_UP_TO = 8


def _draw_fresh(run: Run) -> Run:
    """Explains good models that had no part in the ranges: outsiders, or under the paper's preset further samples."""
    widest, procedure = run.settings.max_epsilon, run.settings.procedure
    if procedure.searches:
        found = named([*_with_other_settings(run), *_moved_at_random(run)], "outsider")
    else:
        drawn = procedure.sampler.sample(run.table, fresh_quotas(class_quotas(run)), widest, "fresh")
        found = named(drawn, "sampled", "fresh")
    members = [fit for fit in found if fit.is_good(widest)]
    (explanations := Explanations(run, members)).explain()
    records = tuple(replace(fit, recipe=replace(fit.recipe, leaning=None), models=()) for fit in members)
    return run.measuring(FRESH, ExplainedModels(records, explanations.finished().raw))


def _with_other_settings(run: Run) -> list[Fit]:
    """Fits each good class with other settings, and without a random half of the features that cost little."""
    problem, table, recipes = run.problem, run.table, []
    spare = [
        cost.without[0]
        for cost in run.evidence.costs
        if len(cost.without) == 1 and cost.gap < run.settings.max_epsilon / 10
    ]
    for name in class_quotas(run):
        grid = problem.model_classes[name].grid()
        for number in range(OTHER_SETTINGS):
            rng, best = problem.rng("outsider", name, number), table.class_recipes[name][number % problem.n_splits]
            lacking = rng.permutation(spare)[: len(spare) // 2].tolist()
            settings, rows = best.settings | grid[number % len(grid)], len(problem.fold(best.split).training)
            other = replace(best, settings=settings, by_fold=(), size=rows * 9 // 10, seed=int(rng.integers(2**31)))
            recipes.append(as_sampled(table, other.dropping(*lacking)))
    return table.fits(recipes)


def _moved_at_random(run: Run) -> list[Fit]:
    """Moves each good class's best in random directions, to the edge of the set at several ε."""
    found, widest = [], run.settings.max_epsilon
    for start, *_ in movable_fits(run).values():
        gaps = [share * widest for share in RANDOM_MOVES if share * widest > start.gap]
        found += follow(run, [(start, Aim((0,), "random", (gap,))) for gap in gaps])
    return [step_of(run.evidence, path, 0) for path in found]


def _add_features(run: Run) -> Run:
    """Scores the reference on the first few features in each explainer's order.

    The orders come from the mean importances of the splits' references. Where refits are dear, only the first is used.
    """
    problem, evidence = run.problem, run.evidence
    is_cheap = isinstance(problem.class_of(evidence.references[0].recipe), GamClass)
    references = [evidence.references[split] for split in (problem.plan.cv_repeat(0) if is_cheap else [0])]
    raw = evidence.models.raw[[evidence.position[each.name] for each in references]]
    values = dict(zip(evidence.explainers, raw.mean(0), strict=True)) | {"mamcr": merge(raw).theta.mean(0)}
    orders = {
        name: tuple(np.argsort(-importances, kind="stable").tolist())
        for name, importances in values.items()
        if not np.isnan(importances).any()
    }
    d = problem.n_features
    sizes = sorted(
        {
            *range(1, min(d, EVERY_SIZE_UP_TO) + 1),
            *np.geomspace(min(d, EVERY_SIZE_UP_TO), d, 4).round().astype(int).tolist(),
        }
    )
    dropped = sorted({tuple(sorted(order[size:])) for order in orders.values() for size in sizes})
    fits = run.table.fits([[each.recipe.dropping(*gone) for each in references] for gone in dropped])
    scores = {fit.without: fit.score for fit in fits}
    curves = {name: tuple(scores[tuple(sorted(order[size:]))] for size in sizes) for name, order in orders.items()}
    return run.measuring(INCLUSION, Inclusion(tuple(sizes), curves, orders))


STAGES = (
    Stage(progress.CHECKING_THE_RANGES, 11, _draw_fresh, gives=FRESH, when=When.FOR_THE_FILES),
    Stage(progress.ADDING_FEATURES, 2, _add_features, gives=INCLUSION, when=When.IN_FULL),
)
