"""The interface of a model class, and the recipes that it fits.

A class needs only `fit`. The other methods have general forms here, which it overrides where it has settings to search
or its structure allows a faster way.
"""

import base64
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from mamcr_core.data.dataset import Task
from mamcr_core.evaluation.groupings import Grouping
from mamcr_core.evaluation.metrics import Metric
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.models.ellipsoid import Ellipsoid
from mamcr_core.models.fitted import Basis, Constant, Model, Smoothed, shaped, smooth

ALL_TASKS: tuple[Task, ...] = ("binary", "multiclass", "regression")
SMOOTHING = "smoothing"  # a setting that any class may have
SMOOTHINGS = (0.003, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8)
PRIOR_ROWS = 5
Way = Literal["most", "least", "against", "random"]  # to rely on features most or least, or to undo their effect


@dataclass(frozen=True)
class Tilt:
    """Draws the groups' mean predictions together, by shifting the target that each group's rows are taught."""

    strength: float  # at 1 the groups' shifted targets have one mean
    groupings: tuple[Grouping, ...]

    def shift(self, rows: Examples, y: np.ndarray) -> np.ndarray:
        """Gives what to add to a target of (outputs, rows). A small group moves less, as its mean is less sure."""
        shift = np.zeros_like(y, float)
        centred = y - np.average(y, 1, rows.weights)[:, None]
        for grouping in self.groupings:
            groups = grouping.of(rows.values)
            leads = np.array([np.bincount(groups, rows.weights * each) for each in centred])
            means = leads / (np.bincount(groups, rows.weights) + PRIOR_ROWS)
            shift -= np.where(groups < len(grouping.spans), means[:, groups], 0)
        return self.strength * (shift - np.average(shift, 1, rows.weights)[:, None])


class Leaning(NamedTuple):
    """A move away from the ordinary fit, along its `Basis`."""

    feature: int  # the one that it is about, or the first of them
    push: float  # how many times the direction it moves
    directions: tuple[str, ...] = ()  # by fold, from `as_text`. Without them, see `Ellipsoid.widening`
    way: Way = "most"

    @staticmethod
    def as_text(direction: np.ndarray) -> str:
        """Writes a direction as base64 of single-precision numbers, so that a recipe can hold it."""
        return base64.b64encode(direction.astype("<f4").tobytes()).decode()

    def change(self, fold: int, basis: Basis) -> np.ndarray:
        """Gives the change to the coefficients in one fold: the push times that fold's direction."""
        direction = np.frombuffer(base64.b64decode(self.directions[fold]), "<f4")
        return self.push * shaped(direction, float, basis.coefficients.size).reshape(basis.coefficients.shape)


class Monotone(NamedTuple):
    """One output may only rise with a feature, or for a `sign` of -1 only fall."""

    feature: int
    sign: int
    output: int = 0


class Term(NamedTuple):
    """A feature, or one part of a date."""

    feature: int
    part: str = ""


@dataclass(frozen=True)
class Recipe:
    """How a model is fitted."""

    model_class: str
    settings: dict[str, Any] = field(default_factory=dict)  # JSON values only
    split: int = 0
    size: int | None = None  # training rows, drawn by `seed`; None for all
    seed: int = 0
    without: tuple[int, ...] = ()  # features that the model may not use
    leaning: Leaning | None = None
    fold: int = 0  # among its split's
    by_fold: tuple[dict[str, Any], ...] = ()  # the settings of each of those, where each chose its own
    tilt: Tilt | None = None
    monotone: tuple[Monotone, ...] = ()
    apart: tuple[tuple[Term, ...], ...] = ()  # two sets of terms that may not interact
    pairs: tuple[tuple[Term, Term], ...] = ()  # to which an additive model gives a surface each
    is_additive: bool = False  # no two terms at all may

    @cached_property
    def key(self) -> bytes:
        """Gives a digest of all its fields, under which its results are kept."""
        return hashlib.blake2b(repr(self).encode(), digest_size=16).digest()

    def in_fold(self, fold: int) -> "Recipe":
        """Gives the recipe in one fold of its split, with that fold's settings."""
        return self._with(fold=fold, settings=self.by_fold[fold] if self.by_fold else self.settings)

    def dropping(self, *features: int) -> "Recipe":
        """Gives the recipe without these features too."""
        return self._with(without=tuple(sorted({*self.without, *features})))

    @property
    def upright(self) -> "Recipe":
        """Gives the ordinary recipe, with every feature, that a leaning one is moved from."""
        return self._with(leaning=None, without=())

    def _with(self, **changes: Any) -> "Recipe":
        """Does what `replace` does, several times faster. An audit changes recipes a hundred thousand times."""
        changed = object.__new__(Recipe)
        vars(changed).update(vars(self), **changes)
        vars(changed).pop("key", None)
        return changed


class InnerFold(NamedTuple):
    """An inner fold: some training rows, and others to try settings on."""

    training: Examples
    validation: Examples


class ModelClass(ABC):
    """A family of models, and how to tune, vary and fit them."""

    name: str
    tasks: tuple[Task, ...] = ALL_TASKS
    default_models: int = 40  # members sampled when the user names no number
    coalition_budget: int = 400_000  # perturbed rows that SHAP and SAGE may spend on one model
    coalition_effort: int = 1  # multiplies the feature orders that each row gets, as far as the budget allows
    can_lean: bool = False  # whether its models have a `basis`
    takes_weights: bool = False  # whether `fit` heeds `Examples.weights`
    takes_tilt: bool = False  # whether `fit` heeds `Recipe.tilt`
    takes_monotone: bool = False  # whether `fit` heeds `Recipe.monotone`
    can_be_certain: bool = False  # whether its probabilities reach 0 or 1
    variants_a_task: int = 4  # refits that are worth sending to a worker together
    refits_repeat: bool = True  # whether a refit is the same to the last bit, whatever it starts from
    seconds_a_swap: float = 56e-8  # guesses, for each perturbed row
    seconds_of_coalitions: float = 0.1  # and for all of `coalition_budget`

    def grid(self) -> list[dict[str, Any]]:
        """Lists the settings among which cross-validation picks the class's best. The first wins a tie."""
        return [{}]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        """Draws settings for a sampled model, given the class's best and the model's share of the training rows."""
        return dict(best)

    @abstractmethod
    def fit(self, training: Examples, recipe: Recipe) -> Model:
        """Fits a model on these rows, which may lack a class. The recipe leaves at least one feature."""

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        """Guesses the time of one fit on one core. That sizes batches, the forecast and the search for sets."""
        return 0.02 + 2e-6 * rows * columns

    def effort(self, settings: dict[str, Any]) -> float:
        """Guesses how many times longer than usual it takes to fit and predict with these settings."""
        return 1.0

    def real_refits(self, features: int) -> float:
        """Guesses how many fits it costs to drop each of so many features in turn."""
        return features

    def tune(self, inner_folds: Sequence[InnerFold], metric: Metric, seed: int) -> tuple[dict[str, Any], float]:
        """Gives the settings that score best on the inner folds, and their mean score."""
        amounts = SMOOTHINGS if self.can_be_certain and metric.reads_probabilities else (0.0,)
        recipes, tried = [Recipe(self.name, settings, seed=seed) for settings in self.grid()], []
        by_inner_fold = (self.fit_grid(inner.training, recipes) for inner in inner_folds)
        for settings, *models in zip(self.grid(), *by_inner_fold, strict=True):
            predictions = [
                (model.predict(inner.validation), inner.validation)
                for model, inner in zip(models, inner_folds, strict=True)
            ]
            for amount in amounts:
                scores = [metric.score(rows, smooth(predicted, rows.guess, amount)) for predicted, rows in predictions]
                tried.append((settings | ({SMOOTHING: amount} if amount else {}), float(np.mean(scores))))
        return max(tried, key=lambda pair: metric.sign * round(pair[1], 12))

    def fit_grid(self, training: Examples, recipes: Sequence[Recipe]) -> Iterator[Model]:
        """Fits recipes that are only compared with each other, so their models may be rough."""
        return (self.build(training, recipe) for recipe in recipes)

    def build(self, training: Examples, recipe: Recipe) -> Model:
        """Fits a recipe, and moves or smooths the model if it says so. With no feature left, it is a constant."""
        if recipe.leaning:
            return self.surroundings(training, recipe).model(recipe)
        if len(recipe.without) == len(training.encoder.features):
            return Constant(training.never_certain())
        model, amount = self.fit(training, recipe), recipe.settings.get(SMOOTHING)
        return Smoothed(model, training.guess, amount) if amount else model

    def penalty(self, training: Examples, recipe: Recipe) -> np.ndarray | float:
        """Gives the ridge penalty on each coefficient of a model's `basis`, against the summed loss."""
        return 1.0

    def surroundings(self, training: Examples, recipe: Recipe) -> "Surroundings":
        """Gives the models around the ordinary fit that a recipe leans from. They are kept with the rows."""
        upright = recipe.upright
        return training.memoised(("surroundings", upright.key), Surroundings, self, training, upright)

    def fit_variants(
        self, model: Model, training: Examples, base: Recipe, variants: Sequence[Recipe]
    ) -> Iterator[Model]:
        """Fits recipes that drop further features of `base`. `model` is that of `base`, to start from."""
        for recipe in variants:
            yield self.build(training, recipe)

    def predict_variants(
        self, model: Model, training: Examples, base: Recipe, variants: Sequence[Recipe], rows: Rows
    ) -> Iterator[np.ndarray]:
        """Yields what the models of `fit_variants` predict for some rows."""
        for variant in self.fit_variants(model, training, base, variants):
            yield variant.predict(rows)


class GamClass(ModelClass):
    """A class whose logit is a sum of one term a feature. It has no interaction, and is cheap to refit and explain."""

    variants_a_task = 8
    refits_repeat = False
    seconds_a_swap, seconds_of_coalitions = 8e-8, 0.035

    def real_refits(self, features: int) -> float:
        return 0.08 * features


class Surroundings:
    """An ordinary fit, and the leaning models around it. Without a feature, it is fitted again and moved alike."""

    def __init__(self, model_class: ModelClass, training: Examples, upright: Recipe) -> None:
        self._class, self._training, self._upright = model_class, training, upright
        basis = model_class.build(training, upright).basis()
        assert basis is not None
        self.basis = basis

    @cached_property
    def ellipsoid(self) -> Ellipsoid:
        """Gives the quadratic model of the training loss around the fit."""
        return Ellipsoid(self.basis, self._training, self._class.penalty(self._training, self._upright))

    def model(self, recipe: Recipe) -> Model:
        """Builds the model of a leaning recipe, which may lack one feature."""
        change = self._change(recipe)
        if not recipe.without:
            return self.basis.moved(self.basis.model, change)
        (feature,) = recipe.without
        return self.basis.moved(self._refits[feature], self.ellipsoid.without_each(change)[:, feature])

    def logits_without_each(self, recipe: Recipe, rows: Rows) -> np.ndarray:
        """Gives the logits of a leaning recipe without each feature, as (outputs, features, rows), building none."""
        logits = rows.memoised((self, "logits"), lambda: np.stack([refit.logits(rows) for refit in self._refits], 1))
        return logits + self.basis.shifts(self._refits, rows, self.ellipsoid.without_each(self._change(recipe)))

    def _change(self, recipe: Recipe) -> np.ndarray:
        leaning = recipe.leaning
        assert leaning is not None
        if leaning.directions:
            return leaning.change(recipe.fold, self.basis)
        return leaning.push * self.ellipsoid.widening(leaning.feature)

    @cached_property
    def _refits(self) -> list[Model]:
        recipes = [self._upright.dropping(j) for j in range(len(self._training.encoder.features))]
        return list(self._class.fit_variants(self.basis.model, self._training, self._upright, recipes))
