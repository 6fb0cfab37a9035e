"""The table's cells as the user's model learnt them, which may not be as we read them.

Text is read by `pandas.read_csv`, as the user's was. Its options are not known, so the model's own encoders say which
spelling of a label it knows.
"""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.data.columns.parse import parse_column
from mamcr_core.data.table import cell_text
from mamcr_core.errors import InputError
from mamcr_core.questions.own_model.boosters import Regressor
from mamcr_core.questions.own_model.inputs import Inputs
from mamcr_core.questions.own_model.spelling import GIVE_SCORES, key_of
from mamcr_core.text import quoted

_INNER = ("best_estimator_", "estimator_", "_preprocessor", "regressor_")
Vocabulary = dict[str, list[Any]]  # by column


def vocabulary_of(estimator: Any, inputs: Inputs) -> Vocabulary:
    """Gives the labels that the model's own encoders know."""
    if isinstance(estimator, Regressor):
        known = estimator.levels
    else:
        names = list(inputs.names or range(len(inputs.each)))
        known = {names.index(name): list(levels) for name, levels in _levels(estimator, names) if name in names}
    return {inputs.each[place].column: levels for place, levels in known.items() if inputs.each[place].label is None}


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


def as_pandas_reads(frame: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """A DataFrame or a Parquet file has no decimal mark, and types of its own, which stay."""
    if decimal is None:
        return frame
    text = frame.to_csv(index=False, header=False, quoting=1)
    read = pd.read_csv(
        io.StringIO(text), names=list(frame.columns), decimal=decimal, skip_blank_lines=False, low_memory=False
    )
    for name in (name for name in read if not pd.api.types.is_numeric_dtype(read[name])):
        # Such as "?" among numbers, which the user's own options took for a blank.
        if (ours := parse_column(frame[name], None, decimal, ())).kind == "number":
            read[name] = ours.values
    return read


def as_learnt(frame: pd.DataFrame, decimal: str | None, vocabulary: Vocabulary) -> pd.DataFrame:
    read = as_pandas_reads(frame, decimal).copy()
    for name in vocabulary.keys() & set(frame.columns) if decimal else ():
        read[name] = _in_its_words(frame[name], read[name], vocabulary[name])
    return read


def _in_its_words(written: pd.Series, read: pd.Series, known: list[Any]) -> pd.Series:
    words = {word: word for word in known if isinstance(word, str)}
    by_key = {key_of(word): word for word in known}
    codes, distinct = pd.factorize(written, use_na_sentinel=False)
    # Our reader of text files drops the spaces before a cell.
    for word in (word for word in words if word.startswith(" ") and word.lstrip(" ") in words):
        if word not in distinct and word.lstrip(" ") in distinct:
            raise InputError(
                f"Your model tells “{word}” from “{word.lstrip()}” in {quoted(str(written.name))}, by a leading "
                f"space alone. Give the table as a Parquet file or a DataFrame. {GIVE_SCORES}"
            )
    is_blank = np.isnan(parse_column(pd.Series(distinct), "category", ".", ()).values)
    found = []
    for text, value, blank in zip(
        map(cell_text, distinct), read.iloc[np.unique(codes, return_index=True)[1]], is_blank, strict=True
    ):
        # A cell that we take for a blank, and that the model has no word for, was a blank to it too.
        value = np.nan if blank else value
        found.append(words.get(text, by_key.get(key_of(text), by_key.get(key_of(value), value))))
    return pd.Series(np.array(found, object)[codes]).infer_objects()


def other_forms(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """What users do before they fit, for a model that fails on the cells as they are: parse dates, mark categories."""
    text = [name for name in frame if frame[name].dtype == object or pd.api.types.is_string_dtype(frame[name])]
    parsed = {name: parse_column(frame[name], None, ".", ()) for name in text}
    dates = {
        name: pd.to_datetime(each.values, unit="D").round("s") for name, each in parsed.items() if each.kind == "date"
    }
    marked = {name: frame[name].astype("category") for name in text if name not in dates}
    for changes in (marked, dates, marked | dates):
        if changes:
            yield pd.DataFrame({name: changes.get(name, frame[name]) for name in frame})
