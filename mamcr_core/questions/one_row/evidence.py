"""What a run keeps for this question. It holds no row, so a saved audit can decide on new ones."""

from dataclasses import dataclass

from mamcr_core.findings.evidence import Evidence, Measurement


@dataclass(frozen=True)
class Voter:
    """A sampled model."""

    model: str
    cutoff: float
    caught: float | None  # the share of the true cases that it selects, among the rows that it never saw


@dataclass(frozen=True)
class Tally:
    """Of some models' lists, in rows."""

    rows: int
    length: int  # of a typical list
    every: int
    some: int
    swapped: int  # how many of one list a typical other one lacks
    own: int | None = None  # the length of the user's model's list
    own_in_every: int | None = None  # how many of that are on every list
    own_in_none: int | None = None


@dataclass(frozen=True)
class Lists:
    voters: tuple[Voter, ...]  # by rising gap, so that the good ones at any ε come first
    tallies: tuple[Tally, ...]  # of the first one, the first two, and so on
    cases: float  # the share of the rows that really have the outcome
    own_caught: float | None = None

    def belongs_to(self, evidence: Evidence) -> bool:
        known = all(each.model in evidence.position for each in self.voters)
        return known and len(self.voters) == len(self.tallies) and evidence.rule is not None


LISTS: Measurement[Lists] = Measurement("lists", Lists, check=Lists.belongs_to)
