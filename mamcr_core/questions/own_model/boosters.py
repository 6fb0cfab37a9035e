"""LightGBM's and XGBoost's boosters: what each says of how it was fed, and wrappers with scikit-learn's methods."""

import json
import re
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.catalogue import own_model as say
from mamcr_core.catalogue.own_model import GIVE_SCORES
from mamcr_core.errors import InputError
from mamcr_core.questions.own_model.inputs import as_number, key_of

Matched = tuple[tuple[int, int], ...]  # each column's place, with that of its list of levels
_CLASSIFYING = re.compile(r"binary|multi")
_SHARES = re.compile(r"cross_entropy|reg:logistic")  # they take 0 and 1, or anything between
_RANKING = re.compile(r"rank|lambdarank")


class LightGbm:
    """Reads a LightGBM booster's objective, names and categories, and gives its predictions."""

    name = "LightGBM"

    def __init__(self, model: Any) -> None:
        self.booster = getattr(model, "booster_", model)
        # Its JSON breaks on a tab in a name, and lacks a custom objective.
        header, _, rest = self.booster.model_to_string(num_iteration=1).partition("\n\n")
        named = re.search(r"^\[categorical_feature: ([\d,]+)\]", rest, re.MULTILINE)
        self._categorical = sorted(map(int, named[1].split(","))) if named else []
        about = dict(line.partition("=")[::2] for line in header.split("\n"))
        self.objective, self.outputs = about.get("objective", "custom").split()[0], int(about["num_class"])
        names, self._seen = about["feature_names"].split(" "), about["feature_infos"].split(" ")
        self.names, self.count, self.notes = None if names[0] == "Column_0" else names, len(names), list[str]()
        self.has_log_link = self.objective in ("poisson", "gamma", "tweedie")

    def categories(self, columns: list[pd.Series]) -> dict[int, list[Any]]:
        """Finds the labels of each input that it took as a category, by the input's position.

        LightGBM keeps the levels of each pandas category in the order of the columns, but not whose they are.
        By default it names those columns as `categorical_feature`, except for ordered ones.
        """
        lists = self.booster.pandas_categorical or []
        held = [{key_of(value) for value in column.dropna().unique()} for column in columns] if lists else []

        def fits(place: int, levels: list[Any]) -> bool:
            seen = re.findall(r"[^\[\]:]+", self._seen[place].replace("none", ""))
            saw_codes = all(float(value).is_integer() and -1 <= float(value) < len(levels) for value in seen)
            shared = len(held[place] & set(map(key_of, levels)))
            return saw_codes and shared >= min(len(levels), len(held[place])) / 2

        if lists and len(self._categorical) == len(lists) and all(map(fits, self._categorical, lists)):
            return dict(zip(self._categorical, lists, strict=True))

        @cache
        def matched(place: int, taken: int, eager: bool) -> Matched | None:
            """Pairs the levels from `taken` on with columns from `place` on: the first that fit, or the last."""
            if taken == len(lists):
                return ()
            for at in range(place, len(columns))[:: 1 if eager else -1]:
                skips_labels = any(map(_is_text, held[place:at]))
                if not skips_labels and fits(at, lists[taken]):
                    rest = matched(at + 1, taken + 1, eager)
                    if rest is not None and (rest or not any(_is_text(keys) for keys in held[at + 1 :])):
                        return ((at, taken), *rest)
            return None

        readings = [matched(0, 0, eager) for eager in (True, False)]
        if readings[0] is None or readings[1] is None:
            raise InputError(f"The table's columns do not hold the categories that your model learnt. {GIVE_SCORES}")
        first, last = (
            {at: lists[k] for at, k in each if lists[k] != list(range(len(lists[k])))}
            for each in readings
            if each is not None
        )
        if first != last:
            raise InputError(f"Your model does not say which of two like columns it took as a category. {GIVE_SCORES}")
        return first

    def predict(self, cells: np.ndarray) -> np.ndarray:
        outputs = self.booster.predict(cells, num_threads=1)
        if self.objective == "multiclassova":
            return outputs / outputs.sum(1, keepdims=True)
        return -np.expm1(-outputs) if self.objective == "cross_entropy_lambda" else outputs


def _is_text(keys: set[str | float]) -> bool:
    return any(isinstance(key, str) and as_number(key) is None for key in keys)


class XgBoost:
    """Reads an XGBoost booster's objective, names and categories, and gives its predictions."""

    name = "XGBoost"

    def __init__(self, model: Any) -> None:
        is_estimator = hasattr(model, "get_booster")
        self.booster = model.get_booster() if is_estimator else model
        learner = json.loads(self.booster.save_config())["learner"]
        self.objective = "custom" if callable(getattr(model, "objective", None)) else learner["objective"]["name"]
        self.outputs, self.names = int(learner["learner_model_param"]["num_class"]), self.booster.feature_names
        self.is_bare = not is_estimator
        self.count, self.missing = self.booster.num_features(), getattr(model, "missing", np.nan)
        self.has_log_link = self.objective in ("count:poisson", "reg:gamma", "reg:tweedie")
        # After early stopping, the estimators predict with the best round and a bare booster with all of them.
        best, rounds = self.booster.attr("best_iteration"), self.booster.num_boosted_rounds()
        stops = best is not None and (is_estimator or bool(self.booster.attr("scikit_learn")))
        self.rounds, self.notes = (0, int(best) + 1 if stops else 0), list[str]()
        if best is not None and not stops and int(best) + 1 < rounds:
            self.notes.append(say.all_rounds_used(rounds, int(best) + 1))

    def categories(self, columns: list[pd.Series]) -> dict[int, list[Any]]:
        """Finds the labels of each input that it took as a category, by the input's position."""
        if "c" not in (self.booster.feature_types or ()):
            return {}
        trees = json.loads(self.booster.save_raw("json"))["learner"]["gradient_booster"]
        stored = trees.get("gbtree", trees)["model"].get("cats", {}).get("enc", [])
        if not stored:  # it was given the codes themselves, or is older than XGBoost 3.1
            for kind, column in zip(self.booster.feature_types, columns, strict=True):
                if kind == "c" and (self.names or None in map(as_number, column.dropna().unique())):
                    raise InputError(f"Your model does not store the labels of its categories. {GIVE_SCORES}")
        found = (
            _labels(each, column) if each.get("offsets") else each["values"]
            for each, column in zip(stored, columns, strict=False)
        )
        return {place: levels for place, levels in enumerate(found) if levels}

    def predict(self, cells: np.ndarray) -> np.ndarray:
        import xgboost

        cells = np.where(cells.astype(np.float32) == np.float32(self.missing), np.nan, cells)
        matrix = xgboost.DMatrix(cells, feature_names=self.names, feature_types=self.booster.feature_types, nthread=1)
        if self.objective not in ("multi:softmax", "binary:logitraw"):
            return self.booster.predict(matrix, iteration_range=self.rounds)
        odds = np.exp(self.booster.predict(matrix, output_margin=True, iteration_range=self.rounds).astype(float))
        return odds / (odds.sum(1, keepdims=True) if odds.ndim > 1 else 1 + odds)


def _labels(stored: dict[str, list[int]], column: pd.Series) -> list[str]:
    """Decodes a category's labels from XGBoost's file, in the way that matches most of the column's own.

    Before 3.4, XGBoost counted letters for bytes. Then the offsets are in letters, and the last bytes are lost.
    """
    content, spans = bytes(value % 256 for value in stored["values"]), list(pairwise(stored["offsets"]))
    by_bytes = [content[start:end].decode(errors="replace") for start, end in spans]
    if content.isascii() and all(str(label).isascii() for label in column.dropna().unique()):
        return by_bytes
    known, text, by_letters = sorted(map(str, column.dropna().unique())), content.decode(errors="ignore"), list[str]()
    for start, end in spans:
        whole = (label for label in known if len(label) == end - start and label.startswith(text[start:end]))
        by_letters.append(next((label for label in whole if label not in by_letters), text[start:end]))
    return max(by_bytes, by_letters, key=lambda labels: len({label.strip() for label in labels}.intersection(known)))


def as_estimator(model: Any, *, has_classes: bool) -> Any:
    """Wraps a booster as a regressor or a classifier, and gives any other model back as it is."""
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
    """Gives a booster the methods of a scikit-learn regressor."""

    def __init__(self, booster: LightGbm | XgBoost) -> None:
        self.booster, self.feature_names_in_, self.n_features_in_ = booster, booster.names or (), booster.count
        self.levels: dict[int, list[Any]] = {}  # by the place of an input that it took as a category

    def find_categories(self, inputs: pd.DataFrame) -> None:
        """Learns which of these inputs the booster took as categories, and their labels."""
        self.levels = self.booster.categories([column for _, column in inputs.items()])

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        return self.outputs(frame)

    def outputs(self, frame: pd.DataFrame) -> np.ndarray:
        """Predicts from a DataFrame as both libraries do: by a category's codes, with NaN for a blank or new label."""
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
    """Gives a booster the methods of a classifier that has no probabilities."""

    classes_: np.ndarray

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        outputs = self.outputs(frame)
        return self.classes_[outputs.argmax(1) if outputs.ndim > 1 else (outputs > 0.5).astype(int)]


class Classifier(Decider):
    """Gives a booster the methods of a classifier with probabilities."""

    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        outputs = self.outputs(frame)
        return outputs if outputs.ndim > 1 else np.column_stack([1 - outputs, outputs])
