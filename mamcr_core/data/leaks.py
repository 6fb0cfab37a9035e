"""Columns that give the target away, and columns or rows that repeat others."""

import hashlib
from collections.abc import Mapping

import numpy as np
import pandas as pd

from mamcr_core.data.columns import Column
from mamcr_core.data.target import MIN_ROWS, Target

_GLANCE_ROWS = 10_000
_ROWS_IN_A_GROUP = 10
_MOST_GROUPS = 200
_FEW_LEVELS = 50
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


def predicts_nearly(column: Column, target: Target) -> bool:
    """Whether the column alone explains nearly all of the target, after allowing for its number of values."""
    glance = _glance(len(target.rows))
    values, outcome = column.values[target.rows[glance]], target.values[glance]
    bins = min(len(values) // _ROWS_IN_A_GROUP, _MOST_GROUPS)
    known = np.sort(values[~np.isnan(values)])
    if column.kind != "category" and column.distinct > bins and len(known):
        edges = known[np.arange(1, bins) * len(known) // bins]
        values = np.where(np.isnan(values), np.nan, np.searchsorted(edges, values, side="right"))
    groups = _codes(values)
    sizes = np.bincount(groups)
    rows = len(groups)
    if len(sizes) > rows / 2:
        return False
    if target.task == "regression":
        centred = outcome - outcome.mean()
        total = (centred**2).sum()
        within = total - (np.bincount(groups, centred) ** 2 / sizes).sum()
    else:
        classes = len(target.classes)
        joint = np.bincount(groups * classes + outcome, minlength=len(sizes) * classes).reshape(-1, classes)
        total = rows - (joint.sum(axis=0) ** 2).sum() / rows
        within = rows - ((joint**2).sum(axis=1) / sizes).sum()
    return bool(within / (rows - len(sizes)) < (1 - _NEAR_PERFECT[target.task]) * total / (rows - 1))


def find_twins(columns: Mapping[str, Column]) -> dict[str, str]:
    """Each column that is a copy or a relabelling of an earlier one, with that one."""
    first: dict[bytes, str] = {}
    twins = {}
    for name, column in columns.items():
        pattern = _codes(column.values).astype(np.int8) if column.distinct <= _FEW_LEVELS else column.values
        original = first.setdefault(hashlib.sha256(pattern.tobytes()).digest(), name)
        if original != name:
            twins[name] = original
    return twins


def count_repeated_rows(columns: list[Column], target: Target) -> int:
    """Rows equal to an earlier one, where the columns are fine enough for that to be no accident."""
    if sum(column.distinct > _FEW_LEVELS for column in columns) < 3:
        return 0
    hashes = row_hashes([column.values for column in columns])[target.rows]
    return len(hashes) - len(pd.unique(hashes))


def row_hashes(columns: list[np.ndarray]) -> np.ndarray:
    hashes = np.zeros(len(columns[0]), np.uint64)
    for values in columns:
        hashes = pd.util.hash_array(hashes ^ np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64))
    return hashes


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
