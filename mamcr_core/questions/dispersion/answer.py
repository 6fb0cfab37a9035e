"""How the ranges widen as ε grows (fig. 8)."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.consensus.merge import bounds
from mamcr_core.findings.paths import epsilon_steps
from mamcr_core.findings.view import Findings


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
    models, epsilons = findings.whole.models, epsilon_steps(findings.whole.about.max_epsilon)
    theta, is_sampled = findings.consensus_of(models).theta, models.column("is_sampled", bool)
    counts, found = [], []
    for epsilon in epsilons.tolist():
        members, steps = findings.members_of(models, epsilon), findings.step_theta[findings.steps_shown(epsilon)]
        counts.append(members.sum() + len(steps))
        found.append([*bounds(np.concatenate([theta[members], steps])), *bounds(theta[members & is_sampled])])
    return Dispersion(epsilons, np.array(counts), *np.swapaxes(found, 0, 1))
