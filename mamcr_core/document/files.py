"""The output files of an audit, other than the report and the saved audit."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import pandas as pd

from mamcr_core.findings import tables
from mamcr_core.findings.summary import headline, notices
from mamcr_core.findings.view import Findings
from mamcr_core.questions.own_model import answer as own_model
from mamcr_core.questions.protected import answer as protected

TABLES: dict[str, Callable[[Findings], pd.DataFrame]] = {
    "ranges.csv": tables.ranges,
    "groups.csv": tables.groups,
    "stability.csv": tables.stability,
    "protected.csv": tables.protected,
    "own_model.csv": tables.own_model,
    "models.csv": tables.models,
    "importances.csv": tables.importances,
    "theta.csv": tables.theta,
}
FORMULA = re.compile(r" *(?![-+][0-9.]+\Z)[-=+@\t\r]")  # a label such as -1 is only a number


def to_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.rename(columns=_inert)
    for position, (_, column) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(position, column.map({cell: _inert(cell) for cell in column.unique()}))
    return safe.to_csv(index=False, lineterminator="\n")


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def summary(findings: Findings) -> dict[str, Any]:
    evidence = findings.evidence
    return asdict(evidence.about) | {
        "baseline": evidence.baseline,
        "reference_score": evidence.reference_score,
        "epsilon": findings.epsilon,
        "noise": evidence.noise,
        "explainers": findings.explainers,
        "rbo_p": findings.lens.rbo_p,
        "materiality": findings.lens.materiality,
        "splits": [asdict(split) for split in evidence.splits],
        "members": int(findings.members.sum()),
        "sampled_members": int(findings.sampled.sum()),
        "explained_models": len(evidence.models) + len(evidence.fresh),
        "failures": [asdict(failure) for failure in evidence.failures],
        "headline": headline(findings),
        "protected": protected.sentences(findings),
        "own_model": own_model.sentences(findings),
        "notices": notices(findings),
    }


def text_files(findings: Findings) -> dict[str, str]:
    """File name: content."""
    files = {name: to_csv(table(findings)) for name, table in TABLES.items()}
    return files | {"summary.json": json.dumps(summary(findings), indent=2, ensure_ascii=False) + "\n"}
