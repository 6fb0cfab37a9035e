"""Do the ranges hold for good models that took no part in them (fig. 7)?"""

from dataclasses import dataclass

import numpy as np

from mamcr_core.consensus.merge import bounds
from mamcr_core.findings.view import Findings
from mamcr_core.questions.checks.evidence import FRESH
from mamcr_core.rashomon.fit import ROUNDING, Fit


@dataclass(frozen=True, eq=False)
class Coverage:
    models: list[Fit]
    theta: np.ndarray  # (models, features)
    lower: np.ndarray
    upper: np.ndarray
    expected: float | None  # where they were sampled as the others were, the share inside that chance predicts

    @property
    def beyond(self) -> np.ndarray:
        """How far each θ lies outside its range."""
        return np.maximum(self.lower - self.theta, self.theta - self.upper).clip(0)

    @property
    def missed(self) -> np.ndarray:
        return self.beyond > ROUNDING

    @property
    def covered(self) -> float:
        return float(1 - self.missed.mean())


def coverage(findings: Findings) -> Coverage | None:
    """Outsiders test the whole range, and sampled models only the sampled one. None where there is no such member."""
    fresh, sampled = findings.measured(FRESH), int(findings.sampled.sum())
    if not fresh or not sampled:
        return None
    theta = findings.consensus_of(fresh).theta
    eligible = np.flatnonzero(findings.members_of(fresh) & ~np.isnan(theta).any(1))
    if not len(eligible):
        return None
    models, are_sampled = [fresh.records[place] for place in eligible], fresh.records[0].is_sampled
    lower, upper = bounds(findings.consensus.theta[findings.sampled if are_sampled else findings.members])
    return Coverage(models, theta[eligible], lower, upper, (sampled - 1) / (sampled + 1) if are_sampled else None)
