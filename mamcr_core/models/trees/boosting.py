"""Histogram gradient boosting."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.base import Model, Recipe
from mamcr_core.models.compiled import CompiledModel, Tile
from mamcr_core.models.estimator import ScikitClass
from mamcr_core.models.trees.flat import Tree, Trees, flatten
from mamcr_core.models.trees.kernels import add_leaves, write_pair_sums

ROUNDS = 30


class BoostingModel(CompiledModel):
    @cached_property
    def _trees(self) -> list[Trees]:
        """The trees of each output. Scikit-learn has no public way to them, so the tests compare the predictions."""
        by_output = zip(*self.estimator._predictors, strict=True)
        ensembles = []
        for predictors, baseline in zip(by_output, self.estimator._baseline_prediction.ravel(), strict=True):
            trees = [_as_tree(predictor.nodes) for predictor in predictors]
            trees[0] = trees[0]._replace(values=trees[0].values + baseline)
            ensembles.append(flatten(trees))
        return ensembles

    def _predict(self, inputs: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(self._trees), inputs.shape[1]))
        for output, trees in enumerate(self._trees):
            add_leaves(trees, inputs, scores[output : output + 1])
        return self._link(scores)

    def _predict_tile(self, tile: Tile) -> np.ndarray:
        shape = (len(self._trees), len(tile.keeps), tile.rows.shape[1], len(tile.weights))
        scores = np.empty(shape, tile.weights.dtype)
        for trees, sums in zip(self._trees, scores, strict=True):
            write_pair_sums(trees, tile.rows, tile.donors, tile.keeps, sums)
        return self._link(scores) @ tile.weights


def _as_tree(nodes: np.ndarray) -> Tree:
    column, threshold = nodes["feature_idx"], nodes["num_threshold"]
    return Tree(nodes["is_leaf"], column, threshold, nodes["left"], nodes["right"], nodes["value"][:, None])


class Boosting(ScikitClass):
    """`leaves` is the most in a tree, and `column_share` the share of the columns that compete for each split."""

    name = "boosting"
    default_models = 60
    coalition_budget = 12_000_000

    def grid(self) -> list[dict[str, Any]]:
        return [
            {"leaves": 6, "learning_rate": 0.2, "column_share": 0.5},
            {"leaves": 12, "learning_rate": 0.2, "column_share": 0.5},
            {"leaves": 24, "learning_rate": 0.2, "column_share": 0.5},
        ]

    def vary(self, best: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
        return {
            "leaves": round(best["leaves"] * 2 ** rng.uniform(-0.6, 0.4)),
            "learning_rate": round(best["learning_rate"] * 2 ** rng.uniform(-0.7, 0.7), 3),
            "column_share": round(rng.uniform(0.25, 1), 2),
        }

    def _fit(self, training: Examples, recipe: Recipe) -> Model:
        kind = HistGradientBoostingRegressor if training.task == "regression" else HistGradientBoostingClassifier
        estimator = kind(
            max_iter=ROUNDS,
            max_leaf_nodes=recipe.settings["leaves"],
            learning_rate=recipe.settings["learning_rate"],
            max_features=float(recipe.settings["column_share"]),
            min_samples_leaf=int(np.clip(len(training) // 20, 2, 20)),
            # Without it, a leaf of a rare class takes an enormous Newton step.
            l2_regularization=1.0,
            max_bins=127,
            early_stopping=False,
            random_state=recipe.seed,
        )
        return BoostingModel(estimator, training, recipe)

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        return outputs * (0.025 + 4e-4 * columns + 2.5e-7 * rows * columns)
