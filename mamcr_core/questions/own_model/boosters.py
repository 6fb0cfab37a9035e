"""LightGBM's and XGBoost's boosters, made to answer as scikit-learn's estimators do."""

import re
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.errors import InputError
from mamcr_core.questions.own_model.lightgbm_model import LightGbm
from mamcr_core.questions.own_model.spelling import GIVE_SCORES, as_number
from mamcr_core.questions.own_model.xgboost_model import XgBoost

_CLASSIFYING = re.compile(r"binary|multi")
_SHARES = re.compile(r"cross_entropy|reg:logistic")  # they take 0 and 1, or anything between
_RANKING = re.compile(r"rank|lambdarank")


def as_estimator(model: Any, *, has_classes: bool) -> Any:
    """Any other model is given back as it is."""
    inner = getattr(model, "best_estimator_", model)
    library = type(inner).__module__.partition(".")[0]
    if library not in ("lightgbm", "xgboost"):
        return model
    booster = LightGbm(inner) if library == "lightgbm" else XgBoost(inner)
    if _RANKING.match(booster.objective):
        raise InputError(f"Your model only ranks rows ({booster.objective}). {GIVE_SCORES}")
    if booster.objective == "survival:cox":
        raise InputError(
            "Your model gives a hazard ratio (survival:cox), which is no prediction of a time. Audit whether the event "
            "happened by a set time instead, with a column of its scores (--scores)."
        )
    if booster.objective == "custom" and has_classes:
        raise InputError(f"Your model has an objective of its own, so its outputs are no probabilities. {GIVE_SCORES}")
    if not _CLASSIFYING.match(booster.objective) and not (has_classes and _SHARES.match(booster.objective)):
        return Regressor(booster)
    classifier = (Decider if booster.objective == "binary:hinge" else Classifier)(booster)
    classifier.classes_ = np.asarray(getattr(inner, "classes_", np.arange(max(booster.outputs, 2))))
    return classifier


class Regressor:
    def __init__(self, booster: LightGbm | XgBoost) -> None:
        self.booster, self.feature_names_in_, self.n_features_in_ = booster, booster.names or (), booster.count
        self.levels: dict[int, list[Any]] = {}  # by the place of an input that it took as a category

    def find_categories(self, inputs: pd.DataFrame) -> None:
        self.levels = self.booster.categories([column for _, column in inputs.items()])

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        return self.outputs(frame)

    def outputs(self, frame: pd.DataFrame) -> np.ndarray:
        """Both libraries turn a DataFrame into just this: a category's codes, and NaN for a blank or a stranger."""
        frame, cells = pd.DataFrame(frame).infer_objects(), np.empty(frame.shape)  # without names it gets an array
        for place, (name, column) in enumerate(frame.items()):
            if place not in self.levels and pd.api.types.is_numeric_dtype(column):
                cells[:, place] = column.to_numpy(float, na_value=np.nan)
                continue
            codes, distinct = pd.factorize(column)
            if place in self.levels:
                code_of = {level: code for code, level in enumerate(self.levels[place])}
                numbers = [code_of.get(value, np.nan) for value in distinct]
            elif None in (numbers := list(map(as_number, distinct))):  # type: ignore[arg-type]
                raise ValueError(f"it takes its column {name!r} as a number, but the table holds labels there")
            cells[:, place] = np.array([*numbers, np.nan])[codes]
        return self.booster.predict(cells).astype(float)


class Decider(Regressor):
    classes_: np.ndarray

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        outputs = self.outputs(frame)
        return self.classes_[outputs.argmax(1) if outputs.ndim > 1 else (outputs > 0.5).astype(int)]


class Classifier(Decider):
    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        outputs = self.outputs(frame)
        return outputs if outputs.ndim > 1 else np.column_stack([1 - outputs, outputs])
