"""What a reader is told about how a table was read and used."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


class Severity(StrEnum):
    REMARK = "remark"
    CAUTION = "caution"  # it may be all that the findings show, so it stands beside the conclusions


@dataclass(frozen=True)
class Answer:
    """A change to one of the user's `Choices`, which a click makes."""

    label: str
    option: Literal["keep", "ignore", "entity", "kinds"]
    columns: tuple[str, ...]
    kind: str = ""


@dataclass(frozen=True)
class Notice:
    text: str
    severity: Severity = Severity.REMARK
    cells: str = ""  # some that it is about. Only the Data page shows them: an audit drops them, as it is handed on
    answers: tuple[Answer, ...] = ()  # the first reverses what was decided

    @property
    def with_cells(self) -> str:
        return f"{self.text} For example: {self.cells}." if self.cells else self.text


def left_out(column: str, reason: str) -> str:
    return f"Left out: {column} ({reason})."
