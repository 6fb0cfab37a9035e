"""One of an audit's models, taking the user's own columns."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from mamcr_core.catalogue import exported as say
from mamcr_core.data.dataset import TRUTHS
from mamcr_core.data.table import from_frame
from mamcr_core.errors import InputError
from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.gate import check_rows
from mamcr_core.evaluation.metrics import decide
from mamcr_core.evaluation.rows import Rows
from mamcr_core.export.printed_scorecard import printed_scorecard
from mamcr_core.export.scorecard import scorecard
from mamcr_core.findings.evidence import About
from mamcr_core.models.fitted import Model
from mamcr_core.options import as_names


class AuditedModel(BaseEstimator):
    """A fitted model that reads cells as the table's were read. A label that the table lacked counts as a rare one.

    `note` is empty, unless the model had to be fitted again and is not the one that the audit judged. `cutoff` is the
    chance of the rule's outcome, or the value, at which `decide` selects a row.
    """

    def __init__(
        self,
        name: str,
        model: Model,
        encoder: Encoder,
        about: About,
        without: tuple[int, ...],
        note: str = "",
        rule: DecisionRule | None = None,
        cutoff: float | None = None,
        spread: float | None = None,
    ) -> None:
        self.name, self.model, self.encoder, self.without = name, model, encoder, without
        self.about, self.note, self.rule, self.cutoff, self.spread = about, note, rule, cutoff, spread
        self._used = {j: feature for j, feature in enumerate(encoder.features) if j not in without}
        self.feature_names_in_ = np.array(
            [name for feature in self._used.values() for name in feature.headings], object
        )
        if about.classes:
            self.classes_ = _as_typed(about.classes)

    def fit(self, frame: pd.DataFrame, target: Any = None) -> "AuditedModel":
        """Changes nothing, since the model is already fitted. scikit-learn's tools ask for this method."""
        return self

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        """Gives each row's likeliest class, or its predicted value.

        Args:
            frame: Rows with the columns in `feature_names_in_`, as the table had them. Other columns are ignored.
        """
        predicted = self._predicted(frame)
        return self.classes_[decide(predicted)] if self.about.classes else predicted[:, 0]

    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        """Gives each row's probability of each of `classes_`. `frame` is as in `predict`."""
        if not self.about.classes:
            raise InputError("This model predicts a quantity, so it has no probabilities. Use predict.")
        predicted = self._predicted(frame)
        return np.hstack([1 - predicted, predicted]) if predicted.shape[1] == 1 else predicted

    def decide(self, frame: pd.DataFrame, *, accept: Iterable[str] = ()) -> np.ndarray:
        """Marks the rows that the audit's rule selects.

        `frame` is as in `predict`, and `accept` as in `Audit.decide`.
        """
        if self.rule is None or self.cutoff is None:
            raise InputError(
                "This model has no cut-off. Either no model beat guessing, or none is saved in this audit."
            )
        return self.rule.selects(self._predicted(frame, as_names(accept)), self.cutoff)

    def scorecard(self) -> pd.DataFrame:
        """Gives a linear or additive model as points. The lines that fit a row add up to its log-odds or prediction."""
        return scorecard(self.model, self.about, self._used, self.rule, self.cutoff)

    def scorecard_html(self) -> str:
        """Gives the scorecard in whole points, as a page to print."""
        dated = {feature.heading for feature in self._used.values() if feature.is_date}
        return printed_scorecard(self.name, self.scorecard(), self.about, self.rule, dated, self.spread or 1.0)

    def to_onnx(self) -> bytes:
        """Writes a linear, additive or boosted model as an ONNX file. docs/models.md gives its inputs and outputs."""
        from mamcr_core.export.onnx_file import onnx_file

        return onnx_file(self.name, self.model, self.about, self._used, self.rule, self.cutoff)

    def __repr__(self, *_: Any) -> str:
        return f"<{say.model(self.name, self.about.target, len(self._used))}>"

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if self.about.classes else "regressor"
        return tags

    def _predicted(self, frame: pd.DataFrame, accepted: Collection[str] | None = None) -> np.ndarray:
        """Checks the rows and predicts them. Without `accepted`, odd rows only give a warning.

        Tools such as partial dependence ask about odd rows on purpose, so only a decision is refused.
        """
        checked = check_rows(from_frame(frame), self.encoder.preprocessing, self._used, self.about.id_columns)
        checked.admit(self.feature_names_in_.tolist() if accepted is None else accepted, stacklevel=3)
        return self.model.predict(Rows(checked.values, self.encoder)).astype(float)


def _as_typed(labels: tuple[str, ...]) -> np.ndarray:
    """Turns labels back into numbers or truth values, where all of them are such."""
    if {label.lower() for label in labels} == TRUTHS.keys():
        return np.array([label.lower() == "true" for label in labels])
    numbers = pd.to_numeric(pd.Series(labels), errors="coerce")
    return np.array(labels, object) if numbers.isna().any() else numbers.to_numpy()
