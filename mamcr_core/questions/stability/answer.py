"""Where a feature's spread comes from, and whether its verdict rests on one explainer."""

import numpy as np
import pandas as pd

from mamcr_core.findings.verdicts import Verdict
from mamcr_core.findings.view import Findings

SOURCES = ("model", "method", "split")


def spread_sources(findings: Findings) -> np.ndarray:
    """(features, SOURCES): the variance of the sampled members' shares, divided into parts that sum to 1.

    Method is the variance among explainers on the same model, model that among the models of a split, and split that
    among the splits. NaN where nothing varies, and for the split where there is only one.
    """
    shares, splits = findings.consensus.shares[findings.sampled], findings.splits[findings.sampled]
    if not len(shares):
        return np.full((shares.shape[2], len(SOURCES)), np.nan)
    by_model = np.nanmean(shares, 1)
    by_split = np.empty_like(by_model)
    for split in np.unique(splits):
        by_split[splits == split] = by_model[splits == split].mean(0)
    parts = np.column_stack([((by_model - by_split) ** 2).mean(0), np.nanvar(shares, 1).mean(0), by_split.var(0)])
    total = parts.sum(1, keepdims=True)
    parts /= np.where(total > 1e-18, total, np.nan)
    if len(findings.evidence.splits) == 1:
        parts[:, 2] = np.nan
    return parts


def changes_without_an_explainer(findings: Findings) -> dict[str, dict[str, Verdict]]:
    """For each feature, the explainers whose absence changes its verdict, and to what. Empty where it survives."""
    return findings.memoised("changes without an explainer", _changes, findings)


def _changes(findings: Findings) -> dict[str, dict[str, Verdict]]:
    verdicts, fitted = findings.verdicts, findings.without_ends
    changes: dict[str, dict[str, Verdict]] = {name: {} for name in verdicts}
    for left_out in findings.explainers if len(findings.explainers) > 1 else ():
        others = fitted.with_lens(explainers=tuple(name for name in findings.explainers if name != left_out))
        for j, name in enumerate(findings.evidence.features):
            if (verdict := others.judged((j,))[0]) != verdicts[name]:
                changes[name][left_out] = verdict
    return changes


def stability(findings: Findings) -> pd.DataFrame:
    sources, changes = spread_sources(findings), changes_without_an_explainer(findings)
    return pd.DataFrame(
        {
            "feature": finding.name,
            "verdict": finding.verdict,
            "supporting_splits": finding.supporting_splits,
            "split_verdicts": ", ".join(finding.split_verdicts),
            **{f"spread_from_{name}": share for name, share in zip(SOURCES, sources[finding.features[0]], strict=True)},
            "survives_any_explainer": not changes[finding.name],
            "changes": "; ".join(f"{verdict} without {name}" for name, verdict in changes[finding.name].items()),
        }
        for finding in findings.features
    )
