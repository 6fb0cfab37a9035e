"""Whether a model's errors run in streaks along a time, and the periods that outlast them."""

from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from mamcr_core.data.dataset import Dataset
from mamcr_core.data.limits import FEWEST_UNITS
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.plan import Fold
from mamcr_core.evaluation.preprocessing import learn_preprocessing
from mamcr_core.evaluation.rows import FoldRows, as_outputs
from mamcr_core.facts.thresholds import ERRORS_OF_A_LEAD, LEAST_STREAK_MEMORY, SORTED_STEPS
from mamcr_core.models.base import Recipe
from mamcr_core.models.label_scores import training_examples
from mamcr_core.models.linear.additive import Additive
from mamcr_core.threads import one_thread

PROBE_ROWS = 10_000
PROBE_STRETCHES, PROBE_FOLDS = 20, 4
PROBE = Recipe(Additive.name, {"C": 0.3, "bend": 0.1})
LAGS = (1, 5, 25)
MEMORIES_A_PERIOD = 5
MOST_PERIODS = 100


@dataclass(frozen=True)
class Streaks:
    """Whether errors are autocorrelated along a time, and for how many rows."""

    is_sure: bool
    memory: float  # how many rows in a row tell as much as one independent row
    is_strong: bool = False

    @property
    def found(self) -> bool:
        """Tells whether they are sure, and strong enough to make a random split's intervals too narrow."""
        return self.is_sure and self.is_strong


class Along(NamedTuple):
    """The rows' places in some order."""

    positions: np.ndarray  # each row's share of its stratum that comes before it
    strata: np.ndarray  # the classes where they come in long runs, and otherwise all 0


def positions_along(dataset: Dataset, order: np.ndarray) -> Along | None:
    """Places the rows along some numbers. None where that only sorts a quantity, whose errors then streak by nature."""
    steps, strata = np.diff(dataset.target[np.argsort(order, kind="stable")]), np.zeros(len(order), int)
    if not dataset.classes and max((steps > 0).sum(), (steps < 0).sum()) >= SORTED_STEPS * np.count_nonzero(steps):
        return None
    if dataset.classes and np.mean(steps != 0) < (1 - ((np.bincount(dataset.target) / len(order)) ** 2).sum()) / 2:
        strata = dataset.target
    return Along(pd.Series(order).groupby(strata).rank(pct=True).to_numpy(), strata)


def find_streaks(dataset: Dataset, times: np.ndarray) -> Streaks:
    """Measures the streaks of an additive model's errors, on stretches of time that it never saw.

    The audit's seed plays no part.
    """
    dated = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))  # so file order breaks no tie
    every = ceil(len(dated) / PROBE_ROWS)
    streaks = streaks_in(_errors(dataset.take(dated[np.argsort(times[dated], kind="stable")][::every])))
    return replace(streaks, memory=1 + (streaks.memory - 1) * every)


def streaks_in(errors: np.ndarray) -> Streaks:
    """Measures the autocorrelation ρ of errors (rows, outputs). The memory is its integrated time, 1 + 2 Σ ρ_k."""
    n = len(errors)
    spectrum = np.abs(np.fft.rfft(errors - errors.mean(0), 2 * n, 0)) ** 2
    covariances = np.fft.irfft(spectrum.sum(1))[: n // 2 * 2]
    if covariances[0] <= 0:
        return Streaks(False, 1.0)
    correlations = covariances / covariances[0]
    # Geyer's rule: sum pairs of lags for as long as they are positive.
    pairs = correlations.reshape(-1, 2).sum(1)
    memory = float(max(2 * pairs[: np.append(pairs <= 0, True).argmax()].sum() - 1, 1.0))
    sure = any(correlations[1 : lag + 1].mean() * (n * lag) ** 0.5 > ERRORS_OF_A_LEAD for lag in LAGS if lag <= n / 10)
    return Streaks(sure, memory, memory >= LEAST_STREAK_MEMORY)


def outlast(streaks: Streaks, rows: int) -> bool:
    """Tells whether streaks are too long for the table to hold enough periods that are independent of each other."""
    return rows < FEWEST_UNITS * MEMORIES_A_PERIOD * streaks.memory


def periods_of(times: np.ndarray, memory: float, fewest: int = FEWEST_UNITS) -> np.ndarray:
    """Gives each row its period, from 0. Equal times are never parted, and undated rows come last."""
    count = int(np.clip(len(times) / (MEMORIES_A_PERIOD * memory), fewest, MOST_PERIODS))
    _, moment, rows = np.unique(times, return_inverse=True, return_counts=True)
    by_rows = np.unique((np.cumsum(rows) - rows) * count // len(times), return_inverse=True)[1]
    # Where a few moments hold most of the rows, equal numbers of rows would give too few periods.
    by_moments = np.arange(len(rows)) * min(count, len(rows)) // len(rows)
    return (by_rows if by_rows.max() + 1 >= fewest else by_moments)[moment]


def _errors(dataset: Dataset) -> np.ndarray:
    """Gives the out-of-fold errors of the probe, as (rows, outputs), for rows that are in order of time."""
    n = len(dataset.target)
    fold_of = np.arange(n) * PROBE_STRETCHES // n % PROBE_FOLDS
    errors = as_outputs(dataset.target, dataset.task, len(dataset.classes))
    encoder = Encoder(learn_preprocessing(dataset, n - n // PROBE_FOLDS))
    with one_thread():
        for k in range(PROBE_FOLDS):
            drawn = Fold(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k))
            fold = FoldRows(dataset, drawn, training_examples(dataset.take(drawn.training), drawn.training, encoder))
            errors[fold.held_out_index] -= (
                Additive().build(fold.training, PROBE).predict(fold.held_out)[fold.held_out_position]
            )
    return errors
