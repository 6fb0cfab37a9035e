"""The linear class: logistic regression, multinomial for several classes, and ridge for a numeric target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mamcr_core.evaluation.encoding import SINGLE_PRECISION_CELLS, Encoder
from mamcr_core.evaluation.rows import Examples, Rows, as_outputs
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear.glm import Hold, Solution, inverse_link, objective_of, solve, with_intercept
from mamcr_core.models.linear.terms import LinearModel


@dataclass(eq=False)
class _ForFitting:
    encoder: Encoder

    def encode(self, values: np.ndarray) -> np.ndarray:
        return with_intercept(self.encoder.encode(values))


def _bends(encoder: Encoder) -> np.ndarray:
    return np.array([column.bends for column in encoder.columns])


class Fitting:
    """A recipe's objective on some rows, and the way between its coefficients and a model."""

    def __init__(self, model_type: type[LinearModel], training: Examples, recipe: Recipe) -> None:
        rows, settings, without = training.collapsed, recipe.settings, recipe.without
        self.model_type, self.plain = model_type, training.encoder
        self.encoder = encoder = model_type.coding(training.encoder)
        self.columns = encoder.columns_without(without) if without else slice(None)
        self.centre, self.scale = training.standard
        wanted = (as_outputs(rows.target, rows.task, rows.n_classes) - self.centre) / self.scale
        if recipe.tilt:
            wanted = wanted + recipe.tilt.shift(rows, wanted.T).T
        penalty = np.where(encoder.derived(_bends), 1 / settings.get("bend", 1.0), 1 / settings["C"])
        design = rows.coded(encoder.derived(_ForFitting))
        rough = encoder.preprocessing.rows * len(encoder.columns) * rows.n_outputs > SINGLE_PRECISION_CELLS
        if without:
            design = design.take(np.append(self.columns, -1), 1)  # type: ignore[arg-type]
        self.objective = objective_of(rows.task, design, wanted, rows.weights, penalty[self.columns], rough=rough)
        self.owners = np.append(encoder.owner[self.columns], -1)

    def model(self, coefficients: np.ndarray, converged: bool) -> LinearModel:
        return self.model_type(self.plain, *self._slopes_and_intercepts(coefficients), converged)

    def solution(self, model: LinearModel, held: int | None = None) -> Solution:
        coefficients = np.column_stack([model.slopes[:, self.columns], model.intercepts - self.centre]) / self.scale
        return Solution(self.objective, coefficients, self.owners, held)

    def predictions(self, stack: np.ndarray, rows: Rows) -> np.ndarray:
        """(refits, rows, outputs), of a stack of coefficients."""
        design, (slopes, intercepts) = rows.coded(self.encoder), self._slopes_and_intercepts(stack.transpose(1, 0, 2))
        flat = slopes.reshape(-1, slopes.shape[-1]).astype(design.dtype) @ design.T
        logits = flat.reshape(*intercepts.shape, -1) + intercepts[..., None]
        return inverse_link(self.encoder.preprocessing.task, logits).transpose(1, 2, 0)

    def _slopes_and_intercepts(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = np.zeros((*coefficients.shape[:-1], len(self.encoder.columns)))
        slopes[..., self.columns] = coefficients[..., :-1] * self.scale
        return slopes, coefficients[..., -1] * self.scale + self.centre


class Linear(ModelClass):
    name = "logistic"
    model_type = LinearModel
    default_models = 200
    coalition_budget = 24_000_000
    leaning_search = "coefficients"
    sums_terms = True
    takes_weights = takes_tilt = True

    def grid(self) -> list[dict[str, Any]]:
        return [{"C": 1.0}, {"C": 0.1}, {"C": 10.0}, {"C": 0.01}]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        # Not around the best: on a small subset the same C is a far stronger penalty.
        return {"C": round(10 ** rng.uniform(-1.25, 1), 4)}

    def fit(self, training: Examples, recipe: Recipe) -> LinearModel:
        fitting = Fitting(self.model_type, training, recipe)
        model = fitting.model(*solve(fitting.objective))
        if recipe.leaning:
            solution = fitting.solution(model)
            ((stack, converged),) = solution.refits([_leaning(solution, *recipe.leaning)])
            return fitting.model(stack[0], converged)
        return model

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        a_row = 4e-9 * (columns + 30) * outputs**1.5 + 5e-11 * columns**2 * outputs
        return 7e-4 + rows * a_row + 2e-7 * columns**2 * outputs

    def fit_variants(
        self, model: Model, training: Examples, base: Recipe, variants: Sequence[Recipe]
    ) -> Iterator[Model]:
        # A search comes back to the same base many times, and its Hessian is half of the work.
        fitting, solution = training.once(("refitting", base.key), self._refitting, model, training, base)
        holds = [_further_hold(solution, base, recipe) for recipe in variants]
        models = (fitting.model(each, converged) for stack, converged in _refits(solution, holds) for each in stack)
        for recipe, hold in zip(variants, holds, strict=True):
            yield refit if hold and (refit := next(models)).converged else self.build(training, recipe)

    def predict_variants(
        self, model: Model, training: Examples, base: Recipe, variants: Sequence[Recipe], rows: Rows
    ) -> Iterator[np.ndarray]:
        fitting, solution = self._refitting(model, training, base)
        holds = [_further_hold(solution, base, recipe) for recipe in variants]
        found = (
            (each, ended) for stack, ended in _refits(solution, holds) for each in fitting.predictions(stack, rows)
        )
        for recipe, hold in zip(variants, holds, strict=True):
            yield refit[0] if hold and (refit := next(found))[1] else self.build(training, recipe).predict(rows)

    def _refitting(self, model: Model, training: Examples, base: Recipe) -> tuple[Fitting, Solution | None]:
        """A variant that is not one hold away from this solution, or does not converge from it, is fitted afresh."""
        fitting, held = Fitting(self.model_type, training, base), base.leaning[0] if base.leaning else None
        return fitting, fitting.solution(model, held) if isinstance(model, LinearModel) else None


def _refits(solution: Solution | None, holds: Sequence[Hold | None]) -> Iterator[tuple[np.ndarray, bool]]:
    return solution.refits([hold for hold in holds if hold]) if solution else iter(())


def _further_hold(solution: Solution | None, base: Recipe, variant: Recipe) -> Hold | None:
    dropped = set(variant.without) - set(base.without)
    if solution is None:
        return None
    if len(dropped) == 1 and variant.leaning == base.leaning:
        return dropped.pop(), 0.0
    if not dropped and variant.leaning and not base.leaning:
        return _leaning(solution, *variant.leaning)
    return None


def _leaning(solution: Solution, feature: int, push: float) -> Hold:
    """It widens the feature's term by `push` standard deviations."""
    columns, objective = (solution.owners == feature).nonzero()[0], solution.objective
    term = objective.design[:, columns] @ solution.coefficients[:, columns].T
    shares = objective.weights / objective.weights.sum()
    spread = float(np.sqrt((shares @ (term - shares @ term) ** 2).sum()))
    return feature, 1 + push / spread if spread > 1e-9 else 1.0
