"""Where the user's own model stands: in the Rashomon set or not, and where in each range."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.catalogue.own_model import PLACE_WORDS
from mamcr_core.facts.fact import Estimate, Status
from mamcr_core.facts.own_model import OwnReliance, PlaceInRange
from mamcr_core.facts.thresholds import RELIANCE_SHOWN
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.rashomon.fit import Fit


@dataclass(frozen=True, eq=False)
class Placement:
    """The user's model at one ε, with one choice of explainers."""

    record: Fit
    member: bool
    theta: np.ndarray  # by feature; NaN where every explainer abstains
    notes: tuple[str, ...]

    def reliance(self, finding: Finding) -> OwnReliance:
        """States the model's θ for a feature, and where it lies in the feature's range."""
        theta = self.theta[finding.features[0]]
        place = _place(theta, finding)
        return OwnReliance(
            subject=(finding.name,),
            status=Status.NOT_FOUND if place == "unknown" else Status.FOUND,
            estimate=None if np.isnan(theta) else Estimate.exactly(theta),
            models=finding.use.models if finding.use else None,
            place=place,
        )

    def place(self, finding: Finding) -> str:
        """Words where the model's θ for a feature lies in the feature's range."""
        return PLACE_WORDS[self.reliance(finding).place]


def _place(theta: float, finding: Finding) -> PlaceInRange:
    if np.isnan(theta) or np.isnan(finding.sampled_lower):
        return "unknown"
    if theta > finding.sampled_upper + RELIANCE_SHOWN:
        return "far above" if theta > finding.upper + RELIANCE_SHOWN else "above"
    if theta < finding.sampled_lower - RELIANCE_SHOWN:
        return "far below" if theta < finding.lower - RELIANCE_SHOWN else "below"
    return "inside"


def placement(findings: Findings) -> Placement | None:
    """Places the user's model among the good ones. Gives None where the audit has no such model."""
    own = findings.evidence.own_model
    if own is None:
        return None
    member = bool(findings.members_of(own.model)[0])
    return Placement(own.model.records[0], member, findings.consensus_of(own.model).theta[0], own.notes)
