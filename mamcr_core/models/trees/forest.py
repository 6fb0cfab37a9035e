"""Random forests."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS
from mamcr_core.data.dataset import Feature
from mamcr_core.evaluation.encoding import Encoder, Piece, Scaled
from mamcr_core.evaluation.preprocessing import NumberCoding
from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.base import Recipe
from mamcr_core.models.compiled import CompiledModel
from mamcr_core.models.estimator import ScikitClass
from mamcr_core.models.fitted import Arrays, Model, require, shaped
from mamcr_core.models.tiles import Tile
from mamcr_core.models.trees.flat import Tree, Trees, flatten, pruned
from mamcr_core.models.trees.kernels import add_leaves, sum_over_background

TREES = 25
MOST_LEAVES = 512
MOST_ROWS_FOR_WHOLE_TREES = 2000  # limiting the leaves slows the fit, and smaller trees need no limit
MOST_ROWS_A_TREE = 10_000


class _Binned(Scaled):
    def __init__(self, index: int, feature: Feature, coding: NumberCoding) -> None:
        super().__init__(index, feature, coding, capped=False)
        self._cuts = np.array(coding.cuts)

    def _scaled(self, filled: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._cuts, filled)


class _Bins(Encoder):
    """Codes each number as its bin. A tree would otherwise split halfway between two people's values."""

    def _number(self, index: int, coding: NumberCoding) -> Sequence[Piece]:
        return [_Binned(index, self.features[index], coding)]


class ForestModel(CompiledModel):
    """A fitted forest, without the nodes that hold too few individuals."""

    kind = "forest"
    sampled_dtype = np.float64  # a forest can be certain, and the log of 1 - p would then be that of a rounding error

    def __init__(self, arrays: Arrays, encoder: Encoder) -> None:
        super().__init__(arrays, encoder)
        n_splits, trees = len(arrays["column"]), len(arrays["roots"])
        outputs = len(self.classes_seen) if self.task == "multiclass" else 1
        self._trees = found = Trees(
            shaped(arrays["roots"], np.uint32, trees),
            shaped(arrays["column"], np.uint32, n_splits),
            shaped(arrays["threshold"], float, n_splits),
            shaped(arrays["children"], np.uint32, n_splits, 2),
            shaped(arrays["values"], float, outputs, n_splits + trees),
        )
        nodes = np.sort(np.append(found.roots, found.children))
        require(np.array_equal(nodes, np.arange(2 * n_splits + trees)) and (found.column < len(self.columns)).all())
        require((found.children > np.arange(n_splits)[:, None]).all())

    @staticmethod
    def coding(encoder: Encoder) -> Encoder:
        return encoder.derived(_Bins.like)

    @staticmethod
    def _learnt(estimator: Any, design: np.ndarray, training: Examples) -> Arrays:
        parts = [part.tree_ for part in estimator.estimators_]
        outputs = slice(None) if training.task == "multiclass" else slice(-1, None)
        trees, decreases = [], np.zeros((len(parts), estimator.n_features_in_))
        for part, decrease, is_told in zip(parts, decreases, _may_be_told(estimator, design, training), strict=True):
            left, right, impurity = (
                part.children_left,
                part.children_right,
                part.impurity * part.weighted_n_node_samples,
            )
            whole = Tree(left < 0, part.feature, part.threshold, left, right, part.value[:, 0, outputs] / len(parts))
            tree, nodes = pruned(whole, is_told)
            splits = nodes[~tree.is_leaf]
            np.add.at(
                decrease, part.feature[splits], impurity[splits] - impurity[left[splits]] - impurity[right[splits]]
            )
            decrease /= decrease.sum() or 1
            trees.append(tree)
        return flatten(trees)._asdict() | {"impurity": decreases.sum(0) / (decreases.sum() or 1)}

    def impurity_importances(self) -> np.ndarray:
        return np.bincount(self.owners, self.arrays["impurity"], len(self.encoder.features))

    def _predict(self, inputs: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(self._trees.values), inputs.shape[1]))
        add_leaves(self._trees, inputs, sums)
        return sums

    def _predict_tile(self, tile: Tile) -> np.ndarray:
        return sum_over_background(self._trees, *tile)


def _may_be_told(forest: Any, design: np.ndarray, training: Examples) -> Iterator[np.ndarray]:
    """Tells for each tree which of its nodes hold enough individuals. scikit-learn counts only rows."""
    if training.individuals.codes is None:
        yield from (np.ones(tree.tree_.node_count, bool) for tree in forest.estimators_)
        return
    for tree, drawn in zip(forest.estimators_, map(np.unique, forest.estimators_samples_), strict=True):
        rows, nodes = tree.decision_path(design[drawn]).nonzero()
        yield training.individuals[drawn[rows]].enough_in(nodes)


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
    """The class of forests.

    `leaf_rows` is the least size of a leaf. Of n columns, n ** `columns_power` compete for each split.
    """

    name = "forest"
    default_models = 60
    takes_weights = True
    can_be_certain = True
    coalition_budget = 28_000_000
    coalition_effort = 5  # one row on which it is certain and wrong can carry as much loss as a whole feature saves

    def grid(self) -> list[dict[str, Any]]:
        return [
            {"leaf_rows": FEWEST_INDIVIDUALS, "columns_power": 0.5},
            {"leaf_rows": FEWEST_INDIVIDUALS, "columns_power": 0.8},
            {"leaf_rows": 12, "columns_power": 0.7},
        ]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        return {
            "leaf_rows": max(FEWEST_INDIVIDUALS, round(best["leaf_rows"] * 2 ** rng.uniform(-1, 1.5))),
            "columns_power": round(float(np.clip(best["columns_power"] + rng.uniform(-0.25, 0.25), 0, 1)), 2),
        }

    def _fit(self, training: Examples, recipe: Recipe) -> Model:
        columns = len(training.encoder.columns_without(recipe.without))
        estimator = (_Regressor if training.task == "regression" else _Classifier)(
            n_estimators=TREES,
            min_samples_leaf=max(FEWEST_INDIVIDUALS, min(recipe.settings["leaf_rows"], len(training) // 20)),
            max_features=round(columns ** recipe.settings["columns_power"]),
            max_leaf_nodes=MOST_LEAVES if len(training) > MOST_ROWS_FOR_WHOLE_TREES else None,
            max_samples=min(len(training), MOST_ROWS_A_TREE),
            random_state=recipe.seed,
        )
        return ForestModel.fitted(estimator, training, recipe)

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        return 0.025 + 1.8e-5 * min(rows, MOST_ROWS_A_TREE) + 3.5e-8 * rows * columns
