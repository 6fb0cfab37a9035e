"""How a model's prediction changes along each feature: its partial dependence.

At a point x of feature j the curve is the mean of f(x, r₋ⱼ) over rows r of the table. So each of its levels is a mean
of real predictions, and stays within what the outcome can be. Near-copies move together: they take their values from
real rows that lie at the point.
"""

import numpy as np

from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS
from mamcr_core.data.dataset import Dataset
from mamcr_core.evaluation.rows import Rows, as_outputs
from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.models.fitted import Model, Swap, Swaps
from mamcr_core.rashomon.problem import Problem

POOL_ROWS = 4000  # from which all axes draw
MOST_ROWS, FEWEST_ROWS = 800, 24  # at one point. The more points, the fewer

# The rows and swaps to predict, and for each prediction the point that it counts towards and its weight there.
Plan = tuple[Rows, Swaps, np.ndarray, np.ndarray]


def effect_curves(problem: Problem, axes: tuple[Axis, ...], model: Model) -> np.ndarray:
    """Gives the model's mean prediction less `outcome_means`, as (points of all axes, outputs shown)."""
    outputs = list(problem.dataset.outputs_shown)
    levels = np.zeros((sum(len(axis.labels) for axis in axes), len(outputs)))
    for rows, swaps, points, weights in problem.memoised(axes, _plans, problem, axes) if axes else ():
        predicted = model.predict_swapped(rows, swaps)
        levels += np.transpose([np.bincount(points, weights * predicted[:, each], len(levels)) for each in outputs])
    bounds = problem.memoised("outcome bounds", _outcome_bounds, problem.dataset)
    return levels.clip(*bounds) - outcome_means(problem.dataset)


def outcome_means(dataset: Dataset) -> tuple[float, ...]:
    """Gives the mean outcome for each output shown. Curves are kept as differences from it, to keep their digits."""
    means = np.average(as_outputs(dataset.target, dataset.task, len(dataset.classes)), 0, dataset.row_weights)
    return tuple(float(f"{means[output]:.6g}") for output in dataset.outputs_shown)


def _outcome_bounds(dataset: Dataset) -> tuple[float, float]:
    """Gives the least and the most that the outcome can be, which a linear model's predictions may pass.

    An extreme that many individuals share is the end of a scale. Otherwise only the sign is known.
    """
    if dataset.classes:
        return 0.0, 1.0

    def floor_of(target: np.ndarray) -> float:
        least = float(target.min())
        return least if dataset.individuals.enough(target == least) else 0.0 if least >= 0 else -np.inf

    return floor_of(dataset.target), -floor_of(-dataset.target)


def _plans(problem: Problem, axes: tuple[Axis, ...]) -> list[Plan]:
    """Makes one plan for the features that move alone, and one for those that move with their near-copies."""
    dataset, (pool, masses) = problem.dataset, problem.memoised("effect pool", _pool, problem)
    shuffled, total = problem.rng("lenders").permutation(len(dataset.target)), len(dataset.target)
    # Made-up rows, numbered after the table's, lend a number's knots.
    knots = np.tile(dataset.values[0], (max(len(axis.labels) for axis in axes), 1))
    moves, shares = [], []
    for axis in axes:
        count, inside = len(axis.labels), dataset.rows_where(axis.side)[pool] if axis.side else slice(None)
        drawn, weights = _systematic(pool[inside], masses[inside], max(round(MOST_ROWS / count**0.5), FEWEST_ROWS))
        if axis.kind == "number" and not axis.companions:
            knots[:count, axis.feature] = (*axis.values, np.nan)[:count]
            lenders = total + np.arange(count).repeat(len(drawn))
        else:
            lenders = shuffled[_lenders(axis, dataset.values[shuffled, axis.feature], len(drawn))]
        moves.append(np.array([np.tile(drawn, count), lenders]))
        shares.append(weights)
    used = np.unique(np.concatenate(moves, axis=None))
    rows = Rows(np.vstack([dataset.values[used[used < total]], knots[used[used >= total] - total]]), problem.encoder)
    starts, plans = np.cumsum([0, *(len(axis.labels) for axis in axes)]), []
    for together in {bool(axis.companions) for axis in axes}:
        places = [k for k, axis in enumerate(axes) if bool(axis.companions) == together]
        groups = {tuple(sorted((axes[k].feature, *axes[k].companions))) for k in places if together}
        swaps = Swaps([Swap(axes[k].feature, *np.searchsorted(used, moves[k])) for k in places], groups)
        points = np.concatenate([np.arange(starts[k], starts[k + 1]).repeat(len(shares[k])) for k in places])
        plans.append((rows, swaps, points, np.concatenate([np.tile(shares[k], len(axes[k].labels)) for k in places])))
    return plans


def _pool(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Draws rows with their weights, ordered by a rough linear score of the outcome.

    An even draw along that order is stratified, so that a few rows give the mean prediction of all.
    """
    dataset = problem.dataset
    shuffled = problem.rng("effects").permutation(len(dataset.target))
    rows, weights = _systematic(shuffled, dataset.row_weights[shuffled], POOL_ROWS)
    design = Rows(dataset.values[rows], problem.encoder).design.astype(float)
    design -= weights @ design
    outcome = as_outputs(dataset.target[rows], dataset.task, len(dataset.classes))[:, dataset.outputs_shown[0]]
    score = design @ (weights * outcome @ design)
    order = np.argsort((score / (score.std() or 1)).round(4), kind="stable")
    return rows[order], weights[order]


def _systematic(rows: np.ndarray, weights: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Takes at most so many rows, at even steps of their summed weight, and gives them with their shares."""
    shares = weights / weights.sum()
    if len(rows) <= most:
        return rows, shares
    places, hits = np.unique(np.searchsorted(shares.cumsum(), (np.arange(most) + 0.5) / most), return_counts=True)
    return rows[places], hits / most


def _lenders(axis: Axis, column: np.ndarray, count: int) -> np.ndarray:
    """Picks for each point, in turn, so many positions in the column whose values lie at that point."""
    points = axis.points_of(column)
    by_point = np.split(np.argsort(points, kind="stable"), np.cumsum(np.bincount(points, minlength=len(axis.labels))))
    if axis.kind in ("number", "trend"):
        share = 1 / (2 * len(axis.values))  # the nearer half of the rows between two points
        by_point[: len(axis.values)] = [_nearest(column, value, share) for value in axis.values]
    # Any one row of a label lends the same value.
    most = 1 if axis.kind == "category" and not axis.companions else count
    return np.concatenate([np.resize(each[:most], count) for each in by_point[: len(axis.labels)]])


def _nearest(column: np.ndarray, value: float, share: float) -> np.ndarray:
    """Gives the positions that hold a value or, where those are few, the given share that lies nearest to it."""
    distances = np.abs(column - value)
    if len(exact := np.flatnonzero(distances == 0)) >= FEWEST_INDIVIDUALS:
        return exact
    count = max(round(share * np.isfinite(column).sum()), FEWEST_INDIVIDUALS)
    return np.flatnonzero(distances <= np.partition(distances, count - 1)[count - 1])
