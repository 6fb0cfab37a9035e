import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from support.problems import TASKS
from support.splits import mixed_split, recipe_for, split_of

from mamcr_core.data.dataset import Feature
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.trees.forest import MOST_LEAVES, Forest


@pytest.mark.parametrize("task", TASKS)
def test_impurity_importances_are_scikit_learns_summed_by_feature(task):
    training = mixed_split(task).training
    model = Forest().build(training, recipe_for(Forest(), without=(2,), seed=5))
    plain, target = RandomForestClassifier(), training.target
    if task == "regression":
        plain, target = RandomForestRegressor(), (target - target.mean()) / target.std()
    plain.set_params(**model.estimator.get_params()).fit(training.design[:, [0, 1, 2, 3, 4, 7]], target)
    size, *colours, flag = plain.feature_importances_
    np.testing.assert_allclose(model.impurity_importances(), [size, sum(colours), 0, flag], atol=1e-12)
    assert size > 0.6


def test_a_value_at_a_threshold_goes_the_way_that_scikit_learn_sends_it():
    values = np.tile([-1.0, 3.0, 3.0, 3.0], 25)[:, None]
    split = split_of((Feature("x"),), values, (values[:, 0] > 0).astype(int), "binary")
    model = Forest().build(split.training, recipe_for(Forest()))
    # The threshold is 1. Single precision decides on which side of it the middle three fall.
    rows = Rows(1 + np.array([[-1e-5], [-1e-12], [0.0], [1e-12], [1e-5]]), split.encoder)
    theirs = model.estimator.predict_proba(rows.design)[:, 1]
    assert theirs == pytest.approx([0, theirs[2], theirs[2], theirs[2], 1])
    np.testing.assert_allclose(model.predict(rows)[:, 0], theirs)


def test_trees_stay_small_on_many_rows():
    model = Forest().build(mixed_split("regression", rows=3000).training, recipe_for(Forest()))
    assert {tree.get_n_leaves() for tree in model.estimator.estimators_} == {MOST_LEAVES}
