"""What a run keeps for this question. It holds no row, and is enough for a saved audit to decide on new ones."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.findings.evidence import OWN_NAME, Evidence, Measurement


@dataclass(frozen=True)
class Voter:
    """A sampled model, with the cut-off at which it selects the rule's share of the rows."""

    model: str
    cutoff: float
    caught: float | None  # the share of the true cases that it selects, among the rows that it never saw


@dataclass(frozen=True)
class Tally:
    """Counts of the rows that are on the lists of all, some or none of several models."""

    rows: int
    length: int  # of a typical list
    every: int
    some: int
    swapped: int  # how many of one list a typical other one lacks
    own: int | None = None  # the length of the user's model's list
    own_in_every: int | None = None  # how many of that are on every list
    own_in_none: int | None = None

    @property
    def none(self) -> int:
        return self.rows - self.every - self.some


@dataclass(frozen=True, eq=False)
class Lists:
    """The sampled models' cut-offs, and how their lists compare."""

    voters: tuple[Voter, ...]  # by rising gap, so that the good ones at any ε come first
    tallies: tuple[Tally, ...]  # of the first one, the first two, and so on
    cases: float  # the share of the rows that really have the outcome
    differences: np.ndarray  # the rows that each two decide otherwise. The user's model comes after the voters
    own_caught: float | None = None

    def differing(self, *two: str) -> int | None:
        """Counts the rows that two named models decide otherwise. Gives None if either has no list."""
        names = [*(each.model for each in self.voters), OWN_NAME][: len(self.differences)]
        return int(self.differences[tuple(map(names.index, two))]) if set(two) <= set(names) else None

    def belongs_to(self, evidence: Evidence) -> bool:
        """Tells whether a record that was read from a file fits the rest of the audit."""
        known = all(each.model in evidence.position for each in self.voters)
        is_square = self.differences.shape == (len(self.differences),) * 2
        return known and is_square and len(self.voters) == len(self.tallies) and evidence.rule is not None


LISTS: Measurement[Lists] = Measurement("lists", Lists, check=Lists.belongs_to)
