"""How the table was used: the columns that were left out, and the other notices."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal

from mamcr_core.facts.fact import Fact


class NoticeKind(StrEnum):
    """What a notice is about. Saved audits hold these values."""

    OTHER = auto()
    LAYOUT = auto()  # of the file: its sheet, header, names and lines
    ROWS_LEFT_OUT = auto()
    CELLS = auto()  # that needed interpreting
    MARKERS = auto()
    BLANKS = auto()
    DATES = auto()
    TWINS = auto()
    WILD_VALUES = auto()
    TASK = auto()
    LEFT_OUT = auto()
    LEAK = auto()
    ENTITY = auto()
    TREND = auto()
    ORDER = auto()
    CODES = auto()
    DUMMIES = auto()
    WITHHELD = auto()
    SPLIT = auto()
    HELD_OUT = auto()  # the second table that the user gave


class Exclusion(StrEnum):
    """Why a column is no feature. Saved audits hold these values."""

    UNKNOWN = auto()
    CHOSEN = auto()
    ROLE = auto()  # it is the entity, the weight or the user's scores
    EMPTY = auto()
    CONSTANT = auto()
    ROW_NUMBERS = auto()
    IDENTIFIER = auto()
    COPY_OF_THE_TARGET = auto()
    FREE_TEXT = auto()
    UNREADABLE = auto()
    LEAK = auto()
    LIKELY_LEAK = auto()
    LIKELY_ENTITY = auto()  # it may be a place or a product instead

    @property
    def names_rows(self) -> bool:
        """Tells whether such a column can be used to look a row up."""
        return self in (self.ROW_NUMBERS, self.IDENTIFIER)

    @property
    def is_real(self) -> bool:
        """Tells whether such a column may hold something that the user expects the models to see."""
        leaks = self.COPY_OF_THE_TARGET, self.LEAK, self.LIKELY_LEAK
        return self in (self.FREE_TEXT, self.UNREADABLE, self.LIKELY_ENTITY, *leaks)


@dataclass(frozen=True)
class Answer:
    """A change to the user's options, which a click makes."""

    label: str
    option: Literal["keep", "ignore", "entity", "time", "kinds", "split_by"]
    columns: tuple[str, ...]
    kind: str = ""  # of a column, or of the split
    then: tuple["Answer", ...] = ()  # further changes of the same click


@dataclass(frozen=True, kw_only=True)
class LeftOut(Fact):
    """One column, the subject, is no feature."""

    reason: Exclusion
    why: str  # the clause that the audit saved
    answers: tuple[Answer, ...] = ()  # the first brings it back


@dataclass(frozen=True, kw_only=True)
class TableNote(Fact):
    """Any other notice. It was worded when the table was read, since an audit saves it as text."""

    topic: NoticeKind
    text: str
    is_caution: bool = False  # it may be all that the findings show, so it stands beside the conclusions
    answers: tuple[Answer, ...] = ()  # the first reverses what was decided
