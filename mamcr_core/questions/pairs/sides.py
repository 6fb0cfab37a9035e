"""The cut of one of a pair that changes the other's curve most, and the curves on each side of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mamcr_core.explainers.effect_axes import Axis, axes_of, point_labels
from mamcr_core.explainers.effects import effect_curves
from mamcr_core.explainers.sides import SMALLEST_SIDE
from mamcr_core.findings.parts import curves_on, on_rows
from mamcr_core.models.fitted import Model
from mamcr_core.questions.pairs.evidence import Pair
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.problem import Problem
from mamcr_core.text import listing

MOST_LABELS = 12
MOST_CUTS = 8
FEWEST_ROWS = 10
Cut = tuple[np.ndarray, np.ndarray, str, str]  # the rows on each side, and their words


def with_sides(problem: Problem, pair: Pair, asked: Sequence[Fit]) -> Pair:
    """The picture runs along the one with more points."""
    terms, dataset = (pair.along, pair.other), problem.dataset
    axes = {term: axis for term in terms for axis in axes_of(dataset, term.feature) if axis.part == term.part}
    if len(axes) < 2:
        return pair
    along, other = sorted(terms, key=lambda term: -len(axes[term].labels))
    models = [problem.model(fit.recipe.in_fold(fit.recipe.fold), fit.models) for fit in asked]
    axis, fewest = axes[along], max(SMALLEST_SIDE * len(dataset.target), FEWEST_ROWS)

    def difference(cut: Cut) -> float:
        shares = np.array(axis.shares) * cut[0].mean() * cut[1].mean()
        gaps = _curve(problem, axis, cut[0], models[0]) - _curve(problem, axis, cut[1], models[0])
        if not (met := ~np.isnan(gaps[:, 0])).any():
            return 0.0
        return round(float(shares @ (np.nan_to_num(gaps - gaps[met].mean(0)) ** 2).sum(1)), 12)

    cuts = [
        cut
        for cut in _cuts(problem, axis, axes[other], models[0])
        if all(side.sum() >= fewest and dataset.individuals.enough(side) for side in cut[:2])
    ]
    if not cuts:
        return pair
    *marks, first, second = max(cuts, key=difference)
    parts = zip(marks, (first, second), strict=True)
    sides = [side for rows, words in parts for side in curves_on(on_rows(problem, rows), words, [along], models)]
    return replace(pair, along=along, other=other, sides=tuple(sides) if len(sides) == 2 else ())


def _curve(problem: Problem, axis: Axis, marks: np.ndarray, model: Model) -> np.ndarray:
    """NaN at a point where none of these rows lies."""
    part = on_rows(problem, marks)
    is_met = np.isin(range(len(axis.labels)), axis.points_of(part.dataset.values[:, axis.feature]))
    return np.where(is_met[:, None], effect_curves(part, (axis,), model), np.nan)


def _cuts(problem: Problem, along: Axis, other: Axis, model: Model) -> Iterator[Cut]:
    column = problem.dataset.values[:, other.feature]
    if other.kind in ("number", "trend"):
        cuts, labels = np.array(other.values[:-1]), other.labels
        for place in np.unique(np.linspace(0, len(cuts) - 1, MOST_CUTS + 2).round().astype(int)) if len(cuts) else ():
            word = point_labels(cuts, is_date=other.kind == "trend")[place]
            words = (labels[0], labels[1]) if len(cuts) == 1 and not other.spread else (f"up to {word}", f"over {word}")
            yield column <= cuts[place], column > cuts[place], *words
        return
    points = other.points_of(column)
    common = np.argsort(other.shares, kind="stable")[-(len(other.labels) if other.part else MOST_LABELS) :]
    curves = np.array([_curve(problem, along, points == k, model) for k in common])
    curves = np.nan_to_num(curves - np.nanmean(curves, 1, keepdims=True)).reshape(len(common), -1)
    order = common[np.argsort(curves @ np.linalg.svd(curves - curves.mean(0), False)[2][0], kind="stable")].tolist()
    for count in range(1, len(order)):
        named, rest = sorted(map(sorted, (order[:count], order[count:])), key=lambda part: (len(part), part))
        said = [listing([f"“{other.labels[k]}”" for k in part], 24, "or") for part in (named, rest)]
        is_short, marks = len(rest) <= 2 and len(order) == len(other.labels), np.isin(points, named)
        yield marks, np.isin(points, rest) if is_short else ~marks, said[0], said[1] if is_short else "anything else"
