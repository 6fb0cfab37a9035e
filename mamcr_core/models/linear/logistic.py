"""The linear class: logistic regression, multinomial for several classes, and ridge for a numeric target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mamcr_core.evaluation.encoding import SINGLE_PRECISION_CELLS, Encoder
from mamcr_core.evaluation.rows import Examples, Rows, as_outputs
from mamcr_core.models.base import GamClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear.glm import ROUGH_TOLERANCE, Solution, objective_of, solve, with_intercept
from mamcr_core.models.linear.monotone import constraints, solve_within
from mamcr_core.models.linear.terms import LinearModel
from mamcr_core.models.link import inverse_link


@dataclass(eq=False)
class _ForFitting:
    encoder: Encoder

    def encode(self, values: np.ndarray) -> np.ndarray:
        return with_intercept(self.encoder.encode(values))


def _bends(encoder: Encoder) -> np.ndarray:
    return np.array([column.bends for column in encoder.columns])


def _penalty(encoder: Encoder, recipe: Recipe) -> np.ndarray:
    return np.where(encoder.derived(_bends), 1 / recipe.settings.get("bend", 1.0), 1 / recipe.settings["C"])


class Fitting:
    """A recipe's objective on some rows, and the way between its coefficients and a model."""

    def __init__(self, model_type: type[LinearModel], training: Examples, recipe: Recipe) -> None:
        rows, without = training.collapsed, recipe.without
        self.model_type, self.plain = model_type, training.encoder
        self.encoder = encoder = model_type.coding(training.encoder)
        self.columns = encoder.columns_without(without) if without else slice(None)
        self.centre, self.scale = training.standard
        y = (as_outputs(rows.target, rows.task, rows.n_classes) - self.centre) / self.scale
        if recipe.tilt:
            y = y + recipe.tilt.shift(rows, y.T).T
        penalty = _penalty(encoder, recipe)
        design = rows.coded(encoder.derived(_ForFitting))
        rough = encoder.preprocessing.rows * len(encoder.columns) * rows.n_outputs > SINGLE_PRECISION_CELLS
        if without:
            design = design.take(np.append(self.columns, -1), 1)  # type: ignore[arg-type]
        self.objective = objective_of(rows.task, design, y, rows.weights, penalty[self.columns], rough=rough)
        self.owners = np.append(encoder.owner[self.columns], -1)

    def model(self, coefficients: np.ndarray, converged: bool) -> LinearModel:
        """Turns the objective's coefficients into a model in the target's own units."""
        return self.model_type(self.plain, *self._slopes_and_intercepts(coefficients), converged)

    def solution(self, model: LinearModel) -> Solution:
        """Turns a model back into the objective's coefficients."""
        coefficients = np.column_stack([model.slopes[:, self.columns], model.intercepts - self.centre]) / self.scale
        return Solution(self.objective, coefficients, self.owners)

    def predictions(self, stack: np.ndarray, rows: Rows) -> np.ndarray:
        """Gives what a stack of coefficients predicts for some rows, as (refits, rows, outputs)."""
        design, (slopes, intercepts) = rows.coded(self.encoder), self._slopes_and_intercepts(stack.transpose(1, 0, 2))
        flat = slopes.reshape(-1, slopes.shape[-1]).astype(design.dtype) @ design.T
        logits = flat.reshape(*intercepts.shape, -1) + intercepts[..., None]
        return inverse_link(self.encoder.preprocessing.task, logits).transpose(1, 2, 0)

    def _slopes_and_intercepts(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = np.zeros((*coefficients.shape[:-1], len(self.encoder.columns)))
        slopes[..., self.columns] = coefficients[..., :-1] * self.scale
        return slopes, coefficients[..., -1] * self.scale + self.centre


class Linear(GamClass):
    """The linear class. Its one setting, `C`, is the inverse of the ridge penalty."""

    name = "logistic"
    model_type = monotone_type = LinearModel
    default_models = 200
    coalition_budget = 24_000_000
    takes_weights = takes_tilt = takes_monotone = can_lean = True

    def grid(self) -> list[dict[str, Any]]:
        return [{"C": 1.0}, {"C": 0.1}, {"C": 10.0}, {"C": 0.01}]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        # Not around the best: on a small subset the same C is a far stronger penalty.
        return {"C": round(10 ** rng.uniform(-1.25, 1), 4)}

    def fit(self, training: Examples, recipe: Recipe) -> LinearModel:
        fitting = Fitting(self.monotone_type if recipe.monotone else self.model_type, training, recipe)
        coefficients, converged = solve(fitting.objective)
        if recipe.monotone:
            rises = constraints(fitting.encoder, recipe.monotone, fitting.columns)
            coefficients, converged = solve_within(fitting.objective, coefficients, rises)
        return fitting.model(coefficients, converged)

    def fit_grid(self, training: Examples, recipes: Sequence[Recipe]) -> Iterator[Model]:
        """Fits the recipes roughly, each from the solution of the one before."""
        coefficients = None
        for recipe in recipes:
            fitting = Fitting(self.model_type, training, recipe)
            coefficients, converged = solve(fitting.objective._replace(tolerance=ROUGH_TOLERANCE), coefficients)
            yield fitting.model(coefficients, converged)

    def penalty(self, training: Examples, recipe: Recipe) -> np.ndarray:
        return np.append(0, _penalty(self.model_type.coding(training.encoder), recipe))

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        a_row = 4e-9 * (columns + 30) * outputs**1.5 + 5e-11 * columns**2 * outputs
        return 7e-4 + rows * a_row + 2e-7 * columns**2 * outputs

    def fit_variants(
        self, model: Model, training: Examples, base: Recipe, variants: Sequence[Recipe]
    ) -> Iterator[Model]:
        # A search comes back to the same base many times, and its Hessian is half of the work.
        fitting, solution = training.memoised(("refitting", base.key), self._refitting, model, training, base)
        dropped = [_one_more(solution, base, recipe) for recipe in variants]
        models = (fitting.model(each, converged) for stack, converged in _refits(solution, dropped) for each in stack)
        for recipe, feature in zip(variants, dropped, strict=True):
            yield refit if feature is not None and (refit := next(models)).converged else self.build(training, recipe)

    def predict_variants(
        self, model: Model, training: Examples, base: Recipe, variants: Sequence[Recipe], rows: Rows
    ) -> Iterator[np.ndarray]:
        fitting, solution = self._refitting(model, training, base)
        dropped = [_one_more(solution, base, recipe) for recipe in variants]
        found = (
            (each, ended) for stack, ended in _refits(solution, dropped) for each in fitting.predictions(stack, rows)
        )
        for recipe, feature in zip(variants, dropped, strict=True):
            is_refit = feature is not None and (refit := next(found))[1]
            yield refit[0] if is_refit else self.build(training, recipe).predict(rows)

    def _refitting(self, model: Model, training: Examples, base: Recipe) -> tuple[Fitting, Solution | None]:
        """Gives the objective and solution that variants start from. A model that is not linear has no solution."""
        fitting = Fitting(self.model_type, training, base)
        return fitting, fitting.solution(model) if isinstance(model, LinearModel) else None


def _refits(solution: Solution | None, dropped: Sequence[int | None]) -> Iterator[tuple[np.ndarray, bool]]:
    return solution.refits([feature for feature in dropped if feature is not None]) if solution else iter(())


def _one_more(solution: Solution | None, base: Recipe, variant: Recipe) -> int | None:
    """Gives the one further feature that a variant drops, or None if it must be fitted afresh."""
    dropped = set(variant.without) - set(base.without)
    return dropped.pop() if solution and len(dropped) == 1 else None
