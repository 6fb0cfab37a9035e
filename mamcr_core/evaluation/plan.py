"""The plan owns every draw of rows: outer folds, inner folds, training subsets and the bootstrap.

Its unit is a row with its copies, an entity or a period. No draw cuts a unit.
"""

from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from mamcr_core.data.dataset import Dataset

SplitBy = Literal["row", "entity", "period", "future"]
WIDE = 100  # features
FOLDS = 5
MOST_REPEATS = 5
REPEAT_UP_TO_UNITS = 6000  # held out in all
REPEAT_UP_TO_ROWS = 15_000
ENOUGH_TO_JUDGE_A_MODEL = 500  # held-out units; a fifth as many rows outside the largest class
ENOUGH_IN_A_WIDE_TABLE = 200  # there, LOFO in five folds for each model would take hours
ENOUGH_TO_JUDGE_NEED = 20_000  # the same; a tenth as many
ENOUGH_TO_TUNE = 15_000  # tested rows, over all the outer folds
LARGE_FOLD_ROWS = 2000
ONE_SPLIT_SHARE = 0.25
FUTURE_SHARE = 0.4
RESAMPLES = 200
MOST_RESAMPLED_UNITS = 1024  # more are bundled at random, which leaves the errors as they are
GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples spread evenly, with no random draw


@dataclass(frozen=True, eq=False)
class Fold:
    training: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True, eq=False)
class Plan:
    """The splits of a table.

    A split is one or more folds with different held-out rows. A model is fitted in each, and judged on all.
    """

    by: SplitBy
    units: np.ndarray | None  # each row's, from 0, and for periods in order of time; None where every row is its own
    splits: tuple[tuple[Fold, ...], ...]
    sentence: str = ""  # how the rows are split, for a reader
    given: Fold | None = None  # the user's own held-out rows. They come last, and no split has any of them
    spare: tuple[Fold, ...] = ()  # the folds of a long table that no split needs. They judge only close calls

    def units_of(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.units is None else self.units[rows]

    @property
    def held_out_rows(self) -> np.ndarray:
        """Gives every row that some fold holds out."""
        return np.unique(np.concatenate([fold.held_out for split in self.splits for fold in split]))

    @property
    def compared_rows(self) -> np.ndarray:
        """Gives the rows that judge the user's own model."""
        return self.held_out_rows if self.given is None else self.given.held_out

    @property
    def rows_split(self) -> int:
        """Counts the rows that the splits divide. Only the given ones follow them."""
        return 1 + int(max(max(each.training.max(), each.held_out.max()) for each in chain(*self.splits, self.spare)))

    @property
    def test_fold(self) -> Fold:
        """Gives the one fold that judges the challengers: the user's, or else the last of the first CV repeat."""
        return self.given or self.splits[self.cv_repeat(0)[-1]][-1]

    def cv_repeat(self, split: int) -> tuple[int, ...]:
        """Gives the splits that together with this one hold out no row twice."""
        return (split,) if len(self.splits[split]) > 1 else tuple(range(len(self.splits)))

    def inner_folds(self, dataset: Dataset, rows: np.ndarray, rng: np.random.Generator) -> list[Fold]:
        """Splits training rows again for tuning, as positions among them. The more rows, the fewer folds it takes."""
        units = np.unique(self.units_of(rows), return_inverse=True)[1]
        if self.by == "future":
            return _forward(units, 1, ONE_SPLIT_SHARE)
        if self.units is None:
            return _k_fold(dataset.take(rows), self.by, units, 3, rng)
        folds = _k_fold(dataset.take(rows), self.by, units, min(4, units.max() + 1), rng)
        enough = ENOUGH_TO_TUNE // max(sum(map(len, self.splits)), 1)
        return folds[: _folds_for(dataset.take(rows), np.arange(len(rows)), folds, enough, 5)]

    def subset(
        self, dataset: Dataset, rows: np.ndarray, size: int, rng: np.random.Generator, at_least: int = 2
    ) -> np.ndarray:
        """Draws the positions of about `size` of these rows, with each class in proportion but never below `at_least`.

        The same generator prefers the same units whichever rows are offered, so a split's folds get like subsets.
        """
        strata = np.zeros(len(rows), int) if dataset.task == "regression" else dataset.target[rows]
        counts = np.bincount(strata)
        wanted = np.minimum(counts, np.maximum(at_least, np.round(size * counts / len(rows)))).astype(int)
        if self.units is None:
            parts = [np.flatnonzero(strata == k)[rng.choice(n, wanted[k], replace=False)] for k, n in enumerate(counts)]
            return np.sort(np.concatenate(parts))
        units, turns = self.units[rows], rng.random(self.units.max() + 1)
        turn, drawn = turns[units], np.zeros(len(turns), bool)
        last = np.array([np.partition(turn[strata == k], n - 1)[n - 1] if n else 0 for k, n in enumerate(wanted)])
        drawn[units[turn <= last[strata]]] = True
        return np.flatnonzero(drawn[units])

    def resampling(self, n_rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Draws a Bayesian bootstrap of the units, which are bundled where they are many.

        It gives the bundles' weights, with a first line of ones and then a line of Exp(1) draws for each resample, and
        each row's bundle.
        """
        units = self.units_of(np.arange(n_rows))
        bundles = (rng.permutation(units.max() + 1) % MOST_RESAMPLED_UNITS)[units]
        return np.vstack([np.ones(bundles.max() + 1), rng.exponential(size=(RESAMPLES, bundles.max() + 1))]), bundles


def make_plan(
    dataset: Dataset,
    by: SplitBy,
    units: np.ndarray | None,
    splits: int | None,
    rng: np.random.Generator,
    sentence: str = "",
) -> Plan:
    """Splits the rows by their units. With a number of `splits`, each is one fold.

    Otherwise as many rows are held out as precision asks.
    """
    own = np.arange(len(dataset.target)) if units is None else units
    if by == "future":
        folds = _forward(own, splits or FOLDS, ONE_SPLIT_SHARE if splits == 1 else FUTURE_SHARE)
    else:
        folds = _k_fold(dataset, by, own, round(1 / ONE_SPLIT_SHARE) if splits == 1 else splits or FOLDS, rng)
    if splits is not None:
        return Plan(by, units, tuple((fold,) for fold in folds[:splits]), sentence)
    outputs = len(dataset.classes) if dataset.task == "multiclass" else 1
    to_judge = ENOUGH_IN_A_WIDE_TABLE if len(dataset.features) * outputs > WIDE else ENOUGH_TO_JUDGE_A_MODEL
    if _folds_for(dataset, own, folds, to_judge, 5) == 1 or (
        by != "period" and min(len(fold.held_out) for fold in folds) >= LARGE_FOLD_ROWS
    ):
        enough = len(folds) if by == "future" else _folds_for(dataset, own, folds, ENOUGH_TO_JUDGE_NEED, 10)
        return Plan(by, units, tuple((fold,) for fold in folds[:enough]), sentence, spare=tuple(folds[enough:]))
    wanted = min(-(-REPEAT_UP_TO_UNITS // (own.max() + 1)), REPEAT_UP_TO_ROWS // len(own), MOST_REPEATS)
    repeats = [] if by == "future" else [_k_fold(dataset, by, own, FOLDS, rng) for _ in range(wanted - 1)]
    return Plan(by, units, tuple(map(tuple, [folds, *repeats])), sentence)


def effective_count(units: np.ndarray, weights: np.ndarray) -> float:
    """Gives Kish's effective sample size (Σw)² / Σw², where w is the total weight of each unit."""
    masses = np.bincount(units, weights)
    return float(masses.sum() ** 2 / (masses**2).sum())


def _folds_for(dataset: Dataset, units: np.ndarray, folds: list[Fold], enough: int, rare_part: int) -> int:
    """Counts the folds that it takes to hold out enough units, and enough rows outside the largest class."""
    rows = folds[0].held_out
    count = len(np.unique(units[rows]))
    if dataset.task != "regression":
        count = min(count, rare_part * (len(rows) - np.bincount(dataset.target[rows]).max()))
    count = round(count * effective_count(np.arange(len(rows)), dataset.row_weights[rows]) / len(rows))
    return min(len(folds), -(-enough // max(count, 1)))


def _k_fold(dataset: Dataset, by: SplitBy, units: np.ndarray, count: int, rng: np.random.Generator) -> list[Fold]:
    """Makes stratified folds that hold out every unit once, by class, by the target's size or by time."""
    n_units = units.max() + 1
    if by == "period":
        kinds = np.arange(n_units, dtype=float)
    elif dataset.task == "regression":
        kinds = np.bincount(units, dataset.target) / np.bincount(units)
    else:  # a unit counts as the rarest class that it holds
        commonest_first = np.argsort(-np.bincount(dataset.target)[dataset.target], kind="stable")
        kinds = np.empty(n_units, int)
        kinds[units[commonest_first]] = dataset.target[commonest_first]
    shuffled = rng.permutation(n_units)
    turns = np.arange(n_units) % count
    if kinds.dtype == float:  # or the same fold would always get the largest of each run
        turns = rng.permuted(np.tile(np.arange(count), (n_units // count + 1, 1)), axis=1).ravel()[:n_units]
    fold_of = np.empty(n_units, int)
    fold_of[shuffled[np.argsort(kinds[shuffled], kind="stable")]] = turns
    return [Fold(np.flatnonzero(fold_of[units] != k), np.flatnonzero(fold_of[units] == k)) for k in range(count)]


def _forward(periods: np.ndarray, count: int, share: float) -> list[Fold]:
    """Makes forward-chaining folds of the last periods. Each run of them is predicted from all that came before it."""
    n_periods = periods.max() + 1
    last = np.arange(min(round(n_periods * (1 - share)), n_periods - 1), n_periods)
    return [
        Fold(np.flatnonzero(periods < run[0]), np.flatnonzero(np.isin(periods, run)))
        for run in np.array_split(last, min(count, len(last)))
    ]
