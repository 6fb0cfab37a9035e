"""What a reader is told about how a table was read and used."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    REMARK = "remark"
    CAUTION = "caution"  # it may be all that the findings show, so it stands beside the conclusions


@dataclass(frozen=True)
class Notice:
    text: str
    severity: Severity = Severity.REMARK
