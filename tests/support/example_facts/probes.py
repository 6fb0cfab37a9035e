from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.probes import ProbedScore


def probed(probe, *columns, metric="accuracy", label="accuracy", is_applied=True):
    return ProbedScore(
        subject=columns,
        estimate=Estimate(0.4, 0.3, 0.5),
        rows=2000,
        probe=probe,
        metric=metric,
        label=label,
        scores=(0.72, 0.62),
        is_applied=is_applied,
    )


EXAMPLES = [
    probed("near-copies"),
    probed("order", metric="r2", label="R²"),
    probed("order", "reading", metric="roc_auc", label="AUC"),
    probed("label", "customer"),
    probed("label", "suburb", is_applied=False),
    probed("label", "shop", is_applied=None),
    probed("later", "date", metric="r2", label="R²"),
    probed("given away", "home goals", "away goals", is_applied=False),
    probed("given away", "last review"),
]
