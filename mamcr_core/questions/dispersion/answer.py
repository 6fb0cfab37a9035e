"""How the ranges widen as ε grows (fig. 8)."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.consensus.merge import bounds
from mamcr_core.findings.view import Findings

STEPS = 40


@dataclass(frozen=True, eq=False)
class Dispersion:
    """Bounds are (ε values, features)."""

    epsilons: np.ndarray
    members: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    sampled_lower: np.ndarray
    sampled_upper: np.ndarray


def dispersion(findings: Findings) -> Dispersion:
    epsilons = np.linspace(0, findings.evidence.about.max_epsilon, STEPS + 1)
    views = [findings.with_lens(epsilon=epsilon) for epsilon in epsilons.tolist()]
    theta = findings.consensus.theta
    lower, upper = np.swapaxes([bounds(theta[view.members]) for view in views], 0, 1)
    sampled_lower, sampled_upper = np.swapaxes([bounds(theta[view.sampled]) for view in views], 0, 1)
    return Dispersion(
        epsilons, np.array([view.members.sum() for view in views]), lower, upper, sampled_lower, sampled_upper
    )
