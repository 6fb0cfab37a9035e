"""The search for features that act one way on one side of another feature, and the opposite way on the other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mamcr_core.evaluation.rows import Rows
from mamcr_core.explainers.effect_axes import Axis, Side, point_labels, with_rows
from mamcr_core.models.fitted import Model, Swap, Swaps
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.witnesses import FOREMOST_FEATURES
from mamcr_core.text import listing

ROWS = 600
POINTS = 6
MOST_LABELS = 12  # of the other feature
SMALLEST_SIDE = 0.05
WEAKER_SIDE = 0.2  # of the other side's effect
OPPOSITE = -0.5  # the cosine of two curves


def are_opposite(first: np.ndarray, second: np.ndarray) -> bool:
    """Of two centred curves."""
    sizes = sorted(map(float, map(np.linalg.norm, (first, second))))
    return sizes[0] > WEAKER_SIDE * sizes[1] and float(first @ second) < OPPOSITE * sizes[0] * sizes[1]


def sided_axes(problem: Problem, axes: tuple[Axis, ...], models: Sequence[Model]) -> tuple[Axis, ...]:
    """Two further axes for each such feature of these models. Every good model's curves then say whether it is so."""
    dataset, own = problem.dataset, [axis for axis in axes if axis.moves_alone and len(axis.values) > 1]
    if len(own) < 2:
        return ()
    values = dataset.values[problem.rng("sides").permutation(len(dataset.target))[:ROWS]]
    curves = _curves_by_row(problem, own, values, models)
    leading = np.argsort([-np.mean(each**2) for each in curves], kind="stable")[:FOREMOST_FEATURES]
    found = []
    for place in sorted(leading):
        by_row = curves[place]
        sides = [
            each for other in leading if other != place for each in _candidates(problem, own[other], values, by_row)
        ]
        marks = np.array([[side.marks(values) for side in both] for both in sides]).reshape(-1, 2, len(values))
        sums, large = marks @ by_row, marks.mean(-1).min(-1) >= SMALLEST_SIDE
        if large.any():
            # What the two sides take from each other is greatest where the sign changes.
            best = np.where(large, (sums[:, 0] * sums[:, 1]).sum(-1).round(9), np.inf).argmin()
            may_be_told = all(dataset.individuals.enough(side.marks(dataset.values)) for side in sides[best])
            if may_be_told and are_opposite(*sums[best] / marks[best].sum(-1, keepdims=True)):
                found += [with_rows(replace(own[place], side=side), dataset) for side in sides[best]]
    return tuple(found)


def _curves_by_row(problem: Problem, axes: list[Axis], values: np.ndarray, models: Sequence[Model]) -> list[np.ndarray]:
    """For each axis, (rows, points): each row's own centred curve, for the output that moves most."""
    knots, swaps, every = np.tile(values[0], (POINTS, 1)), [], np.arange(len(values))
    for axis in axes:
        count = len(axis.values)
        if axis.in_order > POINTS:
            places = np.linspace(1, axis.in_order - 2, POINTS).round().astype(int)
        else:
            places = np.argsort(axis.shares[:count], kind="stable")[-POINTS:]
        knots[: len(places), axis.feature] = np.array(axis.values)[places]
        swaps.append(
            Swap(axis.feature, every.repeat(len(places)), len(values) + np.tile(range(len(places)), len(every)))
        )
    plan, rows = Swaps(swaps), Rows(np.vstack([values, knots]), problem.encoder)
    predicted = np.mean([model.predict_swapped(rows, plan) for model in models], 0)
    curves = []
    for part in np.split(predicted[:, problem.dataset.outputs_shown] / (predicted.std() or 1), plan.starts[1:-1]):
        by_row = part.reshape(len(values), -1, part.shape[1])
        by_row = by_row - by_row.mean(1, keepdims=True)
        curves.append(by_row[..., (by_row**2).sum((0, 1)).argmax()])
    return curves


def _candidates(problem: Problem, other: Axis, values: np.ndarray, by_row: np.ndarray) -> Iterator[tuple[Side, Side]]:
    j, labels = other.feature, other.labels[: len(other.values)]
    if other.kind == "number":
        cuts = other.values[:-1] if not other.spread else problem.preprocessing.numbers[j].cuts
        for place, (cut, label) in enumerate(zip(cuts, point_labels(np.array(cuts), is_date=False), strict=True)):
            words = (
                (f"is {label}", f"is {labels[1]}")
                if len(labels) == 2 and not other.spread and not place
                else (f"is up to {label}", f"is over {label}")
            )
            yield Side(j, words[0], cut), Side(j, words[1], cut, is_rest=True)
    elif len(labels) <= MOST_LABELS:
        marks = values[:, j] == np.array(other.values)[:, None]
        means = marks @ by_row / marks.sum(1, keepdims=True).clip(1)
        order = np.argsort(means @ np.linalg.svd(means - means.mean(0))[2][0], kind="stable").tolist()
        for count in range(1, len(order)):
            named, rest = sorted(map(sorted, (order[:count], order[count:])), key=lambda part: (len(part), part))
            said = [listing([f"“{labels[k]}”" for k in part], MOST_LABELS, "or") for part in (named, rest)]
            yield (
                Side(j, f"is {said[0]}", codes=tuple(int(other.values[k]) for k in named)),
                Side(j, f"is {said[1]}", codes=tuple(int(other.values[k]) for k in rest)),
            )
