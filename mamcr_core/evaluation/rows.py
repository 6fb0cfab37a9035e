"""Rows as models see them, and a table's division into training and held-out rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mamcr_core.data.dataset import Dataset, Task
from mamcr_core.evaluation.encoding import Encoder


@dataclass(frozen=True, eq=False)
class Rows:
    """Feature values, encoded on first use."""

    values: np.ndarray  # (rows, features), as in `Dataset.values`
    encoder: Encoder

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def design(self) -> np.ndarray:
        return self.encoder.encode(self.values)


@dataclass(frozen=True, eq=False)
class Examples(Rows):
    """Rows with their target. A row of weight 3 stands for three equal rows."""

    target: np.ndarray
    weights: np.ndarray
    patterns: np.ndarray  # equal rows, target included, share a number
    task: Task
    n_classes: int  # 0 for regression

    @property
    def n_outputs(self) -> int:
        """Columns of a prediction: P(positive), the regression value, or one probability a class."""
        return self.n_classes if self.task == "multiclass" else 1

    def take(self, index: np.ndarray, weights: np.ndarray | None = None) -> "Examples":
        taken = replace(
            self,
            values=self.values.take(index, 0),
            target=self.target[index],
            weights=self.weights[index] if weights is None else weights,
            patterns=self.patterns[index],
        )
        if "design" in vars(self):
            vars(taken)["design"] = self.design.take(index, 0)
        return taken

    @cached_property
    def collapsed(self) -> "Examples":
        """Each distinct row once, weighted by its count, in the order of `patterns`."""
        _, first, inverse = np.unique(self.patterns, return_index=True, return_inverse=True)
        return self.take(first, np.bincount(inverse, self.weights))

    def mean_target(self) -> np.ndarray:
        """The prediction, (outputs,), of a model that sees no feature."""
        if self.task == "multiclass":
            return np.bincount(self.target, self.weights, self.n_classes) / self.weights.sum()
        return np.array([np.average(self.target, weights=self.weights)])


class Split:
    """One division of a table. `training` has a row for each of `training_index`; `held_out` is collapsed."""

    def __init__(self, dataset: Dataset, training_index: np.ndarray, held_out_index: np.ndarray) -> None:
        self.training_index = training_index
        self.held_out_index = held_out_index
        self.encoder = Encoder(dataset.features, dataset.values[training_index], capped=dataset.task != "regression")
        self.training = examples_of(dataset.take(training_index), self.encoder)
        self.training.design  # noqa: B018 - encoded now, so that subsets slice it instead of encoding again
        held_out = examples_of(dataset.take(held_out_index), self.encoder)
        self.held_out = held_out.collapsed
        self.held_out_position = held_out.patterns  # where each of `held_out_index` lies in `held_out`


def examples_of(dataset: Dataset, encoder: Encoder) -> Examples:
    patterns = distinct_rows(np.column_stack([dataset.target, dataset.values]))
    weights = np.ones(len(patterns))
    return Examples(dataset.values, encoder, dataset.target, weights, patterns, dataset.task, len(dataset.classes))


def distinct_rows(values: np.ndarray) -> np.ndarray:
    """Number the rows from 0 as they first appear, so that equal rows and only those share a number."""
    cells = np.ascontiguousarray(values + 0.0)
    as_bytes = cells.view(np.dtype((np.void, cells.itemsize * cells.shape[1]))).ravel()
    _, first, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
