"""Models that scikit-learn fits and our compiled loops evaluate."""

from abc import abstractmethod

import numpy as np
from sklearn import config_context

from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.estimator import FittedEstimator
from mamcr_core.models.fitted import Coalitions
from mamcr_core.models.link import to_probabilities
from mamcr_core.models.tiles import Tile, by_tiles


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

    def _learn(self, design: np.ndarray, target: np.ndarray, weighting: dict[str, np.ndarray]) -> None:
        if self.task == "regression":
            # A network needs this, and it keeps the trees' sums accurate whatever the target's units.
            self.centre, self.scale = float(target.mean()), float(target.std()) or 1.0
            target = (target - self.centre) / self.scale
        with config_context(assume_finite=True, skip_parameter_validation=True):
            super()._learn(design, target, weighting)

    def predict(self, rows: Rows) -> np.ndarray:
        return self._finish(self._predict(self._inputs(rows.design)))

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        explained, background = self._inputs(plan.explained.design), self._inputs(plan.background.design)
        return self._finish(by_tiles(plan, explained, background, self.owners, self._predict_tile, self.sampled_dtype))

    def _inputs(self, design: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(design.T[self.columns].astype(self.input_dtype, copy=False), float)

    def _link(self, scores: np.ndarray) -> np.ndarray:
        """Scores, with the outputs on the first axis, become predictions."""
        return scores if self.task == "regression" else to_probabilities(scores)

    def _finish(self, predicted: np.ndarray) -> np.ndarray:
        predicted = np.moveaxis(predicted, 0, -1)
        if self.task == "regression":
            return self.centre + self.scale * predicted
        # Rounding can carry a sum of probabilities just past 1.
        return self.as_outputs(np.minimum(predicted, 1))
