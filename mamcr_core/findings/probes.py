"""The probes that matter, and the real columns that were left out: what a reader must know of the score."""

from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.probes import ProbedScore
from mamcr_core.facts.table import LeftOut
from mamcr_core.findings.evidence import About
from mamcr_core.notices import Severity, real_columns_left_out


def probed_scores(about: About) -> list[ProbedScore]:
    """States each probe that matters, in the measure that the first screen gives the best model's score in."""
    name = about.familiar_metric if about.familiar_metric and METRICS[about.metric].reads_probabilities else None
    is_future = any(each.kind == "later" and each.is_applied for each in about.probes)
    return [
        ProbedScore(
            subject=each.columns,
            estimate=Estimate(*each.drop),
            rows=each.rows,
            probe=each.kind,
            metric=name or about.metric,
            label=METRICS[name or about.metric].label,
            scores=each.familiar_scores if name and each.familiar_scores else each.scores,
            is_applied=None if is_future and each.kind not in ("later", "given away") else each.is_applied,
            answers=each.answers,
        )
        for each in about.probes
        if each.matters
    ]


def missed_columns(about: About) -> list[LeftOut]:
    """States the left-out columns that a reader would miss, unless a probe or a caution already tells of them."""
    told = {name for each in about.probes if each.matters for name in each.columns}
    told |= {name for each in about.notices if each.severity == Severity.CAUTION for name in each.columns}
    return [each for each in real_columns_left_out(about.notices, about.ignored) if each.subject[0] not in told]
