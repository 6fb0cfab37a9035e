"""Rows of another table, read as the audited one's were."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from mamcr_core.data.columns.parse import parse_column, without_values
from mamcr_core.data.dataset import BLANK, TRUTHS, Feature, codes_of_dummies, spellings_of
from mamcr_core.data.other_tables import columns_in
from mamcr_core.data.table import Table, cell_text, factorized, fold, label_key
from mamcr_core.errors import InputError
from mamcr_core.evaluation.preprocessing import Preprocessing
from mamcr_core.evaluation.profiles import ReadCells
from mamcr_core.text import counted, number_label, quoted


class Reading(NamedTuple):
    """One feature as it was read from new rows."""

    cells: ReadCells
    texts: tuple[str, ...] = ()  # those that `cells.unknown` points to
    unit: str = ""  # that the numbers were written with


def read_features(table: Table, shared: Preprocessing, used: Mapping[int, Feature]) -> dict[int, Reading]:
    """Reads each of these features with the table's decimal mark, order of day and month, markers and spellings."""
    frame = columns_in(table.frame, [name for feature in used.values() for name in feature.headings])
    decimal, readings = table.options.decimal or shared.decimal, {}
    for j, feature in used.items():
        if feature.dummies:
            readings[j] = _joined(frame, feature, decimal)
        else:
            read = _labels if feature.is_category else _numbers
            readings[j] = read(frame[feature.heading], feature, decimal, shared.missing)
    return readings


def _joined(frame: pd.DataFrame, feature: Feature, decimal: str) -> Reading:
    """Reads a category from its dummies. A dummy's no is its commonest other label, and any third one is unknown."""
    marks, blank, strange = [], np.zeros(len(frame), bool), np.full(len(frame), "", object)
    for heading, yes, _ in feature.dummies:
        column = parse_column(frame[heading], "category", decimal, ())
        codes = [code for code, label in enumerate(column.levels) if fold(label) in spellings_of(yes)]
        marks.append(np.isin(column.values, codes))
        blank |= np.isnan(column.values)
        others = ~marks[-1] & ~np.isnan(column.values)
        others &= column.values != np.bincount(column.values[others].astype(int), minlength=1).argmax()
        strange[others] = np.array(column.levels, object)[column.values[others].astype(int)]
    found = feature.levels_of_dummies[codes_of_dummies(marks)]
    unknown, texts = pd.factorize(np.where(((found < 0) & ~blank) | (strange != ""), strange, np.nan))
    return Reading(ReadCells(np.where(found < 0, np.nan, found), blank, unknown), tuple(texts))


def _numbers(cells: pd.Series, feature: Feature, decimal: str, missing: tuple[str, ...]) -> Reading:
    kind = feature.kind or ("date" if feature.is_date else "number")
    is_hours = kind == "time" and pd.api.types.is_any_real_numeric_dtype(cells)
    column = parse_column(cells, "number" if is_hours else kind, decimal, missing)
    if column.unread is not None and kind == "number":  # one program's 1 is another's TRUE
        column = parse_column(
            cells.map(cell_text).map(lambda text: TRUTHS.get(fold(text), text)), kind, decimal, missing
        )
    if column.unusable and feature.is_date:
        raise InputError(f"{quoted(feature.heading)} can be read two ways. Write its dates year first.")
    if column.unusable:
        raise InputError(f"{quoted(feature.heading)} is unusable: {column.unusable}.")
    if column.unread is not None and not column.distinct:
        example = quoted(cell_text(cells[column.unread].iloc[0]))
        raise InputError(
            f"{quoted(feature.heading)} should hold {kind.partition('-')[0]}s, and these rows have none. It holds "
            f"text such as {example} in {counted(int(column.unread.sum()), 'row')}."
        )
    values, unread = without_values(column, np.array(feature.markers)).values, column.unread
    if unread is None:
        return Reading(ReadCells(values, np.isnan(values), np.full(len(values), -1)), unit=column.unit)
    unknown = np.full(len(values), -1)
    unknown[unread], texts = pd.factorize(cells[unread].map(cell_text))
    return Reading(ReadCells(values, np.isnan(values) & ~unread, unknown), tuple(texts), column.unit)


def _labels(cells: pd.Series, feature: Feature, decimal: str, missing: tuple[str, ...]) -> Reading:
    column = parse_column(cells, "category", decimal, missing)
    code_of = {label_key(label): code for code, label in enumerate(feature.levels)}
    code_of |= {label_key(text): code for text, code in feature.spellings if text in TRUTHS.values()}
    markers = set(map(number_label, feature.markers))
    labels = [BLANK if label in markers else label for label in (*column.levels, BLANK)]
    parsed = np.nan_to_num(column.values, nan=len(column.levels)).astype(int)
    code_of |= {label: code for code, label in enumerate(feature.levels)}  # two may differ only in case
    keys = (label if label in code_of else label_key(label) for label in labels)
    codes = np.array([code_of.get(key, code_of.get(TRUTHS.get(key, key), -1)) for key in keys])
    found, blank = codes[parsed], np.equal(labels, BLANK)[parsed]
    # Whether NA is a label, or 01 a number, depends on the other cells, which here may be few.
    (places, texts), spelt = factorized(cells), dict(feature.spellings)
    written = np.array([spelt.get(text, code_of.get(text, code_of.get(fold(text), -1))) for text in texts])[places]
    found = np.where(written >= 0, written, found)
    blank = np.where(written >= 0, written == code_of.get(BLANK), blank)
    return Reading(
        ReadCells(np.where(found < 0, np.nan, found), blank, np.where((found < 0) & ~blank, parsed, -1)), tuple(labels)
    )
