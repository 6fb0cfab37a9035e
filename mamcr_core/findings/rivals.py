"""Two equally good models that tell different stories. Both are trained in the ordinary way, or one is the user's."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.findings.placement import placement
from mamcr_core.findings.view import Findings
from mamcr_core.rashomon.fit import Fit

SAME_STORY = 0.1  # of all reliance: two models that place less than this otherwise agree


@dataclass(frozen=True, eq=False)
class Rival:
    fit: Fit
    theta: np.ndarray  # NaN for a column of scores

    def distance(self, other: "Rival") -> float:
        """The share of all reliance that the two place otherwise."""
        return float(np.abs(self.theta - other.theta).sum() / 2)


def contenders(findings: Findings) -> list[Rival]:
    """The user's model first, and then the sampled good models from the best."""
    records, theta, placed = findings.evidence.models.records, findings.consensus.theta, placement(findings)
    sampled = sorted((Rival(records[i], theta[i]) for i in np.flatnonzero(findings.sampled)), key=lambda it: it.fit.gap)
    return [Rival(placed.record, placed.theta), *sampled] if placed else sampled


def rivals(findings: Findings, first: str | None = None, second: str | None = None) -> tuple[Rival, Rival] | None:
    """The two that differ most. One that is named stays, as long as it is good."""
    every = contenders(findings)
    if len(every) < 2:
        return None
    names, theta = [each.fit.name for each in every], np.array([each.theta for each in every])
    if first not in names and every[0].fit.origin == "own" and second != names[0]:
        first = names[0]
    distances = np.nan_to_num([np.abs(theta - each).sum(1) for each in theta]).round(9) - np.eye(len(every))
    for side, name in zip((distances, distances.T), (first, second), strict=True):
        if name in names:
            side[np.array(names) != name] = -2
    one, other = divmod(int(distances.argmax()), len(every))
    return every[one], every[other]
