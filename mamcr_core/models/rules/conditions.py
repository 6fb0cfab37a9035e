"""A condition on one feature: how it is tested, and how it reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mamcr_core.data.dataset import Feature
from mamcr_core.jit import njit
from mamcr_core.text import date_text

# Each kind and its opposite differ in the last bit. A blank is neither above nor at most any number.
AT_MOST, ABOVE, EQUAL, UNEQUAL, BLANK, FILLED = range(6)
WORDING = ("≤", ">", "=", "≠", "is blank", "is not blank")


class Item(NamedTuple):
    feature: int
    kind: int
    value: float = 0.0  # a threshold, or a category's code

    def opposite(self, feature: Feature) -> "Item":
        if len(feature.levels) == 2:
            return self._replace(value=1 - self.value)
        return self._replace(kind=self.kind ^ 1)

    def text(self, feature: Feature) -> str:
        start = f"{feature.name} {WORDING[self.kind]}"
        if self.kind in (BLANK, FILLED):
            return start
        if feature.is_date:
            return f"{start} {date_text(self.value)}"
        value = feature.label(self.value) if feature.is_category else repr(self.value + 0.0).removesuffix(".0")
        return f"{start} {value}"


def matches(conditions: Sequence[Item], values: np.ndarray) -> np.ndarray:
    """bool (rows, conditions)."""
    return _matches(np.ascontiguousarray(values, np.float64), *_as_arrays(conditions))


def combinable(conditions: Sequence[Item]) -> np.ndarray:
    """bool (conditions, conditions). Two on one feature can only mark out an interval, or rule out two levels."""
    feature, kind, _ = _as_arrays(conditions)
    interval = kind[:, None] + kind == AT_MOST + ABOVE
    return (feature[:, None] != feature) | interval | np.outer(kind == UNEQUAL, kind == UNEQUAL)


def _as_arrays(conditions: Sequence[Item]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    feature, kind, value = np.array(conditions, np.float64).reshape(-1, 3).T
    return feature.astype(np.int64), kind.astype(np.int64), value.copy()


@njit()
def _matches(values: np.ndarray, feature: np.ndarray, kind: np.ndarray, value: np.ndarray) -> np.ndarray:
    found = np.empty((len(values), len(feature)), np.bool_)
    for row in range(len(values)):
        for c in range(len(feature)):
            cell = values[row, feature[c]]
            if kind[c] == AT_MOST:
                found[row, c] = cell <= value[c]
            elif kind[c] == ABOVE:
                found[row, c] = cell > value[c]
            elif kind[c] <= UNEQUAL:
                found[row, c] = (cell == value[c]) == (kind[c] == EQUAL)
            else:
                found[row, c] = np.isnan(cell) == (kind[c] == BLANK)
    return found
