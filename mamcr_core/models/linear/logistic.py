"""The linear class: logistic regression, multinomial for several classes, and ridge for a numeric target."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mamcr_core.evaluation.encoding import SINGLE_PRECISION_CELLS, Encoder
from mamcr_core.evaluation.rows import Examples, Rows, as_outputs
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear.glm import Hold, Objective, Solution, inverse_link, objective_of, solve, with_intercept
from mamcr_core.models.linear.terms import LinearModel

REMEMBERED_NUMBERS = 100_000


@dataclass(eq=False)
class _ForFitting:
    encoder: Encoder

    def encode(self, values: np.ndarray) -> np.ndarray:
        return with_intercept(self.encoder.encode(values))


def _bends(encoder: Encoder) -> np.ndarray:
    return np.array([column.bends for column in encoder.columns])


def _solve_once(encoder: Encoder, key: bytes, objective: Objective) -> np.ndarray:
    """A candidate is fitted to be scored, and again to be explained. A fold's encoder keeps as many as is cheap."""
    known: dict[bytes, np.ndarray] = encoder.once("solutions", dict)
    coefficients = known[key] if key in known else solve(objective)
    if len(known) * coefficients.size < REMEMBERED_NUMBERS:
        known[key] = coefficients
    return coefficients


class _FreeFit:
    """The fit with no coefficient held, from which witnesses and LOFO's refits start."""

    def __init__(self, training: Examples, encoder: Encoder, recipe: Recipe, without: tuple[int, ...]) -> None:
        rows, settings = training.collapsed, recipe.settings
        self.task, self.encoder = rows.task, encoder
        self.columns = encoder.columns_without(without) if without else slice(None)
        self.centre, self.scale = training.standard
        wanted = (as_outputs(rows.target, rows.task, rows.n_classes) - self.centre) / self.scale
        if recipe.tilt:
            wanted = wanted + recipe.tilt.shift(rows, wanted.T).T
        penalty = np.where(encoder.derived(_bends), 1 / settings.get("bend", 1.0), 1 / settings["C"])
        design = rows.coded(encoder.derived(_ForFitting))
        rough = len(encoder.training_values) * len(encoder.columns) * rows.n_outputs > SINGLE_PRECISION_CELLS
        if without:
            design = design.take(np.concatenate([self.columns, [-1]]), 1)
        self.objective = objective_of(rows.task, design, wanted, rows.weights, penalty[self.columns], rough=rough)
        content = hashlib.sha256(repr((rows.task, settings, without, recipe.tilt)).encode())
        for part in (rows.patterns, rows.weights, rows.target):
            content.update(part.tobytes())
        coefficients = _solve_once(encoder, content.digest(), self.objective)
        self.solution = Solution(self.objective, coefficients, np.concatenate([encoder.owner[self.columns], [-1]]))

    def leaning(self, feature: int, push: float) -> Hold:
        """It widens the feature's term by `push` standard deviations."""
        columns, weights = (self.solution.owners == feature).nonzero()[0], self.objective.weights
        term, shares = (
            self.objective.design[:, columns] @ self.solution.coefficients[:, columns].T,
            weights / weights.sum(),
        )
        spread = float(np.sqrt((shares @ (term - shares @ term) ** 2).sum()))
        return feature, 1 + push / spread if spread > 1e-9 else 1.0

    def slopes_and_intercepts(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = np.zeros((*coefficients.shape[:-1], len(self.encoder.columns)))
        slopes[..., self.columns] = coefficients[..., :-1] * self.scale
        return slopes, coefficients[..., -1] * self.scale + self.centre

    def predict_each(self, refits: Iterable[np.ndarray], rows: Rows) -> Iterator[np.ndarray]:
        """The predictions of each refit, a stack of them at a time."""
        design = rows.coded(self.encoder)
        for stack in refits:
            slopes, intercepts = self.slopes_and_intercepts(stack.transpose(1, 0, 2))
            flat = slopes.reshape(-1, slopes.shape[-1]).astype(design.dtype) @ design.T
            yield from inverse_link(self.task, flat.reshape(*intercepts.shape, -1) + intercepts[..., None]).transpose(
                1, 2, 0
            )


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
        few_dropped, encoder = len(recipe.without) <= 1, self.coding(training.encoder)
        if few_dropped and not recipe.tilt:  # a class's best recipe and all its witnesses start from one fit
            free = training.once((encoder, repr(recipe.settings)), _FreeFit, training, encoder, recipe, ())
        else:
            free = _FreeFit(training, encoder, recipe, () if few_dropped else recipe.without)
        solution = free.solution
        if recipe.without and few_dropped:
            solution = solution.holding((recipe.without[0], 0.0))
        if recipe.leaning:
            solution = solution.holding(free.leaning(*recipe.leaning))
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


def _further_hold(model: Refittable, variant: Recipe) -> Hold | None:
    """The one hold that turns the model into the variant, if one does."""
    dropped = set(variant.without) - set(model.recipe.without)
    if len(dropped) == 1 and variant.leaning == model.recipe.leaning:
        return dropped.pop(), 0.0
    if not dropped and variant.leaning and not model.recipe.leaning:
        return model.free.leaning(*variant.leaning)
    return None
