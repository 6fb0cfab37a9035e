"""LightGBM's and XGBoost's boosters, made to answer as scikit-learn's estimators do."""

import json
import re
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.errors import InputError

_CLASSIFYING = re.compile(r"binary|multi|cross_entropy|reg:logistic")
_RANKING = re.compile(r"rank|lambdarank")


def as_estimator(model: Any, is_text: dict[str, bool], features: list[str]) -> Any:
    """Any other model is given back as it is. `is_text` has the table's columns, of which `features` are audited."""
    library = type(model).__module__.partition(".")[0]
    if library not in ("lightgbm", "xgboost"):
        return model
    booster = _LightGbm(model) if library == "lightgbm" else _XgBoost(model)
    if _RANKING.match(booster.objective):
        raise InputError(f"Your model only ranks rows ({booster.objective}). Give a column of its scores instead.")
    if not _CLASSIFYING.match(booster.objective):
        return Regressor(booster, is_text, features)
    classifier = Classifier(booster, is_text, features)
    classifier.classes_ = np.asarray(getattr(model, "classes_", np.arange(max(booster.outputs, 2))))
    return classifier


class _LightGbm:
    name = "LightGBM"

    def __init__(self, model: Any) -> None:
        self.booster = getattr(model, "booster_", model)
        about = self.booster.dump_model(num_iteration=1)
        self.objective, self.outputs, self.count = about["objective"], about["num_class"], about["max_feature_idx"] + 1
        self.names = None if about["feature_names"][0] == "Column_0" else about["feature_names"]

    def categories(self, is_text: list[bool]) -> dict[int, list[Any]]:
        """Its lists of levels do not say whose they are. An ordered category has one too, though split as a number."""
        marked = re.search(r"\[categorical_feature: ([\d,]*)\]", self.booster.model_to_string(num_iteration=1))
        places = [int(place) for place in (marked[1] if marked else "").split(",") if place]
        levels = self.booster.pandas_categorical or []
        for candidates in (places, sorted({*places, *np.flatnonzero(is_text).tolist()})):
            if len(candidates) == len(levels):
                return dict(zip(candidates, levels, strict=True))
        return {}

    def predict(self, cells: np.ndarray) -> np.ndarray:
        return self.booster.predict(cells, num_threads=1)


class _XgBoost:
    name = "XGBoost"

    def __init__(self, model: Any) -> None:
        is_estimator = hasattr(model, "get_booster")
        self.booster = model.get_booster() if is_estimator else model
        learner = json.loads(self.booster.save_config())["learner"]
        self.objective, self.count = learner["objective"]["name"], self.booster.num_features()
        self.outputs, self.names = int(learner["learner_model_param"]["num_class"]), self.booster.feature_names
        # After early stopping, the estimators predict with the best round and a bare booster with all of them.
        stopped = self.booster.attr("best_iteration") if is_estimator or self.booster.attr("scikit_learn") else None
        self.rounds = (0, int(stopped) + 1 if stopped else 0)

    def categories(self, is_text: list[bool]) -> dict[int, list[Any]]:
        if "c" not in (self.booster.feature_types or ()):
            return {}
        stored = self.booster.get_categories(export_to_arrow=True)
        if stored.empty():
            raise InputError("Your model does not store its categories. Fit it with XGBoost 3.1, or give its scores.")
        return {place: levels.to_pylist() for place, (_, levels) in enumerate(stored.to_arrow()) if levels is not None}

    def predict(self, cells: np.ndarray) -> np.ndarray:
        import xgboost

        matrix = xgboost.DMatrix(cells, feature_names=self.names, feature_types=self.booster.feature_types, nthread=1)
        if self.objective not in ("multi:softmax", "binary:logitraw"):
            return self.booster.predict(matrix, iteration_range=self.rounds)
        odds = np.exp(self.booster.predict(matrix, output_margin=True, iteration_range=self.rounds).astype(float))
        return odds / (odds.sum(1, keepdims=True) if odds.ndim > 1 else 1 + odds)


class Regressor:
    def __init__(self, booster: _LightGbm | _XgBoost, is_text: dict[str, bool], features: list[str]) -> None:
        self.booster, columns = booster, list(is_text)
        if booster.names:
            spelt = {re.sub(r"\s", "_", name): name for name in columns}  # as LightGBM spells them
            names = [name if name in columns else spelt.get(name.lstrip("_ "), name) for name in booster.names]
        else:
            names = columns if booster.count == len(columns) else features
        if len(names) != booster.count:
            raise InputError(
                f"Your model takes {booster.count} unnamed columns, and the table has {len(columns)} besides the "
                "target. Give a model that starts from the table's own columns, or a column of its scores."
            )
        found = booster.categories([is_text.get(name, False) for name in names])
        self.feature_names_in_, self.levels = names, {names[place]: levels for place, levels in found.items()}

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        cells = np.empty(frame.shape)
        for place, (name, column) in enumerate(frame.items()):
            if name in self.levels:
                codes = pd.Index(self.levels[str(name)]).get_indexer(column)
                cells[:, place] = np.where(codes < 0, np.nan, codes)
            elif pd.api.types.is_numeric_dtype(column):
                cells[:, place] = column.to_numpy(float, na_value=np.nan)
            else:
                raise ValueError(f"it takes {name!r} as a number, but the table holds labels there")
        return self.booster.predict(cells)


class Classifier(Regressor):
    classes_: np.ndarray

    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        outputs = super().predict(frame).astype(float)
        return outputs if outputs.ndim > 1 else np.column_stack([1 - outputs, outputs])

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        return self.classes_[self.predict_proba(frame).argmax(1)]
