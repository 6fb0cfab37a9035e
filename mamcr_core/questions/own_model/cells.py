"""The table's cells as the user's model learnt them, which may not be as we read them.

We take ? for a blank and trim the space after a comma; `pandas.read_csv` does neither. The model's own encoders say
which spelling it knows.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.data.columns.parse import Column
from mamcr_core.data.table import cell_text
from mamcr_core.questions.own_model.boosters import Regressor

# What `pandas.read_csv` takes for a blank.
_BLANK = {"", "#N/A", "#NA", "-NaN", "-nan", "<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
_INNER = ("best_estimator_", "estimator_", "_preprocessor", "regressor_")
Vocabulary = dict[str, list[Any]]  # by column


def vocabulary_of(estimator: Any, columns: Sequence[str]) -> Vocabulary:
    if isinstance(estimator, Regressor):
        return estimator.levels
    return {str(name).strip(): list(levels) for name, levels in _levels(estimator, list(columns))}


def _levels(estimator: Any, names: list[Any]) -> Iterator[tuple[Any, Any]]:
    names, own = list(getattr(estimator, "feature_names_in_", names)), getattr(estimator, "__dict__", {})
    if len(own.get("categories_", ())) == len(names):
        yield from zip(names, own.get("categories_", ()), strict=True)
    for name, part, _ in own.get("transformers_", ()):
        places = own.get("_transformer_to_input_indices", {}).get(name, ())
        yield from _levels(part, [names[place] for place in places if place < len(names)])
    inner = [step for _, step in own.get("steps", ())]
    inner += [each.estimator for each in own.get("calibrated_classifiers_", ())[:1]]
    for part in (*inner, *(own[name] for name in _INNER if name in own)):
        yield from _levels(part, names)


def as_learnt(
    frame: pd.DataFrame, parsed: dict[str, Column], vocabulary: Vocabulary, *, is_text: bool
) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """The cells, and for each encoded column the rows whose value the model does not know.

    A DataFrame or a Parquet file has its own types, which stay.
    """
    columns, unknown = {}, {}
    for name, cells in frame.items():
        column, known = parsed[str(name)], vocabulary.get(str(name))
        if not is_text:
            columns[name] = cells
        elif known is not None:
            columns[name] = _in_its_words(cells.astype(object), column, known)
        else:
            columns[name] = _as_pandas_reads(cells.astype(object), column)
        if known is not None:
            unknown[str(name)] = (columns[name].notna() & ~columns[name].isin(known)).to_numpy()
    return pd.DataFrame(columns), unknown


def _as_pandas_reads(cells: pd.Series, column: Column) -> pd.Series:
    if column.kind == "number":
        return pd.Series(column.values)
    cells = cells.where(~cells.isin(_BLANK), np.nan)
    if cells.map(cell_text).str.lower().isin(["true", "false"]).all():
        return cells.map(cell_text).str.lower() == "true"
    numbers = pd.to_numeric(cells, errors="coerce")
    return numbers if numbers.count() == cells.count() else cells


def _in_its_words(cells: pd.Series, column: Column, known: list[Any]) -> pd.Series:
    spellings = {word.strip(): word for word in known if isinstance(word, str)}
    spellings |= {word: word for word in known if isinstance(word, str)}
    # A cell that we take for a blank, and that the model has no word for, was a blank to it too.
    plain = cells.where(~np.isnan(column.values) & ~cells.isin(_BLANK), np.nan)
    if not spellings:
        return _as_pandas_reads(plain, column)
    return cells.map(spellings).astype(object).where(cells.isin(spellings), plain)
