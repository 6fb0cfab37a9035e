"""A grid of cells becomes named columns, without the blank lines, titles, totals and footnotes around them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.data.columns.spellings import matches
from mamcr_core.data.limits import check_shape
from mamcr_core.data.reading.header import find_start, start_below
from mamcr_core.data.reading.stray_rows import end_of_data, find_broken, find_subtotals
from mamcr_core.data.table import unique_names
from mamcr_core.errors import InputError
from mamcr_core.notices import Notice
from mamcr_core.text import counted, quoted

_BARE_SEPARATORS = "[,;]*"  # what a spreadsheet pads rows with when it mistakes the delimiter


@dataclass(frozen=True)
class Layout:
    frame: pd.DataFrame
    header_row: int  # in the file, from 1; 0 if there is none
    notices: tuple[Notice, ...]


def lay_out(grid: pa.Table, header: bool | int | None, widths: list[int]) -> Layout:
    """The grid's columns are named by position from 0. `widths` counts the cells in a text file's rows."""
    grid, file_rows = _without_blanks(grid)
    if header is None or isinstance(header, bool) or header == 0:
        start = find_start(grid, None if header is None else bool(header))
    elif header in file_rows:
        start = start_below(grid, int(np.searchsorted(file_rows, header)))
    else:
        raise InputError(f"Row {header} of the file is blank or missing, so it cannot be the header.")

    notices = []
    if top := start.data if start.header is None else start.header:
        notices.append(f"Skipped {counted(top, 'row')} above the table, starting {_shown(grid, 0)}.")
    typed = [""] * grid.num_columns if start.header is None else _row(grid, start.header)
    if start.header is not None and start.data > start.header + 1:
        notices.append(f"Skipped a row of units or labels below the header: {_shown(grid, start.header + 1)}.")
    body, body_rows = grid.slice(start.data), file_rows[start.data :]
    if start.header is not None and (repeats := _equal_rows(body, typed)).any():
        notices.append(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")
        body, body_rows = body.filter(pa.array(~repeats)), body_rows[~repeats]
    if not body.num_rows:
        raise InputError("The file has a header but no rows of data.")
    if (end := end_of_data(body)) < body.num_rows:
        skipped = counted(body.num_rows - end, "row")
        notices.append(f"Skipped {skipped} of totals or notes below the table, starting {_shown(body, end)}.")
        body, body_rows = body.slice(0, end), body_rows[:end]
    if (totals := find_subtotals(body)).any():
        skipped = counted(int(totals.sum()), "row")
        notices.append(f"Skipped {skipped} of totals within the table, starting {_shown(body, int(totals.argmax()))}.")
        body, body_rows = body.filter(pa.array(~totals)), body_rows[~totals]

    used = [j for j, name in enumerate(typed) if name or _filled(body.column(j)).any()]
    body, typed = body.select(used), [typed[j] for j in used]
    header_row = 0 if start.header is None else int(file_rows[start.header])
    if 0 < header_row <= len(widths) and _has_row_names(body, widths[header_row - 1], body_rows):
        typed = ["", *typed[:-1]]
        notices.append("Every row has one cell more than the header, so the first was taken to be the row's name.")
    body, about_short_rows = _without_broken_rows(body, body_rows, widths)
    check_shape(body.num_rows, body.num_columns)
    names, renamed = unique_names(typed)
    frame = body.rename_columns(names).to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)
    return Layout(frame, header_row, (*map(Notice, notices + about_short_rows), *renamed))


def _without_blanks(grid: pa.Table) -> tuple[pa.Table, np.ndarray]:
    """The trimmed grid, and the number in the file of each row that is left."""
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
    """Cells beyond the header mean that rows have slipped sideways, unless R left the row names out of it."""
    beyond = [_filled(body[name]) for name in body.column_names if int(name) >= header_width]
    if not beyond:
        return False
    if len(beyond) == 1 and beyond[0].all() and pc.count_distinct(body.column(0)).as_py() == body.num_rows:
        return True
    raise InputError(
        f"Row {file_rows[np.logical_or.reduce(beyond).argmax()]:,} has more cells than the header's {header_width}. "
        "Put quotes round any cell that holds the delimiter, such as a number with a comma, or name every column."
    )


def _without_broken_rows(body: pa.Table, file_rows: np.ndarray, widths: list[int]) -> tuple[pa.Table, list[str]]:
    if not widths or (last_filled := _filled(body.columns[-1])).all() or len(widths) < file_rows[-1]:
        return body, []
    counts = np.array(widths)[file_rows - 1]
    short = (counts <= int(body.column_names[-1])) & ~last_filled
    broken = find_broken(body, counts, short)
    notices = [
        f"{action} {counted(int(rows.sum()), 'row')} with too few cells, starting at row {file_rows[rows][0]:,}{why}."
        for rows, action, why in (
            (broken, "Skipped", ", where the line is cut off or its values have slipped into other columns"),
            (short & ~broken, "Added blanks at the end of", ""),
        )
        if rows.any()
    ]
    return body.filter(pa.array(~broken)) if broken.any() else body, notices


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
