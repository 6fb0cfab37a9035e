"""What an XGBoost booster says of how it was fed, and its predictions."""

import json
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.errors import InputError
from mamcr_core.questions.own_model.spelling import GIVE_SCORES, as_number


class XgBoost:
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
            self.notes.append(
                f"All its {rounds} rounds are used, as by a bare booster, though early stopping chose {int(best) + 1}. "
                f"To use only those, save booster[:{int(best) + 1}]."
            )

    def categories(self, columns: list[pd.Series]) -> dict[int, list[Any]]:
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
    """Before 3.4, XGBoost counted letters for bytes. Then the offsets are in letters, and the last bytes are lost."""
    content, spans = bytes(value % 256 for value in stored["values"]), list(pairwise(stored["offsets"]))
    by_bytes = [content[start:end].decode(errors="replace") for start, end in spans]
    if content.isascii() and all(str(label).isascii() for label in column.dropna().unique()):
        return by_bytes
    known, text, by_letters = sorted(map(str, column.dropna().unique())), content.decode(errors="ignore"), list[str]()
    for start, end in spans:
        whole = (label for label in known if len(label) == end - start and label.startswith(text[start:end]))
        by_letters.append(next((label for label in whole if label not in by_letters), text[start:end]))
    return max(by_bytes, by_letters, key=lambda labels: len({label.strip() for label in labels}.intersection(known)))
