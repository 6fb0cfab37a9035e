"""Overrides of the guesses that are made in reading a file."""

from dataclasses import dataclass

from mamcr_core.options import Record, option


@dataclass(frozen=True)
class ReadOptions(Record):
    """Reading the files (each is guessed by default)"""

    sheet: str | int | None = option(
        None, "Sheet", "A workbook's sheet, by name or by position from 1.", unset="guessed"
    )
    encoding: str | None = option(None, "Encoding", "Of a text file, such as utf-8 or cp1252.", unset="guessed")
    delimiter: str | None = option(
        None, "Separator", "One character, or tab. A space stands for any run of spaces and tabs.", unset="guessed"
    )
    header: bool | int | None = option(
        None, "Header row", "The header's row in the file, from 1, or 0 for none.", metavar="ROW", unset="guessed"
    )
    decimal: str | None = option(None, "Decimal mark", "A point or a comma.", metavar="MARK", unset="guessed")
