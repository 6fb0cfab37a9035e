"""The table's own names for its rows."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.data.table import Table, cell_text, fold

HELD_OUT_ROW = "held_out_row"


def ids_of(
    table: Table, names: Sequence[str], rows: np.ndarray, first_table: int | None = None
) -> dict[str, np.ndarray]:
    """As text. Rows past the `first_table` came from a held-out file, and are numbered in that too."""
    theirs = {fold(name): name for name in table.columns}
    found = {name: table.frame[theirs[fold(name)]].take(rows) for name in names if fold(name) in theirs}
    ids = {name: np.array([cell_text(cell).strip() for cell in cells], str) for name, cells in found.items()}
    if first_table is not None and first_table < len(table.frame):
        ids[HELD_OUT_ROW] = np.where(rows < first_table, "", (rows - first_table + 1).astype(str))
    return ids
