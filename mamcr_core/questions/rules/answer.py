"""The good rule lists, and their rules as a data frame."""

from collections.abc import Sequence

import pandas as pd

from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import counted, percent

COLUMNS = ["model", "rule", "conditions", "predicts", "support", "confidence", "lift", "rows_decided"]


def good_lists(findings: Findings) -> list[Fit]:
    """References first, then sampled lists and then witnesses, each by their gap."""
    records = zip(findings.evidence.models.records, findings.members, strict=True)
    lists = [record for record, member in records if member and record.details.rules]
    return sorted(lists, key=lambda record: (record.origin != "reference", not record.is_sampled, record.gap))


def readable_lists(findings: Findings) -> list[Fit]:
    """The good lists or, where none is good, each class's best."""
    best: dict[str, Fit] = {}
    for record in sorted(findings.evidence.models.records, key=lambda record: record.gap):
        if record.details.rules and record.is_sampled:
            best.setdefault(record.recipe.model_class, record)
    return good_lists(findings) or list(best.values())


def shortfall(findings: Findings, record: Fit) -> str:
    """Empty for a good list."""
    if findings.members[findings.evidence.position[record.name]]:
        return ""
    behind = (
        f"gives up {percent(record.gap)} of {findings.evidence.metric.whole}"
        if record.beats_baseline
        else "does not beat guessing"
    )
    return f"No rule list is a good model at this ε. This one {behind}, and has no part in the findings."


def rules(findings: Findings, records: Sequence[Fit] | None = None) -> pd.DataFrame:
    """Of these lists, or of all that are readable."""
    classes = findings.evidence.about.classes
    rows = [
        (
            record.name,
            number,
            rule.text,
            classes[rule.predicts],
            rule.support,
            rule.confidence,
            rule.lift,
            rule.captured,
        )
        for record in (readable_lists(findings) if records is None else records)
        for number, rule in enumerate(record.details.rules, 1)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def list_label(evidence: Evidence, record: Fit) -> str:
    length, score = counted(len(record.details.rules) - 1, "rule"), f"{evidence.metric.label} {record.score:.3f}"
    return f"{record.name}: {class_label(record.recipe.model_class)}, {length}, {score}"
