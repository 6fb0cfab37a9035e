"""The stage that searches half of the held-out rows for simple segments with large losses, and asks the other half."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from mamcr_core.data.screening.variance import glance
from mamcr_core.evaluation.knots import round_quantiles
from mamcr_core.evaluation.segments import OTHERS, Variable
from mamcr_core.explainers.effect_axes import point_labels
from mamcr_core.questions.weak_spots.evidence import SPOTS, Spot, Spots
from mamcr_core.rashomon.fit import errors_needed
from mamcr_core.rashomon.row_losses import RowLosses
from mamcr_core.run.stage import Run, Stage, When

TRIES = 3
CHANCE = 0.02  # that any of them is confirmed by luck
CUTS = [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95]
ROWS_SEARCHED = 10_000
FEWEST_ROWS, SMALLEST, LARGEST = 20, 0.01, 0.55  # in each half, and as shares
BEAM = 8
WORTH_A_CONDITION = 1.1
CLEARLY = 0.1  # of the mean loss
WILD = 0.995  # losses beyond this quantile cannot make a spot on their own


class Clause(NamedTuple):
    column: str
    words: str
    marks: np.ndarray


def _measure(run: Run) -> Run:
    losses, problem = RowLosses(run.table), run.problem
    best, every = losses.of_class(losses.best_class), np.ones(len(losses.rows), bool)
    units = problem.plan.units_of(losses.rows)
    chooses = (problem.rng("weak spots").random(units.max() + 1) < 0.5)[units]
    conditions = [each for variable in run.searched_variables for each in _conditions(variable, losses)]
    good = [name for name, gap in run.table.class_gaps.items() if gap <= run.settings.max_epsilon]
    expected, surprise, spots = np.zeros(len(best)), best, []
    if problem.dataset.classes:  # a chance near a half is no weakness: only what is lost beyond the expected counts
        chances = losses.predictions(losses.additive)
        of_classes = chances if chances.shape[1] > 1 else np.hstack([chances, 1 - chances])
        expected = -xlogy(of_classes, of_classes).sum(1)
        surprise = losses.of(chances) - expected

    for words, marks, inside, outside in _searched(losses, conditions, best - expected, chooses, every):
        ratio, others = _ratio(losses, best, inside, outside), map(losses.of_class, good)
        is_shared = all(each[inside].mean() > each[outside].mean() for each in others)
        if ratio[1] > 1 + CLEARLY and is_shared and _exceeds(losses, surprise, best, inside, outside):
            spots.append(Spot(words, int(marks.sum()), ratio, "every"))
    if problem.own is not None:
        compared = np.isin(losses.rows, problem.plan.compared_rows)
        own = losses.of(np.where(compared[:, None], problem.own[losses.rows], losses.predictions(run.table.reference)))
        for words, marks, inside, outside in _searched(losses, conditions, own - best, chooses, compared):
            if (
                _exceeds(losses, own - best, best, inside, outside)
                and (times := own[inside].mean() / best[inside].mean()) > 1 + CLEARLY
            ):
                spots.append(Spot(words, int(marks.sum()), _ratio(losses, own, inside, outside), "own", float(times)))
    return run.measuring(SPOTS, Spots(tuple(sorted(spots, key=lambda spot: -spot.ratio[0]))))


def _conditions(variable: Variable, losses: RowLosses) -> Iterator[Clause]:
    about, column = variable.about, variable.values[losses.rows]
    individuals = losses.problem.dataset.individuals[losses.rows]
    if not variable.is_banded:
        labels, codes = variable.segments(losses.problem.dataset, losses.rows)
        for code, label in enumerate(labels):
            if label != OTHERS:
                yield Clause(
                    about.name, f"“{label}”" if about.is_category else "in " * about.is_date + label, codes == code
                )
    elif np.isnan(column).any():
        yield Clause(about.name, "blank", np.isnan(column))
    if not about.is_category and len(np.unique(column)) > 2:
        cuts = round_quantiles(column, individuals, CUTS, is_date=about.is_date)
        for cut, word in zip(cuts, point_labels(cuts, is_date=about.is_date), strict=True):
            yield Clause(about.name, f"up to {word}", column <= cut)
            yield Clause(about.name, f"{'after' if about.is_date else 'over'} {word}", column > cut)


def _searched(
    losses: RowLosses, conditions: Sequence[Clause], values: np.ndarray, chooses: np.ndarray, usable: np.ndarray
) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """Each spot's words and rows, and the rows inside and outside it that did not choose it."""
    left, values = usable.copy(), values.clip(*np.quantile(values[usable], [1 - WILD, WILD]))
    for _ in range(TRIES if conditions else 0):
        rows = np.flatnonzero(left & chooses)
        rows = rows[np.sort(glance(len(rows), ROWS_SEARCHED))]
        chosen = _best(np.array([each.marks[rows] for each in conditions], float), values[rows], losses.weights[rows])
        if not chosen:
            return
        picked = sorted((conditions[place] for place in chosen), key=lambda each: each[:2])
        marks = usable & np.all([each.marks for each in picked], 0)
        is_band = len({each.column for each in picked}) < len(picked)
        words = " and ".join(f"{each.column} is {each.words}" for each in picked)
        inside, outside = marks & ~chooses, usable & ~marks & ~chooses
        # What it shares with an earlier spot must not be all that is bad about it.
        fresh = inside & left
        if (
            min(fresh.sum(), outside.sum()) >= FEWEST_ROWS
            and all(map(losses.problem.dataset.individuals[losses.rows].enough, (inside, outside)))
            and values[fresh].mean() >= (values[inside].mean() + values[outside & left].mean()) / 2
        ):
            yield (
                f"{picked[0].column} is {picked[0].words} {picked[1].words}" if is_band else words,
                marks,
                inside,
                outside,
            )
        left &= ~marks


def _best(marks: np.ndarray, values: np.ndarray, weights: np.ndarray) -> tuple[int, ...]:
    """The one or two conditions whose rows' values stand out most, by their t statistic."""
    if len(values) < 2 * FEWEST_ROWS:
        return ()
    shares = weights / weights.sum()
    excess = shares * (values - shares @ values)

    def standing(within: np.ndarray) -> np.ndarray:
        size, count = (within * shares) @ marks.T, within @ marks.T
        fits = (count >= FEWEST_ROWS) & (size >= SMALLEST) & (size <= LARGEST)
        return np.where(fits, (within * excess) @ marks.T / np.sqrt(np.where(fits, size * (1 - size), 1)), 0).round(12)

    alone = standing(np.ones((1, len(values))))[0]
    size = (marks @ shares).clip(1e-9, 1 - 1e-9)
    beam = np.argsort(-(marks @ excess / np.sqrt(size * (1 - size))).round(12), kind="stable")[:BEAM]
    together = standing(marks[beam])
    first, second = np.unravel_index(together.argmax(), together.shape)
    if together.max() > WORTH_A_CONDITION * alone.max():
        return int(beam[first]), int(second)
    return (int(alone.argmax()),) if alone.max() > 0 else ()


def _means(losses: RowLosses, values: np.ndarray, *sides: np.ndarray) -> list[np.ndarray]:
    return [np.divide(*losses.sums(side, values, np.ones(len(values)))) for side in sides]


def _errors(losses: RowLosses, *sides: np.ndarray) -> float:
    return errors_needed(min(map(losses.units, sides)), CHANCE / TRIES)


def _ratio(
    losses: RowLosses, values: np.ndarray, inside: np.ndarray, outside: np.ndarray
) -> tuple[float, float, float]:
    logs = np.subtract(*np.log(np.add(_means(losses, values, inside, outside), 1e-300)))
    ratio, low, high = np.exp(logs[0] + np.array([0, -1, 1]) * _errors(losses, inside, outside) * logs[1:].std(ddof=1))
    return float(ratio), float(low), float(high)


def _exceeds(losses: RowLosses, values: np.ndarray, usual: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> bool:
    """Whether the values are surely higher inside, and by enough to matter beside the usual loss."""
    leads = np.subtract(*_means(losses, values, inside, outside))
    return bool(leads[0] > max(_errors(losses, inside, outside) * leads[1:].std(ddof=1), CLEARLY * usual.mean()))


STAGE = Stage("Looking for weak spots", 1, _measure, gives=SPOTS, when=When.FOR_THE_FILES)
