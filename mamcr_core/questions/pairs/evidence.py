"""What a run keeps for this question."""

from dataclasses import dataclass

from mamcr_core.findings.evidence import Evidence, Measurement
from mamcr_core.findings.parts import PartCurves
from mamcr_core.models.base import Term
from mamcr_core.rashomon.fit import Fit


@dataclass(frozen=True, eq=False)
class Pair:
    along: Term  # the one that its picture runs along
    other: Term
    cost: Fit  # of never letting the two interact, nor their near-copies
    near_copies: tuple[Term, ...] = ()
    sides: tuple[PartCurves, ...] = ()  # two, or none


@dataclass(frozen=True, eq=False)
class Pairs:
    cost: Fit  # of having no interaction at all
    pairs: tuple[Pair, ...] = ()  # the costliest first. There are none unless some interaction surely helps
    screened: int = 0  # features
    models: tuple[str, ...] = ()  # those that the curves are of
    lead: float = 0.0  # of the model with these pairs on the audit's best, where that is sure

    def belongs_to(self, evidence: Evidence) -> bool:
        return set(self.models) <= set(evidence.position) and all(
            evidence.has_features(term.feature for term in (pair.along, pair.other, *pair.near_copies))
            and len(pair.sides) in (0, 2)
            and all(side.belongs_to(evidence, self.models) for side in pair.sides)
            for pair in self.pairs
        )


PAIRS: Measurement[Pairs] = Measurement("pairs", Pairs, check=Pairs.belongs_to)
