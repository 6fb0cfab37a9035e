"""Models that are only a function of a DataFrame, and the scikit-learn methods that the adapter expects of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from mamcr_core.catalogue import own_model as say
from mamcr_core.data.columns.parse import parse_column
from mamcr_core.errors import InputError
from mamcr_core.evaluation.metrics import roc_auc
from mamcr_core.models.linear.glm import objective_of, solve, with_intercept
from mamcr_core.questions.own_model.inputs import as_number, key_of


@dataclass(frozen=True)
class Predictor:
    """A function from a DataFrame to a number or a label for each row, or to a chance for each row and class."""

    name: str
    function: Callable[[Any], Any]
    feature_names_in_: Sequence[str] = ()
    n_features_in_: int = 0  # where it takes an array. With neither, it gets all of the table's columns
    classes: Sequence[Any] = ()  # of its columns of chances, if it names them
    texts: Sequence[str] = ()  # the inputs that it takes as they are written
    gives_points: bool = False  # its numbers are no chances, even where they lie between 0 and 1


class PlainRegressor:
    """Gives a predictor the methods of a scikit-learn regressor."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor, self.notes = predictor, list[str]()

    def predict(self, inputs: Any) -> np.ndarray:
        return self.outputs(inputs)

    def outputs(self, inputs: Any) -> np.ndarray:
        """Gives what the function returns, as (rows, columns)."""
        found = np.asarray(self.predictor.function(inputs))
        if found.ndim not in (1, 2) or len(found) != len(inputs):
            raise ValueError(f"for {len(inputs):,} rows it gives an array of shape {found.shape}")
        return found.reshape(len(inputs), -1)


class PlainDecider(PlainRegressor):
    """Gives a predictor of labels the methods of a classifier that has no probabilities."""

    def __init__(self, predictor: Predictor, classes: Sequence[Any]) -> None:
        super().__init__(predictor)
        self.classes_ = np.array(list(classes), object)


class PlainClassifier(PlainDecider):
    """Gives a predictor the methods of a classifier with probabilities. One output is read as a second class's."""

    link: Callable[[np.ndarray], np.ndarray] = staticmethod(np.asarray)

    def predict(self, inputs: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(inputs).argmax(1)]

    def predict_proba(self, inputs: Any) -> np.ndarray:
        chances = self.link(self.outputs(inputs).astype(float))
        return np.hstack([1 - chances, chances]) if chances.shape[1] == 1 else chances


def as_plain_estimator(
    predictor: Predictor, inputs: Any, is_training: np.ndarray, target: np.ndarray, classes: Sequence[str]
) -> PlainRegressor:
    """Finds what a predictor gives by trying it on the table's inputs. Only the training rows' outcomes are read."""
    if not classes and not predictor.classes:
        return PlainRegressor(predictor)
    returned = predictor.function(inputs)
    outputs = PlainRegressor(Predictor("", lambda _: returned)).outputs(inputs)
    if outputs.shape[1] > 1:
        headings = list(returned.columns) if isinstance(returned, pd.DataFrame) else ()
        return PlainClassifier(predictor, predictor.classes or headings or range(outputs.shape[1]))
    labels = pd.unique(outputs[:, 0]).tolist()
    if outputs.dtype.kind != "f" and (len(labels) <= len(classes) or None in map(as_number, labels)):
        known = {key_of(label) for label in labels}
        absent = [each for each in classes if key_of(each) not in known] if known <= set(map(key_of, classes)) else []
        return PlainDecider(predictor, [*sorted(labels), *absent])
    if len(classes) != 2:
        raise InputError(f"Your model gives one number for each row, and the target has {len(classes)} classes.")
    classifier, scores = PlainClassifier(predictor, classes), outputs.astype(float)
    if np.isfinite(scores).all():  # the others are refused with their own message
        _read_as_chances(classifier, scores, is_training, target[is_training])
    return classifier


def _read_as_chances(
    classifier: PlainClassifier, scores: np.ndarray, is_training: np.ndarray, truth: np.ndarray
) -> None:
    """Sets the link from one score to the second class's chance: itself, its complement, or a logistic curve."""
    known, weights = scores[is_training], np.ones(len(truth))
    if is_falling := roc_auc(truth, known, weights) < 0.5:
        classifier.notes.append(say.scores_fall(classifier.classes_[1]))
    if scores.min() >= 0 and scores.max() <= 1 and not classifier.predictor.gives_points:
        classifier.link = (lambda found: 1 - found) if is_falling else np.asarray
        return
    centre, scale = known.mean(), known.std() or 1.0
    design = with_intercept((known - centre) / scale)
    ((slope, intercept),), _ = solve(objective_of("binary", design, truth[:, None] * 1.0, weights, np.full(1, 1e-3)))
    classifier.link = lambda found: expit(slope * (found - centre) / scale + intercept)
    classifier.notes.append(say.NO_CHANCES)


def as_numbers(cells: pd.Series) -> np.ndarray:
    """Reads an input as numbers: a date in days since 1970, a time of day in hours, and a truth value as 0 or 1."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(float, na_value=np.nan)
    if pd.api.types.is_datetime64_any_dtype(cells):
        return parse_column(cells, "date", ".", ()).values
    codes, distinct = pd.factorize(cells)
    if None not in (numbers := list(map(as_number, distinct))):
        return np.array([*numbers, np.nan], float)[codes]
    # Dates as text are refused, so that they are read once for the whole table, and not anew in every few rows.
    if (column := parse_column(cells, None, ".", ())).kind in ("category", "date"):
        raise ValueError(f"it takes its column {cells.name!r} as a number, but the table holds labels there")
    return column.values
