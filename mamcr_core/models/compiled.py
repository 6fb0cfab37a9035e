"""Models that scikit-learn fits and our compiled loops evaluate."""

from abc import abstractmethod
from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn import config_context

from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.base import Coalitions
from mamcr_core.models.estimator import FittedEstimator

TILE_SIDE = 64  # the bits of a machine word
TILE_COALITIONS = 32  # few enough for a tile's scores to stay in the processor's cache


class Tile(NamedTuple):
    """A part of a coalition plan, in the model's own columns."""

    rows: np.ndarray  # (columns, rows)
    donors: np.ndarray  # (columns, donors)
    weights: np.ndarray  # (donors,), in the precision that is wanted of the result
    keeps: np.ndarray  # bool (coalitions, columns): True where the row keeps its own value


class CompiledModel(FittedEstimator):
    """Subclasses predict with the estimator's outputs on the first axis, and a regression target standardised."""

    input_dtype: type[np.floating] = np.float64  # what the estimator rounds its input to
    sampled_dtype: type[np.floating] = np.float32  # of the sums in a plan that is not exact

    @abstractmethod
    def _predict(self, inputs: np.ndarray) -> np.ndarray:
        """(outputs, rows), from (columns, rows)."""

    @abstractmethod
    def _predict_tile(self, tile: Tile) -> np.ndarray:
        """(outputs, coalitions, rows): the weighted sum of the predictions over the tile's donors."""

    def _learn(self, design: np.ndarray, target: np.ndarray) -> None:
        if self.task == "regression":
            # A network needs this, and it keeps the trees' sums accurate whatever the target's units.
            self.centre, self.scale = float(target.mean()), float(target.std()) or 1.0
            target = (target - self.centre) / self.scale
        with config_context(assume_finite=True, skip_parameter_validation=True):
            super()._learn(design, target)

    def predict(self, rows: Rows) -> np.ndarray:
        return self._finish(self._predict(self._inputs(rows.design)))

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        explained, background = plan.explained.design, plan.background.design
        weights = plan.donor_weights.astype(np.float64 if plan.exact else self.sampled_dtype)
        means = np.empty((*plan.masks.shape[:2], plan.rows.shape[1], self.n_outputs))
        for block, (rows, donors, masks) in enumerate(zip(plan.rows, plan.donors, plan.masks, strict=True)):
            own = [(part, self._inputs(explained[rows[part]])) for part in _parts(len(rows), TILE_SIDE)]
            lent = [(self._inputs(background[donors[part]]), weights[part]) for part in _parts(len(donors), TILE_SIDE)]
            keeps = [(part, masks[part].take(self.owners, axis=1)) for part in _parts(len(masks), TILE_COALITIONS)]
            for (row_part, values), (mask_part, kept) in product(own, keeps):
                sums = [self._predict_tile(Tile(values, *some_donors, kept)) for some_donors in lent]
                means[block, mask_part, row_part] = self._finish(np.sum(sums, axis=0, dtype=float))
        return means

    def _inputs(self, design: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(design.T[self.columns].astype(self.input_dtype, copy=False), float)

    def _link(self, scores: np.ndarray) -> np.ndarray:
        """Scores, with the outputs on the first axis, become predictions in place."""
        if self.task == "regression":
            return scores
        if len(scores) > 1:
            scores -= scores.max(axis=0)
            np.exp(scores, out=scores)
            return np.divide(scores, scores.sum(axis=0), out=scores)
        with np.errstate(over="ignore"):
            np.exp(np.negative(scores, out=scores), out=scores)
        scores += 1
        return np.divide(1, scores, out=scores)

    def _finish(self, predicted: np.ndarray) -> np.ndarray:
        predicted = np.moveaxis(predicted, 0, -1)
        if self.task == "regression":
            return self.centre + self.scale * predicted
        # Rounding can carry a sum of probabilities just past 1.
        return self.as_outputs(np.minimum(predicted, 1))


def _parts(length: int, most: int) -> list[slice]:
    return [slice(start, start + most) for start in range(0, length, most)]
