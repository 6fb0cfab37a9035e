from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.planted import mixed
from support.problems import LINEAR, TASKS, problem_of

from mamcr_core.evaluation.metrics import log_loss
from mamcr_core.explainers.draws import Draws
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS, explain
from mamcr_core.explainers.subjects import subject_of
from mamcr_core.models.base import Recipe


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", ["shap", "sage"])
def test_sampled_shapley_values_are_near_full_enumeration(task, name):
    subject = subject_of(problem_of(mixed(task, rows=1200)), LINEAR)
    subject.draws.budget = 3_000_000
    enumerated = replace(subject, draws=Draws(subject.training, subject.held_out, budget=10**9, seed=0))
    assert enumerated.draws.coalitions.exact
    assert not subject.draws.coalitions.exact
    exact = explain(enumerated, name)
    assert_allclose(explain(subject, name), exact, atol=0.025 * exact.max())


def test_a_rows_values_sum_to_its_prediction_less_the_mean():
    subject = subject_of(problem_of(mixed()), LINEAR)
    exact = Draws(subject.training, subject.held_out, budget=10**9, seed=0).coalitions
    values = exact.per_row(subject.model.predict_coalitions(exact))
    assert_allclose(values.sum(1), subject.predicted - subject.model.predict(subject.training).mean(), atol=1e-12)


@pytest.mark.parametrize("name", DEFAULT_EXPLAINERS)
def test_a_model_that_uses_nothing_gets_zeros_and_not_rounding_error(name):
    subject = subject_of(problem_of(mixed()), LINEAR)
    subject.model.slopes[:] = 0
    importances = explain(subject, name)
    assert (importances <= 0).all() if name == "lofo" else not importances.any()


def test_all_models_of_a_split_see_the_same_draws():
    problem = problem_of(mixed())
    first, second = (subject_of(problem, replace(LINEAR, size=100, seed=seed)) for seed in (1, 2))
    assert first.draws is second.draws
    assert not np.array_equal(first.training.values, second.training.values)


def test_sage_sums_to_the_loss_saved_also_where_a_forest_is_certain_and_wrong():
    problem = problem_of(mixed(rows=2000), model_classes=("forest",))
    subject = subject_of(problem, Recipe("forest", {"leaf_rows": 1, "columns_power": 1.0}))
    rows, mean = subject.held_out, subject.model.predict(subject.training).mean()
    assert ((subject.predicted[:, 0] > 1 - 1e-9) & (rows.target == 0)).any()
    assert not subject.draws.coalitions.exact
    without_features, with_all = (
        log_loss(rows.target, p, rows.weights) for p in (mean + 0 * subject.predicted, subject.predicted)
    )
    assert explain(subject, "sage").sum() == pytest.approx(without_features - with_all, abs=0.006)
