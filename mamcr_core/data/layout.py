"""A grid of cells becomes named columns, without the blank lines, titles, totals and footnotes around them."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.data.header import find_start, start_below
from mamcr_core.data.limits import check_shape
from mamcr_core.data.numerals import read_numbers
from mamcr_core.data.spellings import matches
from mamcr_core.data.table import unique_names
from mamcr_core.data.wording import counted, quoted
from mamcr_core.errors import InputError

_BARE_SEPARATORS = "[,;]*"  # what a spreadsheet pads rows with when it mistakes the delimiter
_TOTAL = re.compile(r"(grand |sub)?(totals?|totale|sum|summe|gesamt|average|mean)\b.{0,20}", re.IGNORECASE)
_MOST_FOOT_ROWS = 10


@dataclass(frozen=True)
class Layout:
    frame: pd.DataFrame
    header_row: int  # in the file, from 1; 0 if there is none
    notices: tuple[str, ...]


def lay_out(grid: pa.Table, header: bool | int | None, widths: list[int]) -> Layout:
    """The grid's columns are named by position from 0. `widths` counts the cells in a text file's first rows."""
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
    if (end := _end_of_data(body)) < body.num_rows:
        skipped = counted(body.num_rows - end, "row")
        notices.append(f"Skipped {skipped} of totals or notes below the table, starting {_shown(body, end)}.")
        body = body.slice(0, end)

    used = [j for j, name in enumerate(typed) if name or _filled(body.column(j)).any()]
    body, typed = body.select(used), [typed[j] for j in used]
    header_row = 0 if start.header is None else int(file_rows[start.header])
    if 0 < header_row <= len(widths) and _has_row_names(body, widths[header_row - 1], body_rows):
        typed = ["", *typed[:-1]]
        notices.append("Every row has one cell more than the header, so the first was taken to be the row's name.")
    check_shape(body.num_rows, body.num_columns)
    names, renamed = unique_names(typed)
    frame = body.rename_columns(names).to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)
    return Layout(frame, header_row, (*notices, *renamed))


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


def _end_of_data(body: pa.Table) -> int:
    end = body.num_rows
    while end > max(body.num_rows - _MOST_FOOT_ROWS, 2) and _is_foot(body.slice(0, end)):
        end -= 1
    return end


def _is_foot(body: pa.Table) -> bool:
    """Whether the last row is a total or a note."""
    above = body.slice(0, body.num_rows - 1)
    cells = {j: cell for j, cell in enumerate(_row(body, body.num_rows - 1)) if cell}
    if not cells:
        return False
    j, first = next(iter(cells.items()))
    if re.search(r"[^\W\d]{2}", first) and not pc.any(pc.equal(above.column(j), first)).as_py():
        lone_note = len(cells) == 1 and j == 0 and body.num_columns > 2
        word = _TOTAL.fullmatch(first)
        if lone_note or (word and (first.rstrip(":").lower() == word[2].lower() or word[1])):
            return True
    return _holds_sums(above, cells)


@np.errstate(all="ignore")
def _holds_sums(above: pa.Table, cells: dict[int, str]) -> bool:
    numbers = dict(zip(cells, read_numbers(pa.array(list(cells.values()))).values, strict=True))
    sums = 0
    for j, total in numbers.items():
        if np.isnan(total) or total == 0:
            continue
        # The first few rows settle it for nearly every last row that is data.
        if np.nansum(read_numbers(above.column(j)[:50].combine_chunks()).values) > abs(total) * 1.001:
            return False
        values = read_numbers(above.column(j).combine_chunks()).values
        if not np.isclose(np.nansum(values), total, rtol=1e-3) or (np.abs(values) > 0).sum() < 3:
            return False
        sums += 1
    return sums >= 2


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
