"""How the ranges widen as ε grows (fig. 8)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mamcr_core.consensus.merge import bounds
from mamcr_core.facts.dispersion import RangeAt, WidestRange
from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.good_models import GoodCount
from mamcr_core.facts.thresholds import RELIANCE_SHOWN
from mamcr_core.findings.paths import epsilon_steps
from mamcr_core.findings.view import Findings


@dataclass(frozen=True, eq=False)
class Dispersion:
    """The number of good models at each ε, and the ends of the ranges as (ε values, features)."""

    epsilons: np.ndarray
    good_models: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    sampled_lower: np.ndarray
    sampled_upper: np.ndarray

    @property
    def known(self) -> np.ndarray:
        """Gives the positions of the ε values at which every feature has a range."""
        return np.flatnonzero(~np.isnan(self.upper).any(1))

    def at(self, step: int, feature: int) -> RangeAt:
        """Gives a feature's range at the ε in this position."""
        return RangeAt(float(self.epsilons[step]), float(self.lower[step, feature]), float(self.upper[step, feature]))


def dispersion(findings: Findings) -> Dispersion:
    """Works out the ranges at every stop of ε's slider."""
    return findings.memoised("dispersion", _dispersion, findings)


def _dispersion(findings: Findings) -> Dispersion:
    models, epsilons = findings.whole.models, epsilon_steps(findings.whole.about.max_epsilon)
    theta, is_sampled = findings.consensus_of(models).theta, models.column("is_sampled", bool)
    counts, found = [], []
    for epsilon in epsilons.tolist():
        members, steps = findings.members_of(models, epsilon), findings.step_theta[findings.steps_shown(epsilon)]
        counts.append((members & is_sampled).sum())
        found.append([*bounds(np.concatenate([theta[members], steps])), *bounds(theta[members & is_sampled])])
    return Dispersion(epsilons, np.array(counts), *np.swapaxes(found, 0, 1))


def widest_range(findings: Findings, *, by_growth: bool) -> WidestRange | None:
    """States the range that is longest at the widest ε, or else the one that grows most. None without ranges."""
    curves = dispersion(findings)
    if findings.unexplained or not len(curves.known):
        return None
    first, lengths = int(curves.known[0]), curves.upper - curves.lower
    sizes = lengths[-1] - lengths[first] if by_growth else lengths[-1]
    j = int(sizes.argmax())
    is_found = not by_growth or sizes[j] >= RELIANCE_SHOWN
    return WidestRange(
        subject=(findings.evidence.features[j],) if is_found else (),
        status=Status.FOUND if is_found else Status.NOT_FOUND,
        estimate=Estimate.exactly(sizes[j]),
        end=curves.at(-1, j),
        start=curves.at(first, j) if by_growth else None,
    )


def good_counts(findings: Findings) -> list[GoodCount]:
    """States how many sampled models are good at this ε and at the widest. Empty where none ever is."""
    curves, evidence = dispersion(findings), findings.whole
    sampled = int(evidence.models.column("is_sampled", bool).sum()) + len(evidence.rejected)
    counts = {findings.epsilon: findings.good_models, evidence.about.max_epsilon: int(curves.good_models[-1])}
    stated = [GoodCount(models=count, sampled=sampled, epsilon=epsilon) for epsilon, count in counts.items()]
    return stated if curves.good_models.any() else []


def facts(findings: Findings) -> Iterator[Fact]:
    yield from filter(None, (widest_range(findings, by_growth=each) for each in (False, True)))
    yield from good_counts(findings)
