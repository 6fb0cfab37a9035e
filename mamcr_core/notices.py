"""What a reader is told about how a table was read and used: as an audit saves it, and as facts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from mamcr_core.catalogue.table import with_example
from mamcr_core.facts.table import Answer, Exclusion, LeftOut, NoticeKind, TableNote


class Severity(StrEnum):
    REMARK = "remark"
    CAUTION = "caution"  # it may be all that the findings show, so it stands beside the conclusions


@dataclass(frozen=True)
class Notice:
    """One thing that was found or decided about a table. The catalogue words its text, and code reads the rest."""

    text: str
    severity: Severity = Severity.REMARK
    cells: str = ""  # some that it is about. Only the Data page shows them: an audit drops them, as it is handed on
    answers: tuple[Answer, ...] = ()  # the first reverses what was decided
    kind: NoticeKind = NoticeKind.OTHER
    columns: tuple[str, ...] = ()
    rows: int | None = None  # that it concerns, where they were counted
    reason: Exclusion = Exclusion.UNKNOWN  # of a column that is left out

    @property
    def with_cells(self) -> str:
        """Gives the text, followed by its example cells."""
        return with_example(self.text, self.cells)


def notes_of(notices: Sequence[Notice], ignored: Mapping[str, str]) -> list[TableNote | LeftOut]:
    """Turns an audit's notices and its left-out columns into facts, each once."""
    notes = (note_of(notice) for notice in notices if notice.kind != NoticeKind.LEFT_OUT)
    return [*dict.fromkeys(notes), *columns_left_out(notices, ignored)]


def note_of(notice: Notice) -> TableNote:
    """Turns one notice into a fact, without its example cells."""
    return TableNote(
        subject=notice.columns,
        rows=notice.rows,
        topic=notice.kind,
        text=notice.text,
        is_caution=notice.severity == Severity.CAUTION,
        answers=notice.answers,
    )


def columns_left_out(notices: Iterable[Notice], ignored: Mapping[str, str]) -> list[LeftOut]:
    """Gives a fact for each column that is no feature. Its reason is unknown where no notice records one."""
    recorded = {name: each for each in notices if each.kind == NoticeKind.LEFT_OUT for name in each.columns}
    found = ((name, why, recorded.get(name, Notice(why))) for name, why in ignored.items())
    return [LeftOut(subject=(name,), reason=each.reason, why=why, answers=each.answers) for name, why, each in found]


def real_columns_left_out(notices: Iterable[Notice], ignored: Mapping[str, str]) -> list[LeftOut]:
    """Gives the left-out columns that a reader would miss: no ids, constants or choices of the user's."""
    return [fact for fact in columns_left_out(notices, ignored) if fact.reason.is_real]
