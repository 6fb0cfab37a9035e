"""The table's cells as the user's model learnt them, which may not be as we read them.

Text is read by `pandas.read_csv`, as the user's was. Its options are not known, so the model's own encoders say which
spelling of a label it knows.
"""

import io
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.catalogue.own_model import GIVE_SCORES
from mamcr_core.data.columns.parse import parse_column
from mamcr_core.data.dataset import Dataset
from mamcr_core.data.table import cell_text
from mamcr_core.errors import InputError
from mamcr_core.questions.own_model.boosters import Regressor
from mamcr_core.questions.own_model.inputs import Inputs, key_of
from mamcr_core.text import quoted

_INNER = ("best_estimator_", "estimator_", "_preprocessor", "regressor_")
_NUMBERS = ("boolean", "integer", "floating")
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
    """Walks through a pipeline's parts, and gives each encoded column's name with the labels that it learnt."""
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
    """Gives cells of text the types that `pandas.read_csv` would. Those without a decimal mark are typed already."""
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


def as_learnt(frame: pd.DataFrame, decimal: str | None, vocabulary: Vocabulary, texts: Collection[str]) -> pd.DataFrame:
    """Gives the cells as pandas reads them, with each label spelt as the model knows it, and `texts` as written."""
    read = as_pandas_reads(frame, decimal).copy()
    for name in vocabulary.keys() & set(frame.columns) if decimal else ():
        read[name] = _in_its_words(frame[name], read[name], vocabulary[name])
    for name in set(texts) & set(frame.columns):
        read[name] = frame[name].astype(object).mask(np.isnan(parse_column(frame[name], "category", ".", ()).values))
    return read


def _in_its_words(written: pd.Series, read: pd.Series, known: list[Any]) -> pd.Series:
    """Replaces each cell of a column by the label among the `known` that it stands for, if there is one."""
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
    """Gives the cells as users often have them when they fit: categories marked, dates parsed, or numbers as floats."""
    text = [name for name in frame if frame[name].dtype == object or pd.api.types.is_string_dtype(frame[name])]
    parsed = {name: parse_column(frame[name], None, ".", ()) for name in text}
    dates = {
        name: pd.to_datetime(each.values, unit="D").round("s") for name, each in parsed.items() if each.kind == "date"
    }
    marked = {name: frame[name].astype("category") for name in text if name not in dates}
    kinds = {name: pd.api.types.infer_dtype(frame[name]) for name in frame if frame[name].isna().any()}
    floats = {name: frame[name].astype("Float64").astype(float) for name in kinds if kinds[name] in _NUMBERS}
    for changes in (marked, dates, marked | dates, floats):
        if changes:
            yield pd.DataFrame({name: changes.get(name, frame[name]) for name in frame})


class Cells:
    """Turns feature values back into the estimator's input. `frame` has a row for each of the data set's."""

    def __init__(
        self,
        inputs: Inputs,
        dataset: Dataset,
        frame: pd.DataFrame,
        feature_of: dict[str, int],
        vocabulary: Vocabulary,
        texts: Collection[str],
    ) -> None:
        self.inputs, self.frame, self.vocabulary, self.texts = inputs, frame[inputs.columns], vocabulary, texts
        self._features, self.feature_of = dataset.features, feature_of
        self._example_of = [np.unique(column, return_index=True) for column in dataset.values.T]

    @property
    def unaudited(self) -> list[str]:
        """Lists the model's columns that are no features of the audit."""
        return [name for name in self.frame.columns if name not in self.feature_of]

    def __call__(self, values: np.ndarray, constant: tuple[int, ...] = ()) -> Any:
        """Gives the estimator's input for these values. Unaudited columns and `constant` features hold one value."""
        columns = {}
        for name, cells in self.frame.items():
            feature = self.feature_of.get(str(name))
            if feature is None or feature in constant:
                columns[name] = cells.take(np.full(len(values), cells.notna().argmax())).reset_index(drop=True)
                continue
            (distinct, example), wanted = self._example_of[feature], values[:, feature]
            place = np.searchsorted(distinct, wanted).clip(None, len(distinct) - 1)
            columns[name] = found = cells.take(example[place]).reset_index(drop=True)
            if (is_new := (distinct[place] != wanted) & ~(np.isnan(distinct[place]) & np.isnan(wanted))).any():
                if self._features[feature].is_category:
                    columns[name] = found.mask(is_new)
                elif pd.api.types.is_any_real_numeric_dtype(found) and name not in self.vocabulary:
                    columns[name] = found.astype(float).mask(is_new, wanted)
        return self.as_input(pd.DataFrame(columns))

    def like_the_table(self, new: pd.DataFrame) -> pd.DataFrame:
        """Gives other rows the table's types, and fills a column that they lack with one of the table's values."""
        columns = {}
        for name, cells in self.frame.items():
            found = new[name] if name in new else cells.take(np.full(len(new), cells.notna().argmax()))
            if isinstance(cells.dtype, pd.CategoricalDtype):
                found = found.astype(object).where(found.isin(cells.cat.categories)).astype(cells.dtype)
            elif cells.dtype == float and pd.api.types.infer_dtype(found) in _NUMBERS:
                found = found.astype("Float64").astype(float)
            elif pd.api.types.is_datetime64_any_dtype(cells) and not pd.api.types.is_datetime64_any_dtype(found):
                days = parse_column(found, self._features[self.feature_of[str(name)]].kind, ".", ()).values
                found = pd.Series(pd.to_datetime(days, unit="D").round("s"))
            columns[name] = found.reset_index(drop=True)
        return pd.DataFrame(columns)

    def as_input(self, frame: pd.DataFrame) -> Any:
        """Turns the table's cells into what the estimator takes: its dummies, and an array if it has no names."""
        inputs = self.inputs.frame(frame)
        return inputs.to_numpy() if self.inputs.names is None else inputs
