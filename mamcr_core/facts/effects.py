"""Facts on the way in which a column acts."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Fact, Outcome

Direction = Literal["rises", "falls", "bends", "differs", "depends", "flat", "disputed", "unclear"]
# Along a scale, with every turn; the two extremes of a scale with too many turns; two groups of labels.
Shape = Literal["along", "uneven", "labels"]


@dataclass(frozen=True)
class Place:
    """One value of a column, or a few labels together, and what the typical good model predicts there."""

    labels: tuple[str, ...]  # as they are shown
    values: tuple[float | None, ...]  # numbers, days since 1970 or codes; None for a blank
    level: float | None  # a mean of real predictions; None where the audit holds only differences
    share: float  # of the rows
    observed: float | None = None  # the mean outcome of the rows that lie there
    is_number: bool = False
    is_rest: bool = False  # it is all the labels that the other place lacks


@dataclass(frozen=True)
class Course:
    """The places that a curve passes. It moves up and down by turns, from each to the next."""

    shape: Shape
    places: tuple[Place, ...]
    starts_up: bool
    where: Condition | None = None  # the only rows that it is read on


@dataclass(frozen=True, kw_only=True)
class Effect(Fact):
    """What the prediction does along one column.

    The estimate is the difference between the highest and the lowest place, with its range over the good models.
    """

    outcome: Outcome
    direction: Direction
    courses: tuple[Course, ...] = ()  # one; one for each side where it depends; none where it is flat or unclear
    agreeing: int = 0  # good models that make every move of every course, or that are flat too
    opposed: int = 0  # good models that put the highest place below the lowest
    can_be_reversed: bool = False  # a model that was built to test an extreme does so, and is as good
    part: str = ""  # of a date
    companions: tuple[str, ...] = ()  # the near-copies that move with it
    blank: Place | None = None  # where blanks lie well apart from the scale
    rows_differ: bool = False  # the observed outcome goes the other way, or twice as far


@dataclass(frozen=True, kw_only=True)
class Disputes(Fact):
    """The columns whose direction the good models dispute, and those on which a few of them dissent."""

    dissented: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class CurveSpan(Fact):
    """How far a curve runs from its lowest point to its highest, where no more is said of it."""

    outcome: Outcome
    part: str = ""  # of a date
    where: Condition | None = None
