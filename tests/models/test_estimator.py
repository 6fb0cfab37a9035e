import pickle

import cloudpickle
import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from support.splits import mixed_split, recipe_for

from mamcr_core.errors import InputError
from mamcr_core.models.estimator import EstimatorClass


def fitted(estimator, training, **fields):
    model_class = EstimatorClass(estimator)
    return model_class.build(training, recipe_for(model_class, **fields))


def test_name_and_tasks_come_from_the_estimator():
    classifier, regressor = EstimatorClass(LogisticRegression()), EstimatorClass(LinearRegression(), "mine")
    assert (classifier.name, classifier.tasks) == ("LogisticRegression", ("binary", "multiclass"))
    assert (regressor.name, regressor.tasks) == ("mine", ("regression",))


@pytest.mark.parametrize(
    ("task", "kind", "method"),
    [
        ("binary", LogisticRegression, "predict_proba"),
        ("multiclass", LogisticRegression, "predict_proba"),
        ("regression", LinearRegression, "predict"),
    ],
)
def test_predictions_are_the_estimators_on_the_allowed_columns(task, kind, method):
    split, mine, columns = mixed_split(task), kind(), [0, 5, 6, 7]
    predicted = fitted(mine, split.training, without=(1,)).predict(split.held_out)
    direct = kind().fit(split.training.design[:, columns], split.training.target)
    expected = getattr(direct, method)(split.held_out.design[:, columns]).reshape(len(predicted), -1)
    np.testing.assert_allclose(predicted, expected[:, -split.training.n_outputs :], atol=1e-9)
    assert not hasattr(mine, "coef_")


@pytest.mark.parametrize(("task", "present"), [("binary", (0, 1)), ("multiclass", (0, 2, 3)), ("multiclass", (1, 3))])
def test_decisions_stand_in_for_missing_probabilities(task, present):
    split = mixed_split(task)
    training = split.training.take(np.flatnonzero(np.isin(split.training.target, present)))
    decided = RidgeClassifier().fit(training.design, training.target).predict(split.held_out.design)
    expected = np.eye(training.n_classes)[decided][:, -training.n_outputs :]
    np.testing.assert_array_equal(fitted(RidgeClassifier(), training).predict(split.held_out), expected)


def test_the_seed_reaches_a_nested_estimator():
    split = mixed_split("binary")
    pipeline = make_pipeline(StandardScaler(), ExtraTreesClassifier(5, random_state=1, n_jobs=-1))
    first, again, other = (fitted(pipeline, split.training, seed=seed) for seed in (2**31, 2**31, 0))
    np.testing.assert_array_equal(first.predict(split.held_out), again.predict(split.held_out))
    assert not np.array_equal(first.predict(split.held_out), other.predict(split.held_out))
    assert first.estimator[-1].n_jobs == 1


@pytest.mark.parametrize(
    "estimator", [ExtraTreesClassifier(5), GradientBoostingClassifier(n_estimators=5), DecisionTreeClassifier()]
)
def test_trees_have_impurity_importances(estimator):
    model = fitted(estimator, mixed_split("binary").training, without=(2, 3))
    size, *colours = model.estimator.feature_importances_
    np.testing.assert_allclose(model.impurity_importances(), [size, sum(colours), 0, 0])


def test_other_importances_are_not_taken_for_impurity():
    class CountsSplits(LogisticRegression):
        feature_importances_ = np.ones(8)

    training = mixed_split("binary").training
    assert fitted(LogisticRegression(), training).impurity_importances() is None
    assert fitted(CountsSplits(), training).impurity_importances() is None


@pytest.mark.parametrize("estimator", [LogisticRegression(C=-1), KNeighborsClassifier(1000)])
def test_a_failing_fit_names_the_estimator(estimator):
    with pytest.raises(InputError, match=f"{type(estimator).__name__} could not be fitted on 400 rows"):
        fitted(estimator, mixed_split("binary").training)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (LogisticRegression, "LogisticRegression is not a scikit-learn"),
        (3, "int is not a scikit-learn"),
        (StandardScaler(), "StandardScaler is neither"),
    ],
)
def test_what_is_no_estimator_is_refused(wrong, message):
    with pytest.raises(InputError, match=message):
        EstimatorClass(wrong)


def test_a_class_defined_on_the_spot_travels_to_workers():
    class Sign(ClassifierMixin, BaseEstimator):
        def fit(self, design, target):
            return self

        def predict(self, design):
            return design[:, 0] > 0

    split = mixed_split("binary")
    arrived = pickle.loads(cloudpickle.dumps(EstimatorClass(Sign())))
    predicted = arrived.build(split.training, recipe_for(arrived)).predict(split.held_out)
    np.testing.assert_array_equal(predicted, split.held_out.design[:, :1] > 0)
