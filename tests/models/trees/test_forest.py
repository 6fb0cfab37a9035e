import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from support.problems import TASKS
from support.splits import keep_estimators, mixed_split, recipe_for, split_of

from mamcr_core.data.dataset import Feature
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.trees.forest import MOST_LEAVES, Forest


@pytest.fixture(autouse=True)
def estimators(monkeypatch):
    keep_estimators(monkeypatch)


@pytest.mark.parametrize("task", TASKS)
def test_impurity_importances_are_scikit_learns_summed_by_feature(task):
    training = mixed_split(task).training
    model = Forest().build(training, recipe_for(Forest(), without=(2,), seed=5))
    plain, target = RandomForestClassifier(), training.target
    if task == "regression":
        plain, target = RandomForestRegressor(), (target - target.mean()) / target.std()
    plain.set_params(**model.estimator.get_params()).fit(training.coded(model.encoder)[:, [0, 1, 2, 3, 4, 7]], target)
    size, *colours, flag = plain.feature_importances_
    np.testing.assert_allclose(model.impurity_importances(), [size, sum(colours), 0, flag], atol=1e-12)
    assert size > 0.6


def test_it_splits_at_a_round_number_and_no_leaf_holds_under_five_rows():
    values = np.tile([-1.37, 3.21, 3.21, 3.21], 25)[:, None]
    split = split_of((Feature("x"),), values, (values[:, 0] > 0).astype(int), "binary")
    model = Forest().build(split.training, recipe_for(Forest()))
    assert model.predict(Rows(np.array([[-1e-9], [0.0], [1e-9]]), split.encoder))[:, 0] == pytest.approx([0, 0, 1])
    trees = Forest().build(mixed_split("regression").training, recipe_for(Forest())).estimator.estimators_
    assert min(tree.tree_.n_node_samples.min() for tree in trees) == 5


def test_trees_stay_small_on_many_rows():
    model = Forest().build(mixed_split("regression", rows=9000).training, recipe_for(Forest()))
    assert {tree.get_n_leaves() for tree in model.estimator.estimators_} == {MOST_LEAVES}
