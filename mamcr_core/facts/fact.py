"""The record that every statement is, and the figures that several kinds of statement hold."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from mamcr_core.facts.thresholds import NARROW_INTERVAL

Needed = Literal["yes", "no", "close"]


class Status(StrEnum):
    """What a test showed of the thing that a fact is about."""

    FOUND = "found"
    RULED_OUT = "ruled out"  # the test would have seen it
    NOT_FOUND = "not found"  # it may be there all the same


@dataclass(frozen=True)
class Estimate:
    """A figure with its interval, or with its range over the good models."""

    value: float
    low: float
    high: float  # infinite where it has no upper bound

    @staticmethod
    def exactly(value: float) -> "Estimate":
        """Gives a figure that has no interval, such as a count."""
        return Estimate(float(value), float(value), float(value))


@dataclass(frozen=True)
class Nouns:
    """What the user calls things, and what one is worth."""

    rows: str = "rows"
    selected: str = "selected"
    cases: str = "true cases"
    value: float | None = None  # of a true case, of a row that is classed rightly, or of one unit of error


@dataclass(frozen=True)
class InUnits:
    """A cost as the user counts it: true cases that a list misses, rows classed wrongly, or a rise in the error."""

    unit: Literal["missed", "wrong", "error"]
    amount: float
    base: float  # the rows on the list, all the rows, or the best model's typical error
    nouns: Nouns = Nouns()


@dataclass(frozen=True)
class Cost(Estimate):
    """What a model gives up, as a share of the best model's gain, with what the one rule makes of it at this ε."""

    epsilon: float
    needed: Needed
    in_units: InUnits | None = None

    @property
    def status(self) -> Status:
        """Tells whether what the model lacks was found to be needed."""
        return {"yes": Status.FOUND, "no": Status.RULED_OUT, "close": Status.NOT_FOUND}[self.needed]

    @property
    def lacks_rows(self) -> bool:
        """Tells whether it is a close call for want of rows, and not because it lies at ε itself."""
        return self.needed == "close" and self.high - self.low > NARROW_INTERVAL * self.epsilon


@dataclass(frozen=True)
class Outcome:
    """What a prediction is of: a quantity, or the chance of one class."""

    target: str
    label: str | None = None  # of the class, as it is shown
    is_yes: bool = False  # the class is a plain yes, so the target's name says it all

    @property
    def is_chance(self) -> bool:
        return self.label is not None


@dataclass(frozen=True, kw_only=True)
class Fact:
    """One statement. Each kind is a subclass, which adds whatever else its sentence needs.

    Fields hold plain, hashable values: None for an unknown figure, tuples for lists, and names for columns.
    """

    subject: tuple[str, ...] = ()  # the columns that it is about, or else the groups or models
    status: Status = Status.FOUND
    estimate: Estimate | None = None
    rows: int | None = None  # that it rests on
    models: int | None = None  # that were counted

    @property
    def kind(self) -> str:
        """Gives the name of its type as facts.csv writes it, such as `enough_set`."""
        return re.sub(r"(?<!^)(?=[A-Z])", "_", type(self).__name__).lower()
