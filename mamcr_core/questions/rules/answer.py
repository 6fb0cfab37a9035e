"""The good rule lists, and their rules as a data frame."""

from collections.abc import Sequence

import pandas as pd

from mamcr_core.findings.evidence import Evidence, ModelRecord
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.text import counted

COLUMNS = ["model", "rule", "conditions", "predicts", "support", "confidence", "lift", "rows_decided"]


def good_lists(findings: Findings) -> list[ModelRecord]:
    """References first, then sampled lists and then witnesses, each by their gap."""
    records = zip(findings.evidence.models.records, findings.members, strict=True)
    lists = [record for record, member in records if member and record.details.rules]
    return sorted(lists, key=lambda record: (record.origin != "reference", not record.is_sampled, record.gap))


def rules(findings: Findings, records: Sequence[ModelRecord] | None = None) -> pd.DataFrame:
    """Of these lists, or of all the good ones."""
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
        for record in (good_lists(findings) if records is None else records)
        for number, rule in enumerate(record.details.rules, 1)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def list_label(evidence: Evidence, record: ModelRecord) -> str:
    length, score = counted(len(record.details.rules) - 1, "rule"), f"{evidence.metric.label} {record.score:.3f}"
    return f"{record.name}: {class_label(record.recipe.model_class)}, {length}, {score}"
