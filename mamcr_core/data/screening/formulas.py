"""Columns from which a numeric target can be worked out exactly, as a total can from its parts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mamcr_core.data.columns.parse import FEW_VALUES, Column

_GLANCE_ROWS = 2000
_ROUNDING = 1e-3  # of the target's spread
_MOST_BLANK = 0.05


@dataclass(frozen=True)
class Formula:
    columns: tuple[str, ...] = ()
    is_total: bool = False  # a plain sum of amounts or counts


def find_formula(columns: Mapping[str, Column], target: Column, rows: np.ndarray) -> Formula:
    """The two or more of these columns of which the target is a weighted sum, if there are any."""
    if target.kind != "number" or target.distinct <= FEW_VALUES:
        return Formula()
    glance = rows[:: len(rows) // _GLANCE_ROWS + 1]
    names = [
        name
        for name, column in columns.items()
        if column.kind == "number" and np.isnan(column.values[glance]).mean() <= _MOST_BLANK
    ]
    known = np.column_stack([target.values[glance], *(columns[name].values[glance] for name in names)])
    known = known[~np.isnan(known).any(axis=1)]
    if len(names) < 2 or len(known) < 2 * len(names) + FEW_VALUES:
        return Formula()
    spread = known.std(axis=0)
    scaled = (known - known.mean(axis=0)) / np.where(spread > 0, spread, 1)
    weights = np.linalg.lstsq(scaled[:, 1:], scaled[:, 0], rcond=1e-8)[0]
    used = tuple(name for name, weight in zip(names, weights, strict=True) if abs(weight) > _ROUNDING)
    if len(used) < 2 or np.abs(scaled[:, 1:] @ weights - scaled[:, 0]).max() > _ROUNDING:
        return Formula()
    left_over = target.values[rows] - sum(columns[name].values[rows] for name in used)
    amounts = not any((columns[name].values < 0).any() for name in used)
    return Formula(used, amounts and not (np.abs(left_over) > _ROUNDING * spread[0]).any())
