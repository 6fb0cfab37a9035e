"""Items: conditions on one feature as three numbers, which compiled code can test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mamcr_core.data.dataset import Feature
from mamcr_core.facts.condition import Condition
from mamcr_core.jit import njit

# Each kind and its opposite differ in the last bit. A blank is neither above nor at most any number.
AT_MOST, ABOVE, EQUAL, UNEQUAL, BLANK, FILLED = range(6)


class Item(NamedTuple):
    """One test of one feature. In association rule mining, a rule's antecedent is a set of items."""

    feature: int
    kind: int
    value: float = 0.0  # a threshold, or a category's code

    def opposite(self, feature: Feature) -> "Item":
        """Gives the item for the other side. Of two levels, that is the other level."""
        if len(feature.levels) == 2:
            return self._replace(value=1 - self.value)
        return self._replace(kind=self.kind ^ 1)

    def condition(self, feature: Feature) -> Condition:
        """Gives the `Condition` that marks the same rows."""
        if self.kind in (BLANK, FILLED):
            return Condition(feature.name, is_blank=True, is_negated=self.kind == FILLED)
        if self.kind in (EQUAL, UNEQUAL):
            labels = (feature.label(self.value),)
            return Condition(feature.name, values=(self.value,), labels=labels, is_negated=self.kind == UNEQUAL)
        above, up_to = (self.value, None) if self.kind == ABOVE else (None, self.value)
        return Condition(feature.name, above, up_to, is_date=feature.is_date)


def matches(conditions: Sequence[Item], values: np.ndarray) -> np.ndarray:
    """Marks the rows of `values` that meet each condition, as bool (rows, conditions)."""
    return _matches(np.ascontiguousarray(values, np.float64), *_as_arrays(conditions))


def combinable(conditions: Sequence[Item]) -> np.ndarray:
    """Marks the pairs that may share a rule, as bool (conditions, conditions).

    Two on one feature may only mark out an interval, or rule out two levels.
    """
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
