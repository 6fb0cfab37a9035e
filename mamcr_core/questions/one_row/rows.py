"""One row of the table, found by its number or its id, and its values as text."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mamcr_core.data.dataset import BLANK, Dataset, Feature
from mamcr_core.data.row_names import HELD_OUT_ROW
from mamcr_core.data.table import fold
from mamcr_core.errors import InputError
from mamcr_core.facts.one_row import Cell
from mamcr_core.facts.table import Exclusion
from mamcr_core.findings.evidence import About
from mamcr_core.findings.view import Findings
from mamcr_core.text import date_text, quoted

NEW_ROW = "the new row"


@dataclass(frozen=True, eq=False)
class Row:
    """A row of the table, or a new one, with the name that it is shown under."""

    name: str
    values: np.ndarray  # (features,)
    position: int | None = None  # in the data set


def find_rows(dataset: Dataset, ids: Mapping[str, np.ndarray], wanted: int | str) -> list[Row]:
    """Finds the row with this number, counted from 1 in the table as read, or all the rows with this id.

    Text gives a number as "row 12". In a table without ids, "12" does too.
    """
    positions = _by_id(_naming(dataset, ids), wanted) if isinstance(wanted, str) else []
    if not positions:
        text, has_ids = fold(str(wanted)), bool(ids.keys() - {HELD_OUT_ROW})
        number = text.removeprefix("row ")
        if not number.removeprefix("-").isdecimal():
            raise InputError(f"No row has the id {quoted(str(wanted))}." if ids else "Give the number of a row.")
        if has_ids and isinstance(wanted, str) and number == text:
            raise InputError(
                f"No row has the id {quoted(wanted)}. To go by the row's number, give 'row {number[:12]}'."
            )
        positions = [_by_number(dataset, int(number[:12]))]
    return [Row(row_name(dataset, ids, position), dataset.values[position], position) for position in positions]


def row_name(dataset: Dataset, ids: Mapping[str, np.ndarray], position: int) -> str:
    """Names a row by its id, if it has one, and its number, such as "C-7 (row 8)"."""
    held_out = ids[HELD_OUT_ROW][position] if HELD_OUT_ROW in ids else ""
    number = f"held-out row {held_out}" if held_out else f"row {dataset.source_rows[position] + 1}"
    named = next((cells[position] for name, cells in _naming(dataset, ids).items() if name != HELD_OUT_ROW), "")
    return f"{named} ({number})" if named else number


def _naming(dataset: Dataset, ids: Mapping[str, np.ndarray]) -> Mapping[str, np.ndarray]:
    """Picks the id columns. Beside an entity, row numbers are none: patient 4 is not the one in the fourth row."""
    counters = {name for each in dataset.notices if each.reason == Exclusion.ROW_NUMBERS for name in each.columns}
    return {name: ids[name] for name in ids if name not in counters} if dataset.entities else ids


def _by_id(ids: Mapping[str, np.ndarray], wanted: str) -> list[int]:
    for name, cells in ids.items():
        prefix = "held-out row " if name == HELD_OUT_ROW else ""
        if len(found := np.flatnonzero(np.char.lower(np.char.add(prefix, cells)) == fold(wanted))):
            return found.tolist()
    return []


def _by_number(dataset: Dataset, number: int) -> int:
    if len(found := np.flatnonzero(dataset.source_rows == number - 1)):
        return int(found[0])
    nearest = dataset.source_rows[np.abs(dataset.source_rows + 1 - number).argmin()] + 1
    raise InputError(f"Row {number} is not among the audit's rows. The nearest is {nearest}.")


def as_in_the_table(feature: Feature, value: float) -> str | float:
    """Gives a value as the user's table would hold it: a number, or the text of a label or a date."""
    return value if not (feature.is_category or feature.is_date) else value_text(feature, value)


def value_text(feature: Feature, value: float) -> str:
    """Writes a value as text, with the table's own labels."""
    if np.isnan(value):
        return "(a new label)" if feature.is_category else BLANK
    if feature.is_category:
        return feature.levels[int(value)]
    return date_text(value) if feature.is_date else f"{value:.{7 if value % 1 else 15}g}"


def cell_of(about: About, feature: Feature, value: float) -> Cell:
    """Gives a value as it is shown, under the name that it has in the audit."""
    text = value_text(feature, value)
    if text == BLANK:
        return Cell(feature.name, None)
    label = about.label(feature.name, text)
    return Cell(feature.name, label, is_label=feature.is_category or label != text)


def cells(findings: Findings, dataset: Dataset, rows: np.ndarray) -> pd.DataFrame:
    """Gives rows of values for a grid: the leading columns first, under their titles and with their values' names."""
    about = findings.whole.about

    def shown(feature: Feature, value: float) -> str | float:
        if feature.name in about.value_names:
            return about.label(feature.name, value_text(feature, value))
        return as_in_the_table(feature, value)

    columns = ((dataset.features[j], rows[:, j]) for j in findings.order)
    return pd.DataFrame(
        {about.titles.get(each.name, each.name): [shown(each, value) for value in values] for each, values in columns}
    )
