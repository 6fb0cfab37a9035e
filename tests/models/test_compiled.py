"""The classes that scikit-learn fits and our own loops evaluate."""

import json
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from support.problems import TASKS
from support.splits import exact_plan, keep_estimators, mixed_split, recipe_for, sampled_plan, split_of

from mamcr_core.data.dataset import Feature
from mamcr_core.models import registry
from mamcr_core.models.base import Recipe
from mamcr_core.models.estimator import ScikitClass
from mamcr_core.models.fitted import Model, Swap, Swaps
from mamcr_core.models.registry import MODEL_CLASSES


@pytest.fixture(autouse=True)
def estimators(monkeypatch):
    keep_estimators(monkeypatch)


@pytest.fixture(params=[name for name in MODEL_CLASSES if isinstance(registry.model_class(name), ScikitClass)])
def model_class(request):
    return registry.model_class(request.param)


class AsScikitLearnPredicts(Model):
    """The general forms, on the estimator's own predictions."""

    def __init__(self, model, training):
        self.model, self.training = model, training

    def predict(self, rows):
        estimator, design, target = (
            self.model.estimator,
            rows.coded(self.model.encoder)[:, self.model.columns],
            self.training.target,
        )
        if self.training.task == "regression":
            return target.mean() + target.std() * estimator.predict(design)[:, None]
        probabilities = np.zeros((len(rows), self.training.n_classes))
        probabilities[:, np.unique(target)] = estimator.predict_proba(design)
        return probabilities[:, -self.training.n_outputs :]


def assert_equals_scikit_learn(model, training, split, tolerance=1e-10):
    expected, rows = AsScikitLearnPredicts(model, training), split.held_out
    np.testing.assert_allclose(model.predict(rows), expected.predict(rows), atol=tolerance)
    rng = np.random.default_rng(0)
    swaps = Swaps([Swap(j, *rng.integers(len(rows), size=(2, 150))) for j in range(rows.values.shape[1])])
    np.testing.assert_allclose(
        model.predict_swapped(rows, swaps), expected.predict_swapped(rows, swaps), atol=tolerance
    )
    for plan in (exact_plan(split), sampled_plan(split), sampled_plan(split, 37, 5), sampled_plan(split, 1, 1)):
        allowed = tolerance if plan.exact else 2e-5
        np.testing.assert_allclose(model.predict_coalitions(plan), expected.predict_coalitions(plan), atol=allowed)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("without", [(), (0, 2)])
def test_fast_paths_equal_scikit_learn(model_class, task, without):
    split = mixed_split(task)
    model = model_class.build(split.training, recipe_for(model_class, without=without))
    assert_equals_scikit_learn(model, split.training, split)


@pytest.mark.parametrize("present", [(0, 2, 3), (1, 3)])
def test_absent_classes_get_no_probability(model_class, present):
    split = mixed_split("multiclass")
    training = split.training.take(np.flatnonzero(np.isin(split.training.target, present)))
    model = model_class.build(training, recipe_for(model_class))
    assert tuple(np.flatnonzero(model.predict(split.held_out).any(axis=0))) == present
    assert_equals_scikit_learn(model, training, split)


@pytest.mark.parametrize(("task", "only", "expected"), [("binary", 0, [0]), ("multiclass", 2, [0, 0, 1, 0])])
def test_one_class_alone_is_predicted_but_never_with_certainty(model_class, task, only, expected):
    split = mixed_split(task)
    training = split.training.take(np.flatnonzero(split.training.target == only))
    predicted = model_class.fit(training, recipe_for(model_class)).predict(split.held_out)
    np.testing.assert_allclose(predicted, np.tile(expected, (len(predicted), 1)), atol=0.02)
    assert predicted.min() > 0 and predicted.max() < 1


def test_a_constant_column_leaves_nothing_to_split(model_class):
    split = split_of((Feature("same"),), np.ones((500, 1)), np.random.default_rng(0).normal(size=500), "regression")
    assert_equals_scikit_learn(model_class.build(split.training, recipe_for(model_class)), split.training, split)


def test_more_coalitions_than_a_tile_holds(model_class):
    values = np.random.default_rng(0).normal(size=(400, 7))
    split = split_of(tuple(map(Feature, "abcdefg")), values, np.digitize(values.sum(axis=1), [0]), "binary")
    model, plan = model_class.build(split.training, recipe_for(model_class)), exact_plan(split, 9, 11)
    expected = AsScikitLearnPredicts(model, split.training).predict_coalitions(plan)
    np.testing.assert_allclose(model.predict_coalitions(plan), expected, atol=1e-10)


def test_a_large_table_in_single_precision(model_class, monkeypatch):
    monkeypatch.setattr("mamcr_core.evaluation.encoding.SINGLE_PRECISION_CELLS", 0)
    split = mixed_split("binary", rows=7000)
    model = model_class.build(split.training, recipe_for(model_class))
    assert np.mean(model.predict(split.held_out)[:, 0].round() == split.held_out.target) > 0.92
    assert_equals_scikit_learn(model, split.training, split, tolerance=1e-6)


def test_twenty_rows_are_enough_to_learn_from(model_class):
    split = mixed_split("binary")
    for settings in model_class.grid():
        model = model_class.build(split.training.take(np.arange(20)), Recipe(model_class.name, settings))
        assert np.mean(model.predict(split.held_out)[:, 0].round() == split.held_out.target) > 0.75


@pytest.mark.parametrize(("offset", "unit"), [(0, 1e-10), (1e12, 1000)])
def test_regression_works_in_any_units(model_class, offset, unit):
    split = mixed_split("regression")
    training = replace(split.training, target=offset + unit * split.training.target)
    predicted = model_class.build(training, recipe_for(model_class)).predict(split.held_out)[:, 0]
    assert np.mean(((predicted - offset) / unit - split.held_out.target) ** 2) < 0.15 * split.held_out.target.var()


def test_seeds_alone_decide_the_model_and_fits_are_silent(model_class):
    split = mixed_split("binary")

    def predict(seed):
        settings = json.loads(json.dumps(model_class.vary(model_class.grid()[-1], 0.5, np.random.default_rng(0))))
        return model_class.build(split.training, Recipe(model_class.name, settings, seed=seed)).predict(split.held_out)

    with warnings.catch_warnings(record=True, action="always") as caught:
        filters = list(warnings.filters)
        with ThreadPoolExecutor(3) as pool:
            first, again, other = pool.map(predict, [2**31, 2**31, 0])
        assert warnings.filters == filters
    assert not caught
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("continuous", [False, True])
def test_every_grid_entry_learns_a_noisy_xor(model_class, continuous):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(1000, 4)) if continuous else rng.choice([-1.0, 1.0], size=(1000, 4))
        labels = (values[:, 0] * values[:, 1] > 0) ^ (rng.random(1000) < 0.1)
        split = split_of(tuple(map(Feature, "abcd")), values, labels.astype(int), "binary")
        rows = split.held_out
        for settings in model_class.grid():
            predicted = model_class.build(split.training, Recipe(model_class.name, settings, seed=seed)).predict(rows)
            right = (predicted[:, 0] > 0.5) == (rows.values[:, 0] * rows.values[:, 1] > 0)
            assert np.average(right, weights=rows.weights) > 0.85
