"""The smallest realistic change to one row that turns the decision in nine good models of ten, and in the user's."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mamcr_core.data.dataset import BLANK, Dataset
from mamcr_core.data.screening.variance import glance
from mamcr_core.evaluation.knots import round_knots
from mamcr_core.evaluation.rows import Rows
from mamcr_core.findings.verdicts import GENERAL_USE
from mamcr_core.models.fitted import Model
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.questions.one_row.rows import Row, cell_of
from mamcr_core.rashomon.fit import ROUNDING
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.control import Control
from mamcr_core.run.stage import Yours

MOST_MOVES = 3
MOST_VALUES = 20  # that are tried for a feature
FOREMOST_FEATURES = 30
BEAM = 12
SAFE_SHARE = 0.97  # is preferred where it can be had, so that nine in ten also holds of models that were not asked
BANDS = 6  # of a number, in telling which values ever go together
WOULD_MEET = 8  # rows, by chance. If none does, two values cannot go together
NEAR = 0.03  # a share of the table
LIKEST = 20
COLUMNS = ["feature", "from", "to", "share"]


@dataclass(frozen=True, eq=False)
class Change:
    is_selected: bool  # as things stand
    frame: pd.DataFrame  # empty where there is none


class _Realism:
    """Which values the table has, which of them ever go together, and how far apart they lie."""

    def __init__(self, dataset: Dataset) -> None:
        rows = glance(len(dataset.target))
        self.dataset, self.values, self.individuals = dataset, dataset.values[rows], dataset.individuals[rows]
        self.ordered = np.sort(self.values, 0)
        self.edges = [
            None if each.is_category else round_knots(column, self.individuals, BANDS)[1:]
            for each, column in zip(dataset.features, self.values.T, strict=True)
        ]
        self.bands = self._bands(self.values)

    def tried(self, j: int) -> np.ndarray:
        feature, column = self.dataset.features[j], self.values[:, j]
        if not feature.is_category:
            knots = round_knots(column, self.individuals, MOST_VALUES, tail=0.01)
            return knots if (column % 1 > 0).any() else np.unique(knots.round())
        counts, is_common = np.bincount(column.astype(int)), self.individuals.enough_in(column)
        common = np.argsort(-counts, kind="stable")[:MOST_VALUES]
        return np.array([code for code in common if is_common[code] and feature.levels[code] != BLANK], float)

    def following(self, apart: np.ndarray, j: int, value: float, group: list[int]) -> dict[int, float]:
        """What a value does to its near-copies: nothing, if one of the likest real rows has it beside theirs.

        Else they take their values from the likest of those. `apart` is every row's `distances`.
        """
        others = [k for k in group if k != j]
        off = self.distances(self.values[:, [j]], np.array([value]), [j])[:, 0]
        having = np.flatnonzero(off <= off.min() + NEAR)
        unlike = apart[having].sum(1) - apart[having, j] + off[having] / NEAR
        likest = having[np.argsort(unlike, kind="stable")[:LIKEST]]
        if (apart[likest][:, others] <= NEAR).all(1).any():
            return {}
        return {k: self.values[likest[0], k] for k in others if apart[likest[0], k]}

    def distances(self, rows: np.ndarray, row: np.ndarray, features: list[int]) -> np.ndarray:
        """(rows, features): the share of the table between two numbers, or a half for another label or a blank."""
        found = 0.5 * ((rows != row) & ~(np.isnan(rows) & np.isnan(row)))
        for place, j in enumerate(features):
            if self.edges[j] is not None and not np.isnan(row[place]):
                both = np.append(rows[:, place], row[place])
                ranks = (self.ordered[:, j].searchsorted(both) + self.ordered[:, j].searchsorted(both, "right")) / 2
                moved = (np.abs(ranks[:-1] - ranks[-1]) + 1) / len(self.values) * (found[:, place] > 0)
                found[:, place] = np.where(np.isnan(rows[:, place]), 0.5, moved)
        return found

    def allows(self, rows: np.ndarray, changed: np.ndarray) -> np.ndarray:
        bands, allowed = self._bands(rows), np.ones(len(rows), bool)
        for j in np.flatnonzero(changed.any(0)):
            for band in np.unique(bands[changed[:, j], j]):
                asking, there = changed[:, j] & (bands[:, j] == band), self.bands[self.bands[:, j] == band]
                for k, wanted in enumerate(bands[asking].T):
                    size = max(wanted.max(), self.bands[:, k].max()) + 1
                    expected = np.bincount(self.bands[:, k], minlength=size) * len(there) / len(self.bands)
                    never = (np.bincount(there[:, k], minlength=size) == 0) & (expected >= WOULD_MEET)
                    allowed[asking] &= ~never[wanted]
        return allowed

    def _bands(self, rows: np.ndarray) -> np.ndarray:
        """From 1, and 0 for a blank."""
        found = [
            column if edges is None else np.searchsorted(edges, column) + 0 * column
            for edges, column in zip(self.edges, rows.T, strict=True)
        ]
        return np.nan_to_num(np.transpose(found) + 1).astype(int)


def smallest_change(
    panel: Panel, row: Row, fixed: Collection[int], yours: Yours | None, control: Control | None = None
) -> Change:
    """A beam search, over moves of one feature or of a group of near-copies. No date is changed."""
    problem, rule = panel.problem, panel.rule
    assert problem
    realism, features = problem.memoised("realism", _Realism, problem.dataset), problem.dataset.features
    is_selected = bool((panel.margins(row.values[None]) >= 0).mean() > 0.5)
    if yours:
        is_selected = bool(rule.own_selects(yours.ask(_predicted, row.values[None]))[0])
    free = [j for j in panel.findings.order if j not in fixed and not features[j].is_date][:FOREMOST_FEATURES]
    moves = list(_moves(realism, row.values, free, panel.findings.whole.groups))
    beam, every, found = row.values[None], list(range(len(features))), []
    for turn in range(1, MOST_MOVES + 1 if moves else 0):
        rows = np.concatenate([np.where(np.isnan(move), beam, move) for move in moves])
        rows = rows[np.unique(np.nan_to_num(rows, nan=np.inf), axis=0, return_index=True)[1]]
        distances = realism.distances(rows, row.values, every)
        kept = realism.allows(rows, distances > 0) & distances.any(1)
        if not kept.any():
            break
        rows, distances = rows[kept], distances[kept]
        margins = panel.margins(rows, control)
        shares = ((margins >= 0) != is_selected).mean(0)
        turns = shares >= GENERAL_USE - ROUNDING
        if yours and turns.any():
            turns[turns] = rule.own_selects(yours.ask(_predicted, rows[turns])) != is_selected
        found += [
            ((each > 0).sum(), share < SAFE_SHARE, each.sum(), share, values)
            for each, share, values in zip(distances[turns], shares[turns], rows[turns], strict=True)
        ]
        if found and min(count for count, *_ in found) <= turn:
            break
        progress = np.quantile(-margins if is_selected else margins, 1 - GENERAL_USE, 0)
        # The best of each set of features, so that the beam is not one feature at a dozen values.
        order = np.argsort(-progress, kind="stable")
        beam = rows[order[np.sort(np.unique(distances[order] > 0, axis=0, return_index=True)[1])[:BEAM]]]
    if not found:
        return Change(is_selected, pd.DataFrame(columns=COLUMNS))
    *_, share, values = min(found, key=lambda each: each[:3])
    changed = [j for j in free if values[j] != row.values[j] and not np.isnan(values[j])]
    lines = [
        (features[j].name, cell_of(features[j], row.values[j]), cell_of(features[j], values[j]), share) for j in changed
    ]
    return Change(is_selected, pd.DataFrame(lines, columns=COLUMNS))


def _moves(
    realism: _Realism, row: np.ndarray, free: list[int], groups: tuple[tuple[int, ...], ...]
) -> Iterator[np.ndarray]:
    """Each has the new values, and NaN for all that stays."""
    group_of = {j: list(group) for group in groups for j in group}
    apart = realism.distances(realism.values, row, list(range(len(row))))
    for j in free:
        group = group_of.get(j, [j])
        for value in realism.tried(j):
            changes = {j: value} | (realism.following(apart, j, value, group) if len(group) > 1 else {})
            if changes.keys() <= set(free):
                move = np.full(len(row), np.nan)
                move[group] = [changes.get(k, row[k]) for k in group]
                yield move


def _predicted(problem: Problem, model: Model, values: np.ndarray) -> np.ndarray:
    return model.predict(Rows(values, problem.encoder))
