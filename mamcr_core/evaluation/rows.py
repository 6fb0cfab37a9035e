"""Rows as models see them, and one fold's training and held-out rows."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from mamcr_core.data.anonymity import Individuals
from mamcr_core.data.dataset import Dataset, Task
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.plan import Fold
from mamcr_core.memo import Memoising


class Coding(Protocol):
    def encode(self, values: np.ndarray) -> np.ndarray:
        """Turns feature values into model columns, row for row."""


@dataclass(frozen=True, eq=False)
class Rows(Memoising):
    """Feature values, encoded on first use."""

    values: np.ndarray  # (rows, features), as in `Dataset.values`
    encoder: Encoder

    def __len__(self) -> int:
        return len(self.values)

    @property
    def design(self) -> np.ndarray:
        return self.coded(self.encoder)

    def coded(self, coding: Coding) -> np.ndarray:
        """Gives the rows in this coding.

        Rows that were taken from others slice theirs, so it is worked out once a fold.
        """
        return self.memoised(coding, self._code, coding)

    def _code(self, coding: Coding) -> np.ndarray:
        whole, index = vars(self).get("_taken_from", (None, None))
        if whole is None:
            return coding.encode(self.values)
        return whole.coded(coding) if index is None else whole.coded(coding).take(index, 0)


@dataclass(frozen=True, eq=False)
class Examples(Rows):
    """Rows with their target. One may stand for several equal rows."""

    target: np.ndarray
    weights: np.ndarray  # the sum of their sample weights, each of which is 1 on average
    counts: np.ndarray  # how many they are
    patterns: np.ndarray  # equal rows, target and individual included, share a number
    individuals: Individuals
    task: Task
    n_classes: int  # 0 for regression
    guess: np.ndarray  # (outputs,): the prediction that skill and R² are measured against

    @property
    def n_outputs(self) -> int:
        """Counts the columns of a prediction: P(positive), the regression value, or one probability for each class."""
        return self.n_classes if self.task == "multiclass" else 1

    @property
    def is_weighted(self) -> bool:
        return not np.array_equal(self.weights, self.counts)

    def take(
        self, index: np.ndarray, weights: np.ndarray | None = None, counts: np.ndarray | None = None
    ) -> "Examples":
        """Gives the rows at these positions, with other weights and counts if those are given."""
        taken = Examples(
            values=self.values.take(index, 0),
            encoder=self.encoder,
            target=self.target[index],
            weights=self.weights[index] if weights is None else weights,
            counts=self.counts[index] if counts is None else counts,
            patterns=self.patterns[index],
            individuals=self.individuals[index],
            task=self.task,
            n_classes=self.n_classes,
            guess=self.guess,
        )
        whole, own = vars(self).get("_taken_from", (self, None))
        vars(taken)["_taken_from"] = whole, index if own is None else own[index]
        return taken

    def shown_as(self, values: np.ndarray) -> "Examples":
        """Gives a copy that shows other values, but keeps the coded form of these."""
        shown = replace(self, values=values)
        vars(shown)["_taken_from"] = self, None
        return shown

    @property
    def collapsed(self) -> "Examples":
        """Gives each distinct row once, with the summed weights, in the order of `patterns`."""
        return self.memoised("collapsed", self._collapse) or self

    @property
    def standard(self) -> tuple[float, float]:
        """Gives the centre and scale that standardise a numeric target. Classes stay as they are."""
        return (
            self.memoised("standard", _centre_and_scale, self.target, self.weights)
            if self.n_classes == 0
            else (0.0, 1.0)
        )

    def _collapse(self) -> "Examples | None":
        if (self.patterns[1:] > self.patterns[:-1]).all():
            return None
        _, first, inverse = np.unique(self.patterns, return_index=True, return_inverse=True)
        return self.take(first, np.bincount(inverse, self.weights), np.bincount(inverse, self.counts).astype(int))

    def mean_target(self) -> np.ndarray:
        """Gives the prediction, (outputs,), of a model that sees no feature."""
        if self.task == "multiclass":
            return np.bincount(self.target, self.weights, self.n_classes) / self.weights.sum()
        return np.array([np.average(self.target, weights=self.weights)])

    def never_certain(self) -> np.ndarray:
        """Gives `mean_target` with half a row of any class that is absent, so that its loss is finite."""
        if self.task == "regression":
            return self.mean_target()
        sums = np.bincount(self.target, self.weights, self.n_classes)
        sums[sums == 0] = 0.5
        return (sums / sums.sum())[-self.n_outputs :]


class FoldRows:
    """One fold's encoded rows. `training` has a row for each training row, and `held_out` is collapsed."""

    def __init__(self, dataset: Dataset, fold: Fold, training: Examples, centre: float | None = None) -> None:
        """Encodes the held-out rows. R² is measured against `centre`, or else against their own mean."""
        self.training_index, self.held_out_index = fold.training, fold.held_out
        self.training, self.encoder = training, training.encoder
        held_out = examples_of(dataset.take(fold.held_out), self.encoder)
        if dataset.task != "regression":
            held_out = replace(held_out, guess=self.training.guess)
        elif centre is not None:
            held_out = replace(held_out, guess=np.array([centre]))
        self.held_out = held_out.collapsed
        self.held_out_position = held_out.patterns  # where each of `held_out_index` lies in `held_out`


def _centre_and_scale(target: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    mass = weights.sum()
    centre = float((target * weights).sum() / mass)
    return centre, float(((target - centre) ** 2 * weights).sum() / mass) ** 0.5 or 1.0


def as_outputs(target: np.ndarray, task: Task, n_classes: int) -> np.ndarray:
    """Gives the prediction, (rows, outputs), that would be exactly right."""
    return np.eye(n_classes)[target] if task == "multiclass" else target[:, None].astype(float)


def examples_of(dataset: Dataset, encoder: Encoder) -> Examples:
    """Gives a data set's rows as models see them."""
    whose = [] if dataset.individuals.codes is None else [dataset.individuals.codes]
    patterns = distinct_rows(np.column_stack([dataset.target, dataset.values, *whose]))
    ones, n_classes = np.ones(len(patterns), int), len(dataset.classes)
    rows = Examples(
        dataset.values,
        encoder,
        dataset.target,
        dataset.row_weights,
        ones,
        patterns,
        dataset.individuals,
        dataset.task,
        n_classes,
        np.empty(0),
    )
    return replace(rows, guess=rows.never_certain())


def distinct_rows(values: np.ndarray) -> np.ndarray:
    """Numbers the rows from 0 as they first appear, so that equal rows and only those share a number."""
    cells = np.ascontiguousarray(values + 0.0)
    as_bytes = cells.view(np.dtype((np.void, cells.itemsize * cells.shape[1]))).ravel()
    _, first, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
