"""A grid of cells becomes named columns, without the blank lines, titles, totals and footnotes around them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.catalogue import reading as say
from mamcr_core.data.columns.spellings import matches
from mamcr_core.data.limits import check_shape
from mamcr_core.data.reading.header import find_start, joined_names, start_below
from mamcr_core.data.reading.stray_rows import end_of_data, find_broken, find_subtotals
from mamcr_core.data.table import unique_names
from mamcr_core.errors import InputError
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Notice
from mamcr_core.text import quoted

_BARE_SEPARATORS = "[,;]*"  # what a spreadsheet pads rows with when it mistakes the delimiter


@dataclass(frozen=True)
class Layout:
    frame: pd.DataFrame
    header_row: int  # in the file, from 1; 0 if there is none
    notices: tuple[Notice, ...]


def lay_out(grid: pa.Table, header: bool | int | None, widths: list[int]) -> Layout:
    """Finds the header and the rows of data in a grid, and gives them as named columns.

    The grid's columns are named by position from 0. `widths` counts the cells in a text file's rows.
    """
    written, (grid, file_rows) = grid, _without_blanks(grid)
    if header is None or isinstance(header, bool) or header == 0:
        start = find_start(grid, None if header is None else bool(header))
    elif header in file_rows:
        start = start_below(grid, int(np.searchsorted(file_rows, header)))
    else:
        raise InputError(f"Row {header} of the file is blank or missing, so it cannot be the header.")

    notices = []

    def skip(rows: pa.Table, numbers: np.ndarray, marked: np.ndarray, what: str) -> tuple[pa.Table, np.ndarray]:
        if not marked.any():
            return rows, numbers
        count, first = int(marked.sum()), int(marked.argmax())
        text = say.skipped(what, count, numbers[first])
        notices.append(Notice(text, cells=_shown(rows, first), kind=NoticeKind.ROWS_LEFT_OUT, rows=count))
        return rows.filter(pa.array(~marked)), numbers[~marked]

    head, places = (grid.slice(0, start.data), file_rows[: start.data]), np.arange(start.data)
    naming = [row for row in (start.header, start.second) if row is not None]
    skip(*head, places < min(naming, default=start.data), "above")
    skip(*head, places > max(naming, default=start.data), "units")
    typed = [""] * grid.num_columns if start.header is None else _row(grid, start.header)
    body, body_rows = grid.slice(start.data), file_rows[start.data :]
    for row in naming:
        body, body_rows = skip(body, body_rows, _equal_rows(body, _row(grid, row)), "header")
    if start.header is not None and start.second is not None:
        upper, lower = sorted(naming)
        typed = joined_names(_row(grid, upper), _row(grid, lower), upper_leads=start.header == upper)
        notices.append(Notice(say.two_header_rows(file_rows[upper], file_rows[lower]), kind=NoticeKind.LAYOUT))
    if not body.num_rows:
        raise InputError("The file has a header but no rows of data.")
    below = np.arange(body.num_rows) >= end_of_data(body)
    body, body_rows = skip(body, body_rows, below, "below")
    body, body_rows = skip(body, body_rows, find_subtotals(body), "totals")

    used = [j for j, name in enumerate(typed) if name or _filled(body.column(j)).any()]
    body, typed = body.select(used), [typed[j] for j in used]
    header_row = 0 if start.header is None else int(file_rows[start.header])
    named = [widths[row - 1] for row in file_rows[naming] if row <= len(widths)]
    if named and _has_row_names(body, max(named), body_rows):
        typed = ["", *typed[:-1]]
        notices.append(Notice(say.ROW_NAMES, kind=NoticeKind.LAYOUT))
    body_rows, about_short_rows = _unbroken_rows(body, body_rows, widths)
    # The cells keep their padding, since a model of the user's may have learnt "Oslo " apart from "Oslo".
    body = written.select(body.column_names)
    is_one_run = len(body_rows) and body_rows[-1] - body_rows[0] < len(body_rows)  # which needs no copy
    body = body.slice(body_rows[0] - 1, len(body_rows)) if is_one_run else body.take(body_rows - 1)
    check_shape(body.num_rows, body.num_columns)
    names, renamed = unique_names(typed)
    frame = body.rename_columns(names).to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)
    return Layout(frame, header_row, (*notices, *about_short_rows, *renamed))


def _without_blanks(grid: pa.Table) -> tuple[pa.Table, np.ndarray]:
    """Trims the grid and drops its blank rows and columns.

    Also gives the number in the file of each row that is left.
    """
    columns = {}
    any_filled = np.zeros(grid.num_rows, dtype=bool)
    for name, padded in zip(grid.column_names, grid.columns, strict=True):
        column = pc.utf8_trim_whitespace(padded)
        if not (matches(column[:100], _BARE_SEPARATORS).all() and matches(column, _BARE_SEPARATORS).all()):
            columns[name] = padded if column.equals(padded) else column  # no second copy of a clean column
            any_filled |= _filled(column)
    if not columns:
        raise InputError("The file is empty.")
    trimmed = pa.table(columns)
    return trimmed if any_filled.all() else trimmed.filter(pa.array(any_filled)), np.flatnonzero(any_filled) + 1


def _has_row_names(body: pa.Table, header_width: int, file_rows: np.ndarray) -> bool:
    """Tells whether R left the row names out of the header.

    Other cells beyond the header have slipped, and are refused.
    """
    beyond = [_filled(body[name]) for name in body.column_names if int(name) >= header_width]
    if not beyond:
        return False
    if len(beyond) == 1 and beyond[0].all() and pc.count_distinct(body.column(0)).as_py() == body.num_rows:
        return True
    raise InputError(
        f"Row {file_rows[np.logical_or.reduce(beyond).argmax()]:,} has more cells than the header's {header_width}. "
        "Put quotes round any cell that holds the delimiter, such as a number with a comma, or name every column."
    )


def _unbroken_rows(body: pa.Table, file_rows: np.ndarray, widths: list[int]) -> tuple[np.ndarray, list[Notice]]:
    """Drops the rows that have lost cells, and gives the file's other rows with notices of the short ones."""
    if not widths or (last_filled := _filled(body.columns[-1])).all() or len(widths) < file_rows[-1]:
        return file_rows, []
    counts = np.array(widths)[file_rows - 1]
    short = (counts <= int(body.column_names[-1])) & ~last_filled
    broken = find_broken(body, counts, short)
    notices = []
    if len(rows := file_rows[broken]):
        notices.append(Notice(say.skipped("broken", len(rows), rows[0]), kind=NoticeKind.ROWS_LEFT_OUT, rows=len(rows)))
    if len(rows := file_rows[short & ~broken]):
        notices.append(Notice(say.padded(len(rows), rows[0]), kind=NoticeKind.LAYOUT, rows=len(rows)))
    return file_rows[~broken], notices


def _equal_rows(body: pa.Table, cells: list[str]) -> np.ndarray:
    equal = np.ones(body.num_rows, dtype=bool)
    for column, cell in zip(body.columns, cells, strict=True):
        equal &= np.asarray(pc.equal(column, cell), dtype=bool)
        if not equal.any():
            break
    return equal


def _filled(column: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(pc.not_equal(column, ""), dtype=bool)


def _row(grid: pa.Table, position: int) -> list[str]:
    return [column[position].as_py() for column in grid.columns]


def _shown(grid: pa.Table, position: int) -> str:
    return quoted(", ".join(filter(None, _row(grid, position))))
