"""The verdicts and their figures, as data frames."""

import numpy as np
import pandas as pd

from mamcr_core.findings.view import Finding, Findings

_RANGE_FIGURES = ("lower", "upper", "sampled_lower", "sampled_upper", "median", "break_even", "break_even_error")
_NEED_AND_USE = ("needed", "break_even_low", "break_even_high", "rows_to_settle", "used", "use_share")


def _figures(findings: Findings, finding: Finding) -> dict[str, object]:
    return {
        "verdict": finding.verdict,
        **{name: getattr(finding, name) for name in _RANGE_FIGURES},
        "relying": finding.relying,
        "sampled_members": int(findings.sampled.sum()),
        "supporting_splits": finding.supporting_splits,
        "splits": len(findings.evidence.splits),
        "reason": finding.reason,
        **{name: getattr(finding, name) for name in _NEED_AND_USE},
    }


def ranges(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame(
        {"feature": finding.name, **_figures(findings, finding), **_way(findings, finding)}
        for finding in findings.features
    )


def _way(findings: Findings, finding: Finding) -> dict[str, object]:
    effect = findings.effects.get(finding.features[0])
    other = effect.depends_on if effect else None
    return {
        "direction": findings.direction(finding),
        "effect": effect.span if effect else np.nan,
        "agree": effect.claim.share if effect else np.nan,
        "depends_on": None if other is None else findings.evidence.features[other],
    }


def groups(findings: Findings) -> pd.DataFrame:
    rows = [
        {"group": group.name, "features": findings.evidence.names(group.features), **_figures(findings, group)}
        for group in findings.groups
    ]
    columns = [
        "group",
        "features",
        "break_even",
        "verdict",
        "break_even_error",
        "median",
        "supporting_splits",
        "reason",
        "needed",
        "break_even_low",
        "break_even_high",
    ]
    return pd.DataFrame(rows, columns=columns)
