"""What a LightGBM booster says of how it was fed, and its predictions."""

import re
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.errors import InputError
from mamcr_core.questions.own_model.spelling import GIVE_SCORES, as_number, key_of

Matched = tuple[tuple[int, int], ...]  # each column's place, with that of its list of levels


class LightGbm:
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
        """It keeps the levels of each pandas category in the order of the columns, but not whose they are.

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
            """Of the columns from this one on, and the lists that are left."""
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
