"""The sets of columns as a data frame, and a what-if in words."""

import pandas as pd

from mamcr_core.findings.answers import names_in
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import cost_with_span, given_up
from mamcr_core.models.registry import class_label
from mamcr_core.run.what_if import Using, name_of
from mamcr_core.text import counted, listing, percent

COLUMNS = ["kind", "features", "gap", "gap_low", "gap_high", "sure", "complete", "model"]


def sets(findings: Findings) -> pd.DataFrame:
    found = findings.sets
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
            name_of(findings.evidence, each.fit),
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
        for each in (findings.sets.by_size if findings.sets else ())
    ]
    return pd.DataFrame(rows, columns=["columns", "features", "score", "gap", "gap_low", "gap_high"])


def what_if(findings: Findings, found: Using, allowed: int) -> list[str]:
    epsilon = findings.epsilon
    if not found.beats_baseline:
        return [f"Not enough: with {counted(allowed, 'column')}, we found no model that beats guessing."]
    if found.gap <= epsilon:
        verdict = "Enough" if found.gap_high <= epsilon else "Probably enough, but a close call"
    else:
        verdict = "Not enough" if found.gap_low > epsilon else "Probably not enough, but a close call"
    cost = given_up(cost_with_span(found.gap, found.gap_low, found.gap_high, epsilon))
    fewer = f" It uses only {listing(found.features, 8)}." if len(found.features) < allowed else ""
    return [
        f"{verdict}: with {counted(allowed, 'column')}, a model {cost}, where {percent(epsilon)} is allowed.",
        f"It is {found.name} ({class_label(found.model_class).lower()}), with {findings.evidence.metric.label} "
        f"{found.score:.3f}.{fewer}",
    ]
