"""The Rashomon set class by class."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.findings.view import Findings


@dataclass(frozen=True, eq=False)
class ClassFindings:
    name: str
    sampled: np.ndarray  # marks its sampled members in `Evidence.models`
    members: np.ndarray  # the same, witnesses included
    good_models: int


def by_class(findings: Findings) -> list[ClassFindings]:
    """Marks the members of each class that was searched."""
    evidence = findings.evidence
    classes = np.array([record.recipe.model_class for record in evidence.models.records], object)
    marks = {name: classes == name for name in evidence.about.model_classes}
    return [
        ClassFindings(name, findings.sampled & own, findings.members & own, int((findings.good & own).sum()))
        for name, own in marks.items()
    ]
