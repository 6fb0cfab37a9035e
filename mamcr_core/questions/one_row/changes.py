"""The smallest realistic change to one row that turns the good models' decision, and that of the user's model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mamcr_core.data.dataset import BLANK, Dataset
from mamcr_core.data.screening.variance import glance
from mamcr_core.evaluation.knots import round_knots
from mamcr_core.evaluation.rows import Rows
from mamcr_core.facts.fact import Estimate, Status
from mamcr_core.facts.one_row import SmallestChange
from mamcr_core.facts.thresholds import GENERAL_USE, MOST_STEPS_OF_A_CHANGE, SAFELY_TURNED
from mamcr_core.models.fitted import Model
from mamcr_core.questions.one_row.limits import Limit
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.questions.one_row.rows import Row, as_in_the_table, cell_of
from mamcr_core.rashomon.fit import ROUNDING
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.control import Control
from mamcr_core.run.stage import Yours

MOST_VALUES = 20  # that are tried for a feature
FOREMOST_FEATURES = 30
BEAM = 12
BANDS = 6  # of a number, in telling which values ever go together
WOULD_MEET = 8  # rows, by chance. If none does, two values cannot go together
NEAR = 0.03  # two numbers count as alike where at most this share of the table lies between them
LIKEST = 20  # real rows that tell how near-copies move together
COLUMNS = ["feature", "from", "to", "share"]


@dataclass(frozen=True, eq=False)
class Change:
    """What the search found, as a fact and as a line for each column that changes."""

    fact: SmallestChange
    frame: pd.DataFrame  # with the table's own values; empty where no change was found


class _Turned(NamedTuple):
    """A changed row that turns the decision."""

    values: np.ndarray
    changed: frozenset[int]
    is_safe: bool  # it turns nearly all the models
    distance: float
    models: int  # that it turns


class _Realism:
    """Knows which values the table has, which of them ever go together, and how far apart they lie."""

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
        """Gives the values that a feature may be changed to: round numbers, or its common labels."""
        feature, column = self.dataset.features[j], self.values[:, j]
        if not feature.is_category:
            knots = round_knots(column, self.individuals, MOST_VALUES, tail=0.01)
            return knots if (column % 1 > 0).any() else np.unique(knots.round())
        counts, is_common = np.bincount(column.astype(int)), self.individuals.enough_in(column)
        common = np.argsort(-counts, kind="stable")[:MOST_VALUES]
        return np.array([code for code in common if is_common[code] and feature.levels[code] != BLANK], float)

    def following(self, apart: np.ndarray, j: int, value: float, group: list[int]) -> dict[int, float]:
        """Gives the new values of the near-copies in `group` when feature j takes a value.

        They stay if a real row like this one has the value beside theirs. Otherwise they follow the most similar real
        row that has it. `apart` holds the `distances` from the row to every real one.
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
        """Measures how far each of `rows` lies from `row`, as (rows, features).

        Two numbers are as far apart as the share of the table between them. Another label or a blank counts a half.
        """
        found = 0.5 * ((rows != row) & ~(np.isnan(rows) & np.isnan(row)))
        for place, j in enumerate(features):
            if self.edges[j] is not None and not np.isnan(row[place]):
                both = np.append(rows[:, place], row[place])
                ranks = (self.ordered[:, j].searchsorted(both) + self.ordered[:, j].searchsorted(both, "right")) / 2
                moved = (np.abs(ranks[:-1] - ranks[-1]) + 1) / len(self.values) * (found[:, place] > 0)
                found[:, place] = np.where(np.isnan(rows[:, place]), 0.5, moved)
        return found

    def allows(self, rows: np.ndarray, changed: np.ndarray) -> np.ndarray:
        """Marks the rows in which no changed value stands beside one that the table keeps it apart from."""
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
        """Numbers each value's band or label from 1, and a blank as 0."""
        found = [
            column if edges is None else np.searchsorted(edges, column) + 0 * column
            for edges, column in zip(self.edges, rows.T, strict=True)
        ]
        return np.nan_to_num(np.transpose(found) + 1).astype(int)


def smallest_changes(
    panel: Panel,
    row: Row,
    limits: Mapping[int, Limit],
    yours: Yours | None,
    control: Control | None = None,
    *,
    ways: int = 1,
) -> list[Change]:
    """Searches for the smallest changes that turn the decision of the user's model, or else of the majority.

    Only the features with a limit change. No way changes all the columns of an earlier one, and there is always one:
    where none was found, it is empty. Only the good models that now decide that way can be turned, and are counted.
    """
    assert panel.problem
    about, features = panel.findings.whole.about, panel.problem.dataset.features
    selecting = panel.margins(row.values[None])[:, 0] >= 0
    is_selected = bool(_own_selects(panel, yours, row.values[None])[0] if yours else selecting.mean() > 0.5)
    to_turn = selecting == is_selected
    fact = SmallestChange(rows=1, models=int(to_turn.sum()), is_selected=is_selected, has_own=yours is not None)
    free = {j: limits[j] for j in [j for j in panel.findings.order if j in limits][:FOREMOST_FEATURES]}

    def change(way: int, found: _Turned) -> Change:
        steps = [(features[j], row.values[j], found.values[j]) for j in free if j in found.changed]
        share = found.models / fact.models if fact.models else np.nan
        stated = replace(
            fact,
            subject=tuple(feature.name for feature, *_ in steps),
            estimate=Estimate.exactly(share) if fact.models else None,
            turned=found.models,
            steps=tuple((cell_of(about, feature, old), cell_of(about, feature, new)) for feature, old, new in steps),
            way=way,
        )
        lines = [(each.name, as_in_the_table(each, old), as_in_the_table(each, new), share) for each, old, new in steps]
        return Change(stated, pd.DataFrame(lines, columns=COLUMNS))

    found: list[_Turned] = []
    for step, turned in enumerate(_turning(panel, row.values, free, to_turn, is_selected, yours, control), 1):
        found = _different([*found, *turned])
        if len(found) >= ways and len(found[ways - 1].changed) <= step:
            break
    nothing = Change(replace(fact, status=Status.NOT_FOUND), pd.DataFrame(columns=COLUMNS))
    return [change(*each) for each in enumerate(found[:ways], 1)] or [nothing]


def _different(found: list[_Turned]) -> list[_Turned]:
    """Sorts changes, and drops each that has all the columns of a better one.

    The fewest columns are best, then a safe majority, and then the shortest distance.
    """
    kept: list[_Turned] = []
    for each in sorted(found, key=lambda it: (len(it.changed), not it.is_safe, it.distance)):
        if not any(better.changed <= each.changed for better in kept):
            kept.append(each)
    return kept


def _turning(
    panel: Panel,
    row: np.ndarray,
    free: Mapping[int, Limit],
    to_turn: np.ndarray,
    is_selected: bool,
    yours: Yours | None,
    control: Control | None,
) -> Iterator[list[_Turned]]:
    """Gives the changed rows that turn the decision after each step of a beam search.

    A step moves one feature and its near-copies.
    """
    assert panel.problem
    realism = panel.problem.memoised("realism", _Realism, panel.problem.dataset)
    moves = list(_moves(realism, row, free, panel.findings.whole.groups))
    # Nine in ten of all the models must end on the new side too, or a change could lose those that were there.
    juries = [jury for jury in (to_turn, np.ones_like(to_turn)) if jury.any()]
    beam, used = row[None], set[frozenset[int]]()
    for _ in range(MOST_STEPS_OF_A_CHANGE if moves else 0):
        rows = np.concatenate([np.where(np.isnan(move), beam, move) for move in moves])
        rows = rows[np.unique(np.nan_to_num(rows, nan=np.inf), axis=0, return_index=True)[1]]
        distances = realism.distances(rows, row, list(range(len(row))))
        kept = realism.allows(rows, distances > 0) & distances.any(1)
        for changed in used:
            kept &= ~distances[:, list(changed)].all(1)
        if not kept.any():
            return
        rows, distances = rows[kept], distances[kept]
        margins = panel.margins(rows, control)
        agrees = (margins >= 0) != is_selected
        shares = np.min([agrees[jury].mean(0) for jury in juries], 0)
        turns = shares >= GENERAL_USE - ROUNDING
        if yours and turns.any():
            turns[turns] = _own_selects(panel, yours, rows[turns]) != is_selected
        turned = [
            _Turned(
                rows[i],
                frozenset(np.flatnonzero(distances[i]).tolist()),
                bool(shares[i] >= SAFELY_TURNED),
                float(distances[i].sum()),
                int(agrees[to_turn, i].sum()),
            )
            for i in np.flatnonzero(turns)
        ]
        yield turned
        used |= {each.changed for each in turned}
        ahead = -margins if is_selected else margins
        progress = np.min([np.quantile(ahead[jury], 1 - GENERAL_USE, 0) for jury in juries], 0)
        # The best of each set of features, so that the beam is not one feature at a dozen values.
        order = np.argsort(-progress, kind="stable")
        order = order[[frozenset(np.flatnonzero(distances[i]).tolist()) not in used for i in order]]
        beam = rows[order[np.sort(np.unique(distances[order] > 0, axis=0, return_index=True)[1])[:BEAM]]]


def _moves(
    realism: _Realism, row: np.ndarray, free: Mapping[int, Limit], groups: tuple[tuple[int, ...], ...]
) -> Iterator[np.ndarray]:
    """Gives each possible step as a row that holds the new values, and NaN for all that stays."""
    group_of = {j: list(group) for group in groups for j in group}
    apart = realism.distances(realism.values, row, list(range(len(row))))
    for j in free:
        group = group_of.get(j, [j])
        for value in np.union1d(realism.tried(j), free[j].named):
            changes = {j: value} | (realism.following(apart, j, value, group) if len(group) > 1 else {})
            if all(
                k in free and free[k].allows(realism.dataset.features[k], row[k], new) for k, new in changes.items()
            ):
                move = np.full(len(row), np.nan)
                move[group] = [changes.get(k, row[k]) for k in group]
                yield move


def _own_selects(panel: Panel, yours: Yours, rows: np.ndarray) -> np.ndarray:
    return panel.rule.own_selects(yours.ask(_predicted, rows))


def _predicted(problem: Problem, model: Model, values: np.ndarray) -> np.ndarray:
    return model.predict(Rows(values, problem.encoder))
