"""Accumulated local effects: how a model's prediction changes along each feature.

A step from one point to the next is tried only on the rows that lie there, so that correlated features make up few
impossible rows. A date moves its month, weekday and hour with it, so there some rows meet many real dates instead.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from mamcr_core.evaluation.date_parts import DATE_PARTS
from mamcr_core.evaluation.plan import GOLDEN_RATIO
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.explainers.effect_axes import Axis, effect_axes, outputs_shown
from mamcr_core.models.fitted import Model, Swap, Swaps
from mamcr_core.rashomon.problem import Problem

ROWS_A_STEP = 80  # over all the folds of a split
DATES, ROWS_A_DATE = 500, 10


@dataclass(frozen=True, eq=False)
class _Probes(Swap):
    """Each made-up row adds its prediction, times its weight, to one step of an axis."""

    steps: np.ndarray
    weights: np.ndarray  # negative at the foot of a step


def axes_of(problem: Problem) -> tuple[Axis, ...]:
    return problem.once("effect axes", partial(effect_axes, problem.dataset))


def effect_curves(problem: Problem, split: int, models: Sequence[Model]) -> np.ndarray:
    """(points of all axes, outputs shown), of a model's fits in each fold of its split. Each curve averages 0."""
    axes, outputs = axes_of(problem), list(problem.once("outputs shown", partial(outputs_shown, problem.dataset)))
    starts = np.cumsum([0, *(len(axis.labels) for axis in axes)])
    sums, masses = np.zeros((len(outputs), starts[-1])), np.zeros(starts[-1])
    for fold, model in enumerate(models if axes else ()):
        rows, probes, steps, weights = problem.once(("effects", split, fold), partial(_plan, problem, split, fold))
        predicted = model.predict_swapped(rows, probes)
        sums += [np.bincount(steps, weights * predicted[:, output], len(masses)) for output in outputs]
        masses += np.bincount(steps, weights.clip(0), len(masses))
    curves = (sums / np.maximum(masses, 1e-300)).T
    for axis, start, end in zip(axes, starts, starts[1:], strict=False):
        curve, shares = curves[start:end], np.array(axis.shares)
        if axis.kind in ("number", "category"):
            np.cumsum(curve[: len(axis.values)], 0, out=curve[: len(axis.values)])
            if axis.has_blank:
                curve[-1] += curve[_middle(axis)]
        else:
            shares = shares * (masses[start:end] > 0)
            curve[shares == 0] = shares @ curve / max(shares.sum(), 1e-300)
        curve -= shares @ curve / max(shares.sum(), 1e-300)
    return curves


def _plan(problem: Problem, split: int, fold: int) -> tuple[Rows, Swaps, np.ndarray, np.ndarray]:
    """The rows that are probed, and below them the rows that lend their values."""
    axes, folds, rng = axes_of(problem), len(problem.plan.splits[split]), problem.rng("effects", split, fold)
    held_out = problem.fold(split, fold).held_out
    turn = rng.exponential(size=len(held_out)) / held_out.weights  # one order for all axes, so that they share rows
    probes, lent = [], list[tuple[int, int, np.ndarray]]()
    taken = np.zeros(problem.n_features, int)
    for axis in axes:
        if axis.kind in ("number", "category"):
            found, values = _local_probes(axis, held_out, turn, -(-ROWS_A_STEP // folds))
        else:
            dates = problem.dataset.values[:, axis.feature]
            found, values = _date_probes(axis, np.sort(dates), np.argsort(turn)[: -(-ROWS_A_DATE // folds)])
        probes.append((found, taken[axis.feature]))
        lent.append((axis.feature, taken[axis.feature], values))
        taken[axis.feature] += len(values)
    used = np.unique(np.concatenate([found.rows for found, _ in probes]))
    lenders = np.tile(held_out.values[0], (taken.max(), 1))
    for feature, first, values in lent:
        lenders[first : first + len(values), feature] = values
    placed = [
        _Probes(
            each.feature, np.searchsorted(used, each.rows), len(used) + first + each.donors, each.steps, each.weights
        )
        for each, first in probes
    ]
    starts = np.cumsum([0, *(len(axis.labels) for axis in axes)])
    steps = np.concatenate([start + each.steps for start, each in zip(starts, placed, strict=False)])
    rows = Rows(np.vstack([held_out.values[used], lenders]), held_out.encoder)
    return rows, Swaps(placed), steps, np.concatenate([each.weights for each in placed])


def _middle(axis: Axis) -> int:
    return int(np.searchsorted(np.cumsum(axis.shares[: len(axis.values)]), sum(axis.shares[: len(axis.values)]) / 2))


def _local_probes(axis: Axis, rows: Examples, turn: np.ndarray, most: int) -> tuple[_Probes, np.ndarray]:
    """A step is numbered by the point that it leads to. That to a blank starts from the middle."""
    column, values, last = rows.values[:, axis.feature], np.array(axis.values), len(axis.values) - 1
    if axis.kind == "category":
        inside = [np.isin(column, values[point - 1 : point + 1]) for point in range(1, last + 1)]
    else:
        place = np.where(np.isnan(column), last + 1, np.searchsorted(values, column).clip(1, last))
        inside = [place == point for point in range(1, len(axis.labels))]
    parts, middle = [], _middle(axis)
    for point, marked in enumerate(inside, 1):
        chosen = np.flatnonzero(marked)
        weights = rows.weights[chosen]
        if len(chosen) > most:
            # Priority sampling: a heavy row keeps its weight, and each other one stands for the same share.
            ranked = chosen[np.argsort(turn[chosen])]
            chosen = ranked[:most]
            weights = rows.weights[chosen] / -np.expm1(-rows.weights[chosen] * turn[ranked[most]])
        for donor, sign in ((point, 1), (point - 1 if point <= last else middle, -1)):
            parts.append((chosen, np.full(len(chosen), donor), np.full(len(chosen), point), sign * weights))
    return _Probes(axis.feature, *map(np.concatenate, zip(*parts, strict=True))), np.append(
        values, [np.nan] * axis.has_blank
    )


def _date_probes(axis: Axis, ordered: np.ndarray, rows: np.ndarray) -> tuple[_Probes, np.ndarray]:
    # The golden ratio's multiples keep in step with no week or day.
    dates = ordered[(np.arange(DATES) * GOLDEN_RATIO % 1 * len(ordered)).astype(int)]
    values = np.array(axis.values)
    if axis.kind == "trend":
        points = np.where(np.isnan(dates), len(values), np.searchsorted(values[1:] / 2 + values[:-1] / 2, dates))
    else:
        codes = DATE_PARTS[axis.part].codes(dates)
        points = np.where(np.isin(codes, values), np.searchsorted(values, codes), len(values))
    donors = np.flatnonzero(points < len(axis.labels))
    every = np.repeat(donors, len(rows))
    return _Probes(axis.feature, np.tile(rows, len(donors)), every, points[every], np.ones(len(every))), dates
