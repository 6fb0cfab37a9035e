"""The findings as data frames: what the output files hold and the pages show."""

import json

import numpy as np
import pandas as pd

from mamcr_core.errors import InputError
from mamcr_core.findings.evidence import ModelRecord
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.questions.own_model.answer import placement
from mamcr_core.questions.protected.answer import attributes
from mamcr_core.questions.stability.answer import SOURCES, changes_without_an_explainer, spread_sources
from mamcr_core.rashomon.membership import is_member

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


def good_models(findings: Findings, *, without: tuple[str, ...] = (), within: float | None = None) -> pd.DataFrame:
    """Members, best first, that were fitted without these features and whose gap is at most `within`."""
    evidence = findings.evidence
    if unknown := [name for name in without if name not in evidence.features]:
        raise InputError(f"The audit has no feature {unknown[0]!r}.")
    absent = {evidence.features.index(name) for name in without}
    lacks = np.array([absent <= set(record.recipe.without) for record in evidence.models.records], bool)
    near = is_member(evidence.models.column("gap"), True, findings.epsilon if within is None else within)
    return models(findings)[findings.members & lacks & near].sort_values("gap", kind="stable", ignore_index=True)


def protected(findings: Findings) -> pd.DataFrame:
    """For each attribute and measure, the difference between groups across the good models."""
    rows = [
        (attribute.name, found.measure, found.may_use_protected, len(found.differences), *found.spread)
        for attribute in attributes(findings)
        for found in attribute.disparities
    ]
    return pd.DataFrame(
        rows, columns=["attribute", "measure", "may_use_protected", "models", "lower", "median", "upper"]
    )


def own_model(findings: Findings) -> pd.DataFrame:
    """Where the reliance of the user's own model lies in each range."""
    placed = placement(findings)
    rows = (
        [
            (
                finding.name,
                placed.theta[finding.features[0]],
                placed.place(finding),
                finding.lower,
                finding.upper,
                finding.median,
            )
            for finding in findings.features
        ]
        if placed
        else []
    )
    return pd.DataFrame(rows, columns=["feature", "theta", "place", "lower", "upper", "median"])


def _names(findings: Findings, features: tuple[int, ...]) -> str:
    return "; ".join(findings.evidence.features[j] for j in features)


def _long(axes: dict) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)
