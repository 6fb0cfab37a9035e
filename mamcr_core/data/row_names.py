"""The table's own names for its rows."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.data.columns.parse import parse_column
from mamcr_core.data.other_tables import matching_names
from mamcr_core.data.screening.identifiers import reason_to_leave_out
from mamcr_core.data.screening.names import name_words, says_id
from mamcr_core.data.table import Table, cell_text

HELD_OUT_ROW = "held_out_row"


def ids_of(
    table: Table, names: Sequence[str], rows: np.ndarray, first_table: int | None = None
) -> dict[str, np.ndarray]:
    """Gives the cells of these id columns in these rows, as text.

    Rows from position `first_table` on came from a held-out file, and also get their number in that.
    """
    found = {name: table.frame[theirs].take(rows) for name, theirs in matching_names(table.columns, names).items()}
    ids = {
        name: np.array([cell_text(cell).strip() for cell in cells], str)
        for name in names
        if (cells := found.get(name)) is not None
    }
    if first_table is not None and first_table < len(table.frame):
        ids[HELD_OUT_ROW] = np.where(rows < first_table, "", (rows - first_table + 1).astype(str))
    return ids


def id_columns_in(table: Table, expected: Sequence[str], features: Sequence[str]) -> Sequence[str]:
    """Gives the audited table's id columns. Where a new one has none of them, gives its own first id column."""
    if not expected or matching_names(table.columns, expected):
        return expected
    taken = set(matching_names(table.columns, features).values())
    for name in (name for name in table.columns if name not in taken):
        unfit = reason_to_leave_out(name, parse_column(table.frame[name], None, ".", ()), unnamed_first=False)
        if says_id(name_words(name)) or (unfit and unfit.reason.names_rows):
            return [name]
    return ()
