"""Facts on sets of columns. Each estimate is the cost of a model that has only the set."""

from dataclasses import dataclass

from mamcr_core.facts.fact import Cost, Fact, Needed, Outcome


@dataclass(frozen=True, kw_only=True)
class SmallestSet(Fact):
    """The fewest columns found that make a good model, the most relied on first."""

    estimate: Cost
    columns: int  # that the table has
    is_longer_search: bool = False
    safer: tuple[str, ...] = ()  # for a close call, a larger set that is clearly better and surely enough


@dataclass(frozen=True, kw_only=True)
class Droppable(Fact):
    """The most columns found that a good model does without, all at once."""

    estimate: Cost
    columns: int  # that the table has
    held: int = 0  # that the user has anyway, which were not tried


@dataclass(frozen=True, kw_only=True)
class BestOfSize(Fact):
    """The best set found among those with as many columns."""

    estimate: Cost


@dataclass(frozen=True)
class Replacement:
    """Columns that take the place of one in the smallest set, and what the set then gives up."""

    columns: tuple[str, ...]
    also_replaces: tuple[str, ...]
    cost: Cost


@dataclass(frozen=True, kw_only=True)
class Replacements(Fact):
    """What can take the place of a column of the smallest set."""

    ways: tuple[Replacement, ...]
    needed: Needed
    is_in_every_set: bool


@dataclass(frozen=True, kw_only=True)
class SetSearch(Fact):
    """How many sets were tried, and whether that rules out any further one that is enough."""

    enough: int  # sets that are or may be enough, with no column to spare


@dataclass(frozen=True)
class Constraint:
    """A column with which a model's prediction may only rise, or only fall."""

    column: str
    rises: bool
    step: tuple[str, ...] = ()  # its two labels, if it has no more


@dataclass(frozen=True, kw_only=True)
class WhatIf(Fact):
    """The best model found with the columns that a user picked, and with their constraints."""

    estimate: Cost
    beats_guessing: bool
    outcome: Outcome
    constraints: tuple[Constraint, ...] = ()
    model: str
    model_class: str
    label: str  # of the metric
    score: float
