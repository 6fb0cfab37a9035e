"""Two equally good models that tell different stories. Neither was pushed to an extreme."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.facts.fact import Estimate, Status
from mamcr_core.facts.reliance import RivalReliance
from mamcr_core.facts.thresholds import SAME_STORY, WITNESSES_AS_RIVALS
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
    """Lists the user's model, then the sampled good models from the best, and then those that lack a near-copy."""
    records, theta, placed = findings.evidence.models.records, findings.consensus.theta, placement(findings)
    copies = {j for group in findings.evidence.groups for j in group}
    lacks_one = np.array([each.origin == "without" and not copies.isdisjoint(each.without) for each in records], bool)
    good = np.flatnonzero(findings.sampled | (findings.members & lacks_one & ~np.isnan(theta).any(1)))
    every = sorted((Rival(records[i], theta[i]) for i in good), key=lambda it: (not it.fit.is_sampled, it.fit.gap))
    return [Rival(placed.record, placed.theta), *every] if placed else every


def rivals(findings: Findings, first: str | None = None, second: str | None = None) -> tuple[Rival, Rival] | None:
    """Picks the two whose reliance differs most. One that is named stays, as long as it is good.

    A learner may always share its reliance between twins. Then only models that lack one show that either will do.
    """
    every = contenders(findings)
    ordinary = [each for each in every if each.fit.origin != "without" or each.fit.name in (first, second)]
    if len(ordinary) < 2:
        return _furthest(every, first, second) if len(every) > 1 else None
    usual, widest = _furthest(ordinary, first, second), _furthest(every, first, second)
    return widest if Rival.distance(*widest) > max(WITNESSES_AS_RIVALS * Rival.distance(*usual), SAME_STORY) else usual


def _furthest(every: list[Rival], first: str | None, second: str | None) -> tuple[Rival, Rival]:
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
