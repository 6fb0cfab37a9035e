"""How a file and its cells were read."""

from collections.abc import Sequence

from mamcr_core.text import counted, listing, number_label, quoted, quoted_listing

# The file

PARQUET = "A Parquet file"
NO_HEADER = "The first row looks like data and not a header, so the columns are numbered."
ROW_NAMES = "Every row has one cell more than the header, so the first was taken to be the row's name."
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars", " ": "spaces"}
_STRAY_ROWS = {
    "above": "above the table",
    "units": "of units or labels below the header",
    "header": "equal to the header",
    "below": "of totals or notes below the table",
    "totals": "of totals within the table",
    "broken": "with too few cells",
}


def workbook(sheet: str) -> list[str]:
    return [f"Sheet {quoted(sheet)} of an Excel workbook"]


def text_file(encoding: str, delimiter: str) -> list[str]:
    return [
        f"Text in {_ENCODINGS.get(encoding, encoding)}",
        f"Columns separated by {_DELIMITERS.get(delimiter, quoted(delimiter))}",
    ]


def layout(header_row: int, decimal: str) -> list[str]:
    return [
        f"Header in row {header_row}" if header_row else "No header: columns are numbered",
        "Decimal comma" if decimal == "," else "Decimal point",
    ]


def one_of_the_sheets(sheet: str, sheets: Sequence[str]) -> str:
    return f"Sheet {quoted(sheet)} was read. The visible sheets are {quoted_listing(sheets)}."


def skipped(kind: str, count: int, first: int) -> str:
    why = " Such a line is cut off, or its values have slipped into other columns." if kind == "broken" else ""
    return f"Skipped {counted(count, 'row')} {_STRAY_ROWS[kind]}, starting at row {first:,}.{why}"


def padded(count: int, first: int) -> str:
    return f"Added blanks at the end of {counted(count, 'row')} with too few cells, starting at row {first:,}."


def two_header_rows(upper: int, lower: int) -> str:
    return f"Rows {upper} and {lower} were joined into the columns' names."


def numbered_names(names: Sequence[str]) -> str:
    return f"Repeated column names were numbered: {quoted_listing(names)}."


def line_breaks(rows: int, first_line: int, further_lines: int) -> str:
    return (
        f"Quoted cells hold line breaks in {counted(rows, 'row')}, starting at line {first_line:,}, so the table "
        f"has {counted(further_lines, 'row')} fewer than the file has lines."
    )


# The cells of one column

AS_HOURS = "Used as hours."
SPELLINGS_MERGED = "Spellings that differ in case, spacing or a last dot are one category."


def as_days(order: str) -> str:
    return f"Used as days since 1970, read {order}." if order else "Used as days since 1970."


def without_unit(unit: str) -> str:
    return f"Read without its {quoted(unit)}."


def as_missing(markers: Sequence[float]) -> str:
    return f"Taken to mean missing: {listing(list(map(number_label, markers)))}."


def boundless(count: int, largest: float) -> str:
    return f"Infinity, or a number beyond {largest:g}, counts as blank ({counted(count, 'cell')})."


def unread(kind: str, years: tuple[int, int], count: int, first: int) -> str:
    expected = f"a date from {years[0]} to {years[1]}" if kind == "date" else f"a {kind}"
    return f"Text that is not {expected} counts as blank ({counted(count, 'cell')}, starting at row {first:,})."


def doubtful_decimal(mark: str) -> str:
    return (
        f"Its numbers could be read two ways, and {quoted(mark)} was taken for the decimal mark. "
        "If that is wrong, set the decimal mark."
    )


def read_as(text: str, number: float) -> str:
    return f"{quoted(text)} was read as {number_label(number)}"


def blank_since(why: str) -> str:
    return f"Some cells count as blank, since {why}."


# Why a column cannot be read, with the remedy. Each is a clause, which another sentence completes.


def uncalculated(count: int, first: int) -> str:
    return (
        f"the workbook stores no value for its formulas ({counted(count, 'cell')}, starting at row {first:,}). "
        "Open it in a spreadsheet program and save it"
    )


def too_large(largest: float) -> str:
    return f"its numbers lie beyond {largest:g}. Give them in a larger unit"


def doubtful_dates(*kinds: str) -> str:
    return f"its dates may be day first or month first. Set its kind to {listing(kinds, conjunction='or')}"


# The cells of several columns


def in_column(column: str, text: str) -> str:
    return f"In {quoted(column)}: {text}"


def also_interpreted(columns: Sequence[str]) -> str:
    return f"Cells of {quoted_listing(columns)} also needed interpreting. The table of columns says how."


def markers_found(markers: Sequence[float], columns: Sequence[str]) -> str:
    lie, they_were, they_are = ("lies", "it was", "it is") if len(markers) == 1 else ("lie", "they were", "they are")
    return (
        f"{listing(list(map(number_label, markers)))} {lie} far from the other values of {quoted_listing(columns)}, "
        f"so {they_were} taken to mean missing. If {they_are} real, turn off the guessing of markers."
    )
