"""Columns that give the target away, and columns that repeat others."""

import hashlib
from collections.abc import Mapping

import numpy as np
import pandas as pd

from mamcr_core.data.columns.parse import FEW_VALUES, Column
from mamcr_core.data.target import MIN_ROWS, Target
from mamcr_core.text import quoted

_GLANCE_ROWS = 10_000
_ROWS_IN_A_GROUP = 10
_MOST_GROUPS = 200
_FEW_LEVELS = 50
_ROWS_FOR_A_SCALE = 200  # in a smaller table a few numbers may be kinds that a real trait divides
_TELLING_ROWS = 10  # so many do not agree with the target by chance
# The share of the target's variance that makes a predictor near-perfect. 0.85 is about 96% of even classes right.
_NEAR_PERFECT = {"binary": 0.85, "multiclass": 0.85, "regression": 0.93}


def recodes(column: Column, target_column: Column, target: Target) -> bool:
    """Whether a column is the target under other labels or in other units, before or after any cut."""
    forms = (target_column.values[target.rows], target.values.astype(float))
    values, glance = column.values[target.rows], _glance(len(target.rows))
    ordered = column.kind != "category" and target_column.kind == "number"
    return any(
        _one_to_one(values[glance], form[glance], ordered=ordered) and _one_to_one(values, form, ordered=ordered)
        for form in forms
    )


def gives_away(column: Column, target: Target) -> str | None:
    """How a column that is finer than the target's classes still spells them out, if it does."""
    if target.task == "regression":
        return None
    values, sizes = column.values[target.rows], np.bincount(target.values)
    blank = np.isnan(values)
    marks = {"is blank": blank, "is filled": ~blank}
    if column.kind == "number" and target.task == "binary" and column.distinct > FEW_VALUES:
        marks["is zero or blank"] = blank | (values == 0)
    for how, marked in marks.items():
        code, count = target.values[marked.argmax()], marked.sum()
        if _TELLING_ROWS <= count <= len(values) - _TELLING_ROWS and np.array_equal(marked, target.values == code):
            return f"it {how} exactly where the target is {quoted(target.classes[code])}"
    if column.kind != "category":
        return None
    groups = _codes(values)
    class_of = np.zeros(groups.max() + 1, dtype=np.int64)
    class_of[groups] = target.values
    if not np.array_equal(class_of[groups], target.values):
        return None
    # A label that is seen once agrees with itself, so only the repeats in the smaller classes are evidence.
    repeats = np.delete(sizes - np.bincount(class_of, minlength=len(sizes)), sizes.argmax()).sum()
    telling = repeats >= max(_TELLING_ROWS, (sizes.sum() - sizes.max()) / 2)
    return "each of its labels belongs to one class of the target" if telling else None


def bands(column: Column, target_column: Column, target: Target) -> bool:
    """Whether the column cuts a numeric target into adjoining ranges, as low, mid and high do a price."""
    rows = target.rows[_glance(len(target.rows))]
    scale = target_column.distinct > FEW_VALUES or (target_column.distinct > 4 and len(rows) >= _ROWS_FOR_A_SCALE)
    if target_column.kind != "number" or not scale or column.distinct > min(FEW_VALUES, len(rows) / _TELLING_ROWS):
        return False
    groups, numbers = _codes(column.values[rows]), target_column.values[rows]
    if not groups.any() or len(rows) - np.bincount(groups).max() < _TELLING_ROWS:
        return False
    order = np.argsort(numbers)
    steps, crossing = np.diff(numbers[order]), np.diff(groups[order]) != 0
    within = steps[~crossing & (steps > 0)]
    if crossing.sum() > groups.max() or not steps[crossing].all() or not len(within):
        return False
    # A cause that shifts the target far leaves gaps between its groups. A cut leaves none.
    return bool(steps[crossing].min() <= np.quantile(within, 0.95))


def only_marks_zeros(column: Column, target_column: Column, target: Target) -> bool:
    """Whether a yes/no column is one way exactly where the target is 0, as a shop's being closed is for its sales."""
    zero = target_column.values[target.rows] == 0
    return column.distinct == 2 and np.array_equal(_codes(column.values[target.rows]), _codes(zero.astype(float)))


def predicts_nearly(column: Column, target: Target) -> bool:
    return share_explained(column, target) > _NEAR_PERFECT[target.task]


def share_explained(column: Column, target: Target) -> float:
    """How much of the target's variance the column explains alone."""
    target = target.take(_glance(len(target.rows)))
    values = column.values[target.rows]
    bins = min(len(values) // _ROWS_IN_A_GROUP, _MOST_GROUPS)
    known = np.sort(values[~np.isnan(values)])
    if column.kind != "category" and column.distinct > bins and len(known):
        edges = known[np.arange(1, bins) * len(known) // bins]
        values = np.where(np.isnan(values), np.nan, np.searchsorted(edges, values, side="right"))
    return share_explained_by(_codes(values), target)


def share_explained_by(groups: np.ndarray, target: Target) -> float:
    """The share of the target's variance between these groups, numbered from 0, after allowing for their number."""
    sizes, rows = np.bincount(groups), len(groups)
    if len(sizes) > rows / 2:
        return 0.0
    if target.task == "regression":
        centred = target.values - target.values.mean()
        total = (centred**2).sum()
        within = total - (np.bincount(groups, centred) ** 2 / sizes).sum()
    else:
        classes = len(target.classes)
        joint = np.bincount(groups * classes + target.values, minlength=len(sizes) * classes).reshape(-1, classes)
        total = rows - (joint.sum(axis=0) ** 2).sum() / rows
        within = rows - ((joint**2).sum(axis=1) / sizes).sum()
    return float(1 - within / (rows - len(sizes)) / (total / (rows - 1))) if total > 0 else 0.0


def find_twins(columns: Mapping[str, Column]) -> dict[str, str]:
    """Each column that is a copy or a relabelling of an earlier one, with that one."""
    first: dict[bytes, str] = {}
    twins = {}
    for name, column in columns.items():
        # Any two columns whose values seldom repeat would pass for relabellings of each other.
        labels = column.distinct <= min(_FEW_LEVELS, np.isfinite(column.values).sum() / 2)
        pattern = _codes(column.values).astype(np.int8) if labels else column.values
        original = first.setdefault(hashlib.sha256(pattern.tobytes()).digest(), name)
        if original != name:
            twins[name] = original
    return twins


def _one_to_one(values: np.ndarray, target: np.ndarray, *, ordered: bool) -> bool:
    if _same_groups(values, target):  # a blank may itself be a label
        return True
    known = ~np.isnan(values)
    if known.sum() < max(len(values) / 2, MIN_ROWS):
        return False
    values, target = values[known], target[known]
    if not known.all() and _same_groups(values, target):
        return True
    # Any two columns without repeats pair off one to one, so there the order must agree too.
    if not ordered or len(pd.unique(values)) != len(pd.unique(target)) or values.min() == values.max():
        return False
    order = np.argsort(values)
    steps, moves = np.sign(np.diff(values[order])), np.sign(np.diff(target[order]))
    return np.array_equal(steps, moves) or np.array_equal(steps, -moves)


def _same_groups(values: np.ndarray, target: np.ndarray) -> bool:
    codes = _codes(target)
    return bool(0 < codes.max() < len(codes) / 2) and np.array_equal(_codes(values), codes)


def _codes(values: np.ndarray) -> np.ndarray:
    """Numbered in order of first appearance, so that two labellings of the same groups come out equal."""
    return pd.factorize(np.where(np.isnan(values), np.inf, values))[0]


def _glance(rows: int) -> np.ndarray:
    if rows <= _GLANCE_ROWS:
        return np.arange(rows)
    return np.random.default_rng(0).choice(rows, _GLANCE_ROWS, replace=False)
