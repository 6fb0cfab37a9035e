"""One of an audit's models, taking the user's own columns."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from mamcr_core.data.columns.parse import parse_column, without_values
from mamcr_core.data.dataset import BLANK, Feature, codes_of_dummies, spellings_of_yes
from mamcr_core.data.table import fold, from_frame
from mamcr_core.errors import InputError
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.metrics import decide
from mamcr_core.evaluation.rows import Rows
from mamcr_core.export.scorecard import scorecard
from mamcr_core.findings.evidence import About
from mamcr_core.models.fitted import Model
from mamcr_core.text import number_label, quoted, quoted_listing


class AuditedModel(BaseEstimator):
    """It is already fitted. Cells are read as the table's were, and a label that the table lacked is a rare one.

    `note` is empty, unless the model had to be fitted again and is not the one that the audit judged.
    """

    def __init__(
        self, name: str, model: Model, encoder: Encoder, about: About, without: tuple[int, ...], note: str = ""
    ) -> None:
        self.name, self.model, self.encoder, self.without = name, model, encoder, without
        self.about, self.note = about, note
        self._used = {j: feature for j, feature in enumerate(encoder.features) if j not in without}
        self.feature_names_in_ = np.array(
            [name for feature in self._used.values() for name in feature.headings], object
        )
        if about.classes:
            self.classes_ = _as_typed(about.classes)

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        predicted = self._predicted(frame)
        return self.classes_[decide(predicted)] if self.about.classes else predicted[:, 0]

    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        """A column for each of `classes_`."""
        if not self.about.classes:
            raise InputError("This model predicts a quantity, so it has no probabilities. Use predict.")
        predicted = self._predicted(frame)
        return np.hstack([1 - predicted, predicted]) if predicted.shape[1] == 1 else predicted

    def scorecard(self) -> pd.DataFrame:
        """Of a linear or additive model: the lines that fit a row add up to its log-odds, or its prediction."""
        return scorecard(self.model, self.about, self._used)

    def to_onnx(self) -> bytes:
        """Of a linear, additive or boosted model. docs/models.md gives its inputs and outputs."""
        from mamcr_core.export.onnx_file import onnx_file

        return onnx_file(self.name, self.model, self.about, self._used)

    def __repr__(self, *_: Any) -> str:
        return f"<Model {self.name} of {self.about.target}, from {len(self._used)} columns>"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if self.about.classes else "regressor"
        return tags

    def _predicted(self, frame: pd.DataFrame) -> np.ndarray:
        cells = from_frame(frame).frame
        if absent := [name for name in self.feature_names_in_ if name not in cells]:
            raise InputError(f"The model needs {quoted_listing(absent)}, which these rows lack.")
        values = np.zeros((len(cells), len(self.encoder.features)))
        for j, feature in self._used.items():
            values[:, j] = (
                self._joined(cells, feature) if feature.dummies else self._read(cells[feature.heading], feature)
            )
        return self.model.predict(Rows(values, self.encoder)).astype(float)

    def _joined(self, cells: pd.DataFrame, feature: Feature) -> np.ndarray:
        marks = []
        for heading, yes, _ in feature.dummies:
            column = parse_column(
                cells[heading], "category", self.encoder.preprocessing.decimal, self.encoder.preprocessing.missing
            )
            codes = [code for code, label in enumerate(column.levels) if fold(label) in spellings_of_yes(yes)]
            marks.append(np.isin(column.values, codes))
        found = feature.levels_of_dummies[codes_of_dummies(marks)]
        return np.where(found < 0, np.nan, found)

    def _read(self, cells: pd.Series, feature: Feature) -> np.ndarray:
        kind = feature.kind or ("category" if feature.is_category else "date" if feature.is_date else "number")
        column = parse_column(cells, kind, self.encoder.preprocessing.decimal, self.encoder.preprocessing.missing)
        if column.unusable:
            raise InputError(f"The dates in {quoted(feature.heading)} can be read two ways. Write them year first.")
        if not feature.is_category:
            return without_values(column, np.array(feature.markers)).values
        code_of = {fold(label).removesuffix("."): code for code, label in enumerate(feature.levels)}
        code_of |= dict.fromkeys(map(number_label, feature.markers), code_of.get(BLANK, -1))
        codes = np.array([code_of.get(fold(label).removesuffix("."), -1) for label in (*column.levels, BLANK)])
        # Whether NA is a label, or 01 a number, depends on the other cells, which here may be few.
        places, distinct = pd.factorize(cells)
        written = np.array([*(code_of.get(fold(cell), -1) if isinstance(cell, str) else -1 for cell in distinct), -1])[
            places
        ]
        found = np.where(written >= 0, written, codes[np.nan_to_num(column.values, nan=-1).astype(int)])
        return np.where(found < 0, np.nan, found)


def _as_typed(labels: tuple[str, ...]) -> np.ndarray:
    """Numbers and truth values come back as such."""
    if {label.lower() for label in labels} == {"true", "false"}:
        return np.array([label.lower() == "true" for label in labels])
    numbers = pd.to_numeric(pd.Series(labels), errors="coerce")
    return np.array(labels, object) if numbers.isna().any() else numbers.to_numpy()
