"""The Rashomon set class by class: which classes have good models, and where they disagree."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.findings.view import Findings

FEWEST_OF_A_CLASS = 5
MOSTLY, SELDOM = 0.75, 0.25


@dataclass(frozen=True, eq=False)
class ClassFindings:
    name: str
    sampled: np.ndarray  # marks its sampled members in `Evidence.models`
    members: np.ndarray  # the same, witnesses included


@dataclass(frozen=True)
class ClassConflict:
    feature: str
    relied_on_by: tuple[str, ...]
    ignored_by: tuple[str, ...]


def by_class(findings: Findings) -> list[ClassFindings]:
    evidence = findings.evidence
    classes = np.array([record.recipe.model_class for record in evidence.models.records], object)
    return [
        ClassFindings(name, findings.sampled & (classes == name), findings.members & (classes == name))
        for name in evidence.about.model_classes
    ]


def class_conflicts(findings: Findings) -> list[ClassConflict]:
    """Features that most members of one class rely on, and few of another."""
    relies = findings.consensus.theta >= findings.lens.materiality
    use = {c.name: relies[c.sampled].mean(0) for c in by_class(findings) if c.sampled.sum() >= FEWEST_OF_A_CLASS}
    candidates = [
        ClassConflict(
            findings.evidence.features[j],
            tuple(name for name, share in use.items() if share[j] >= MOSTLY),
            tuple(name for name, share in use.items() if share[j] <= SELDOM),
        )
        for j in findings.order
    ]
    return [found for found in candidates if found.relied_on_by and found.ignored_by]
