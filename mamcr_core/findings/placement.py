"""Where the user's own model stands: in the Rashomon set or not, and where in each range."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from mamcr_core.facts.thresholds import RELIANCE_SHOWN
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.rashomon.fit import Fit


class PlaceInRange(StrEnum):
    UNKNOWN = "unknown"
    FAR_BELOW = "below the range"
    BELOW = "below the sampled range"
    INSIDE = "inside the sampled range"
    ABOVE = "above the sampled range"
    FAR_ABOVE = "above the range"


@dataclass(frozen=True, eq=False)
class Placement:
    record: Fit
    member: bool
    theta: np.ndarray  # by feature; NaN where every explainer abstains
    notes: tuple[str, ...]

    def place(self, finding: Finding) -> PlaceInRange:
        theta = self.theta[finding.features[0]]
        if np.isnan(theta) or np.isnan(finding.sampled_lower):
            return PlaceInRange.UNKNOWN
        if theta > finding.sampled_upper + RELIANCE_SHOWN:
            return PlaceInRange.FAR_ABOVE if theta > finding.upper + RELIANCE_SHOWN else PlaceInRange.ABOVE
        if theta < finding.sampled_lower - RELIANCE_SHOWN:
            return PlaceInRange.FAR_BELOW if theta < finding.lower - RELIANCE_SHOWN else PlaceInRange.BELOW
        return PlaceInRange.INSIDE


def placement(findings: Findings) -> Placement | None:
    own = findings.evidence.own_model
    if own is None:
        return None
    record = own.model.records[0]
    member = bool(findings.members_of(own.model)[0])
    return Placement(record, member, findings.consensus_of(own.model).theta[0], own.notes)
