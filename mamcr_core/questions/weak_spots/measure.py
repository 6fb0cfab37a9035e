"""The stage that searches half of the held-out rows for simple segments with large losses, and asks the other half."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from mamcr_core.catalogue import weak_spots as say
from mamcr_core.data.screening.variance import glance
from mamcr_core.evaluation.segments import Variable
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.thresholds import (
    CLEARLY_WORSE,
    FEWEST_IN_A_SPOT,
    LARGEST_SPOT,
    SMALLEST_SPOT,
    SPOTS_TRIED,
    WILD_LOSS,
    WORTH_A_CONDITION,
)
from mamcr_core.facts.weak_spots import Misses
from mamcr_core.questions.weak_spots.evidence import SPOTS, Spot, Spots
from mamcr_core.rashomon.row_losses import RowLosses
from mamcr_core.run.stage import Run, Stage, When

ROWS_SEARCHED = 10_000
BEAM = 8


class Candidate(NamedTuple):
    """A spot that one half of the held-out rows chose, with the other half's rows inside and outside it."""

    where: tuple[Condition, ...]
    rows: int
    inside: np.ndarray
    outside: np.ndarray


def _measure(run: Run) -> Run:
    """Finds the spots in which every good class does badly, and those in which only the user's model does."""
    spots = [*_of_every_model(run), *([] if run.problem.own is None else _of_the_users(run, run.problem.own))]
    return run.measuring(SPOTS, Spots(tuple(sorted(spots, key=lambda spot: -spot.ratio[0]))))


def _of_every_model(run: Run) -> Iterator[Spot]:
    losses = RowLosses(run.table)
    predicted = losses.predictions(run.table.reference)
    good = [name for name in run.table.class_recipes if run.table.class_gaps[name] <= run.settings.max_epsilon]
    best, (expected, surprise) = losses.of(predicted), _expected(losses, predicted)
    for found in _searched(run, losses, best - expected):
        spot = _spot(run, losses, found, predicted)
        is_shared = all(each[found.inside].mean() > each[found.outside].mean() for each in map(losses.of_class, good))
        if spot.ratio[1] > 1 + CLEARLY_WORSE and is_shared and _exceeds(losses, surprise, best, found):
            yield spot


def _of_the_users(run: Run, predicted: np.ndarray) -> Iterator[Spot]:
    losses = RowLosses(run.on_given_rows)
    own, best = losses.of(predicted[losses.rows]), losses.of(losses.predictions(losses.table.reference))
    for found in _searched(run, losses, own - best):
        times = (losses.mean(own, found.inside) / losses.mean(best, found.inside)).value
        if times > 1 + CLEARLY_WORSE and _exceeds(losses, own - best, best, found):
            yield replace(_spot(run, losses, found, predicted[losses.rows]), whose="own", to_the_best=times)


def _expected(losses: RowLosses, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gives the loss that each row's prediction leads one to expect, and the loss beyond it. Only that is a weakness.

    For classes it is the entropy of the additive model's chances, which are well calibrated. For a quantity it is the
    isotonic regression of the squared error on the size of the prediction.
    """
    if losses.problem.dataset.classes:
        predicted = losses.predictions(losses.additive)
        chances = predicted if predicted.shape[1] > 1 else np.hstack([predicted, 1 - predicted])
        expected = -xlogy(chances, chances).sum(1)
        return expected, losses.of(predicted) - expected
    from scipy.optimize import isotonic_regression  # it is slow to import

    lost, ranks = losses.of(predicted), np.unique(np.abs(predicted[:, 0]), return_inverse=True)[1]
    masses = np.bincount(ranks, losses.weights)
    expected = isotonic_regression(np.bincount(ranks, losses.weights * lost) / masses, weights=masses).x[ranks]
    return expected, lost - expected


def _conditions(variable: Variable, losses: RowLosses) -> list[Condition]:
    """Gives a column's labels, periods or few values, its blanks, and the sides of its cuts."""
    dataset = losses.problem.dataset
    segments = (each for each in variable.segments(dataset, losses.rows)[0] if not each.is_negated)
    sides = (side for both in variable.cuts(dataset, losses.rows) for side in both)
    return [*(each for each in segments if each.values or each.labels or each.is_blank), *sides]


def _searched(run: Run, losses: RowLosses, values: np.ndarray) -> Iterator[Candidate]:
    """Gives the spots in which the choosing rows' values are highest, each among the rows that the others left."""
    chooses = (run.problem.rng("weak spots").random(losses.units.max() + 1) < 0.5)[losses.units]
    conditions = {
        condition: condition.marks(variable.values[losses.rows])
        for variable in run.searched_variables
        for condition in _conditions(variable, losses)
    }
    left, values = np.ones(len(values), bool), values.clip(*np.quantile(values, [1 - WILD_LOSS, WILD_LOSS]))
    every, individuals = list(conditions), losses.problem.dataset.individuals[losses.rows]
    for _ in range(SPOTS_TRIED if conditions else 0):
        rows = np.flatnonzero(left & chooses)
        rows = rows[np.sort(glance(len(rows), ROWS_SEARCHED))]
        chosen = _best(
            np.array([each[rows] for each in conditions.values()], float), values[rows], losses.weights[rows]
        )
        if not (picked := [every[place] for place in chosen]):
            return
        marks = np.all([conditions[each] for each in picked], 0)
        inside, outside = marks & ~chooses, ~marks & ~chooses
        # What it shares with an earlier spot must not be all that is bad about it.
        fresh = inside & left
        if (
            min(fresh.sum(), (outside & left).sum()) >= FEWEST_IN_A_SPOT
            and all(map(individuals.enough, (inside, outside)))
            and values[fresh].mean() >= (values[inside].mean() + values[outside & left].mean()) / 2
        ):
            yield Candidate(_joined(picked), int(marks.sum()), inside, outside)
        left &= ~marks


def _joined(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """Sorts conditions by their columns, and makes one band of two sides of the same column."""
    ordered = tuple(sorted(conditions, key=lambda each: (each.column, each.above is None)))
    first, last = ordered[0], ordered[-1]
    is_band = first.column == last.column and first.above is not None and last.up_to is not None
    return (replace(first, up_to=last.up_to),) if is_band and not (first.labels or last.labels) else ordered


def _best(marks: np.ndarray, values: np.ndarray, weights: np.ndarray) -> tuple[int, ...]:
    """Picks the one or two conditions whose rows' values stand out most, by their t statistic."""
    if len(values) < 2 * FEWEST_IN_A_SPOT:
        return ()
    shares = weights / weights.sum()
    excess = shares * (values - shares @ values)

    def standing(within: np.ndarray) -> np.ndarray:
        size, count = (within * shares) @ marks.T, within @ marks.T
        fits = (count >= FEWEST_IN_A_SPOT) & (size >= SMALLEST_SPOT) & (size <= LARGEST_SPOT)
        return np.where(fits, (within * excess) @ marks.T / np.sqrt(np.where(fits, size * (1 - size), 1)), 0).round(12)

    alone = standing(np.ones((1, len(values))))[0]
    size = (marks @ shares).clip(1e-9, 1 - 1e-9)
    beam = np.argsort(-(marks @ excess / np.sqrt(size * (1 - size))).round(12), kind="stable")[:BEAM]
    together = standing(marks[beam])
    first, second = np.unravel_index(together.argmax(), together.shape)
    if together.max() > WORTH_A_CONDITION * alone.max():
        return int(beam[first]), int(second)
    return (int(alone.argmax()),) if alone.max() > 0 else ()


def _spot(run: Run, losses: RowLosses, found: Candidate, predicted: np.ndarray) -> Spot:
    """Measures how some predictions fare in a spot, on the rows that did not choose it."""
    dataset, sides, errors = run.problem.dataset, (found.inside, found.outside), predicted - losses.truth
    inside, outside = (losses.mean(losses.of(predicted), side) for side in sides)
    ratio = (inside / outside).positive_estimate(SPOTS_TRIED)
    biases = {output: losses.mean(errors[:, output], found.inside) for output in dataset.outputs_shown}
    output = max(biases, key=lambda each: abs(biases[each].value))
    misses = Misses(run.evidence.about.outcome(output), biases[output].estimate(SPOTS_TRIED * len(biases)))
    if not dataset.classes:
        sizes, levels = (
            [losses.mean(each[:, 0], side).value for side in sides] for each in (abs(errors), losses.truth)
        )
        is_amount = dataset.target.min() >= 0 and min(levels) > 0
        misses = replace(
            misses, errors=tuple(sizes), relative=tuple(np.divide(sizes, levels).tolist()) if is_amount else ()
        )
    return Spot(found.where, found.rows, (ratio.value, ratio.low, ratio.high), "every", misses=misses)


def _exceeds(losses: RowLosses, values: np.ndarray, usual: np.ndarray, found: Candidate) -> bool:
    """Tells whether the values are surely higher inside a spot, and by enough to matter beside the usual loss."""
    lead = (losses.mean(values, found.inside) - losses.mean(values, found.outside)).estimate(SPOTS_TRIED)
    return lead.low > 0 and lead.value > CLEARLY_WORSE * usual.mean()


STAGE = Stage(say.SEARCHING, 1, _measure, gives=SPOTS, when=When.FOR_THE_FILES)
