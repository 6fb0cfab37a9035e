"""Random forests."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.base import Recipe
from mamcr_core.models.compiled import CompiledModel
from mamcr_core.models.estimator import ScikitClass
from mamcr_core.models.fitted import Model
from mamcr_core.models.tiles import Tile
from mamcr_core.models.trees.flat import Tree, Trees, flatten
from mamcr_core.models.trees.kernels import add_leaves, sum_over_donors

TREES = 25
MOST_LEAVES = 512
MOST_ROWS_FOR_WHOLE_TREES = 2000  # limiting the leaves slows the fit, and smaller trees need no limit
MOST_ROWS_A_TREE = 10_000


class ForestModel(CompiledModel):
    input_dtype = np.float32
    sampled_dtype = np.float64  # a forest can be certain, and the log of 1 - p would then be that of a rounding error

    @cached_property
    def _trees(self) -> Trees:
        parts = [part.tree_ for part in self.estimator.estimators_]
        outputs = slice(None) if self.task == "multiclass" else slice(-1, None)
        return flatten(
            [
                Tree(
                    tree.children_left < 0,
                    tree.feature,
                    tree.threshold,
                    tree.children_left,
                    tree.children_right,
                    tree.value[:, 0, outputs] / len(parts),
                )
                for tree in parts
            ]
        )

    def _predict(self, inputs: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(self._trees.values), inputs.shape[1]))
        add_leaves(self._trees, inputs, sums)
        return sums

    def _predict_tile(self, tile: Tile) -> np.ndarray:
        return sum_over_donors(self._trees, *tile)


class _WithoutCloning:
    """Makes the same trees as scikit-learn does, which spends much of a small fit on cloning them."""

    def _make_estimator(self: Any, append: bool, random_state: np.random.RandomState) -> Any:
        settings = {name: getattr(self, name) for name in self.estimator_params}
        settings["random_state"] = random_state.randint(np.iinfo(np.int32).max)
        return type(self.estimator_)(**settings)


class _Classifier(_WithoutCloning, RandomForestClassifier):
    pass


class _Regressor(_WithoutCloning, RandomForestRegressor):
    pass


class Forest(ScikitClass):
    """`leaf_rows` is the least size of a leaf. Of n columns, n ** `columns_power` compete for each split."""

    name = "forest"
    default_models = 60
    takes_weights = True
    can_be_certain = True
    coalition_budget = 28_000_000
    coalition_effort = 5  # one row on which it is certain and wrong can carry as much loss as a whole feature saves

    def grid(self) -> list[dict[str, Any]]:
        return [
            {"leaf_rows": 1, "columns_power": 0.4},
            {"leaf_rows": 4, "columns_power": 0.5},
            {"leaf_rows": 12, "columns_power": 0.7},
        ]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        return {
            "leaf_rows": max(1, round(best["leaf_rows"] * 2 ** rng.uniform(-1, 1.5))),
            "columns_power": round(float(np.clip(best["columns_power"] + rng.uniform(-0.25, 0.25), 0, 1)), 2),
        }

    def _fit(self, training: Examples, recipe: Recipe) -> Model:
        columns = len(training.encoder.columns_without(recipe.without))
        estimator = (_Regressor if training.task == "regression" else _Classifier)(
            n_estimators=TREES,
            min_samples_leaf=max(1, min(recipe.settings["leaf_rows"], len(training) // 20)),
            max_features=round(columns ** recipe.settings["columns_power"]),
            max_leaf_nodes=MOST_LEAVES if len(training) > MOST_ROWS_FOR_WHOLE_TREES else None,
            max_samples=min(len(training), MOST_ROWS_A_TREE),
            random_state=recipe.seed,
        )
        return ForestModel(estimator, training, recipe)

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        return 0.025 + 1.8e-5 * min(rows, MOST_ROWS_A_TREE) + 3.5e-8 * rows * columns
