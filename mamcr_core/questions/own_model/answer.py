"""Where the user's own model stands: in the Rashomon set or not, and where in each range."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.findings.evidence import ModelRecord
from mamcr_core.findings.summary import listing
from mamcr_core.findings.verdicts import percent
from mamcr_core.findings.view import Finding, Findings

TOLERANCE = 0.005  # half a point of θ, the least that the pages show


@dataclass(frozen=True, eq=False)
class Placement:
    record: ModelRecord
    member: bool
    theta: np.ndarray  # by feature; NaN where every explainer abstains
    gap_error: float
    notes: tuple[str, ...]

    def place(self, finding: Finding) -> str:
        theta = self.theta[finding.features[0]]
        if np.isnan(theta) or np.isnan(finding.sampled_lower):
            return "unknown"
        if theta > finding.sampled_upper + TOLERANCE:
            return "above the range" if theta > finding.upper + TOLERANCE else "above the sampled range"
        if theta < finding.sampled_lower - TOLERANCE:
            return "below the range" if theta < finding.lower - TOLERANCE else "below the sampled range"
        return "inside the sampled range"


def placement(findings: Findings) -> Placement | None:
    own = findings.evidence.own_model
    if own is None:
        return None
    record = own.model.records[0]
    member = bool(findings.members_of(own.model)[0])
    return Placement(record, member, findings.consensus_of(own.model).theta[0], own.gap_error, own.notes)


def sentences(findings: Findings) -> list[str]:
    """Empty where the audit has no model of the user's."""
    placed = placement(findings)
    if placed is None:
        return []
    record = placed.record
    said = [
        f"Your model ({record.recipe.model_class}) is {'in' if placed.member else 'outside'} the Rashomon set: its "
        f"{findings.evidence.metric.label} is {record.score:.3f}, which is {percent(abs(record.gap))} ± "
        f"{percent(placed.gap_error)} {'behind' if record.gap >= 0 else 'ahead of'} m*"
        f"{'' if record.beats_baseline else ' and no better than guessing'}."
    ]
    if record.gap < -findings.epsilon or (record.beats_baseline and not findings.evidence.has_skill):
        said.append(
            "It is well ahead of every model class that was searched. Check that it never saw the held-out rows, "
            "and add a class like it: the ranges describe weaker models."
        )
    for side, word in (("above", "more"), ("below", "less")):
        if names := [finding.name for finding in findings.features if placed.place(finding).startswith(side)]:
            said.append(f"It relies {word} on {listing(names)} than any good model that we sampled.")
    return [*said, *placed.notes]
