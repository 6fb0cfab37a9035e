"""Every column of a table under the user's choices, parsed once, and without the numbers that stand for blanks."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from mamcr_core.catalogue import reading as say
from mamcr_core.data.choices import ORDERED, Choices
from mamcr_core.data.columns.parse import FEW_VALUES, Column, as_category, as_text, parse_column, without_values
from mamcr_core.data.screening.identifiers import names_a_code
from mamcr_core.data.table import Table
from mamcr_core.text import number_label

_NINES = re.compile(r"-99+(\.9+)?|999+(\.9+)?")
_ROUND = re.compile(r"-9|-[1-9]00+|-(77|88)[78]*")
_CODE = re.compile(r"9+[5-9]|66+|77+|88+|-[789]|-(77+|88+|9+[789])")
_LONGEST_SCALE = 130
_FAR = 3  # times the width of the real values


def typed_columns(table: Table, choices: Choices) -> tuple[dict[str, Column], dict[str, tuple[float, ...]]]:
    """Gives the parsed columns by name, and the numbers that were taken to mean missing in each that has any."""
    kinds = {table.find(column): "category" if kind == ORDERED else kind for column, kind in choices.kinds.items()}
    inputs = (frozenset(kinds.items()), choices.missing, choices.guess_markers)
    return table.remember("typed", inputs, lambda: _type_all(table, kinds, choices))


def text_column(table: Table, choices: Choices, name: str) -> Column:
    """Gives one column as labels, however much they look like numbers."""
    return table.remember(("text", name), choices.missing, lambda: as_text(table.frame[name], choices.missing))


def _type_all(
    table: Table, kinds: dict[str, str], choices: Choices
) -> tuple[dict[str, Column], dict[str, tuple[float, ...]]]:
    columns = {}
    for name in table.columns:
        parse = partial(parse_column, table.frame[name], kinds.get(name), table.options.decimal or ".", choices.missing)
        columns[name] = table.remember(("parsed", name), (kinds.get(name), choices.missing), parse)
    markers = _find_markers(columns) if choices.guess_markers else {}
    for name, found in markers.items():
        column = without_values(columns[name], np.array(found))
        columns[name] = replace(column, notes=(*column.notes, say.as_missing(found)))
    for name, column in columns.items():
        if name not in kinds and names_a_code(name, column):
            columns[name] = as_category(column)
    return columns, markers


def _find_markers(columns: Mapping[str, Column]) -> dict[str, tuple[float, ...]]:
    """Finds the numbers that stand for "missing", such as -999 among ages, by column.

    A marker is a telltale number well apart from the column's other values. A loss of 100 can be real, so a number that
    is only somewhat apart counts when other columns share it.
    """
    suspects = {name: found for name, column in columns.items() if (found := _suspect(column))}
    sharing = Counter(marker for marker, _ in suspects.values())
    certain = {marker for marker, sure in suspects.values() if sure}
    markers = {name: (marker,) for name, (marker, _) in suspects.items() if marker in certain or sharing[marker] > 2}
    return markers | {name: codes for name, column in columns.items() if (codes := _survey_codes(column))}


def _survey_codes(column: Column) -> tuple[float, ...]:
    """Finds the codes for "refused" and "don't know": 97 to 99 or -9 beside a short scale, or 998 beside ages."""
    if column.kind != "number" or not 3 <= column.distinct <= _LONGEST_SCALE:
        return ()
    values, counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)
    coded = np.array([bool(_CODE.fullmatch(number_label(value))) for value in values])
    for high in (10, 100):
        apart = coded & ((values > high) | (values < 0))
        scale, codes = values[~apart], values[apart]
        is_scale = len(scale) > 1 and scale.min() >= 0 and not (scale % 1).any()
        if is_scale and counts[apart].sum() > 1 and (np.where(codes < 0, FEW_VALUES, codes / 5) >= scale.max()).all():
            return tuple(codes.tolist())
    return ()


def _suspect(column: Column) -> tuple[float, bool] | None:
    """Gives the column's possible marker, and whether the column alone makes it certain."""
    if column.kind != "number" or column.distinct < 3:
        return None
    for extreme in (float(np.nanmin(column.values)), float(np.nanmax(column.values))):
        nines = bool(_NINES.fullmatch(number_label(extreme)))
        if not nines and not _ROUND.fullmatch(number_label(extreme)):
            continue
        marked = column.values == extreme
        rest = column.values[~marked]
        low, high = float(np.nanmin(rest)), float(np.nanmax(rest))
        if extreme > high:
            if extreme > 5 * max(abs(high), abs(low)) and marked.sum() > 1:
                return extreme, True
            continue
        far = low - extreme > _FAR * (high - low)
        if far or low >= 0:
            return extreme, nines or bool(far and marked.sum() > 2 and column.distinct > FEW_VALUES)
    return None
