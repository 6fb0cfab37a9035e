"""How rows that an audit did not read itself differ from its table."""

from dataclasses import dataclass
from enum import StrEnum

from mamcr_core.facts.fact import Fact


class CellKind(StrEnum):
    """A way in which a cell can be odd. Saved profiles hold these values."""

    OTHER_UNIT = "other unit"
    UNREAD = "unread"
    BLANK = "blank"
    NEW_LABELS = "new labels"
    NEW_LABEL = "new label"  # the commonest of them
    ZERO = "zero"
    NEGATIVE = "negative"
    WILD = "wild"
    LARGE = "large"
    SMALL = "small"
    FRACTION = "fraction"
    AT_ODDS = "at odds"  # with the most correlated column

    @property
    def suggests_another_unit(self) -> bool:
        return self in (self.WILD, self.LARGE, self.SMALL, self.FRACTION, self.AT_ODDS)


@dataclass(frozen=True, kw_only=True)
class OddCells(Fact):
    """One feature has more cells of one kind than the table explains. The estimate is their share of `rows`."""

    heading: str  # the feature's name in the table
    headings: tuple[str, ...]  # the columns that it is read from: several, for joined dummies
    cells: CellKind
    count: int
    is_grave: bool  # decisions on these rows would be plainly wrong
    usual: float = 0.0  # their share in the table
    among_amounts: bool = False  # `rows` leaves out the zeros and blanks
    holds: str = "number"  # or "date" or "time"
    limit: float | None = None  # the size that they are over or under
    partner: str | None = None  # the column that they are at odds with
    found: str | None = None  # their unit, or their commonest unknown text
    expected: str | None = None  # the table's unit, or its nearest label
