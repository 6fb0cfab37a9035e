"""Two equally good models that tell different stories. Both are trained in the ordinary way, or one is the user's."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.facts.fact import Estimate, Status
from mamcr_core.facts.reliance import RivalReliance
from mamcr_core.facts.thresholds import SAME_STORY
from mamcr_core.findings.placement import placement
from mamcr_core.findings.view import Findings
from mamcr_core.rashomon.fit import Fit


@dataclass(frozen=True, eq=False)
class Rival:
    fit: Fit
    theta: np.ndarray  # NaN for a column of scores

    def distance(self, other: "Rival") -> float:
        """Gives the share of all reliance that the two place otherwise."""
        return float(np.abs(self.theta - other.theta).sum() / 2)


def contenders(findings: Findings) -> list[Rival]:
    """Lists the user's model, and then the good models from the best."""
    records, theta, placed = findings.evidence.models.records, findings.consensus.theta, placement(findings)
    sampled = sorted((Rival(records[i], theta[i]) for i in np.flatnonzero(findings.sampled)), key=lambda it: it.fit.gap)
    return [Rival(placed.record, placed.theta), *sampled] if placed else sampled


def rivals(findings: Findings, first: str | None = None, second: str | None = None) -> tuple[Rival, Rival] | None:
    """Picks the two whose reliance differs most. One that is named stays, as long as it is good."""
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


def own_place(pair: tuple[Rival, Rival]) -> int | None:
    """Tells which of two rivals is the user's model, if one is."""
    return next((place for place, each in enumerate(pair) if each.fit.origin == "own"), None)


def rival_reliance(findings: Findings, pair: tuple[Rival, Rival], *, differ_most: bool = True) -> RivalReliance:
    """States how alike two rivals' reliance is and, where they tell different stories, what each leans on."""
    (one, other), distance = pair, pair[0].distance(pair[1])
    leanings = tuple(
        (findings.evidence.features[j := int((own - theirs).argmax())], float(own[j]), float(theirs[j]))
        for own, theirs in ((one.theta, other.theta), (other.theta, one.theta))
        if distance >= SAME_STORY
    )
    return RivalReliance(
        subject=(one.fit.name, other.fit.name),
        status=Status.FOUND if leanings else Status.NOT_FOUND,
        estimate=None if np.isnan(distance) else Estimate.exactly(1 - distance),
        models=findings.good_models,
        own_place=own_place(pair),
        differ_most=differ_most,
        leanings=leanings,
    )
