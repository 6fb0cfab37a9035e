"""The sets of columns as a data frame, and a what-if in words."""

from dataclasses import dataclass

import pandas as pd

from mamcr_core.findings.answers import names_in
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import cost_with_span, given_up
from mamcr_core.models.registry import class_label
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import counted, percent

COLUMNS = ["kind", "features", "gap", "gap_low", "gap_high", "sure", "complete", "model"]


@dataclass(frozen=True)
class Using:
    """A what-if, as `Audit.using` gives it."""

    name: str
    model_class: str
    features: tuple[str, ...]
    score: float
    gap: float
    gap_low: float
    gap_high: float
    beats_baseline: bool

    @classmethod
    def of(cls, evidence: Evidence, cost: Fit) -> "Using":
        used = tuple(name for j, name in enumerate(evidence.features) if j not in cost.without)
        figures = cost.score, cost.gap, cost.low, cost.high, cost.beats_baseline
        return cls(evidence.name_of(cost), cost.recipe.model_class, used, *figures)


def sets(findings: Findings) -> pd.DataFrame:
    found = findings.all_sets
    kinds = {"enough": found.enough, "one_needed": found.one_needed} if found else {}
    rows = [
        (
            kind,
            "; ".join(names_in(findings, each)),
            each.fit.gap,
            each.fit.low,
            each.fit.high,
            each.is_sure,
            bool(found and found.is_complete),
            findings.evidence.name_of(each.fit),
        )
        for kind, listed in kinds.items()
        for each in listed
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def sizes(findings: Findings) -> pd.DataFrame:
    rows = [
        (
            len(each.features),
            "; ".join(names_in(findings, each)),
            each.fit.score,
            each.fit.gap,
            each.fit.low,
            each.fit.high,
        )
        for each in (findings.all_sets.by_size if findings.all_sets else ())
    ]
    return pd.DataFrame(rows, columns=["columns", "features", "score", "gap", "gap_low", "gap_high"])


def what_if(findings: Findings, cost: Fit) -> list[str]:
    evidence, epsilon = findings.evidence, findings.epsilon
    columns = counted(len(evidence.features) - len(cost.without), "column")
    if not cost.beats_baseline:
        return [f"Not enough: with {columns}, we found no model that beats guessing."]
    likely = "Probably enough" if cost.is_good(epsilon) else "Probably not enough"
    verdict = {"no": "Enough", "yes": "Not enough", "close": f"{likely}, but a close call"}[cost.need(epsilon)]
    words, kind = given_up(cost_with_span(cost, epsilon)), class_label(cost.recipe.model_class).lower()
    return [
        f"{verdict}: with {columns}, a model {words}, where {percent(epsilon)} is allowed.",
        f"It is {evidence.name_of(cost)} ({kind}), with {evidence.metric.label} {cost.score:.3f}.",
    ]
