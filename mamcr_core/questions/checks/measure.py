"""Fresh members to test the ranges on (fig. 7), and the reference's score as features are added (fig. 6)."""

import numpy as np

from mamcr_core.consensus.merge import merge
from mamcr_core.findings.evidence import ExplainedModels
from mamcr_core.questions.checks.evidence import INCLUSION, Inclusion
from mamcr_core.rashomon.problem import Problem, Runner, held_out_score
from mamcr_core.run.costs import fresh_quotas
from mamcr_core.run.stage import Run, Stage

EVERY_SIZE_UP_TO = 8


def _sample_fresh(run: Run) -> None:
    assert run.sampler is not None
    widest = run.settings.max_epsilon
    candidates = run.sampler.sample(fresh_quotas(run.quotas), purpose="fresh", within=widest)
    run.fresh = [run.record("sampled", scored, prefix="fresh") for scored in candidates if scored.within(widest)]
    run.explanations.add(run.fresh)


def _add_features(run: Run) -> None:
    references = run.explanations.of([record for record in run.models if record.origin == "reference"])
    run.measured |= INCLUSION.holding(inclusion_curves(run.problem, run.workers, references, run.settings.explainers))


FRESH = Stage("Checking the ranges on fresh models", 11, _sample_fresh)
CURVES = Stage("Adding features in each explainer's order", 2, _add_features)


def inclusion_curves(
    problem: Problem, run: Runner, references: ExplainedModels, explainers: tuple[str, ...]
) -> Inclusion:
    """Orders come from the mean importances of the splits' references; dear refits use the first only."""
    bases = [record.recipe for record in references.records]
    if not problem.class_of(bases[0]).sums_terms or len(problem.plan.splits[0]) > 1:
        bases = bases[:1]
    raw = references.raw[: len(bases)]
    values = dict(zip(explainers, raw.mean(0), strict=True)) | {"mamcr": merge(raw).theta.mean(0)}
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
    scores = run(held_out_score, [base.dropping(*gone) for gone in dropped for base in bases], problem.fit_seconds)
    means = dict(zip(dropped, np.reshape(scores, (len(dropped), len(bases))).mean(1).tolist(), strict=True))
    curves = {name: tuple(means[tuple(sorted(order[size:]))] for size in sizes) for name, order in orders.items()}
    return Inclusion(tuple(sizes), curves, orders)
