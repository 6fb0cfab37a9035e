"""The additive class: a curve for each number, fitted as a linear model of its pieces."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from mamcr_core.data.dataset import date_text
from mamcr_core.evaluation.encoding import DesignColumn, Encoder, Piece, Scaled
from mamcr_core.evaluation.knots import even_knots
from mamcr_core.models.linear.logistic import Linear

MOST_STEPS = 12  # values in a scale of whole numbers
MOST_PIECES = 16
CURVE_COLUMNS = 500  # shared among all numbers, since a fit is cubic in its columns


class Ramps:
    """Each column climbs from 0 to 1 between two knots. Penalising the climbs keeps the curve smooth."""

    def __init__(self, index: int, name: str, knots: np.ndarray, fill: float, *, is_date: bool) -> None:
        self.knots, self.fill = knots, fill
        labels = [date_text(int(knot)) if is_date else f"{knot:.6g}" for knot in knots]
        self.columns = [
            DesignColumn(index, f"{name} from {start} to {end}", span, bends=True)
            for (start, end), span in zip(pairwise(labels), np.diff(knots).tolist(), strict=True)
        ]

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        filled = np.where(np.isnan(values), self.fill, values)[:, None]
        np.clip((filled - self.knots[:-1]) / np.diff(self.knots), 0, 1, out=out)


class Steps:
    def __init__(self, index: int, name: str, levels: np.ndarray) -> None:
        self.levels = levels
        self.columns = [DesignColumn(index, f"{name} = {level:.15g}", bends=True) for level in levels]

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        out[:] = values[:, None] == self.levels


class Curves(Encoder):
    """The usual columns, and for each number further ones that bend its line."""

    def __init__(self, plain: Encoder) -> None:
        numbers = max(sum(not feature.is_category for feature in plain.features), 1)
        rows = len(plain.training_values)
        self._most_pieces = min(round(rows ** (1 / 3)), MOST_PIECES, CURVE_COLUMNS // numbers, max(rows // numbers, 2))
        super().__init__(plain.features, plain.training_values, capped=True)

    def _number(self, index: int, values: np.ndarray) -> Sequence[Piece]:
        feature = self.features[index]
        line = Scaled(index, feature, values, self.capped)
        known = values[~np.isnan(values)]
        distinct = np.unique(known)
        if len(distinct) <= 2 or self._most_pieces < 2:
            return [line]
        if len(distinct) <= min(MOST_STEPS, 3 * self._most_pieces) and not (distinct % 1).any() and not feature.is_date:
            return [line, Steps(index, feature.name, distinct)]
        knots = even_knots(known.clip(*line.limits), self._most_pieces)
        return [line, Ramps(index, feature.name, knots, line.fill, is_date=feature.is_date)]


class Additive(Linear):
    """`C` loosens the penalty on straight lines and on categories, and `bend` that on the curves' pieces."""

    name = "additive"

    def coding(self, encoder: Encoder) -> Encoder:
        return encoder.derived(Curves)

    def grid(self) -> list[dict[str, Any]]:
        pairs = ((0.3, 0.1), (0.03, 0.1), (0.2, 0.015), (0.03, 1.0), (2.0, 1.0), (10.0, 10.0))
        return [{"C": line, "bend": bend} for line, bend in pairs]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        return {name: float(f"{best[name] * 10 ** rng.uniform(-0.6, 0.6):.3g}") for name in ("C", "bend")}

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        return super().fit_seconds(rows, columns + min(6 * columns, CURVE_COLUMNS // 4), outputs)
