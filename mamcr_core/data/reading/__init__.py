"""The one way in for files: delimited text, Excel workbooks and Parquet, told apart by content and not by name."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.catalogue import reading as say
from mamcr_core.catalogue.options import other_files
from mamcr_core.data.columns.numerals import read_numbers
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.data.reading.body import lay_out
from mamcr_core.data.reading.content import bounded_bytes, file_content
from mamcr_core.data.reading.delimited import read_delimited
from mamcr_core.data.reading.parquet import read_parquet
from mamcr_core.data.reading.workbooks import XLS_SIGNATURE, ZIP_SIGNATURE, read_sheet, workbook_sheets
from mamcr_core.data.table import Table, from_frame
from mamcr_core.errors import InputError
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Notice
from mamcr_core.options import options_of
from mamcr_core.text import quoted

__all__ = ["ReadOptions", "check_used", "options_that_fit", "read_table", "read_with_fitting", "sheet_names"]

_GUESS_ALL = ReadOptions()
_WORKBOOKS = (ZIP_SIGNATURE, XLS_SIGNATURE)

_DECIMAL_GLANCE_ROWS = 500


def read_table(source: bytes | Path, name: str, options: ReadOptions = _GUESS_ALL) -> Table:
    """Reads delimited text, a workbook or a Parquet file.

    Args:
        source: The file's path, or its bytes.
        name: What the table is called in the results.
        options: What is not to be guessed. One that does not apply to this kind of file is refused.
    """
    table = read_with_fitting(source, name, options)
    check_used(options, [table])
    return table


def read_with_fitting(source: bytes | Path, name: str, options: ReadOptions, usual_decimal: str | None = None) -> Table:
    """Reads with the options that apply to this kind of file. `usual_decimal` holds where the cells show no mark."""
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be a point or a comma, not {quoted(str(options.decimal))}.")
    source = bounded_bytes(source)
    data, digest = file_content(source), sha256(source).hexdigest()
    asked = ReadOptions(**{name: value for name, value in options.given.items() if name in options_that_fit(data)})
    if _is_parquet(data):
        return replace(from_frame(read_parquet(data), name), guesses=(say.PARQUET,), sha256=digest)
    notices: list[Notice] = []
    widths: list[int] = []
    if data.startswith(_WORKBOOKS):
        grid, sheet, sheets = read_sheet(data, asked.sheet)
        if asked.sheet is None and len(sheets) > 1:
            notices.append(Notice(say.one_of_the_sheets(sheet, sheets), kind=NoticeKind.LAYOUT))
        options, guesses = replace(asked, sheet=sheet), say.workbook(sheet)
    else:
        grid, widths, options, notices = read_delimited(data, asked)
        guesses = say.text_file(str(options.encoding), str(options.delimiter))
    layout = lay_out(grid, options.header, widths)
    decimal = options.decimal or _shown_decimal(layout.frame) or usual_decimal
    decimal = decimal or ("," if options.delimiter == ";" else ".")  # semicolons are used where the comma is taken
    guesses += say.layout(layout.header_row, decimal)
    if not layout.header_row and options.header is None:
        notices.append(Notice(say.NO_HEADER, kind=NoticeKind.LAYOUT))
    used = replace(options, header=layout.header_row or False, decimal=decimal)
    return Table(name, layout.frame, tuple(guesses), (*notices, *layout.notices), used, asked, sha256=digest)


def options_that_fit(data: bytes) -> tuple[str, ...]:
    """Names the options of reading that this kind of file can take."""
    if _is_parquet(data):
        return ()
    return (
        ("sheet", "header", "decimal")
        if data.startswith(_WORKBOOKS)
        else ("encoding", "delimiter", "header", "decimal")
    )


def check_used(options: ReadOptions, files: Sequence[Table]) -> None:
    """Refuses an option that none of the files could take."""
    for name in options.given:
        if not any(name in table.asked.given for table in files):
            why = other_files([table.name for table in files])
            raise InputError(f"{options_of(ReadOptions)[name].label} cannot be chosen: {why}.")


def sheet_names(source: bytes | Path) -> tuple[str, ...]:
    """Lists a workbook's sheets. Any other file has none."""
    data = file_content(source)
    return workbook_sheets(data) if data.startswith(_WORKBOOKS) else ()


def _is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:200])


def _shown_decimal(frame: pd.DataFrame) -> str | None:
    """Gives the mark that most columns show, if any."""
    glance = pa.Table.from_pandas(frame.iloc[:: len(frame) // _DECIMAL_GLANCE_ROWS + 1], nthreads=1)
    shown = [read_numbers(pc.utf8_trim_whitespace(column.unique())).decimal for column in glance.columns]
    lead = shown.count(",") - shown.count(".")
    return "," if lead > 0 else "." if lead else None
