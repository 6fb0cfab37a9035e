"""The interface of a fitted model. Only `predict` is needed: the rest have general forms."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np

from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.description import Description

CELLS_PER_CALL = 2_000_000
Arrays = dict[str, np.ndarray]
Moved = TypeVar("Moved", bound="Model")


@dataclass(frozen=True, eq=False)
class Swap:
    """Perturbed rows: row `rows[i]` with one feature's value taken from row `background_rows[i]`."""

    feature: int
    rows: np.ndarray
    background_rows: np.ndarray


class Swaps:
    """Several swaps end to end, to be predicted at once. Swapping one feature of a group takes the others along."""

    def __init__(self, swaps: Sequence[Swap], groups: Iterable[tuple[int, ...]] = ()) -> None:
        self._leader = {j: group[0] for group in groups for j in group}
        self.features = self.leaders(np.array([swap.feature for swap in swaps]))
        self.starts = np.cumsum([0, *(len(swap.rows) for swap in swaps)])
        self.rows = np.concatenate([swap.rows for swap in swaps]).astype(np.uint32)
        self.background_rows = np.concatenate([swap.background_rows for swap in swaps]).astype(np.uint32)

    def leaders(self, features: np.ndarray) -> np.ndarray:
        """Gives for each feature the one whose swap moves it."""
        return (
            np.array([self._leader.get(j, j) for j in features.tolist()], features.dtype) if self._leader else features
        )

    @cached_property
    def unperturbed(self) -> tuple["Swaps", np.ndarray]:
        """Gives each swap's distinct rows as they are, and each perturbed row's place among those."""
        found = [(swap.feature, *np.unique(swap.rows, return_inverse=True)) for swap in self]
        distinct = Swaps([Swap(feature, rows, rows) for feature, rows, _ in found])
        return distinct, np.concatenate([start + each[2] for start, each in zip(distinct.starts, found, strict=False)])

    def __iter__(self) -> Iterator[Swap]:
        for feature, (start, end) in zip(self.features.tolist(), pairwise(self.starts), strict=True):
            yield Swap(feature, self.rows[start:end], self.background_rows[start:end])


@dataclass(frozen=True, eq=False)
class Coalitions:
    """Blocks of perturbed rows. Each pairs some rows with some background rows, under some sets of features."""

    explained: Rows
    background: Rows
    rows: np.ndarray  # (blocks, rows a block): positions in `explained`
    background_rows: np.ndarray  # (blocks, background rows a block): positions in `background`
    background_weights: np.ndarray  # (background rows a block,), summing to 1
    masks: np.ndarray  # bool (blocks, coalitions, features): True where the row keeps its own value
    exact: bool  # every coalition and the whole background: keep double precision


def shaped(array: np.ndarray, dtype: type, *shape: int) -> np.ndarray:
    """Checks a saved array's shape, and copies it as the compiled loops take it. They check no bounds themselves."""
    require(array.shape == shape and np.isfinite(array).all())
    return np.array(array, dtype, order="C")


def require(holds: object) -> None:
    """Raises `ValueError` unless a condition on a saved model's arrays holds."""
    if not holds:
        raise ValueError("a model's arrays do not fit together")


class Model(ABC):
    """A fitted model."""

    kind = ""  # under which stored.py lists it, where it is plain data
    converged = True

    def to_arrays(self) -> Arrays:
        """Gives all that it has learnt, as named arrays."""
        raise NotImplementedError

    @classmethod
    def from_arrays(cls, arrays: Arrays, encoder: Encoder) -> "Model":
        """Rebuilds a model from its arrays. Raises `ValueError` unless they are those of such a model."""
        raise NotImplementedError

    @abstractmethod
    def predict(self, rows: Rows) -> np.ndarray:
        """Predicts (rows, outputs): the chance of the positive class, a quantity, or the chance of each class."""

    def logits(self, rows: Rows) -> np.ndarray:
        """Gives the logits as (outputs, rows). Only a model with a `basis` has them."""
        raise NotImplementedError

    def predict_swapped(self, rows: Rows, swaps: Swaps) -> np.ndarray:
        """Predicts the perturbed rows of some swaps, as (perturbed rows, outputs)."""
        predicted, leaders = [], swaps.leaders(np.arange(rows.values.shape[1]))
        for swap in swaps:
            values, moved = rows.values[swap.rows], leaders == swap.feature
            values[:, moved] = rows.values[:, moved][swap.background_rows]
            predicted.append(self.predict(Rows(values, rows.encoder)))
        return np.concatenate(predicted)

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        """Gives the mean prediction over the background, as (blocks, coalitions, rows a block, outputs)."""
        encoder = plan.explained.encoder
        step = max(1, CELLS_PER_CALL // (plan.rows.shape[1] * plan.background_rows.shape[1] * len(encoder.columns)))
        means = []
        for rows, background_rows, masks in zip(plan.rows, plan.background_rows, plan.masks, strict=True):
            own, other = plan.explained.values[rows][:, None], plan.background.values[background_rows]
            for start in range(0, len(masks), step):
                mixed = np.where(masks[start : start + step, None, None], own, other)
                predicted = self.predict(Rows(mixed.reshape(-1, mixed.shape[-1]), encoder))
                means.append(plan.background_weights @ predicted.reshape(*mixed.shape[:3], -1))
        return np.concatenate(means).reshape(*plan.masks.shape[:2], plan.rows.shape[1], -1)

    def basis(self) -> "Basis[Any] | None":
        """Gives the coefficients that its logits are linear in, or None if it has none."""
        return None

    def impurity_importances(self) -> np.ndarray | None:
        """Gives the mean decrease in impurity for each feature, or None if it has no such figure."""
        return None

    def describe(self) -> Description:
        """Gives its coefficients or rules, where it has any that a person can read."""
        return Description()

    def fired(self, rows: Rows) -> np.ndarray | None:
        """Gives the position of the rule that decides each row, or None if it has no rules."""
        return None


class Basis(ABC, Generic[Moved]):
    """The coefficients along which a model can be moved without fitting. So can its refits without a feature.

    A change is (outputs, coefficients). A quantity's logit is the prediction itself.
    """

    model: Moved
    coefficients: np.ndarray  # (outputs, coefficients)
    owners: np.ndarray  # each one's feature, rising from -1 for the intercept

    @abstractmethod
    def columns(self, rows: Rows, output: int) -> np.ndarray:
        """Gives the logit's derivative in each coefficient, as (rows, coefficients)."""

    @abstractmethod
    def shifts(self, models: Sequence[Moved], rows: Rows, changes: np.ndarray) -> np.ndarray:
        """Gives what (outputs, changes, coefficients) add to the logits, as (outputs, changes, rows).

        `models` holds one model for all the changes, or one for each.
        """

    @abstractmethod
    def moved(self, model: Moved, change: np.ndarray) -> Moved:
        """Gives a copy of a model with a change added to its coefficients."""


class Constant(Model):
    """The model that is left when no feature is."""

    kind = "constant"

    def __init__(self, value: np.ndarray) -> None:
        self.value = value

    def to_arrays(self) -> Arrays:
        return {"value": self.value}

    @classmethod
    def from_arrays(cls, arrays: Arrays, encoder: Encoder) -> "Constant":
        return cls(shaped(arrays["value"], float, encoder.preprocessing.outputs))

    def predict(self, rows: Rows) -> np.ndarray:
        return np.tile(self.value, (len(rows), 1))


def smooth(predicted: np.ndarray, guess: np.ndarray, amount: float) -> np.ndarray:
    """Mixes predictions with this amount of the guess."""
    return (1 - amount) * predicted + amount * guess


@dataclass
class Smoothed(Model):
    """A model's probabilities, drawn towards the training rows' class shares."""

    model: Model
    guess: np.ndarray
    amount: float

    def predict(self, rows: Rows) -> np.ndarray:
        return smooth(self.model.predict(rows), self.guess, self.amount)

    def predict_swapped(self, rows: Rows, swaps: Swaps) -> np.ndarray:
        return smooth(self.model.predict_swapped(rows, swaps), self.guess, self.amount)

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        return smooth(self.model.predict_coalitions(plan), self.guess, self.amount)

    def impurity_importances(self) -> np.ndarray | None:
        return self.model.impurity_importances()
