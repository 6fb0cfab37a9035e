"""How a model's prediction changes along each feature.

A number's curve is its accumulated local effect: a step from one point to the next is tried only on the rows that lie
there, so that correlated features make up few impossible rows. Labels, dates and near-copies have no small steps. There
the same rows are given the values of real rows at each point, which is partial dependence.
"""

from dataclasses import dataclass

import numpy as np

from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS
from mamcr_core.evaluation.rows import Rows
from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.models.fitted import Model, Swap, Swaps
from mamcr_core.rashomon.problem import Problem

MOST_ROWS, FEWEST_ROWS = 800, 24  # at one point. The more points, the fewer
NEAR_A_POINT = 0.02  # the share of the rows that may lend their values to it


@dataclass(frozen=True, eq=False)
class _Probes(Swap):
    """Each perturbed row adds its prediction, times its weight, to one point of an axis."""

    points: np.ndarray
    weights: np.ndarray  # negative at the foot of a step


def effect_curves(problem: Problem, axes: tuple[Axis, ...], model: Model) -> np.ndarray:
    """(points of all axes, outputs shown). Each curve averages 0."""
    outputs = list(problem.dataset.outputs_shown)
    starts = np.cumsum([0, *(len(axis.labels) for axis in axes)])
    curves = np.zeros((starts[-1], len(outputs)))
    for rows, swaps, points, weights in problem.memoised(axes, _plans, problem, axes) if axes else ():
        predicted = model.predict_swapped(rows, swaps)
        curves += np.transpose([np.bincount(points, weights * predicted[:, each], len(curves)) for each in outputs])
    for axis, start, end in zip(axes, starts, starts[1:], strict=False):
        curve, shares = curves[start:end], np.array(axis.shares)
        if _is_local(axis):
            np.cumsum(curve[: len(axis.values)], 0, out=curve[: len(axis.values)])
            if axis.has_blank:
                curve[-1] += curve[axis.middle]
        curve -= shares @ curve / max(shares.sum(), 1e-300)
    return curves


def _is_local(axis: Axis) -> bool:
    return axis.kind == "number" and not axis.companions


def _plans(problem: Problem, axes: tuple[Axis, ...]) -> list[tuple[Rows, Swaps, np.ndarray, np.ndarray]]:
    """One for the features that move alone, and one for groups. Below the table's rows lie some that hold the knots."""
    dataset, weights = problem.dataset, problem.dataset.row_weights
    # One order for all axes, so that they share rows. A heavy row tends to come early.
    turn = problem.rng("effects").exponential(size=len(weights)) / weights
    knots = np.tile(dataset.values[0], (max(len(axis.labels) * _is_local(axis) for axis in axes), 1))
    order, probes = np.argsort(turn), []
    for axis in axes:
        column = dataset.values[:, axis.feature]
        among = order[axis.side.marks(dataset.values)[order]] if axis.side else order
        if _is_local(axis):
            knots[: len(axis.labels), axis.feature] = (*axis.values, np.nan)[: len(axis.labels)]
            probes.append(_steps(axis, column, among, turn, weights))
        else:
            probes.append(_lent(axis, column, order, *_drawn(among, _rows_at(len(axis.labels)), turn, weights)))
    used = np.unique(np.concatenate([part for each in probes for part in (each.rows, each.background_rows)]))
    used = np.append(used[used < len(weights)], len(weights) + np.arange(len(knots)))
    rows = Rows(np.vstack([dataset.values[used[used < len(weights)]], knots]), problem.encoder)
    starts, plans = np.cumsum([0, *(len(axis.labels) for axis in axes)]), []
    for together in {bool(axis.companions) for axis in axes}:
        parts = [each for each in zip(axes, probes, starts, strict=False) if bool(each[0].companions) == together]
        groups = {tuple(sorted((axis.feature, *axis.companions))) for axis, *_ in parts if together}
        swaps = [Swap(each.feature, *np.searchsorted(used, [each.rows, each.background_rows])) for _, each, _ in parts]
        points = np.concatenate([start + each.points for _, each, start in parts])
        plans.append((rows, Swaps(swaps, groups), points, np.concatenate([each.weights for _, each, _ in parts])))
    return plans


def _rows_at(predictions: int) -> int:
    return max(round(MOST_ROWS / max(predictions, 1) ** 0.5), FEWEST_ROWS)


def _drawn(rows: np.ndarray, most: int, turn: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first rows, and their shares. A heavy row keeps its weight, and each other one stands for the same."""
    chosen, shares = rows[:most], weights[rows[:most]]
    if len(rows) > most:
        shares = shares / -np.expm1(-shares * turn[rows[most]])
    return chosen, shares / max(shares.sum(), 1e-300)


def _steps(axis: Axis, column: np.ndarray, among: np.ndarray, turn: np.ndarray, weights: np.ndarray) -> _Probes:
    """A step is numbered by the point that it leads to. That to a blank starts from the middle."""
    last, column, parts = len(axis.values) - 1, column[among], []
    place = np.where(np.isnan(column), last + 1, np.searchsorted(axis.values, column).clip(1, last))
    for point in range(1, len(axis.labels)):
        chosen, shares = _drawn(among[place == point], _rows_at(2 * (len(axis.labels) - 1)), turn, weights)
        for knot, sign in ((point, 1), (point - 1 if point <= last else axis.middle, -1)):
            parts.append((chosen, np.full(len(chosen), len(turn) + knot), np.full(len(chosen), point), sign * shares))
    return _Probes(axis.feature, *map(np.concatenate, zip(*parts, strict=True)))


def _lent(axis: Axis, column: np.ndarray, order: np.ndarray, rows: np.ndarray, shares: np.ndarray) -> _Probes:
    """At each point, every one of these rows meets one background row."""
    column, most = column[order], len(rows) if axis.companions or axis.kind != "category" else 1
    points = axis.points_of(column)
    by_point = np.split(np.argsort(points, kind="stable"), np.cumsum(np.bincount(points, minlength=len(axis.labels))))
    background_rows: list[np.ndarray] = []
    for point, lenders in enumerate(by_point[: len(axis.labels)]):
        if axis.kind in ("number", "trend") and point < len(axis.values):
            lenders = _nearest(
                column, axis.values[point], 1 / (2 * len(axis.values)) if axis.kind == "trend" else NEAR_A_POINT
            )
        background_rows.append(order[np.resize(lenders[:most], len(rows))])
    every = np.arange(len(background_rows)).repeat(len(rows))
    return _Probes(
        axis.feature,
        np.tile(rows, len(background_rows)),
        np.concatenate(background_rows),
        every,
        np.tile(shares, len(background_rows)),
    )


def _nearest(column: np.ndarray, value: float, share: float) -> np.ndarray:
    distances = np.abs(column - value)
    count = max(round(share * np.isfinite(column).sum()), FEWEST_INDIVIDUALS)
    exact = np.flatnonzero(distances == 0)
    return (
        exact
        if len(exact) >= FEWEST_INDIVIDUALS
        else np.flatnonzero(distances <= np.partition(distances, count - 1)[count - 1])
    )
