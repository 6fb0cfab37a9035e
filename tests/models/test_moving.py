"""A fit is moved along its basis without fitting."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support.planted import mixed
from support.problems import TASKS, problem_of

from mamcr_core.evaluation.metrics import row_loss
from mamcr_core.evaluation.rows import Rows
from mamcr_core.explainers.subjects import subject_of
from mamcr_core.models import stored
from mamcr_core.models.base import Leaning, Recipe
from mamcr_core.models.ellipsoid import Ellipsoid
from mamcr_core.models.fitted import Model

every_kind = pytest.mark.parametrize("name", ["logistic", "additive", "boosting"])
every_task = pytest.mark.parametrize("task", TASKS)


def moved_at_random(name, task):
    frame = mixed(task, 600).assign(day=pd.date_range("2020-01-01", periods=600))
    problem = problem_of(frame, model_classes=name, split_by="row")
    recipe = Recipe(name, problem.model_classes[name].grid()[1])
    around = problem.class_of(recipe).surroundings(problem.training(recipe), recipe)
    change = np.random.default_rng(0).normal(0, 0.2, around.basis.coefficients.shape)
    return problem, around, replace(recipe, leaning=Leaning(0, 1.0, (Leaning.as_text(change),))), change


@every_kind
@every_task
def test_the_moved_model_adds_just_what_the_basis_says_and_can_be_kept(name, task):
    problem, around, recipe, change = moved_at_random(name, task)
    basis, rows, model = around.basis, problem.fold(0).held_out, problem.fit(recipe)
    by_columns = [basis.columns(rows, output) @ each for output, each in enumerate(change)]
    assert_allclose(model.logits(rows) - basis.model.logits(rows), by_columns, atol=1e-4)
    assert_allclose(basis.shifts([basis.model], rows, change[:, None])[:, 0], by_columns, atol=1e-4)
    assert np.array_equal(stored.from_bytes(stored.to_bytes(model), problem.encoder).predict(rows), model.predict(rows))
    subject = subject_of(problem, recipe)
    assert_allclose(subject.swapped, Model.predict_swapped(model, rows, subject.draws.swaps), atol=1e-5)
    assert_allclose(subject.coalition_means, Model.predict_coalitions(model, subject.draws.coalitions), atol=1e-3)


@every_kind
@every_task
def test_without_a_feature_it_is_blind_to_it_and_the_short_way_agrees(name, task):
    problem, around, recipe, _ = moved_at_random(name, task)
    rows = problem.fold(0).held_out
    at_once = around.logits_without_each(recipe, rows)
    for feature in range(problem.n_features):
        model, shuffled = problem.fit(recipe.dropping(feature)), rows.values.copy()
        shuffled[:, feature] = shuffled[::-1, feature]
        assert_allclose(model.logits(rows), at_once[:, feature], atol=1e-4)
        assert_allclose(model.logits(Rows(shuffled, rows.encoder)), model.logits(rows), atol=1e-5)


@every_task
def test_a_boosted_models_terms_add_up_to_it(task):
    problem, around, *_ = moved_at_random("boosting", task)
    basis, rows = around.basis, problem.fold(0).held_out
    rest = basis.model.logits(rows) - basis.shifts([basis.model], rows, basis.coefficients[:, None])[:, 0]
    assert np.ptp(rest, axis=1).max() < 1e-4


@pytest.mark.parametrize(("task", "half"), [("binary", 1), ("regression", 0.5)])
def test_the_ellipsoid_prices_a_small_move(task, half):
    problem = problem_of(mixed(task, 4000))
    recipe, training = Recipe("logistic", {"C": 1e6}), problem.fold(0).training
    around = problem.class_of(recipe).surroundings(training, recipe)
    change = around.ellipsoid.losing(around.ellipsoid.drawn(np.random.default_rng(0)), 1e-4)
    before, after = (
        half * row_loss(training)(training.target, model.predict(training)).mean()
        for model in (around.basis.model, around.basis.moved(around.basis.model, change))
    )
    assert after - before == pytest.approx(1e-4, rel=0.05)


@every_task
def test_the_ellipsoid_prices_weak_features_as_a_refit_does(task):
    frame = mixed(task, 3000).join(pd.DataFrame(np.random.default_rng(1).normal(size=(3000, 2)), columns=["p", "q"]))
    problem, recipe = problem_of(frame), Recipe("logistic", {"C": 1e3})
    training, weak = problem.training(recipe), [problem.dataset.feature_names.index(name) for name in "pq"]
    penalty = problem.class_of(recipe).penalty(training, recipe)
    dropping, _ = Ellipsoid(problem.fit(recipe).basis(), training, penalty, for_prices=True).prices()
    before, after = (
        row_loss(training)(training.target, problem.fit(each).predict(training)).mean()
        for each in (recipe, recipe.dropping(*weak))
    )
    assert dropping.after(weak)[1] == pytest.approx((after - before) / (2 if task == "regression" else 1), rel=0.05)
