"""Do the sampled ranges hold for good models that took no part in them (fig. 7)?"""

from dataclasses import dataclass

import numpy as np

from mamcr_core.consensus.merge import bounds
from mamcr_core.findings.view import Findings
from mamcr_core.questions.checks.evidence import FRESH
from mamcr_core.run.costs import FRESH_MEMBERS


@dataclass(frozen=True, eq=False)
class Coverage:
    theta: np.ndarray  # (fresh members, features)
    missed: np.ndarray  # the same shape: outside the sampled range
    expected: float  # the share inside that chance alone predicts

    @property
    def covered(self) -> float:
        return float(1 - self.missed.mean())


def coverage(findings: Findings) -> Coverage | None:
    """None where there is no fresh member or no range."""
    fresh, members = findings.measured(FRESH), int(findings.sampled.sum())
    if not fresh:
        return None
    theta = findings.consensus_of(fresh).theta
    eligible = np.flatnonzero(findings.members_of(fresh) & ~np.isnan(theta).any(1))
    if not len(eligible) or not members:
        return None
    # Evenly from the list, which is ordered by class and split.
    theta = theta[eligible[np.linspace(0, len(eligible) - 1, min(FRESH_MEMBERS, len(eligible))).round().astype(int)]]
    lower, upper = bounds(findings.consensus.theta[findings.sampled])
    return Coverage(theta, (theta < lower - 1e-12) | (theta > upper + 1e-12), (members - 1) / (members + 1))
