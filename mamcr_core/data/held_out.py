"""Held-out rows that the user gives as a second table, for auditing a model that they fitted themselves."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import gammaln

from mamcr_core.catalogue import splitting as say
from mamcr_core.data.choices import Choices
from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.limits import check_shape
from mamcr_core.data.other_tables import matching_names, read_like
from mamcr_core.data.reading import ReadOptions
from mamcr_core.data.screening.copies import cell_hashes, row_hashes
from mamcr_core.data.table import Table, cell_text
from mamcr_core.errors import InputError
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Notice
from mamcr_core.text import quoted_listing

CHANCE_OF_A_CORRECTION = 0.01


def read_held_out(source: bytes | Path, name: str, options: ReadOptions, table: Table) -> Table:
    """Reads the file with these options, and otherwise as the first table was read."""
    try:
        return read_like(source, name, options, table.options.decimal or ".", table.columns)
    except InputError as error:
        raise InputError(say.of_held_out(str(error))) from error


def in_the_form_of(table: Table, held_out: Table) -> Table:
    """Gives the held-out rows with the first table's columns and decimal mark."""
    paired = matching_names(held_out.columns, table.columns)
    if absent := [name for name in table.columns if name not in paired]:
        raise InputError(f"They lack {quoted_listing(absent)}, and need the same columns as the first table.")
    notices, decimal = held_out.notices, table.options.decimal or "."
    if extra := [name for name in held_out.columns if name not in paired.values()]:
        notices += (Notice(say.further_columns(extra), columns=tuple(extra)),)
    cells = _with_decimal(held_out, decimal)
    frame = pd.DataFrame({name: cells[paired[name]] for name in table.columns})
    return replace(held_out, frame=frame, notices=notices, options=replace(held_out.options, decimal=decimal))


def join_held_out(table: Table, held_out: Table) -> Table:
    """Gives one table, which knows where each held-out row is. They have been put `in_the_form_of` the table."""
    size = len(table.frame)
    notices = [replace(each, text=say.of_held_out(each.text), kind=NoticeKind.HELD_OUT) for each in held_out.notices]
    check_shape(size + len(held_out.frame), len(table.columns))
    frame = pd.DataFrame({name: _stack(table.frame[name], held_out.frame[name]) for name in table.columns})
    # Rows are compared as parsed, so that 1.0 in one file equals 1 in the other.
    columns = [column.values for column in typed_columns(replace(table, frame=frame), Choices())[0].values()]
    twins = _twins(columns, size)
    found, new = np.flatnonzero(twins >= 0), np.flatnonzero(twins < 0)
    if len(found) == size:
        raise InputError("The held-out rows are the whole table, which leaves none to train on.")
    order = np.append(np.arange(size), size + new)
    order[twins[found]], twins[new] = size + found, size + np.arange(len(new))
    overlap = Notice(say.overlap(len(twins), len(found), size), kind=NoticeKind.HELD_OUT, rows=len(found))
    joined = frame.take(order).reset_index(drop=True)
    return replace(table, frame=joined, notices=(*table.notices, *notices, overlap), given_rows=twins)


def _twins(columns: list[np.ndarray], size: int) -> np.ndarray:
    """Matches the rows from `size` on with the earlier ones, one for one, and gives each its match or -1."""
    hashes = row_hashes(columns)
    twins = _numbered(hashes[:size]).get_indexer(_numbered(hashes[size:]))
    if not _were_drawn_from_it(hashes, size, twins >= 0):
        return np.full(len(twins), -1)
    for position in range(len(columns) if len(columns) > 2 and (twins < 0).any() else 0):  # a cell was corrected
        free, open_rows = np.setdiff1d(np.arange(size), twins), np.flatnonzero(twins < 0)
        others = hashes - cell_hashes(columns[position], position)
        near = _numbered(others[free]).get_indexer(_numbered(others[size + open_rows]))
        twins[open_rows[near >= 0]] = free[near[near >= 0]]
    return twins


def _were_drawn_from_it(hashes: np.ndarray, size: int, matched: np.ndarray) -> bool:
    """Tells whether the held-out rows are some of the table's own, and not further rows like them.

    Where rows repeat anyway, as with a few yes/no columns, equal rows alone show nothing. So two likelihoods of the
    counts of each distinct row are compared: a hypergeometric one for a draw from the table, and a Dirichlet-
    multinomial one with Jeffreys' prior for further rows.
    """
    kinds = pd.factorize(hashes)[0]
    if 2 * len(np.unique(kinds[:size])) > size:
        return bool(np.isin(kinds[size:], kinds[:size]).mean() > 0.5)
    theirs, drawn = (np.bincount(part, minlength=kinds.max() + 1) for part in (kinds[:size], kinds[size:][matched]))
    count, new, mass = int(matched.sum()), int((~matched).sum()), size + 0.5 * len(theirs)
    from_it = (gammaln(theirs + 1) - gammaln(theirs - drawn + 1)).sum() - gammaln(size + 1) + gammaln(size - count + 1)
    further = (gammaln(theirs + drawn + 0.5) - gammaln(theirs + 0.5)).sum() - gammaln(mass + count) + gammaln(mass)
    return bool(from_it + new * np.log(CHANCE_OF_A_CORRECTION) > further)


def _with_decimal(table: Table, decimal: str) -> pd.DataFrame:
    """Rewrites the table's numbers with this decimal mark, since what 1,234 means depends on the file it is in."""
    if (table.options.decimal or ".") == decimal:
        return table.frame
    columns, _ = typed_columns(table, Choices(guess_markers=False))
    frame = table.frame.copy()
    for name, column in columns.items():
        if column.kind == "number":
            frame[name] = [cell_text(value).replace(".", decimal) for value in column.values]
    return frame


def _stack(first: pd.Series, second: pd.Series) -> pd.Series:
    if first.dtype != second.dtype:
        first, second = first.astype(object), second.astype(object)
    return pd.concat([first, second], ignore_index=True)


def _numbered(hashes: np.ndarray) -> pd.MultiIndex:
    """Numbers the repeats of each hash, so that each row of the first table is matched at most once."""
    return pd.MultiIndex.from_arrays([hashes, pd.Series(hashes).groupby(hashes).cumcount()])
