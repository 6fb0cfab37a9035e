"""The additive class: a curve for each number, fitted as a linear model of its pieces."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from mamcr_core.evaluation.encoding import DesignColumn, Encoder, Piece, Scaled
from mamcr_core.evaluation.preprocessing import CURVE_COLUMNS, NumberCoding
from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.base import Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear.logistic import Fitting, Linear
from mamcr_core.models.linear.pairs import fit_with_pairs
from mamcr_core.models.linear.terms import LinearModel
from mamcr_core.text import amount, date_text


class Ramps:
    """Columns that each climb from 0 to 1 between two knots. Penalising the climbs keeps the curve smooth."""

    def __init__(self, index: int, name: str, knots: np.ndarray, fill: float, *, is_date: bool) -> None:
        self.knots, self.fill = knots, fill
        labels = [date_text(int(knot)) if is_date else amount(knot, 6) for knot in knots]
        self.columns = [
            DesignColumn(index, f"{name}: {start} to {end}", span, bends=True)
            for (start, end), span in zip(pairwise(labels), np.diff(knots).tolist(), strict=True)
        ]

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        filled = np.where(np.isnan(values), self.fill, values)[:, None]
        np.clip((filled - self.knots[:-1]) / np.diff(self.knots), 0, 1, out=out)


class Steps:
    """A column for each value of a short scale."""

    def __init__(self, index: int, name: str, levels: np.ndarray) -> None:
        self.levels = levels
        self.columns = [DesignColumn(index, f"{name} = {level:.15g}", bends=True) for level in levels]

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        out[:] = values[:, None] == self.levels


class Curves(Encoder):
    """The usual columns, and for each number further ones that bend its line."""

    def _number(self, index: int, coding: NumberCoding) -> Sequence[Piece]:
        feature = self.features[index]
        line = Scaled(index, feature, coding, capped=True)
        if coding.steps:
            return [line, Steps(index, feature.name, np.array(coding.steps))]
        if len(coding.knots) > 1:
            return [line, Ramps(index, feature.name, np.array(coding.knots), line.fill, is_date=feature.is_date)]
        return [line]


class JoinedCurves(Curves):
    """Curves with ramps in place of steps, so that they can be monotone between a short scale's values too."""

    def _number(self, index: int, coding: NumberCoding) -> Sequence[Piece]:
        return super()._number(index, replace(coding, steps=(), knots=tuple(sorted(coding.steps)) or coding.knots))


class JoinedModel(LinearModel):
    """An additive model on `JoinedCurves`."""

    kind = "joined"

    @staticmethod
    def coding(encoder: Encoder) -> Encoder:
        return encoder.derived(JoinedCurves.like)


class AdditiveModel(LinearModel):
    """A linear model on `Curves`."""

    kind = "additive"

    @staticmethod
    def coding(encoder: Encoder) -> Encoder:
        return encoder.derived(Curves.like)


class Additive(Linear):
    """The additive class. `C` loosens the penalty on lines and categories, and `bend` that on the curves' pieces."""

    name = "additive"
    model_type, monotone_type = AdditiveModel, JoinedModel

    def grid(self) -> list[dict[str, Any]]:
        pairs = ((0.3, 0.1), (0.03, 0.1), (0.2, 0.015), (0.03, 1.0), (2.0, 1.0), (10.0, 10.0))
        return [{"C": line, "bend": bend} for line, bend in pairs]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        return {name: float(f"{best[name] * 10 ** rng.uniform(-0.6, 0.6):.3g}") for name in ("C", "bend")}

    def build(self, training: Examples, recipe: Recipe) -> Model:
        if recipe.pairs:
            return fit_with_pairs(Fitting(self.model_type, training, recipe), training, recipe)
        return super().build(training, recipe)

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        return super().fit_seconds(rows, columns + min(6 * columns, CURVE_COLUMNS // 4), outputs)
