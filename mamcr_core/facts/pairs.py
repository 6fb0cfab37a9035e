"""Facts on features that act together."""

from dataclasses import dataclass

from mamcr_core.facts.fact import Cost, Estimate, Fact


@dataclass(frozen=True, kw_only=True)
class Interactions(Fact):
    """The cost of a model that has no interaction at all. It is found where that cost is surely over 0."""

    estimate: Cost
    pairs: int = 0  # that surely help
    trace: tuple[tuple[str, str], ...] = ()  # where none does, two columns and their parts that passed the screen


@dataclass(frozen=True, kw_only=True)
class Interaction(Fact):
    """The cost of keeping two columns apart. It is found where that cost is surely over 0."""

    estimate: Cost
    parts: tuple[str, str] = ("", "")  # of either column, if it is a date
    near_copies: tuple[tuple[str, str], ...] = ()  # each a column and its part, which were kept apart with them


@dataclass(frozen=True, kw_only=True)
class InteractionsLead(Fact):
    """How far a model with interactions beats the audit's best, as a share of that one's gain."""

    estimate: Estimate


@dataclass(frozen=True, kw_only=True)
class UnscreenedFeatures(Fact):
    """How many of a wide table's features were left out of the search for pairs."""

    screened: int
    left_out: int


@dataclass(frozen=True, kw_only=True)
class NoPair(Fact):
    """No pair that surely helps was found to hold this column."""
