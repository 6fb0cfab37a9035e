"""The findings as data frames: what the output files hold and the pages show."""

import json

import numpy as np
import pandas as pd

from mamcr_core.findings.evidence import ModelRecord
from mamcr_core.findings.stability import SOURCES, changes_without_an_explainer, spread_sources
from mamcr_core.findings.view import Finding, Findings

_FIGURES = ("lower", "upper", "sampled_lower", "sampled_upper", "median", "break_even", "break_even_error")


def _figures(findings: Findings, finding: Finding) -> dict[str, object]:
    return {
        "verdict": finding.verdict,
        **{name: getattr(finding, name) for name in _FIGURES},
        "relying": finding.relying,
        "sampled_members": int(findings.sampled.sum()),
        "supporting_splits": finding.supporting_splits,
        "splits": len(findings.evidence.splits),
        "reason": finding.reason,
    }


def ranges(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame([{"feature": finding.name, **_figures(findings, finding)} for finding in findings.features])


def groups(findings: Findings) -> pd.DataFrame:
    rows = [
        {"group": group.name, "features": _names(findings, group.features), **_figures(findings, group)}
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
    ]
    return pd.DataFrame(rows, columns=columns)


def models(findings: Findings) -> pd.DataFrame:
    def row(record: ModelRecord, member: bool) -> dict[str, object]:
        recipe, evidence = record.recipe, findings.evidence
        split = evidence.splits[recipe.split]
        return {
            "model": record.name,
            "model_class": recipe.model_class,
            "origin": record.origin,
            "score": record.score,
            "gap": record.gap,
            "member": member,
            "reference_score": split.reference_score if record.is_sampled else evidence.reference_score,
            "split": recipe.split + 1,
            "training_rows": recipe.size or split.training_rows,
            "settings": json.dumps(recipe.settings),
            "without": _names(findings, recipe.without),
            "leans_on": _names(findings, record.witness_for if record.origin == "leaning" else ()),
        }

    return pd.DataFrame(map(row, findings.evidence.models.records, findings.members.tolist()))


def importances(findings: Findings) -> pd.DataFrame:
    evidence, consensus = findings.evidence, findings.consensus
    axes = {"model": list(evidence.position), "explainer": findings.explainers, "feature": evidence.features}
    return _long(axes).assign(
        raw=evidence.models.raw[:, list(findings.explainer_positions)].ravel(),
        share=consensus.shares.ravel(),
        similarity=np.repeat(consensus.similarity.ravel(), len(evidence.features)),
    )


def theta(findings: Findings) -> pd.DataFrame:
    axes = {"model": list(findings.evidence.position), "feature": findings.evidence.features}
    return _long(axes).assign(theta=findings.consensus.theta.ravel())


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


def _names(findings: Findings, features: tuple[int, ...]) -> str:
    return "; ".join(findings.evidence.features[j] for j in features)


def _long(axes: dict) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)
