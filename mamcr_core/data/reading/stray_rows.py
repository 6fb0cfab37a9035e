"""Rows of a table's body that are not data: totals, subtotals, footnotes and rows that have lost cells."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.data.columns.numerals import read_numbers
from mamcr_core.data.columns.spellings import matches

_TOTAL = re.compile(r"(grand |sub)?(totals?|totale|sum|summe|gesamt|average|mean)\b.{0,20}", re.IGNORECASE)
_SUBTOTAL = r"(?i)(?:.* )?(?:sub-?|zwischen|gesamt)?(?:totals?|totale|sum|summe|gesamt|ergebnis)\b.*"
_NOTE = re.compile(r"[*#†©].*|[^:]{2,30}: .*")
_MOST_FOOT_ROWS = 10
_LABEL_COLUMNS = 3
_FEW_LABELS = 20


def end_of_data(body: pa.Table) -> int:
    """Counts the rows that come before any totals and notes at the foot."""
    end = body.num_rows
    while end > max(body.num_rows - _MOST_FOOT_ROWS, 2) and _is_foot(body.slice(0, end)):
        end -= 1
    return end


def find_subtotals(body: pa.Table) -> np.ndarray:
    """Marks a first row that adds up the rest, and rows called totals that each add up the rows above or below."""
    totals = np.zeros(body.num_rows, dtype=bool)
    for column in body.columns[:_LABEL_COLUMNS]:
        labels = column.unique()
        named = np.asarray(pc.is_in(column, labels.filter(pa.array(matches(labels, _SUBTOTAL)))), dtype=bool)
        if 0 < named.sum() <= body.num_rows / 3 and any(_adds_up(cells, named) for cells in body.columns):
            totals |= named
    rest = body.filter(pa.array(~totals)) if totals.any() else body
    totals[totals.argmin()] = _holds_sums(rest.slice(1), _cells(rest, 0))
    return totals


def find_broken(body: pa.Table, widths: np.ndarray, short: np.ndarray) -> np.ndarray:
    """Marks those of the `short` rows that cannot just have left off blanks at their end."""
    broken = np.zeros(body.num_rows, dtype=bool)
    if short.sum() == 1 and short[-1]:  # the file was cut off, perhaps within a number
        return short
    whole = body.filter(pa.array(~short))
    if whole.num_rows < _FEW_LABELS:
        return broken
    endings = whole.columns[-1].unique()
    for name in body.column_names:
        rows = np.flatnonzero(short & (widths == int(name) + 1))
        if not len(rows):
            continue
        # A row has slipped if it ends as whole rows do, but in a column where that value is out of place.
        last, usual = body[name].take(rows).combine_chunks(), whole[name].unique()
        foreign = np.asarray(pc.and_not(pc.is_in(last, endings), pc.is_in(last, usual)), dtype=bool)
        if len(usual) > min(_FEW_LABELS, whole.num_rows / 10):
            foreign = foreign & matches(last, r"\PN+") & matches(usual, r"|.*\pN.*").all()
        broken[rows] = foreign
    return broken


def _is_foot(body: pa.Table) -> bool:
    """Tells whether the last row is a total or a note."""
    above, cells = body.slice(0, body.num_rows - 1), _cells(body, body.num_rows - 1)
    if not cells:
        return False
    j, first = next(iter(cells.items()))
    if re.search(r"[^\W\d]{2}", first) and not pc.any(pc.equal(above.column(j), first)).as_py():
        lone = len(cells) == 1 and j == 0 and body.num_columns > 2
        split_note = (  # by its own commas
            j == 0
            and max(cells) < body.num_columns - 1
            and _NOTE.fullmatch(first)
            and not matches(above.column(0)[:50], _NOTE.pattern).any()
        )
        word = _TOTAL.fullmatch(first)
        if lone or split_note or (word and (first.rstrip(":").lower() == word[2].lower() or word[1])):
            return True
    return _holds_sums(above, cells)


@np.errstate(all="ignore")
def _holds_sums(others: pa.Table, cells: dict[int, str]) -> bool:
    """Tells whether a row's numbers, at least two, are each the sum of their column in the other rows."""
    numbers = dict(zip(cells, read_numbers(pa.array(list(cells.values()), pa.string())).values, strict=True))
    sums = 0
    for j, total in numbers.items():
        if np.isnan(total) or total == 0:
            continue
        # The first few rows settle it for nearly every row that is data.
        if np.nansum(read_numbers(others.column(j)[:50].combine_chunks()).values) > abs(total) * 1.001:
            return False
        values = read_numbers(others.column(j).combine_chunks()).values
        if not np.isclose(np.nansum(values), total, rtol=1e-3) or (np.abs(values) > 0).sum() < 3:
            return False
        sums += 1
    return sums >= 2


@np.errstate(all="ignore")
def _adds_up(cells: pa.ChunkedArray, named: np.ndarray) -> bool:
    """Tells whether each `named` row holds the sum of the run above it, of the run below it, or of all the rows."""
    stated = read_numbers(cells.filter(pa.array(named)).combine_chunks()).values
    if np.isnan(stated).any() or not stated.any():
        return False
    values = np.nan_to_num(read_numbers(cells.combine_chunks()).values)
    runs = np.bincount(np.cumsum(named), np.where(named, 0, values))
    grand = np.isclose(values[named], runs.sum(), rtol=1e-3)
    return bool(np.count_nonzero(values[~named]) > 2 * len(stated)) and any(
        (grand | np.isclose(values[named], beside, rtol=1e-3)).all() for beside in (runs[:-1], runs[1:])
    )


def _cells(body: pa.Table, position: int) -> dict[int, str]:
    return {j: cell for j, column in enumerate(body.columns) if (cell := column[position].as_py())}
