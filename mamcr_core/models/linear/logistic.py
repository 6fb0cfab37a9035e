"""The linear class: logistic regression, multinomial for several classes, and ridge for a numeric target."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mamcr_core.evaluation.encoding import Encoder, centre_and_scale
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear.glm import Objective, Solution, inverse_link, objective_of, solve
from mamcr_core.models.linear.terms import LinearModel

REMEMBERED_NUMBERS = 100_000


def _no_solutions(_: Encoder) -> dict[bytes, np.ndarray]:
    return {}


def _bends(encoder: Encoder) -> np.ndarray:
    return np.array([column.bends for column in encoder.columns])


def _solve_once(encoder: Encoder, key: bytes, objective: Objective) -> Solution:
    """A candidate is fitted to be scored, and again to be explained. A fold's encoder keeps as many as is cheap."""
    known = encoder.derived(_no_solutions)
    coefficients = known[key] if key in known else solve(objective)
    if len(known) * coefficients.size < REMEMBERED_NUMBERS:
        known[key] = coefficients
    return Solution(objective, coefficients)


class _FreeFit:
    """The fit with no coefficient held, from which witnesses and LOFO's refits start."""

    def __init__(self, training: Examples, encoder: Encoder, recipe: Recipe, without: tuple[int, ...]) -> None:
        rows, settings = training.collapsed, recipe.settings
        self.task, self.encoder = rows.task, encoder
        self.columns = encoder.columns_without(without)
        self._owners = encoder.owner[self.columns]
        self.centre, self.scale = 0.0, 1.0
        if rows.task == "regression":
            self.centre, self.scale = centre_and_scale(training.target, training.weights)
        if rows.task == "multiclass":
            wanted = np.eye(rows.n_classes)[rows.target]
        else:
            wanted = (rows.target[:, None] - self.centre) / self.scale
        if recipe.tilt:
            wanted = wanted + recipe.tilt.shift(rows, wanted.T).T
        design = rows.coded(encoder)[:, self.columns] if without else rows.coded(encoder)
        penalty = 1 / np.where(encoder.derived(_bends), settings.get("bend", 1.0), settings["C"])
        self.objective = objective_of(rows.task, design, wanted, rows.weights, penalty[self.columns])
        content = hashlib.sha256(repr((rows.task, settings, without, recipe.tilt)).encode())
        for part in (rows.patterns, rows.weights, rows.target):
            content.update(part.tobytes())
        self.solution = _solve_once(encoder, content.digest(), self.objective)

    def hold(self, feature: int, push: float | None) -> tuple[np.ndarray, np.ndarray]:
        """The feature's columns and their coefficients: zero, or a multiple that widens its term by `push` s.d."""
        columns = (self._owners == feature).nonzero()[0]
        fitted = self.solution.coefficients[:, columns]
        if push is None:
            return columns, np.zeros(fitted.shape)
        term, weights = self.objective.design[:, columns] @ fitted.T, self.objective.weights
        spread = np.sqrt(np.average((term - np.average(term, 0, weights)) ** 2, 0, weights).sum())
        return columns, fitted * (1 + push / spread if spread > 1e-9 else 1)

    def slopes_and_intercepts(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = np.zeros((*coefficients.shape[:-1], len(self.encoder.columns)))
        slopes[..., self.columns] = coefficients[..., :-1] * self.scale
        return slopes, coefficients[..., -1] * self.scale + self.centre

    def predict_each(self, refits: Iterable[np.ndarray], rows: Rows) -> Iterator[np.ndarray]:
        """The predictions of each refit, a stack of them at a time."""
        design = rows.coded(self.encoder)
        for stack in refits:
            slopes, intercepts = self.slopes_and_intercepts(stack)
            flat = slopes.reshape(-1, slopes.shape[-1]).astype(design.dtype) @ design.T
            logits = flat.reshape(*intercepts.shape, -1) + intercepts[..., None]
            yield from inverse_link(self.task, logits, 1).transpose(0, 2, 1)


@dataclass
class Refittable(LinearModel):
    free: _FreeFit
    solution: Solution
    recipe: Recipe

    def __post_init__(self) -> None:
        free = self.free
        super().__init__(free.task, free.encoder, *free.slopes_and_intercepts(self.solution.coefficients))


class Linear(ModelClass):
    name = "logistic"
    default_models = 200
    coalition_budget = 24_000_000
    leaning_search = "coefficients"
    sums_terms = True
    takes_weights = takes_tilt = True

    def coding(self, encoder: Encoder) -> Encoder:
        return encoder

    def grid(self) -> list[dict[str, Any]]:
        return [{"C": 1.0}, {"C": 0.1}, {"C": 10.0}, {"C": 0.01}]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        # Not around the best: on a small subset the same C is a far stronger penalty.
        return {"C": round(10 ** rng.uniform(-1.25, 1), 4)}

    def fit(self, training: Examples, recipe: Recipe) -> Model:
        few_dropped = len(recipe.without) <= 1
        free = _FreeFit(training, self.coding(training.encoder), recipe, () if few_dropped else recipe.without)
        solution = free.solution
        if recipe.without and few_dropped:
            solution = solution.holding(free.hold(recipe.without[0], None))
        if recipe.leaning:
            solution = solution.holding(free.hold(*recipe.leaning))
        return Refittable(free, solution, recipe)

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        a_row = 4e-9 * (columns + 30) * outputs**1.5 + 5e-11 * columns**2 * outputs
        return 7e-4 + rows * a_row + 2e-7 * columns**2 * outputs

    def predict_variants(
        self, model: Model, training: Examples, recipes: Sequence[Recipe], rows: Rows
    ) -> Iterator[np.ndarray]:
        if not isinstance(model, Refittable):
            yield from super().predict_variants(model, training, recipes, rows)
            return
        holds = [_further_hold(model, recipe) for recipe in recipes]
        together = [hold for hold in holds if hold]
        predictions = model.free.predict_each(model.solution.refits(together), rows)
        for recipe, hold in zip(recipes, holds, strict=True):
            yield next(predictions) if hold else self.build(training, recipe).predict(rows)


def _further_hold(model: Refittable, variant: Recipe) -> tuple[np.ndarray, np.ndarray] | None:
    """The one hold that turns the model into the variant, if one does."""
    dropped = set(variant.without) - set(model.recipe.without)
    if len(dropped) == 1 and variant.leaning == model.recipe.leaning:
        return model.free.hold(dropped.pop(), None)
    if not dropped and variant.leaning and not model.recipe.leaning:
        return model.free.hold(*variant.leaning)
    return None
