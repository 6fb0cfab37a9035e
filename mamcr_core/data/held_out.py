"""Held-out rows that the user gives as a second table, for auditing a model that they fitted themselves."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mamcr_core.data.choices import Choices
from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.limits import check_shape
from mamcr_core.data.reading import ReadOptions, read_with_fitting, sheet_names
from mamcr_core.data.screening.copies import row_hashes
from mamcr_core.data.table import Table, cell_text, fold
from mamcr_core.errors import InputError
from mamcr_core.notices import Notice
from mamcr_core.text import counted, quoted_listing


def read_held_out(source: bytes | Path, name: str, options: ReadOptions) -> Table:
    """Read as the first table was asked to be, as far as this kind of file allows."""
    try:
        if options.sheet is not None and len(sheet_names(source)) == 1:  # which leaves nothing to choose
            options = replace(options, sheet=1)
        return read_with_fitting(source, name, options)
    except InputError as error:
        raise InputError(f"Held-out rows: {error}") from error


def join_held_out(table: Table, held_out: Table) -> tuple[Table, np.ndarray]:
    """One table, and the position in it of each held-out row."""
    theirs = {fold(name): name for name in held_out.columns}
    paired = {name: name if name in held_out.columns else theirs.get(fold(name)) for name in table.columns}
    if absent := [name for name, other in paired.items() if other is None]:
        raise InputError(
            f"The held-out rows lack {quoted_listing(absent)}. They need the same columns as the first table."
        )
    notices = [f"Held-out rows: {notice.text}" for notice in held_out.notices]
    if extra := [name for name in held_out.columns if name not in paired.values()]:
        notices.append(f"Only the held-out rows have {quoted_listing(extra)}, which cannot be used.")
    size = len(table.frame)
    check_shape(size + len(held_out.frame), len(paired))
    cells = _with_decimal(held_out, table.options.decimal or ".")
    frame = pd.DataFrame({name: _stack(table.frame[name], cells[other]) for name, other in paired.items()})
    joined = replace(table, frame=frame, notices=(*table.notices, *map(Notice, notices)))

    # Rows are compared as parsed, so that 1.0 in one file equals 1 in the other.
    columns, _ = typed_columns(joined, Choices())
    hashes = row_hashes([column.values for column in columns.values()])
    positions = _numbered(hashes[:size]).get_indexer(_numbered(hashes[size:]))
    # Where rows repeat anyway, as with a few yes/no columns, finding them in the first table shows nothing.
    if (positions < 0).any() or len(np.unique(hashes[size:])) < len(positions) / 2:
        return joined, np.arange(size, len(frame))
    if len(positions) == size:
        raise InputError("The held-out rows are the whole table, which leaves none to train on.")
    notices.append(
        f"All {counted(len(positions), 'held-out row')} also occur in the first table. "
        "They were taken to be those rows, and are kept out of training."
    )
    return replace(table, notices=(*table.notices, *map(Notice, notices))), positions


def _with_decimal(table: Table, decimal: str) -> pd.DataFrame:
    """The cells with their numbers written under this decimal mark, since 1,234 depends on the file it is in."""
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
    """Equal rows are counted off, so that each row of the first table is matched at most once."""
    return pd.MultiIndex.from_arrays([hashes, pd.Series(hashes).groupby(hashes).cumcount()])
