"""The one way in for files: delimited text, Excel workbooks and Parquet, told apart by content and not by name."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from mamcr_core.data.columns.numerals import read_numbers
from mamcr_core.data.limits import MAX_BYTES, check_bytes
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.data.reading.body import lay_out
from mamcr_core.data.reading.delimited import DELIMITER_NAMES, read_delimited
from mamcr_core.data.reading.parquet import read_parquet
from mamcr_core.data.reading.workbooks import XLS_SIGNATURE, ZIP_SIGNATURE, read_sheet, workbook_sheets
from mamcr_core.data.table import Table, from_frame
from mamcr_core.errors import InputError
from mamcr_core.text import listed, quoted

__all__ = ["ReadOptions", "read_table", "sheet_names"]

_GUESS_ALL = ReadOptions()
_WORKBOOKS = (ZIP_SIGNATURE, XLS_SIGNATURE)
_NOT_TABLES = {
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"),
    "a PDF document": (b"%PDF-",),
    "a compressed archive": (b"\x1f\x8b", b"BZh91", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd"),
    "a Python pickle": (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
    "a database": (b"SQLite format",),
}
_ENCODING_NAMES = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_DECIMAL_GLANCE_ROWS = 500


def read_table(source: bytes | Path, name: str, options: ReadOptions = _GUESS_ALL) -> Table:
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be a point or a comma, not {quoted(str(options.decimal))}.")
    data = _load(source)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:200]):
        return replace(from_frame(read_parquet(data), name), guesses=("A Parquet file",), options=options)
    sheets: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    widths: list[int] = []
    if data.startswith(_WORKBOOKS):
        grid, sheet, sheets = read_sheet(data, options.sheet)
        if options.sheet is None and len(sheets) > 1:
            notices = (f"Sheet {quoted(sheet)} was read. The workbook's sheets are {listed(sheets)}.",)
        options, guesses = replace(options, sheet=sheet), [f"Sheet {quoted(sheet)} of an Excel workbook"]
    else:
        grid, widths, options = read_delimited(data, options)
        encoding, delimiter = str(options.encoding), str(options.delimiter)
        guesses = [
            f"Text in {_ENCODING_NAMES.get(encoding, encoding)}",
            f"Columns separated by {DELIMITER_NAMES.get(delimiter, quoted(delimiter))}",
        ]
    layout = lay_out(grid, options.header, widths)
    decimal = options.decimal or _guess_decimal(layout.frame, options.delimiter)
    guesses.append(f"Header in row {layout.header_row}" if layout.header_row else "No header: columns are numbered")
    guesses.append("Decimal comma" if decimal == "," else "Decimal point")
    if not layout.header_row and options.header is None:
        notices += ("The first row looks like data and not a header, so the columns are numbered.",)
    used = replace(options, header=layout.header_row or False, decimal=decimal)
    return Table(name, layout.frame, tuple(guesses), notices + layout.notices, used, sheets)


def sheet_names(source: bytes | Path, name: str = "") -> tuple[str, ...]:
    """A workbook's sheets, and none for any other file. It is known by its content, whatever its name."""
    data = _load(source)
    return workbook_sheets(data) if data.startswith(_WORKBOOKS) else ()


def _load(source: bytes | Path) -> bytes:
    if isinstance(source, bytes):
        data = source
    else:
        try:
            check_bytes(Path(source).stat().st_size)
            with Path(source).open("rb") as file:
                data = file.read() if file.seekable() else file.read(MAX_BYTES + 1)  # a pipe has no size
        except OSError as error:
            raise InputError(f"The file '{source}' cannot be opened: {error.strerror}.") from error
    check_bytes(len(data))
    if not data:
        raise InputError("The file is empty.")
    for what, signatures in _NOT_TABLES.items():
        if data.startswith(signatures):
            raise InputError(f"The file is {what}, not a table. Give a CSV, Excel or Parquet file.")
    return data


def _guess_decimal(frame: pd.DataFrame, delimiter: str | None) -> str:
    """The mark that most columns show. Semicolons are used where the comma is taken, so they break a tie."""
    glance = pa.Table.from_pandas(frame.iloc[:: len(frame) // _DECIMAL_GLANCE_ROWS + 1], nthreads=1)
    shown = [read_numbers(column.unique()).decimal for column in glance.columns]
    lead = shown.count(",") - shown.count(".")
    return "," if lead > 0 or (lead == 0 and delimiter == ";") else "."
