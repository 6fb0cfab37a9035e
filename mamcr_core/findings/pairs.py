"""The prices of the interactions. Pairs, segments and the direction "depends" all read them."""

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

    @property
    def features(self) -> tuple[int, int]:
        return self.along.feature, self.other.feature

    @property
    def helps(self) -> bool:
        """Tells whether its cost is surely over 0."""
        return self.cost.low > 0


@dataclass(frozen=True, eq=False)
class Pairs:
    cost: Fit  # of having no interaction at all
    pairs: tuple[Pair, ...] = ()  # the costliest first. There are none unless some interaction surely helps
    screened: int = 0  # features
    models: tuple[str, ...] = ()  # those that the curves are of
    lead: float = 0.0  # of the best model with interactions on the audit's best, where that is sure
    traces: tuple[tuple[Term, Term], ...] = ()  # the pairs that passed the screen, where no interaction surely helps

    @property
    def helping(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.helps]

    def belongs_to(self, evidence: Evidence) -> bool:
        traced = (term.feature for both in self.traces for term in both)
        return (
            set(self.models) <= set(evidence.position)
            and evidence.has_features(traced)
            and all(
                evidence.has_features(term.feature for term in (pair.along, pair.other, *pair.near_copies))
                and len(pair.sides) in (0, 2)
                and all(side.belongs_to(evidence, self.models) for side in pair.sides)
                for pair in self.pairs
            )
        )


PAIRS: Measurement[Pairs] = Measurement("pairs", Pairs, check=Pairs.belongs_to)
