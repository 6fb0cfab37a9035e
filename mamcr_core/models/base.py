"""The interface of a model class and of a fitted model.

A class needs only `fit`, and its model only `predict`. The other methods have general forms here, which a class
overrides where it has settings to search or its structure allows a faster way.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from mamcr_core.data.dataset import Task
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.models.description import Description

ALL_TASKS: tuple[Task, ...] = ("binary", "multiclass", "regression")
CELLS_PER_CALL = 2_000_000
LeaningSearch = Literal["coefficients", "drop"]


@dataclass(frozen=True)
class Recipe:
    """All that is needed to fit a model again. Models are never stored, only their recipes."""

    model_class: str
    settings: dict[str, Any] = field(default_factory=dict)  # JSON values only
    split: int = 0
    size: int | None = None  # training rows, drawn by `seed`; None for all
    seed: int = 0
    without: tuple[int, ...] = ()  # features that the model may not use
    leaning: tuple[int, float] | None = None  # a feature, and how hard the model is pushed onto it

    def dropping(self, *features: int) -> "Recipe":
        leaning = None if self.leaning and self.leaning[0] in features else self.leaning
        return replace(self, without=tuple(sorted({*self.without, *features})), leaning=leaning)


@dataclass(frozen=True, eq=False)
class Swap:
    """Made-up rows: row `rows[i]` with one feature's value taken from row `donors[i]`."""

    feature: int
    rows: np.ndarray
    donors: np.ndarray


@dataclass(frozen=True, eq=False)
class Coalitions:
    """Blocks of made-up rows. Each pairs some rows with some background rows, under some sets of features."""

    explained: Rows
    background: Rows
    rows: np.ndarray  # (blocks, rows a block): positions in `explained`
    donors: np.ndarray  # (blocks, donors a block): positions in `background`
    donor_weights: np.ndarray  # (donors a block,), summing to 1
    masks: np.ndarray  # bool (blocks, coalitions, features): True where the row keeps its own value
    exact: bool  # every coalition and the whole background: keep double precision


class Model(ABC):
    @abstractmethod
    def predict(self, rows: Rows) -> np.ndarray:
        """(rows, outputs): P(positive), the regression value, or one probability a class."""

    def predict_swapped(self, rows: Rows, swaps: Sequence[Swap]) -> Iterator[np.ndarray]:
        """The predictions for each swap's made-up rows."""
        for swap in swaps:
            values = rows.values[swap.rows]
            values[:, swap.feature] = rows.values[swap.donors, swap.feature]
            yield self.predict(Rows(values, rows.encoder))

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        """(blocks, coalitions, rows a block, outputs): the weighted mean prediction over each block's donors."""
        encoder = plan.explained.encoder
        step = max(1, CELLS_PER_CALL // (plan.rows.shape[1] * plan.donors.shape[1] * len(encoder.columns)))
        means = []
        for rows, donors, masks in zip(plan.rows, plan.donors, plan.masks, strict=True):
            own, other = plan.explained.values[rows][:, None], plan.background.values[donors]
            for start in range(0, len(masks), step):
                mixed = np.where(masks[start : start + step, None, None], own, other)
                predicted = self.predict(Rows(mixed.reshape(-1, mixed.shape[-1]), encoder))
                means.append(plan.donor_weights @ predicted.reshape(*mixed.shape[:3], -1))
        return np.concatenate(means).reshape(*plan.masks.shape[:2], plan.rows.shape[1], -1)

    def impurity_importances(self) -> np.ndarray | None:
        """Mean decrease in impurity for each feature, for the models that have one."""
        return None

    def describe(self) -> Description:
        return Description()

    def fired(self, rows: Rows) -> np.ndarray | None:
        """For a model that describes itself by rules, the position of the one that decides each row."""
        return None


class Constant(Model):
    """The model that is left when no feature is."""

    def __init__(self, training: Examples) -> None:
        self.value = training.mean_target()

    def predict(self, rows: Rows) -> np.ndarray:
        return np.tile(self.value, (len(rows), 1))


class ModelClass(ABC):
    name: str
    tasks: tuple[Task, ...] = ALL_TASKS
    default_models: int = 40  # members sampled when the user names no number
    coalition_budget: int = 400_000  # made-up rows that SHAP and SAGE may spend on one model
    coalition_effort: int = 1  # multiplies the feature orders that each row gets, as far as the budget allows
    leaning_search: LeaningSearch = "drop"  # "coefficients" where `fit` honours `Recipe.leaning`
    sums_terms: bool = False  # its logit is a sum of one term a feature, which makes refits and made-up rows cheap

    def grid(self) -> list[dict[str, Any]]:
        """The settings among which cross-validation picks the class's best. The first wins a tie."""
        return [{}]

    def vary(self, best: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
        """Random settings for a sampled model, given the class's best."""
        return dict(best)

    @abstractmethod
    def fit(self, training: Examples, recipe: Recipe) -> Model:
        """Fit on these rows, each of weight 1. The recipe leaves at least one feature; a class may be absent."""

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        """A guess at one fit on one core. It sizes batches and the estimate before a run, and decides no result."""
        return 0.02 + 2e-6 * rows * columns

    def build(self, training: Examples, recipe: Recipe) -> Model:
        """`fit`, or the constant model where the recipe leaves no feature."""
        if len(recipe.without) == len(training.encoder.features):
            return Constant(training)
        return self.fit(training, recipe)

    def predict_variants(
        self, model: Model, training: Examples, recipes: Sequence[Recipe], rows: Rows
    ) -> Iterator[np.ndarray]:
        """Predictions of recipes that each differ from the fitted model's in one feature, dropped or leaned on."""
        for recipe in recipes:
            yield self.build(training, recipe).predict(rows)
