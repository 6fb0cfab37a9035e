"""Two audits side by side. Features are matched by name."""

import numpy as np
import pandas as pd

from mamcr_core.findings.view import Finding, Findings
from mamcr_core.run.record import NOT_RECORDED, made_with

ABSENT = "not audited"
_FIGURES = ("median", "sampled_lower", "sampled_upper", "lower", "upper", "break_even")


def compare(first: Findings, second: Findings) -> pd.DataFrame:
    """One row a feature: changed verdicts first, then by how far the median moved."""
    a, b = ({finding.name: finding for finding in side.features} for side in (first, second))
    frame = pd.DataFrame(
        {"feature": name, **_side("first", a.get(name)), **_side("second", b.get(name))} for name in a | b
    )
    frame.insert(1, "changed", frame.first_verdict != frame.second_verdict)
    frame["median_change"] = frame.second_median - frame.first_median
    order = np.lexsort([-frame.median_change.abs().fillna(0), ~frame.changed])
    return frame.iloc[order].reset_index(drop=True)


def differences(first: Findings, second: Findings) -> dict[str, tuple[str, str]]:
    """The data and options in which the two audits are known to differ."""
    return {
        name: pair
        for name, pair in _side_by_side(first, second).items()
        if NOT_RECORDED not in pair and pair[0] != pair[1]
    }


def unrecorded(first: Findings, second: Findings) -> list[str]:
    """The options that an earlier release did not save, so that the two may differ in them."""
    return [name for name, pair in _side_by_side(first, second).items() if NOT_RECORDED in pair]


def _side_by_side(first: Findings, second: Findings) -> dict[str, tuple[str, str]]:
    a, b = _facts(first), _facts(second)
    return {name: (a[name], b[name]) for name in a}


def _facts(findings: Findings) -> dict[str, str]:
    about = findings.evidence.about
    data = {"Table": f"{about.name} ({about.fingerprint[:8]})", "Rows": f"{about.rows:,}"}
    return data | {fact.label: fact.value for fact in made_with(findings)}


def _side(prefix: str, finding: Finding | None) -> dict[str, object]:
    figures = {f"{prefix}_{name}": getattr(finding, name, np.nan) for name in _FIGURES}
    return {f"{prefix}_verdict": finding.verdict if finding else ABSENT, **figures}
