"""Columns that give the target away, and columns that repeat others."""

import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from mamcr_core.data.columns.parse import FEW_VALUES, Column
from mamcr_core.data.screening.names import name_words
from mamcr_core.data.screening.variance import coarse, glance, group_codes, share_explained_by
from mamcr_core.data.target import MIN_ROWS, Target
from mamcr_core.facts.thresholds import (
    LEAK_WRONG_LABELS,
    LEAK_WRONG_MARKS,
    LEAK_WRONG_OF_THE_FEWER,
    ROWS_THAT_SHOW_A_LEAK,
)

_ROWS_IN_A_GROUP = 10
_MOST_GROUPS = 200
_FEW_LEVELS = 50
_ROWS_FOR_A_SCALE = 200  # in a smaller table a few numbers may be kinds that a real trait divides
_FOLLOW_UP = re.compile(
    r"follow ?up|surviv|futime|^time$|\b(time|days|weeks|months|years) (to|until|till) (event|death)"
)


class GiveAway(NamedTuple):
    """How a column spells out the target's classes."""

    mark: str | None  # the cells that stand for one class: blank, filled, zero or usual. None where its labels do it
    label: str  # that class
    wrong: int  # rows


def recodes(column: Column, target_column: Column, target: Target) -> bool:
    """Tells whether a column is the target under other labels or in other units, before or after any cut."""
    forms = (target_column.values[target.rows], target.values.astype(float))
    values, some = column.values[target.rows], glance(len(target.rows))
    ordered = column.kind != "category" and target_column.kind == "number"
    return any(
        _one_to_one(values[some], form[some], ordered=ordered) and _one_to_one(values, form, ordered=ordered)
        for form in forms
    )


def gives_away(column: Column, target: Target) -> GiveAway | None:
    """Finds how a column spells out the target's classes with the fewest wrong rows, if it does."""
    if target.task == "regression":
        return None
    values, sizes = column.values[target.rows], np.bincount(target.values)
    blank = np.isnan(values)
    marks = {"blank": blank, "filled": ~blank}
    if column.kind in ("number", "date") and column.distinct > FEW_VALUES and not blank.all():
        marks["zero"] = blank | (values == 0)
        marks["usual"] = values == pd.Series(values[~blank][glance((~blank).sum())]).mode()[0]
    found = []
    for mark, marked in marks.items():
        if (fewer := min(marked.sum(), (~marked).sum())) >= ROWS_THAT_SHOW_A_LEAK:
            code = np.bincount(target.values[marked]).argmax()
            wrong = int((marked != (target.values == code)).sum())
            if wrong <= min(LEAK_WRONG_MARKS * len(values), LEAK_WRONG_OF_THE_FEWER * fewer):
                found.append(GiveAway(mark, target.classes[code], wrong))
    if column.kind == "category" or column.distinct == 2:
        joint = pd.Series(group_codes(values) * len(sizes) + target.values).value_counts().sort_index()
        commonest = joint.groupby(joint.index // len(sizes)).idxmax()
        wrong, others = len(values) - int(joint[commonest].sum()), sizes.sum() - sizes.max()
        # A label that is seen once agrees with itself, so only the repeats in the smaller classes are evidence.
        repeats = (joint[commonest[commonest % len(sizes) != sizes.argmax()]] - 1).sum()
        if repeats >= max(ROWS_THAT_SHOW_A_LEAK, others / 2) and wrong <= min(
            LEAK_WRONG_LABELS * len(values), LEAK_WRONG_OF_THE_FEWER * others
        ):
            found.append(GiveAway(None, "", wrong))
    return min(found, key=lambda each: each.wrong, default=None)


def ends_at_the_outcome(name: str, column: Column, target: Target) -> str | None:
    """Finds the class whose coming stops a time of follow-up, such as the days until death or else until today."""
    values = column.values[target.rows]
    if column.kind == "date":
        values = values - np.nanmin(values)
    if (
        target.task != "binary"
        or column.kind not in ("number", "date")
        or column.distinct <= FEW_VALUES
        or (values < 0).any()
    ):
        return None
    by_class = [each[~np.isnan(each)] for each in (values[target.values == code] for code in range(2))]
    if min(map(len, by_class)) < 2 * ROWS_THAT_SHOW_A_LEAK:
        return None
    code = int(np.median(by_class[1]) < np.median(by_class[0]))
    events, others = by_class[code], by_class[1 - code]
    if _FOLLOW_UP.search(" ".join(name_words(name))):
        return target.classes[code] if (events < np.median(others)).mean() > 0.7 else None
    # Events come from the very start, and go on coming. No other row is seen until the shortest follow-up ends.
    earliest, middle = np.quantile(others, [0.002, 0.5])
    from_the_start = np.quantile(events, 0.02) < 0.15 * np.median(events)
    alone, go_on = (events < earliest).mean() >= 0.5, (events > middle).mean() >= 0.01
    return target.classes[code] if from_the_start and alone and go_on and earliest > middle / 4 else None


def bands(column: Column, target_column: Column, target: Target) -> bool:
    """Tells whether the column cuts a numeric target into adjoining ranges, as low, mid and high do a price."""
    rows = target.rows[glance(len(target.rows))]
    scale = target_column.distinct > FEW_VALUES or (target_column.distinct > 4 and len(rows) >= _ROWS_FOR_A_SCALE)
    if (
        target_column.kind != "number"
        or not scale
        or column.distinct > min(FEW_VALUES, len(rows) / ROWS_THAT_SHOW_A_LEAK)
    ):
        return False
    groups, numbers = group_codes(column.values[rows]), target_column.values[rows]
    if not groups.any() or len(rows) - np.bincount(groups).max() < ROWS_THAT_SHOW_A_LEAK:
        return False
    order = np.argsort(numbers)
    steps, crossing = np.diff(numbers[order]), np.diff(groups[order]) != 0
    within = steps[~crossing & (steps > 0)]
    if crossing.sum() > groups.max() or not steps[crossing].all() or not len(within):
        return False
    # A cause that shifts the target far leaves gaps between its groups. A cut leaves none.
    return bool(steps[crossing].min() <= np.quantile(within, 0.95))


def only_marks_zeros(column: Column, target_column: Column, target: Target) -> bool:
    """Tells whether a yes/no column marks exactly the rows where the target is 0, as "closed" does for sales."""
    zero = target_column.values[target.rows] == 0
    return column.distinct == 2 and np.array_equal(
        group_codes(column.values[target.rows]), group_codes(zero.astype(float))
    )


def share_explained(column: Column, target: Target) -> float:
    """Gives the share of the target's variance that the column explains alone."""
    target = target.take(glance(len(target.rows)))
    values = column.values[target.rows]
    bins = min(len(values) // _ROWS_IN_A_GROUP, _MOST_GROUPS)
    return share_explained_by(group_codes(values) if column.kind == "category" else coarse(values, bins), target)


def find_twins(columns: Mapping[str, Column]) -> dict[str, str]:
    """Maps each column that is a copy or a relabelling of an earlier one to that one."""
    first: dict[bytes, str] = {}
    twins = {}
    for name, column in columns.items():
        # Any two columns whose values seldom repeat would pass for relabellings of each other.
        labels = column.distinct <= min(_FEW_LEVELS, np.isfinite(column.values).sum() / 2)
        pattern = group_codes(column.values).astype(np.int8) if labels else column.values
        original = first.setdefault(hashlib.sha256(pattern.tobytes()).digest(), name)
        if original != name:
            twins[name] = original
    return twins


def _one_to_one(values: np.ndarray, target: np.ndarray, *, ordered: bool) -> bool:
    """Tells whether the values and the target determine each other.

    Where they are `ordered`, a monotone link counts.
    """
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
    codes = group_codes(target)
    return bool(0 < codes.max() < len(codes) / 2) and np.array_equal(group_codes(values), codes)
