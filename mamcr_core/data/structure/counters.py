"""Columns that count the rows, along which a shuffled table can be put back in order."""

import numpy as np

from mamcr_core.data.choices import Choices
from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.screening.identifiers import all_whole
from mamcr_core.data.table import Table

MOST_COUNTERS = 3
UNEVEN_STEPS = 2  # times the span that they would have without a gap


def counters_in(table: Table, choices: Choices, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Gives, by heading, these rows' values in each column of whole numbers that come once each, in even steps."""
    found, target = {}, table.find(choices.target or "")
    for name, column in typed_columns(table, choices)[0].items():
        if name != target and column.kind == "number" and column.distinct == len(column.values):
            steps = np.diff(np.sort(column.values))
            if all_whole(column.values) and steps.mean() <= UNEVEN_STEPS * steps.min():
                found[name] = column.values[rows]
    return dict(list(found.items())[:MOST_COUNTERS])
