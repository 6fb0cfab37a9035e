"""Fresh members to test the ranges on (fig. 7), and the reference's score as features are added (fig. 6)."""

from dataclasses import replace

import numpy as np

from mamcr_core.consensus.merge import merge
from mamcr_core.findings.evidence import ExplainedModels
from mamcr_core.models.description import Description
from mamcr_core.questions.checks.evidence import FRESH, INCLUSION, Inclusion
from mamcr_core.rashomon.sampling import sample
from mamcr_core.run.costs import fresh_quotas
from mamcr_core.run.explaining import Explanations
from mamcr_core.run.pipeline import class_quotas, named
from mamcr_core.run.stage import Run, Stage, When

EVERY_SIZE_UP_TO = 8


def _sample_fresh(run: Run) -> Run:
    widest = run.settings.max_epsilon
    candidates = sample(run.table, fresh_quotas(class_quotas(run)), widest, "fresh")
    members = named((fit for fit in candidates if fit.is_good(widest)), "sampled", "fresh")
    (explanations := Explanations(run.workers, run.settings, members)).explain()
    records = tuple(replace(fit, models=(), details=Description()) for fit in members)
    return run.measuring(FRESH, ExplainedModels(records, explanations.finished().raw))


def _add_features(run: Run) -> Run:
    """Orders come from the mean importances of the splits' references; dear refits use the first only."""
    problem, evidence = run.problem, run.evidence
    is_cheap = problem.class_of(evidence.references[0].recipe).sums_terms
    references = [evidence.references[split] for split in (problem.plan.deal(0) if is_cheap else [0])]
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
    Stage("Checking the ranges on fresh models", 11, _sample_fresh, gives=FRESH, when=When.FOR_THE_FILES),
    Stage("Adding features in each explainer's order", 2, _add_features, gives=INCLUSION, when=When.IN_FULL),
)
