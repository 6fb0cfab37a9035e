"""The reference's score as features are added in each explainer's order and in MAMCR's (fig. 6)."""

import numpy as np

from mamcr_core.consensus.merge import merge
from mamcr_core.findings.evidence import ExplainedModels, Inclusion
from mamcr_core.rashomon.problem import Problem, Runner, held_out_score

EVERY_SIZE_UP_TO = 8
SECONDS_FOR_ALL_SPLITS = 0.02


def inclusion_curves(
    problem: Problem, run: Runner, references: ExplainedModels, explainers: tuple[str, ...]
) -> Inclusion:
    """Orders come from the mean importances of the splits' references; slow models use the first split only."""
    bases = [record.recipe for record in references.records]
    if problem.fit_seconds(bases[0]) > SECONDS_FOR_ALL_SPLITS:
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
