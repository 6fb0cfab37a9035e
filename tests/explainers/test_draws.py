from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from planted import mixed
from problems import LINEAR, TASKS, problem_of

from mamcr_core.explainers.draws import Draws
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS, explain


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", ["shap", "sage"])
def test_sampled_shapley_values_are_near_full_enumeration(task, name):
    subject = problem_of(mixed(task, rows=1200)).subject(LINEAR)
    subject.draws.budget = 3_000_000
    enumerated = replace(subject, draws=Draws(subject.training, subject.held_out, budget=10**9, seed=0))
    assert enumerated.draws.coalitions.exact
    assert not subject.draws.coalitions.exact
    exact = explain(enumerated, name)
    assert_allclose(explain(subject, name), exact, atol=0.025 * exact.max())


def test_a_rows_values_sum_to_its_prediction_less_the_mean():
    subject = problem_of(mixed()).subject(LINEAR)
    exact = Draws(subject.training, subject.held_out, budget=10**9, seed=0).coalitions
    values = exact.per_row(subject.model.predict_coalitions(exact))
    assert_allclose(values.sum(1), subject.predicted - subject.model.predict(subject.training).mean(), atol=1e-12)


@pytest.mark.parametrize("name", DEFAULT_EXPLAINERS)
def test_a_model_that_uses_nothing_gets_zeros_and_not_rounding_error(name):
    subject = problem_of(mixed()).subject(LINEAR)
    subject.model.slopes[:] = 0
    importances = explain(subject, name)
    assert (importances <= 0).all() if name == "lofo" else not importances.any()


def test_all_models_of_a_split_see_the_same_draws():
    problem = problem_of(mixed())
    first, second = (problem.subject(replace(LINEAR, size=100, seed=seed)) for seed in (1, 2))
    assert first.draws is second.draws
    assert not np.array_equal(first.training.values, second.training.values)
