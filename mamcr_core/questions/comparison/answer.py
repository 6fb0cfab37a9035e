"""Two audits side by side. Features are matched by name."""

import numpy as np
import pandas as pd

from mamcr_core.findings.view import Finding, Findings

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
    """The data and settings in which the two audits differ."""
    a, b = _made_with(first), _made_with(second)
    return {name: (a[name], b[name]) for name in a if a[name] != b[name]}


def _side(prefix: str, finding: Finding | None) -> dict[str, object]:
    figures = {f"{prefix}_{name}": getattr(finding, name, np.nan) for name in _FIGURES}
    return {f"{prefix}_verdict": finding.verdict if finding else ABSENT, **figures}


def _made_with(findings: Findings) -> dict[str, str]:
    about = findings.evidence.about
    return {
        "Table": f"{about.name} ({about.fingerprint[:8]})",
        "Rows": f"{about.rows:,}",
        "Target": about.target,
        "Metric": findings.evidence.metric.label,
        "ε": f"{findings.epsilon:g}",
        "Explainers": ", ".join(findings.explainers),
        "Model classes": ", ".join(about.model_classes),
        "Splits": str(len(findings.evidence.splits)),
        "Materiality threshold": f"{findings.lens.materiality:g}",
        "RBO p": f"{findings.lens.rbo_p:g}",
        "Preset": about.preset or "none",
        "Engine": about.engine,
        "Seed": str(about.seed),
    }
