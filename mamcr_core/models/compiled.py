"""Models that scikit-learn fits, and that our compiled loops evaluate from plain arrays."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from sklearn import config_context

from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.models.base import Recipe
from mamcr_core.models.estimator import fit_estimator, in_our_outputs
from mamcr_core.models.fitted import Arrays, Coalitions, Model, require, shaped
from mamcr_core.models.link import to_probabilities
from mamcr_core.models.tiles import Tile, by_tiles


class CompiledModel(Model):
    """A scikit-learn model as plain arrays. Subclasses put outputs first, and standardise a numeric target."""

    sampled_dtype: type[np.floating] = np.float32  # of the sums in a plan that is not exact

    def __init__(self, arrays: Arrays, encoder: Encoder) -> None:
        self.arrays, self.encoder = arrays, self.coding(encoder)
        self.task, self.n_outputs = encoder.preprocessing.task, encoder.preprocessing.outputs
        self.columns, self.classes_seen = (np.array(arrays[name], np.intp).ravel() for name in ("columns", "classes"))
        self.owners = self.encoder.owner[self.columns]
        self.centre, self.scale = shaped(arrays["unit"], float, 2).tolist()
        require(self.task != "multiclass" or 0 <= self.classes_seen.min() <= self.classes_seen.max() < self.n_outputs)

    @staticmethod
    def coding(encoder: Encoder) -> Encoder:
        """Gives the encoder of the columns that it reads."""
        return encoder

    @classmethod
    def fitted(cls, estimator: Any, training: Examples, recipe: Recipe) -> Self:
        """Fits the estimator on the columns that the recipe allows, and keeps what it learnt."""
        encoder = cls.coding(training.encoder)
        columns, target = encoder.columns_without(recipe.without), training.target
        # A network needs this, and it keeps the trees' sums accurate whatever the target's units.
        centre, scale = (target.mean(), target.std() or 1.0) if training.task == "regression" else (0, 1)
        design = training.coded(encoder)[:, columns]
        with config_context(assume_finite=True, skip_parameter_validation=True):
            seen = fit_estimator(estimator, design, (target - centre) / scale, training)
        shared = {"columns": columns, "classes": seen, "unit": np.array([centre, scale], float)}
        return cls(shared | cls._learnt(estimator, design, training), training.encoder)

    def to_arrays(self) -> Arrays:
        return self.arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, encoder: Encoder) -> Self:
        return cls(arrays, encoder)

    @staticmethod
    @abstractmethod
    def _learnt(estimator: Any, design: np.ndarray, training: Examples) -> Arrays:
        """Gives the arrays that the fitted estimator holds."""

    @abstractmethod
    def _predict(self, inputs: np.ndarray) -> np.ndarray:
        """Predicts (outputs, rows) from inputs of (columns, rows)."""

    @abstractmethod
    def _predict_tile(self, tile: Tile) -> np.ndarray:
        """Gives the weighted sum of the predictions over a tile's background, as (outputs, coalitions, rows)."""

    def predict(self, rows: Rows) -> np.ndarray:
        return self._finish(self._predict(self._inputs(rows)))

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        explained, background = self._inputs(plan.explained), self._inputs(plan.background)
        return self._finish(by_tiles(plan, explained, background, self.owners, self._predict_tile, self.sampled_dtype))

    def _inputs(self, rows: Rows) -> np.ndarray:
        return np.ascontiguousarray(rows.coded(self.encoder).T[self.columns], float)

    def _link(self, scores: np.ndarray) -> np.ndarray:
        """Turns scores, with the outputs on the first axis, into predictions."""
        return scores if self.task == "regression" else to_probabilities(scores)

    def _finish(self, predicted: np.ndarray) -> np.ndarray:
        predicted = np.moveaxis(predicted, 0, -1)
        if self.task == "regression":
            return self.centre + self.scale * predicted
        # Rounding can carry a sum of probabilities just past 1.
        return in_our_outputs(np.minimum(predicted, 1), self.classes_seen, self.n_outputs)
