"""Every column of a table under the user's choices, parsed once and remembered."""

from dataclasses import replace
from functools import partial

import numpy as np

from mamcr_core.data.choices import ORDERED, Choices
from mamcr_core.data.columns.markers import find_markers
from mamcr_core.data.columns.parse import Column, as_category, as_text, parse_column, without_values
from mamcr_core.data.screening.identifiers import names_a_code
from mamcr_core.data.table import Table
from mamcr_core.text import listing, number_label


def typed_columns(table: Table, choices: Choices) -> tuple[dict[str, Column], dict[str, tuple[float, ...]]]:
    """The columns by name, and the numbers that were taken to mean missing in each that has any."""
    kinds = {table.find(column): "category" if kind == ORDERED else kind for column, kind in choices.kinds.items()}
    inputs = (frozenset(kinds.items()), choices.missing, choices.guess_markers)
    return table.remember("typed", inputs, lambda: _type_all(table, kinds, choices))


def text_column(table: Table, choices: Choices, name: str) -> Column:
    return table.remember(("text", name), choices.missing, lambda: as_text(table.frame[name], choices.missing))


def _type_all(
    table: Table, kinds: dict[str, str], choices: Choices
) -> tuple[dict[str, Column], dict[str, tuple[float, ...]]]:
    columns = {}
    for name in table.columns:
        parse = partial(parse_column, table.frame[name], kinds.get(name), table.options.decimal or ".", choices.missing)
        columns[name] = table.remember(("parsed", name), (kinds.get(name), choices.missing), parse)
    markers = find_markers(columns) if choices.guess_markers else {}
    for name, found in markers.items():
        column = without_values(columns[name], np.array(found))
        columns[name] = replace(
            column, notes=(*column.notes, f"Taken to mean missing: {listing(list(map(number_label, found)))}.")
        )
    for name, column in columns.items():
        if name not in kinds and names_a_code(name, column):
            columns[name] = as_category(column)
    return columns, markers
