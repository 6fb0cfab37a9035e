"""Rows of another table, read as the audited one's were."""

import difflib
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mamcr_core.data.columns.parse import parse_column, without_values
from mamcr_core.data.dataset import BLANK, Feature, codes_of_dummies, spellings_of_yes
from mamcr_core.data.table import Table, cell_text, fold
from mamcr_core.errors import InputError
from mamcr_core.evaluation.preprocessing import Preprocessing
from mamcr_core.text import listing, number_label, quoted


def columns_in(frame: pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    """Under these names, in any letter case."""
    theirs = {fold(name): name for name in frame.columns} | {name: name for name in frame.columns}
    found = {name: theirs.get(name, theirs.get(fold(name))) for name in wanted}
    spare, absent = [name for name in frame.columns if name not in found.values()], []
    for name in (name for name, other in found.items() if other is None):
        near = [other for other in spare if fold(name) in fold(other).split()][:1] or difflib.get_close_matches(
            name, spare, 1
        )
        absent.append(quoted(name) + "".join(f" (is it {quoted(other)}?)" for other in near))
    if absent:
        raise InputError(f"The model needs {listing(absent, 20)}, which these rows lack.")
    return pd.DataFrame({name: frame[other] for name, other in found.items()})


def values_of(table: Table, shared: Preprocessing, used: Mapping[int, Feature]) -> np.ndarray:
    """(rows, features), with 0 for a feature that is not `used`. A label that the table lacked is NaN."""
    cells = columns_in(table.frame, [name for feature in used.values() for name in feature.headings])
    values, decimal = np.zeros((len(table.frame), len(shared.features))), table.options.decimal or shared.decimal
    for j, feature in used.items():
        if feature.dummies:
            values[:, j] = _joined(cells, feature, decimal)
        else:
            values[:, j] = _read(cells[feature.heading], feature, decimal, shared.missing)
    return values


def _joined(cells: pd.DataFrame, feature: Feature, decimal: str) -> np.ndarray:
    marks = []
    for heading, yes, _ in feature.dummies:
        column = parse_column(cells[heading], "category", decimal, ())
        codes = [code for code, label in enumerate(column.levels) if fold(label) in spellings_of_yes(yes)]
        marks.append(np.isin(column.values, codes))
    found = feature.levels_of_dummies[codes_of_dummies(marks)]
    return np.where(found < 0, np.nan, found)


def _read(cells: pd.Series, feature: Feature, decimal: str, missing: tuple[str, ...]) -> np.ndarray:
    kind = feature.kind or ("category" if feature.is_category else "date" if feature.is_date else "number")
    is_hours = kind == "time" and pd.api.types.is_numeric_dtype(cells)
    column = parse_column(cells, "number" if is_hours else kind, decimal, missing)
    if column.unusable:
        raise InputError(f"The dates in {quoted(feature.heading)} can be read two ways. Write them year first.")
    if not feature.is_category:
        if not column.distinct and column.warnings:
            raise InputError(
                f"{quoted(feature.heading)} should hold {kind.partition('-')[0]}s, and these rows have none."
            )
        return without_values(column, np.array(feature.markers)).values
    code_of = {fold(label).removesuffix("."): code for code, label in enumerate(feature.levels)}
    code_of |= dict.fromkeys(map(number_label, feature.markers), code_of.get(BLANK, -1))
    codes = np.array([code_of.get(fold(label).removesuffix("."), -1) for label in (*column.levels, BLANK)])
    # Whether NA is a label, or 01 a number, depends on the other cells, which here may be few.
    (places, distinct), spelt = pd.factorize(cells), dict(feature.spellings)
    written = np.array([*(spelt.get(text, code_of.get(fold(text), -1)) for text in map(cell_text, distinct)), -1])[
        places
    ]
    found = np.where(written >= 0, written, codes[np.nan_to_num(column.values, nan=-1).astype(int)])
    return np.where(found < 0, np.nan, found)
